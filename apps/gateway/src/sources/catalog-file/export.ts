import { relative, sep } from 'node:path'
import {
  defaultName,
  getOwn,
  groupBy,
  identityKey,
  isObject,
  type Manifest,
  mapValues,
  namesInUse,
  reusableIds,
  type Source,
  withoutEmptyLists,
} from '@toolprism/catalog'
import { dump } from 'js-yaml'
import { escapeVariables } from '../../config/variables.ts'
import { isOrdinaryData } from '../../credentials/detect-secrets.ts'
import { maskedEnv, maskedLocation, maskedSecrets, maskedSettings } from '../../credentials/masked-values.ts'
import { CLIENT_SCHEME } from '../../credentials/reserved-schemes.ts'
import { isSecretName } from '../../credentials/secret-names.ts'
import { type OpenSecret, SHARED } from '../../credentials/vault.ts'
import type { Workspace } from '../../workspace.ts'
import { exportedKeys } from './declared-keys.ts'
import type { CatalogFile, SourceEntry } from './file-schema.ts'

/** The catalog as a file, with a variable in the place of each secret. Paths are relative to `folder`, if given. */
export async function exportCatalog(workspace: Workspace, folder?: string): Promise<CatalogFile> {
  const { reader, store, vault } = workspace
  const keys = await exportedKeys(workspace)
  const catalog = await reader.latest()
  const stored = groupBy(await store.secrets.find({ principalId: SHARED }), ({ sourceId }) => sourceId)
  const opened = groupBy(await vault.openIfPossible({ principalId: SHARED }), ({ sourceId }) => sourceId)
  const sources = [...catalog.sources.values()].map((source) => {
    const { name, settings } = source
    const schemes = (stored.get(source.id) ?? []).map(({ scheme }) => scheme)
    const { secrets, headers, env } = secretEntries(source, schemes, opened.get(source.id) ?? [])
    const location = locationEntry(source, folder)
    const entry = Object.entries({
      ...location,
      env: { ...location.env, ...env },
      secrets,
      ...literal(sorted({ ...settings, names: sorted(givenNames(source, catalog.manifest)) })),
      ...maskedSettings(source),
      roots: settings.roots?.map((root) => escapeVariables(pathFrom(folder, root)) || '.'),
      headers: { ...literal(settings.headers), ...headers },
    })
    // An empty `enabledTools` means no tools, where leaving it out means all.
    return [
      name,
      Object.fromEntries(entry.filter(([key, value]) => key === 'enabledTools' || !isEmpty(value))),
    ]
  })
  const { tools, families, views, rules } = catalog.manifest
  return {
    sources: Object.fromEntries(sources),
    tools: sorted(
      mapValues(tools, (tool) => (tool.arguments ? { ...tool, arguments: literal(tool.arguments) } : tool)),
    ),
    families: sorted(families),
    views: sorted(mapValues(views, withoutEmptyLists)),
    ...(!isEmpty(keys) && { keys: sorted(keys) }),
    ...(rules && { rules: literal(rules) }),
  }
}

export function asYaml(file: CatalogFile): string {
  return dump(file, { lineWidth: -1, noRefs: true })
}

/** All that is under `secrets` gets redacted. So a header or variable that is not redacted is written as what it is. */
function secretEntries(
  source: Source,
  schemes: string[],
  opened: OpenSecret[],
): Record<'secrets' | 'headers' | 'env', Record<string, string>> {
  const entries: ReturnType<typeof secretEntries> = { secrets: {}, headers: {}, env: {} }
  for (const [scheme, variable] of Object.entries(maskedSecrets(source, schemes))) {
    const secret = opened.find((candidate) => candidate.scheme === scheme)
    // No variable can stand for what a consent has stored.
    if (scheme === CLIENT_SCHEME || secret?.grant?.consent) continue
    const how = secret && isData(secret) ? secret.how : undefined
    if (how?.kind === 'header') entries.headers[how.name] = variable
    else if (how?.kind === 'env' && source.location.type === 'command') entries.env[how.name] = variable
    else entries.secrets[scheme] = variable
  }
  return entries
}

/** A setting, or a credential such as `PGPASSWORD=postgres` that its name will mark again. */
function isData({ role, how, value }: OpenSecret): boolean {
  const name = 'name' in how ? how.name : ''
  return role === 'setting' || (role === 'detected' && isSecretName(name) && isOrdinaryData(name, value))
}

function pathFrom(folder: string | undefined, path: string): string {
  return folder ? relative(folder, path).replaceAll(sep, '/') : path
}

function locationEntry(source: Source, folder: string | undefined): SourceEntry {
  const { location } = source
  switch (location.type) {
    case 'file':
      return { file: escapeVariables(pathFrom(folder, location.path)) }
    case 'url':
    case 'mcp':
      return { [location.type]: maskedLocation(source) }
    case 'command': {
      const { command, args, cwd, plainEnv } = location
      return {
        ...literal({ command, args }),
        env: maskedEnv(source),
        plainEnv,
        cwd: escapeVariables(pathFrom(folder, cwd)) || undefined,
      }
    }
    case 'starter':
      return { starter: true }
    case 'upload':
      return {}
  }
}

/** The names that another catalog would not arrive at by itself, or not after the ids are renumbered. */
function givenNames({ name: source, edition, settings }: Source, manifest: Manifest): Record<string, string> {
  const prefix = settings.prefix !== false
  const counts = new Map<string, number>()
  for (const key of edition.tools.map(identityKey)) counts.set(key, (counts.get(key) ?? 0) + 1)
  const reusable = reusableIds(edition.tools)
  const given = edition.tools
    .filter(
      (tool) =>
        reusable.has(tool.original) ||
        tool.name !== defaultName(tool, { source, prefix }) ||
        getOwn(settings.names, identityKey(tool)),
    )
    .filter((tool) => counts.get(identityKey(tool)) === 1)
  // The name of an endpoint that has gone must not go to another there, while a view still gives rights by it.
  const gone = namesInUse(manifest, edition.retired).filter((tool) => !counts.has(identityKey(tool)))
  return {
    ...settings.names,
    ...Object.fromEntries([...gone, ...given].map((tool) => [identityKey(tool), tool.name])),
  }
}

/** So that no text in it is read as a variable. */
function literal<T>(value: T): T {
  if (typeof value === 'string') return escapeVariables(value) as T
  if (Array.isArray(value)) return value.map(literal) as T
  return isObject(value) ? (mapValues(value, literal) as T) : value
}

function isEmpty(value: unknown): boolean {
  return value === undefined || (typeof value === 'object' && Object.keys(value ?? {}).length === 0)
}

function sorted<T extends object>(record: T): T {
  return Object.fromEntries(Object.entries(record).sort(([a], [b]) => (a < b ? -1 : 1))) as T
}
