/** Encrypts the values of a source that may be secret, on their way into a stored revision. They are those that an export masks. */
import {
  getOwn,
  inBatches,
  type Manifest,
  mapValues,
  pace,
  type SourceParts,
  type SourceRecord,
  ToolprismError,
} from '@toolprism/catalog'
import type { ManifestCodec } from '@toolprism/catalog/store'
import { escapeVariables } from '../config/variables.ts'
import { decrypt, encrypt } from './encryption.ts'
import { maskedValues } from './masked-values.ts'
import { MASTER_KEY_ADVICE, type MasterKey } from './master-key.ts'

const PLACEHOLDER = '[encrypted]'
const SOURCES_PER_STEP = 250

type Replace = (value: string, path: string) => string

export function manifestCodec(key: MasterKey): ManifestCodec {
  const mapSources = async (manifest: Manifest, change: typeof sealSource): Promise<Manifest> => {
    const sources: Manifest['sources'] = {}
    const yieldNow = pace()
    for (const batch of inBatches(Object.entries(manifest.sources), SOURCES_PER_STEP)) {
      for (const [name, record] of batch) sources[name] = await change(name, record, key)
      await yieldNow()
    }
    return { ...manifest, sources }
  }
  return {
    encode: (manifest) => mapSources(manifest, sealSource),
    decode: (manifest) => mapSources(manifest, unsealSource),
  }
}

/** Throws for a source with values that the master key does not open. It must not be called without them. */
export function requireUnsealed(source: SourceParts): void {
  mapValuesOfSource(source, (value) => {
    if (!value.endsWith(PLACEHOLDER)) return value
    const problem = "A part of this source's address or variables was encrypted under another master key."
    throw new ToolprismError('unavailable', `${problem} ${MASTER_KEY_ADVICE}`)
  })
}

/** The values of a source that are stored encrypted. */
export function hiddenValues(source: SourceParts & { name: string }): string[] {
  const masked = maskedValues(source).filter(({ shown, stored }) => shown !== escapeVariables(stored))
  const variables = source.settings.secretVariables ?? []
  return [...masked.map(({ stored }) => stored), ...variables.map(({ value }) => value)].filter(
    (value) => !value.endsWith(PLACEHOLDER),
  )
}

async function sealSource(name: string, record: SourceRecord, key: MasterKey): Promise<SourceRecord> {
  const hidden = hiddenValues({ name, ...record })
  if (hidden.length === 0) return record
  const values: Record<string, string> = {}
  const masked = mapValuesOfSource(record, (value, path) => {
    if (!hidden.includes(value) && path !== 'written') return value
    values[path] = value
    // A URL keeps its origin, so that the source can still be listed without the master key.
    return path === 'url' || path === 'baseUrl' ? `${new URL(value).origin}/${PLACEHOLDER}` : PLACEHOLDER
  })
  return { ...record, ...masked, sealed: await encrypt(values, key) }
}

/** Without the master key the record stays as it is, and is stored again unchanged. */
async function unsealSource(_name: string, record: SourceRecord, key: MasterKey): Promise<SourceRecord> {
  const { sealed, ...rest } = record
  if (!sealed) return record
  try {
    const values = await decrypt<Record<string, string>>(sealed, key)
    const reveal: Replace = (value, path) =>
      value.endsWith(PLACEHOLDER) ? (getOwn(values, path) ?? value) : value
    return { ...rest, ...mapValuesOfSource(rest, reveal) }
  } catch (error) {
    if (error instanceof ToolprismError) return record
    throw error
  }
}

/** Replaces each value that could be secret. */
function mapValuesOfSource(source: SourceParts, replace: Replace): SourceParts {
  const location = { ...source.location }
  const settings = { ...source.settings }
  if ('url' in location) {
    location.url = replace(location.url, 'url')
    if (location.written) location.written = replace(location.written, 'written')
  }
  if ('env' in location && location.env)
    location.env = mapValues(location.env, (value, name) => replace(value, `env.${name}`))
  if (settings.baseUrl) settings.baseUrl = replace(settings.baseUrl, 'baseUrl')
  if (settings.clientKey) settings.clientKey = replace(settings.clientKey, 'clientKey')
  if (settings.serverVariables)
    settings.serverVariables = mapValues(settings.serverVariables, (value, name) =>
      replace(value, `serverVariables.${name}`),
    )
  if (settings.arguments)
    settings.arguments = mapValues(settings.arguments, (value, name) => replace(value, `arguments.${name}`))
  if (settings.secretVariables)
    settings.secretVariables = settings.secretVariables.map((variable) => ({
      ...variable,
      value: replace(variable.value, `${variable.path} ${variable.name}`),
    }))
  return { location, settings }
}
