import { dirname, resolve } from 'node:path'
import { messageOf, ToolprismError } from '@toolprism/catalog'
import { writeNamedFile } from '../../config/named-files.ts'
import { reportChanges } from '../change-output.ts'
import { act, type CliCommand, command } from '../command.ts'

export function addCatalogFileCommands(program: CliCommand): void {
  const { output } = program
  const applying = command(program, 'apply <file>', 'update the catalog to match a catalog file', [
    'timeout',
    'mcpSettle',
    'maxDocument',
    'maxRequest',
    'history',
    'prune',
  ]).option(
    '--dry-run',
    'show what would change, without saving it or starting a new or changed stdio server',
  )
  act<{ dryRun?: boolean }>(applying, async (invocation) => {
    const { workspace, args, options, host } = invocation
    const { applyCatalog, readCatalogFile } = await import('../../sources/catalog-file/apply.ts')
    const file = await readCatalogFile(workspace, args[0] ?? '', host)
    const report = await applyCatalog(workspace, file, host, {
      dryRun: options.dryRun,
      prune: workspace.settings.prune,
    })
    reportChanges(invocation, report, options.dryRun)
  })

  const exporting = command(
    program,
    'export [file]',
    'export the catalog as a catalog file, without secrets',
  ).option('--schema', 'export the JSON Schema of catalog files instead, for your editor')
  exporting.explain(
    'Without a file, it prints to stdout. The format is YAML, or JSON if the name ends in .json.',
  )
  act<{ schema?: boolean; json?: boolean }>(exporting, async ({ workspace, args: [path], options, host }) => {
    const target = path && resolve(host.cwd, path)
    const { asYaml, exportCatalog } = await import('../../sources/catalog-file/export.ts')
    const { editorSchema } = await import('../../sources/catalog-file/file-schema.ts')
    const file = options.schema ? undefined : await exportCatalog(workspace, target && dirname(target))
    const isYaml = file && !options.json && !path?.endsWith('.json')
    const text = isYaml ? asYaml(file) : `${JSON.stringify(file ?? editorSchema(), null, 2)}\n`
    for (const { name, location } of file ? (await workspace.reader.latest()).sources.values() : []) {
      if (location.type === 'upload')
        output.note(`${name} was uploaded. To apply it to another catalog, give it a file or a url.`)
    }
    if (!target) return output.write(text)
    await writeNamedFile(target, text).catch((error) => {
      throw new ToolprismError('invalid', `${path} cannot be written: ${messageOf(error)}`)
    })
  })
}
