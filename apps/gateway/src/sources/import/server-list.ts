/** A client's list of MCP servers: `mcpServers` (Claude, Cursor, Gemini, Windsurf) or `servers` (VS Code). */

import { readFileSync } from 'node:fs'
import { basename, dirname, resolve, sep } from 'node:path'
import { parseEnv } from 'node:util'
import {
  asObject,
  getOwn,
  identifier,
  isObject,
  mapValues,
  recoverFrom,
  sourceSettingsSchema,
  ToolprismError,
  withoutUndefined,
} from '@toolprism/catalog'
import { z } from 'zod'
import type { HostEnvironment } from '../../config/host-access.ts'
import { parseInput } from '../../config/parse-input.ts'
import { expandVariables } from '../../config/variables.ts'
import {
  commandLocation,
  type LocationWithSecrets,
  mcpLocation,
  splitSecrets,
  withoutEmpty,
} from '../../credentials/extract-secrets.ts'
import type { InputProblem } from '../changes/change-report.ts'
import type { ImportInput } from './inputs.ts'

const text = z.union([z.string(), z.number(), z.boolean()]).transform(String)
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
  includeTools: z.array(z.string()).optional(),
  excludeTools: z.array(z.string()).optional(),
})

interface FileContext {
  /** The folder that the file describes. */
  folder: string
  host: HostEnvironment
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
  const entries = Object.entries(asObject(isObject(root.mcpServers) ? root.mcpServers : root.servers))
  if (entries.length === 0) throw new ToolprismError('invalid', 'lists no MCP servers.')
  if (file.name && entries.length > 1)
    throw new ToolprismError('invalid', `lists ${entries.length} MCP servers, and --name names one source.`)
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
    const { disabled, enabled } = asObject(entry)
    try {
      if (disabled === true || enabled === false) list.ignored.push(problem('is disabled.'))
      else if (name === 'toolprism') list.ignored.push(problem('is the gateway itself.'))
      else if (!name) list.failures.push(problem('needs a name with Latin letters or digits.'))
      else {
        const reportMissing = (scheme: string, cause: string): unknown =>
          list.failures.push(
            problem(`${cause} Give it with: toolprism secret set ${name} --scheme ${scheme}`),
          )
        const { location, secrets, settings } = serverOfEntry(entry, { folder, host }, reportMissing)
        const merged = parseInput(sourceSettingsSchema, {
          ...settings,
          ...withoutUndefined(file.settings ?? {}),
        })
        list.servers.push({ name, label, location, secrets, settings: merged })
      }
    } catch (error) {
      list.failures.push(problem(recoverFrom(error)))
    }
  }
  return list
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
  const settings = { include: entry.includeTools, exclude: entry.excludeTools }

  const url = entry.httpUrl ?? entry.url ?? entry.serverUrl
  if (url) {
    const { location, secrets } = mcpLocation(fill(url))
    const split = splitSecrets({ ...settings, headers: fillOrReport(entry.headers, 'header') })
    return { location, secrets: withoutEmpty({ ...secrets, ...split.secrets }), settings: split.settings }
  }
  if (!entry.command) throw new ToolprismError('invalid', 'has neither a "command" nor a "url".')
  const fromFile = entry.envFile ? parseEnv(readFileSync(resolve(folder, fill(entry.envFile)), 'utf8')) : {}
  const env = { ...mapValues({ ...fromFile }, String), ...fillOrReport(entry.env, 'env') }
  // `mcp-remote` and others fill `${NAME}` in an argument from their own environment.
  const args = entry.args.map((arg) => fillClientVariables(arg, context, entry.env))
  const cwd = resolve(folder, fill(entry.cwd ?? '.'))
  return { ...commandLocation({ command: fill(entry.command), args, cwd, env }), settings }
}

/** Gemini CLI writes a whole value as `$NAME`. */
function withBraces(value: string): string {
  return value.replace(/^(Bearer )?\$([A-Z_][A-Z\d_]*)$/, (_, lead = '', name) => `${lead}\${${name}}`)
}

/** The variables of the clients: `${NAME}`, `${env:NAME}`, `${workspaceFolder}` and the like. Those in `kept` stay. */
function fillClientVariables(
  text: string,
  { folder, host }: FileContext,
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
    if (value !== undefined) return value
    const why = name.startsWith('input:') ? 'is a value that only the editor knows' : 'is not set'
    throw new ToolprismError('invalid', `${written} ${why}.`)
  })
}
