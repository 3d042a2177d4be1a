import { writeFile } from 'node:fs/promises'
import { dirname, resolve } from 'node:path'
import { messageOf, ToolprismError } from '@toolprism/catalog'
import type { Command } from 'commander'
import { reportChanges } from '../change-output.ts'
import { act, command } from '../command.ts'
import { note } from '../output.ts'

export function addCatalogFileCommands(program: Command): void {
  const applying = command(program, 'apply <file>', 'make the catalog match a catalog file', [
    'timeout',
    'maxDocument',
    'maxRequest',
    'history',
    'prune',
  ]).option('--dry-run', 'show what would change, and store nothing')
  act<{ dryRun?: boolean }>(applying, async (invocation) => {
    const { workspace, args, options } = invocation
    const { applyFile } = await import('../../sources/catalog-file/apply.ts')
    const report = await applyFile(workspace, args[0] ?? '', {
      dryRun: options.dryRun,
      prune: workspace.settings.prune,
    })
    reportChanges(invocation, report, options.dryRun)
  })

  const exporting = command(
    program,
    'export [file]',
    'write the catalog as a catalog file, without its secrets',
  ).option('--schema', 'write the JSON Schema of catalog files instead, for an editor')
  act<{ schema?: boolean; json?: boolean }>(exporting, async ({ workspace, args: [path], options }) => {
    const { asYaml, exportCatalog } = await import('../../sources/catalog-file/export.ts')
    const { editorSchema } = await import('../../sources/catalog-file/file-schema.ts')
    const file = options.schema ? undefined : await exportCatalog(workspace, path && dirname(resolve(path)))
    const isYaml = file && !options.json && !path?.endsWith('.json')
    const text = isYaml ? asYaml(file) : `${JSON.stringify(file ?? editorSchema(), null, 2)}\n`
    for (const { name, location } of file ? (await workspace.reader.latest()).sources.values() : []) {
      if (location.type === 'upload')
        note(`${name} was uploaded. To apply it to another catalog, give it a file or a url.`)
    }
    if (!path) return void process.stdout.write(text)
    await writeFile(path, text).catch((error) => {
      throw new ToolprismError('invalid', `${path} cannot be written: ${messageOf(error)}`)
    })
  })
}
