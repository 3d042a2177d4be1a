import { resolve } from 'node:path'
import { getOwn, type PreviewOptions, recoverFrom, ToolprismError } from '@toolprism/catalog'
import type { HostEnvironment } from '../../config/host-access.ts'
import {
  commandLocation,
  documentSecrets,
  type LocationWithSecrets,
  mcpLocation,
  splitSecrets,
} from '../../credentials/extract-secrets.ts'
import type { InputProblem } from '../../sources/changes/change-report.ts'
import { importSources } from '../../sources/import/import-sources.ts'
import {
  type ImportInput,
  inputsAt,
  labelOf,
  serverInput,
  starterInputs,
} from '../../sources/import/inputs.ts'
import { reportChanges } from '../change-output.ts'
import { act, type CliCommand, command } from '../command.ts'
import { logInAtImport } from '../login/login-at-import.ts'
import { addPreviewOptions, type ExpectFlag, expectOption, repeatable } from '../options.ts'
import { addSourceOptions, readHeaders, readSourceOptions, type SourceOptions } from '../source-options.ts'

interface ImportFlags extends SourceOptions, PreviewOptions, ExpectFlag {
  name?: string
  json?: boolean
  starter?: boolean
  mcp?: string
  documentHeader?: string[]
  env?: string[]
  plainEnv?: string[]
  cwd?: string
}

function serverOfFlags(
  { mcp, env = [], plainEnv = [], cwd }: ImportFlags,
  [command, ...args]: string[],
  host: HostEnvironment,
): LocationWithSecrets | undefined {
  if (mcp && command) throw new ToolprismError('invalid', 'Give either --mcp or a command after --.')
  if (!command && (env.length + plainEnv.length > 0 || cwd))
    throw new ToolprismError('invalid', '--env and --cwd go with a command after --.')
  if (!command) return mcp === undefined ? undefined : mcpLocation(mcp)
  const variableOf = (item: string): [string, string] => {
    const [name = '', value = getOwn(host.env, name)] = item.split(/=(.*)/s)
    if (!name || value === undefined)
      throw new ToolprismError('invalid', '--env takes NAME=value, or the name of a variable that is set.')
    return [name, value]
  }
  const plain = plainEnv.map(variableOf)
  return commandLocation({
    command,
    args,
    cwd: resolve(host.cwd, cwd ?? '.'),
    env: Object.fromEntries([...env.map(variableOf), ...plain]),
    plainEnv: plain.map(([name]) => name),
  })
}

export function addImportCommand(program: CliCommand): void {
  const { output } = program
  const description = 'add or update a source: an API or an MCP server'
  const importing = command(program, 'import', description, ['mcpSettle', 'maxDocument', 'history'])
    .usage('[options] [file-folder-or-url...] [-- command args...]')
    .argument('[file-folder-or-url...]')
    .explain(
      'Imports OpenAPI documents, web pages that show them, Postman collections, MCP servers and saved tool lists. Importing a source again updates it.',
    )
    .option('--starter', 'add the starter APIs')
    .option('--name <name>', "the source's name (default: the file name or the document's title)")
    .option(
      '--document-header <"name: value">',
      'a header for downloading the document; never sent with calls; repeatable',
      repeatable,
    )
    .optionsGroup('MCP servers:')
    .option('--mcp <url>', 'add an MCP server over HTTP; for a stdio server, put its command after --')
    .option(
      '--env <NAME[=value]>',
      'set an environment variable for the command; NAME alone copies it from this shell',
      repeatable,
    )
    .option(
      '--plain-env <NAME[=value]>',
      'like --env, for a value that is not secret; stored unencrypted',
      repeatable,
    )
    .option('--cwd <dir>', "the command's working folder (default: the current folder)")
    .optionsGroup('Tools:')
    .option(
      '--family-by <source|tag>',
      'make one family for the source, or one for each tag (default: source)',
    )
    .option('--no-prefix', "do not prefix tool names with the source's name")
    .option('--title <text>', "replace the document's title")
    .optionsGroup('Options:')
  addPreviewOptions(importing, 'show what would change, without saving it; a stdio server is still started')
  importing.addOption(expectOption({ mayCreate: true }))

  act<ImportFlags>(addSourceOptions(importing), async (invocation) => {
    const { workspace, args: operands, options, host } = invocation
    const { args: words } = program.runtime
    const dashes = words.indexOf('--')
    const commandLine = dashes < 0 ? [] : words.slice(dashes + 1)
    const args = operands.slice(0, operands.length - commandLine.length)
    const server = serverOfFlags(options, commandLine, host)
    if (server && (args.length > 0 || options.starter))
      throw new ToolprismError('invalid', 'Import an MCP server by itself, without files, URLs or --starter.')
    if (args.length === 0 && !options.starter && !server) {
      throw new ToolprismError(
        'invalid',
        'Give a file, a folder or a URL to import, --mcp URL, a command after --, or --starter.',
      )
    }
    const unreadable: InputProblem[] = []
    const found: ImportInput[] = options.starter ? await starterInputs() : []
    for (const argument of args) {
      try {
        for (const input of await inputsAt(argument, host)) found.push(input)
      } catch (error) {
        unreadable.push({ input: labelOf(argument), reason: recoverFrom(error) })
      }
    }
    if (options.name && found.filter((input) => !input.isScanned).length > 1) {
      throw new ToolprismError(
        'invalid',
        '--name names one source. Import the documents one at a time, or leave it out.',
      )
    }

    const { settings, secrets } = splitSecrets(await readSourceOptions(options, host))
    const ofDocument = documentSecrets(readHeaders(options.documentHeader, '--document-header'))
    const given = {
      name: options.name,
      expect: options.expect?.fields,
      settings,
      secrets: { ...secrets, ...ofDocument },
    }
    const inputs = server ? [serverInput(server, given)] : found.map((input) => ({ ...input, ...given }))
    const { show, end } = output.progress()
    const report = await importSources(workspace, inputs, host, {
      dryRun: options.dryRun,
      preview: options.preview,
      onProgress: show,
    }).finally(end)
    if (report.sources.length === 0) output.hasFailed = true
    const whole = { ...report, failures: [...unreadable, ...report.failures] }
    const reports = options.dryRun || options.json ? [whole] : await logInAtImport(workspace, program, whole)
    for (const each of reports) reportChanges(invocation, each, options.dryRun)
  })
}
