import { homedir } from 'node:os'
import { basename } from 'node:path'
import {
  getOwn,
  identityKey,
  mapValues,
  type SecretVariable,
  type Source,
  type SourceLocation,
  type SourceSettings,
  ToolprismError,
  withoutUndefined,
} from '@toolprism/catalog'
import { type HostAccess, resolvePath } from '../../config/host-access.ts'
import {
  commandLocation,
  mcpLocation,
  schemesNamedBy,
  splitSecrets,
  withoutEmpty,
} from '../../credentials/extract-secrets.ts'
import { maskedLocation } from '../../credentials/masked-values.ts'
import { withSecretVariables } from '../../credentials/secret-variables.ts'
import { hasSecretVariable } from '../../credentials/variable-steps.ts'
import { refuseChangedRoots } from '../changes/caller-settings.ts'
import { withCleanTls } from '../changes/source-files.ts'
import type { ImportInput } from '../import/inputs.ts'
import type { LocationOfType, PendingSource } from '../kinds/source-kind.ts'
import { changeTouchesHost, kindOf } from '../kinds/source-kinds.ts'
import type { EntryWithContents } from './declared-files.ts'
import { LOCATIONS, type SourceEntry } from './file-schema.ts'
import type { VariableSecrets } from './fill-variables.ts'

export interface ApplyContext {
  hostAccess: HostAccess
  /** What the file's relative paths start from. */
  folder: string
  /** Where the file is on the host. One that came in a request has no path. */
  path: string | undefined
  starters: readonly ImportInput[]
  existing: Source | undefined
  /** The source's URL as the file has it, with its variables. */
  writtenUrl: string
  /** The secrets that variables gave to its headers, variables and arguments. */
  variableSecrets: VariableSecrets
  /** Those that they gave to its base URL, server variables and fixed arguments. */
  secretVariables: SecretVariable[]
}

export interface DeclaredSource extends PendingSource {
  /** False where the entry only stands for a source that the catalog has. */
  mayBeRead: boolean
}

export function declaredSource(
  name: string,
  entry: EntryWithContents,
  context: ApplyContext,
): DeclaredSource {
  const {
    file,
    url,
    mcp,
    command,
    args,
    env,
    plainEnv,
    cwd,
    starter,
    secrets: given = {},
    ...written
  } = entry
  const { hostAccess, existing, variableSecrets, path = '' } = context
  const locations = LOCATIONS.filter((key) => entry[key] !== undefined)
  if (locations.length > 1) throw invalid(`has ${locations.join(' and ')}. Give one of them.`)
  if (!command && (args || env || plainEnv || cwd))
    throw invalid('has args, env or cwd, which go only with a command.')

  const located = locate(name, entry, context) ?? (existing && { location: existing.location })
  if (!located) throw invalid(`needs one of ${LOCATIONS.join(', ')}: the catalog has no such source yet.`)
  const isDenied = hostAccess === 'denied'
  if (isDenied && changeTouchesHost(existing, located))
    throw invalid(
      `has a ${locations[0]}, which can be added or changed only by a file given on the command line.`,
    )

  const split = splitSecrets({
    ...withCleanTls(written, existing?.settings),
    names: newNames(written, existing),
    roots: written.roots?.map((root) => hostPath(root, context)),
  })
  refuseChangedRoots(existing?.settings, split.settings, hostAccess)
  const settings = Object.entries(
    withoutUndefined(withSecretVariables(split.settings, context.secretVariables)),
  )
  const found = { ...located.secrets, ...split.secrets, ...mapValues(variableSecrets, ({ value }) => value) }
  const secrets = withoutEmpty({ ...found, ...given })
  if (isDenied && Object.keys(secrets).some((scheme) => scheme.startsWith('env:')))
    throw invalid("A command's variables can be set only on the command line.")
  return {
    name,
    label: located.label ?? name,
    location: located.location,
    settings: Object.fromEntries(settings.filter(([, value]) => JSON.stringify(value) !== '{}')),
    secrets,
    roles: {
      ...mapValues(variableSecrets, ({ role }) => role),
      ...mapValues(withoutEmpty(given), () => 'declared' as const),
    },
    file: {
      kind: 'catalog',
      path,
      namedSchemes: [...Object.keys({ ...found, ...given }), ...schemesNamedBy(entry)],
      hasLocation: locations.length > 0,
    },
    mayBeRead: locations.length > 0 && !(isDenied && kindOf(located).touchesHost),
  }
}

interface Located {
  location: SourceLocation
  label?: string
  /** Those that were taken out of the location. */
  secrets?: Record<string, string>
}

/** Undefined for an entry that names no location. */
function locate(name: string, entry: SourceEntry, context: ApplyContext): Located | undefined {
  const { file, command, args = [], env = {}, plainEnv, cwd = '.' } = entry

  if (file) return { location: { type: 'file', path: hostPath(file, context) }, label: file }
  if (command) return commandLocation({ command, args, env, plainEnv, cwd: hostPath(cwd, context) })
  if (entry.url) return locateUrl({ type: 'url', url: entry.url }, context)
  if (entry.mcp) return locateUrl({ type: 'mcp', url: entry.mcp }, context)
  if (entry.starter) return locateStarter(name, context.starters)
  return undefined
}

function hostPath(path: string, { hostAccess, folder }: ApplyContext): string {
  return resolvePath(path, { cwd: folder, home: hostAccess === 'denied' ? homedir() : hostAccess.home })
}

function locateUrl(location: LocationOfType<'url' | 'mcp'>, { existing, writtenUrl }: ApplyContext): Located {
  const isAsExported =
    existing?.location.type === location.type &&
    existing.location.url === location.url &&
    writtenUrl === maskedLocation(existing)
  if (isAsExported) return { location: existing.location }

  const { location: stored, secrets } =
    location.type === 'mcp' ? mcpLocation(location.url) : { location, secrets: {} }
  // Where a variable holds a secret, the address is shown as the file has it.
  const written = withoutQuerySecrets(writtenUrl, secrets)
  const hasSecret = 'url' in stored && hasSecretVariable(written)
  return { location: hasSecret ? { ...stored, written } : stored, secrets }
}

/** Leaves out the items of the query that have become secrets. The URL may have variables, so it cannot be parsed. */
function withoutQuerySecrets(url: string, secrets: Record<string, string>): string {
  return url.replace(/\?([^#]+)/, (_, query: string) => {
    const isSecret = (item: string): boolean =>
      [...new URLSearchParams(item).keys()].some((name) => Object.hasOwn(secrets, `query:${name}`))
    const others = query.split('&').filter((item) => !isSecret(item))
    return others.length > 0 ? `?${others.join('&')}` : ''
  })
}

function locateStarter(name: string, starters: readonly ImportInput[]): Located {
  const nameOf = ({ label }: ImportInput): string => basename(label, '.yaml')
  const input = starters.find((candidate) => nameOf(candidate) === name)
  if (!input) throw invalid(`is not in the starter catalog, which has ${starters.map(nameOf).join(', ')}.`)
  return input
}

/** An export lists names that the tools have already. Those are no change to the source's settings. */
function newNames({ names = {} }: SourceSettings, existing: Source | undefined): Record<string, string> {
  const { tools = [], retired = [] } = existing?.edition ?? {}
  const held = new Map([...retired, ...tools].map((tool) => [identityKey(tool), tool.name]))
  const isNew = ([key, name]: [string, string]): boolean =>
    held.get(key) !== name || getOwn(existing?.settings.names, key) !== undefined
  return Object.fromEntries(Object.entries(names).filter(isNew))
}

function invalid(message: string): ToolprismError {
  return new ToolprismError('invalid', message)
}
