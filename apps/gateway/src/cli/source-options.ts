/** The flags that set a source's own settings, for `import` and `configure`. */

import { mapValues, type SourceSettings, sourceSettingsSchema, ToolprismError } from '@toolprism/catalog'
import { Option } from 'commander'
import { type HostEnvironment, resolvePath } from '../config/host-access.ts'
import { FILE_SETTINGS, readFileSetting } from '../sources/changes/source-files.ts'
import type { CliCommand } from './command.ts'
import { collectSome, collectWords, repeatable } from './options.ts'

export type SourceOptions = Omit<
  SourceSettings,
  'headers' | 'serverVariables' | 'arguments' | 'names' | 'enabledTools' | 'disabledTools' | 'roots'
> & {
  root?: string[]
  header?: string[]
  serverVariable?: string[]
  argument?: string[]
}

export function addSourceOptions(command: CliCommand): CliCommand {
  return command
    .optionsGroup('Requests:')
    .option('--base-url <url>', "send calls to this URL, instead of the document's server and base path")
    .option('--server-variable <name=value>', 'set a server variable of the document; repeatable', repeatable)
    .option(
      '--header <"name: value">',
      'send this header with every call; credentials are stored encrypted; repeatable',
      repeatable,
    )
    .addOption(argumentOption())
    .option('--keep-slashes', 'do not URL-encode slashes in path parameters')
    .optionsGroup('Tools:')
    .option(
      '--include <patterns>',
      'only tools that match: a name, operation ID, "GET /path", family or family/group; * is a wildcard',
      collectSome,
    )
    .option('--exclude <patterns>', 'leave out the tools that match these patterns', collectSome)
    .option(
      '--read-only-tools <patterns>',
      'treat matching tools as read-only, such as a search that uses POST',
      collectSome,
    )
    .option('--overlay <file>', 'apply this OpenAPI Overlay to the document, now and at every refresh')
    .optionsGroup('Network:')
    .option('--allow-private', 'allow requests to loopback and private addresses')
    .option('--ca <file>', 'additional CA certificates to trust for this source')
    .option('--client-cert <file>', 'a client certificate for mutual TLS')
    .option('--client-key <file>', 'the private key of the client certificate; stored encrypted')
    .optionsGroup('OAuth:')
    .option('--own-account', 'require each caller to connect their own account, instead of a shared one')
    .option('--oauth-issuer <url>', 'the OAuth provider to sign in with, if the source does not specify one')
    .option('--oauth-scopes <scopes>', 'the OAuth scopes to request at login', collectWords)
    .optionsGroup('MCP servers:')
    .option('--per-caller', 'give each caller its own server process or MCP session')
    .option('--root <dir>', 'a folder to report when the MCP server asks for roots; repeatable', repeatable)
    .option('--no-elicitation', 'tell the MCP server that it cannot ask the user questions')
    .optionsGroup('Limits and logs:')
    .option('--timeout <duration>', 'timeout for calls to this source')
    .option('--max-result <size>', 'maximum size of a text result from this source')
    .option('--concurrency <number>', 'maximum concurrent calls to this source', Number)
    .option('--rate <rate>', 'rate limit for this source, for all keys together, such as 100/min')
    .option('--log-arguments', "store the arguments of this source's calls in the call log")
    .option('--no-log-arguments', "never store this source's arguments, even if the gateway stores others")
    .optionsGroup('Updates:')
    .option('--refresh <duration>', 'how often a running gateway refreshes this URL or MCP source')
    .option('--review', 'hold every change to the tools until you accept it with "toolprism review"')
    .option('--no-review', 'hold only automatic changes that give callers more access')
    .optionsGroup('Options:')
}

export function argumentOption(): Option {
  const description = 'always send this argument value; callers cannot see or set it; repeatable'
  return new Option('--argument <name=value>', description).argParser(repeatable)
}

export function readArguments(items: string[] | undefined): Record<string, string> | undefined {
  return items && pairs(items, '=', '--argument')
}

export function readHeaders(items: string[] | undefined, flag: string): Record<string, string> | undefined {
  return items && pairs(items, ':', flag)
}

function pairs(items: string[], separator: string, flag: string): Record<string, string> {
  const entries = items.map((item) => {
    const at = item.indexOf(separator)
    if (at < 1)
      throw new ToolprismError('invalid', `${flag} takes a name, then "${separator}", then a value.`)
    return [item.slice(0, at).trim(), item.slice(at + 1).trim()]
  })
  return Object.fromEntries(entries)
}

/** Only what was given, so that the rest of a source's settings stay. */
export async function readSourceOptions(
  options: SourceOptions,
  host: HostEnvironment,
): Promise<SourceSettings> {
  const files: SourceSettings = {}
  for (const setting of FILE_SETTINGS) {
    const path = options[setting]
    if (path !== undefined) files[setting] = await readFileSetting(setting, path, host)
  }
  return {
    ...mapValues(sourceSettingsSchema.shape, (_, name) => options[name as keyof SourceOptions]),
    ...files,
    roots: options.root?.map((root) => resolvePath(root, host)),
    elicitation: options.elicitation === false ? false : undefined,
    prefix: options.prefix === false ? false : undefined,
    headers: readHeaders(options.header, '--header'),
    serverVariables: options.serverVariable && pairs(options.serverVariable, '=', '--server-variable'),
    arguments: readArguments(options.argument),
  }
}
