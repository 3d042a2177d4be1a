/** A client's list of MCP servers: `mcpServers` (Claude, Cursor, Gemini, Windsurf) or `servers` (VS Code). */

import { readFileSync } from 'node:fs'
import { basename, dirname, resolve, sep } from 'node:path'
import { parseEnv } from 'node:util'
import {
  asArray,
  asBoolean,
  asObject,
  asString,
  getOwn,
  identifier,
  isObject,
  type JsonObject,
  mapValues,
  recoverFrom,
  type SourceSettings,
  ToolprismError,
} from '@toolprism/catalog'
import { refuseOpenDatabase } from '@toolprism/catalog/store'
import { z } from 'zod'
import type { HostEnvironment } from '../../config/host-access.ts'
import { parseInput } from '../../config/parse-input.ts'
import { expandVariables } from '../../config/variables.ts'
import { isCredential, isOrdinaryData } from '../../credentials/detect-secrets.ts'
import {
  commandLocation,
  type LocationWithSecrets,
  mcpLocation,
  schemesNamedBy,
  splitSecrets,
  withoutEmpty,
} from '../../credentials/extract-secrets.ts'
import type { InputProblem } from '../changes/change-report.ts'
import { mergeSettings } from '../changes/merge-settings.ts'
import type { ImportInput } from './inputs.ts'

const text = z.union([z.string(), z.number(), z.boolean()]).transform(asString)
const toolNames = z.array(z.string()).nullish()
const entrySchema = z.looseObject({
  command: z.string().trim().optional(),
  args: z.array(text).default([]),
  env: z.record(z.string(), text.nullable()).default({}),
  envFile: z.string().optional(),
  cwd: z.string().optional(),
  url: z.string().optional(),
  httpUrl: z.string().optional(),
  serverUrl: z.string().optional(),
  headers: z.record(z.string(), text.nullable()).default({}),
  includeTools: toolNames,
  excludeTools: toolNames,
  enabledTools: toolNames,
  disabledTools: toolNames,
  enabled_tools: toolNames,
  disabled_tools: toolNames,
  tools: z.unknown().optional(),
})

interface FileContext {
  /** The folder that the file describes. */
  folder: string
  host: HostEnvironment
  /** Gathers the values of the variables that are credentials, as they are filled in. */
  credentials: string[]
}

export interface ServerList {
  servers: (ImportInput & { name: string })[]
  failures: InputProblem[]
  ignored: InputProblem[]
}

/** Only for a file that the operator named: it gives commands to run and variables to read. */
export function serversIn(
  document: unknown,
  file: ImportInput,
  path: string,
  host: HostEnvironment,
): ServerList {
  const root = asObject(document)
  const entries = chosenEntries(
    asObject(isObject(root.mcpServers) ? root.mcpServers : root.servers),
    file.name,
  )
  if (Object.keys(file.secrets ?? {}).length > 0)
    throw new ToolprismError(
      'invalid',
      'lists MCP servers, each with its own credentials. Leave out --header.',
    )
  // `.vscode/mcp.json` and its like describe the folder above them.
  const folder = basename(dirname(path)).startsWith('.') ? resolve(path, '../..') : dirname(path)
  const list: ServerList = { servers: [], failures: [], ignored: [] }
  for (const [key, entry] of entries) {
    const label = `${file.label}, server ${key}`
    const name = file.name ?? identifier(key)
    const problem = (reason: string): InputProblem => ({ input: label, reason })

    try {
      if (isSwitchedOff(root, key, asObject(entry))) list.ignored.push(problem('is disabled.'))
      else if (name === 'toolprism') list.ignored.push(problem('is the gateway itself.'))
      else if (!name) list.failures.push(problem('needs a name with Latin letters or digits.'))
      else {
        const reportMissing = (scheme: string, cause: string): unknown =>
          list.failures.push(
            problem(`${cause} Give it with: toolprism secret set ${name} --scheme ${scheme}`),
          )
        const { location, secrets, settings } = serverOfEntry(
          entry,
          { folder, host, credentials: [] },
          reportMissing,
        )
        const merged = mergeSettings(settings ?? {}, file.settings ?? {})
        const { env, headers } = mapValues(asObject(entry), asObject)
        const namedSchemes = [...Object.keys(secrets), ...schemesNamedBy({ env, headers })]
        const giver = { kind: 'client', path, namedSchemes, hasLocation: true } as const
        list.servers.push({ name, label, location, secrets, settings: merged, file: giver })
      }
    } catch (error) {
      list.failures.push(problem(recoverFrom(error)))
    }
  }
  return list
}

/** In a file with several servers, `--name` chooses the one of that name. */
function chosenEntries(servers: JsonObject, name: string | undefined): [string, unknown][] {
  const entries = Object.entries(servers)
  if (entries.length === 0) throw new ToolprismError('invalid', 'lists no MCP servers.')
  if (!name || entries.length === 1) return entries
  const named = entries.filter(([key]) => identifier(key) === name)
  if (named.length === 1) return named
  const advice = 'To give one of them another name, rename it in the file.'
  throw new ToolprismError(
    'invalid',
    `lists ${entries.length} MCP servers, and --name names none of them. ${advice}`,
  )
}

/** Gemini CLI and Claude Code also switch servers off outside their entries. */
function isSwitchedOff(root: JsonObject, key: string, { disabled, enabled }: JsonObject): boolean {
  const { allowed, excluded } = asObject(root.mcp)
  const switchedOff = [
    excluded,
    root.excludeMCPServers,
    root.disabledMcpServers,
    root.disabledMcpjsonServers,
  ].flatMap(asArray)
  const isLeftOut = [allowed, root.allowMCPServers].some(
    (list) => Array.isArray(list) && list.length > 0 && !list.includes(key),
  )
  return (
    asBoolean(disabled) === true || asBoolean(enabled) === false || switchedOff.includes(key) || isLeftOut
  )
}

/** Each client has its own keys for switching a server's tools on and off. */
function toolSwitches(entry: z.infer<typeof entrySchema>): SourceSettings {
  const switches = Object.entries(asObject(entry.tools))
  const switchedOff = switches
    .filter(([, state]) => state === false || asObject(state).enabled === false)
    .map(([name]) => name)
  const listed = Array.isArray(entry.tools) ? entry.tools.map(asString) : undefined
  const only = entry.includeTools ?? entry.enabledTools ?? entry.enabled_tools ?? listed
  const off = [entry.excludeTools, entry.disabledTools, entry.disabled_tools, switchedOff].flatMap(
    (names) => names ?? [],
  )
  return { enabledTools: only, disabledTools: off.length > 0 ? off : undefined }
}

function serverOfEntry(
  written: unknown,
  context: FileContext,
  reportMissing: (scheme: string, cause: string) => unknown,
): LocationWithSecrets & Pick<ImportInput, 'settings'> {
  const entry = parseInput(entrySchema, written)
  const { folder } = context
  const fill = (value: string): string => fillClientVariables(value, context)
  const fillOrReport = (values: Record<string, string | null>, kind: string): Record<string, string> => {
    const given: Record<string, string> = {}
    for (const [name, value] of Object.entries(values)) {
      try {
        if (value !== null) given[name] = fill(withBraces(value))
      } catch (error) {
        reportMissing(`${kind}:${name}`, recoverFrom(error))
      }
    }
    return given
  }
  const settings = toolSwitches(entry)

  const url = entry.httpUrl ?? entry.url ?? entry.serverUrl
  if (url) {
    const { location, secrets } = mcpLocation(fill(url))
    const split = splitSecrets(
      { ...settings, headers: fillOrReport(entry.headers, 'header') },
      context.credentials,
    )
    return { location, secrets: withoutEmpty({ ...secrets, ...split.secrets }), settings: split.settings }
  }
  if (!entry.command) throw new ToolprismError('invalid', 'has neither a "command" nor a "url".')
  const fromFile = entry.envFile ? readEnvFile(resolve(folder, fill(entry.envFile))) : {}
  const env = { ...mapValues({ ...fromFile }, String), ...fillOrReport(entry.env, 'env') }
  // `mcp-remote` and others fill `${NAME}` in an argument from their own environment.
  const args = entry.args.map((arg) => fillClientVariables(arg, context, entry.env))
  const cwd = resolve(folder, fill(entry.cwd ?? '.'))
  return {
    ...commandLocation({ command: fill(entry.command), args, cwd, env }, context.credentials),
    settings,
  }
}

function readEnvFile(path: string): object {
  refuseOpenDatabase(path)
  return parseEnv(readFileSync(path, 'utf8'))
}

/** Gemini CLI writes a whole value as `$NAME`. */
function withBraces(value: string): string {
  return value.replace(/^(Bearer )?\$([A-Z_][A-Z\d_]*)$/, (_, lead = '', name) => `${lead}\${${name}}`)
}

/** The variables of the clients: `${NAME}`, `${env:NAME}`, `${workspaceFolder}` and the like. Those in `kept` stay. */
function fillClientVariables(
  text: string,
  { folder, host, credentials }: FileContext,
  kept: Record<string, unknown> = {},
): string {
  const builtIn = {
    workspaceFolder: folder,
    workspaceFolderBasename: basename(folder),
    userHome: host.home,
    pathSeparator: sep,
    '/': sep,
  }
  return expandVariables(text, ({ written, name, fallback }) => {
    if (Object.hasOwn(kept, name)) return written
    const value = getOwn(builtIn, name) ?? (getOwn(host.env, name.replace(/^env:/, '')) || fallback)
    if (value && isCredential(name, value) && !isOrdinaryData(name, value)) credentials.push(value)
    if (value !== undefined) return value
    const why = name.startsWith('input:') ? 'is a value that only the editor knows' : 'is not set'
    throw new ToolprismError('invalid', `${written} ${why}.`)
  })
}
