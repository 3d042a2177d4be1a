/** The operations on upstream credentials. None returns a secret. */

import { type Source, serverUrl, ToolprismError } from '@toolprism/catalog'
import type { SealedSecret } from '@toolprism/catalog/store'
import { chooseScheme, readContent } from '../credentials/secret-content.ts'
import type { SecretContent } from '../credentials/vault.ts'
import { sourceNamed } from '../sources/source-named.ts'
import { logChange, type Workspace } from '../workspace.ts'
import { keyNamed } from './keys.ts'

export interface SecretTarget {
  source: string
  scheme?: string | undefined
  /** The name of the one key that uses it. */
  key?: string | undefined
}

export interface SecretSummary {
  source: string
  scheme: string
  key: string | null
  origins: string[]
  /** Origins that the source has gained since, and that do not get the secret. */
  unconfirmed: string[]
  updatedAt: string
}

function addressesOf({ location, edition, settings }: Source): URL[] {
  if (location.type === 'mcp') return [new URL(location.url)]
  return (settings.baseUrl ? [undefined] : edition.servers).flatMap(
    (server) => serverUrl(server, settings) ?? [],
  )
}

/** Where a source's calls go. A command counts as an origin too. */
export function originsOf(source: Source): string[] {
  const { location } = source
  if (location.type === 'command') return [`command:${[location.command, ...location.args].join(' ')}`]
  return [...new Set(addressesOf(source).map((url) => url.origin))].sort()
}

function requireOrigins(source: Source): string[] {
  const origins = originsOf(source)
  if (origins.length > 0) return origins
  const advice = `Give it one first: toolprism configure ${source.name} --base-url URL`
  throw new ToolprismError(
    'invalid',
    `A credential is bound to its source's address, and this source has none. ${advice}`,
  )
}

export function unconfirmedOrigins(source: Source, secret: SealedSecret): string[] {
  return originsOf(source).filter((origin) => !secret.origins.includes(origin))
}

function describe({ source, scheme, key }: SecretTarget): string {
  return [source, scheme, key && `for the key ${key}`].filter(Boolean).join(' ')
}

async function keyIdOf(workspace: Workspace, key: string | undefined): Promise<string> {
  return key === undefined ? '' : (await keyNamed(workspace, key)).id
}

export async function setSecret(
  workspace: Workspace,
  target: SecretTarget,
  value: string,
  route?: 'from the API',
): Promise<{ source: string; scheme: string; origins: string[]; tokenUrl?: string | undefined }> {
  const source = sourceNamed(await workspace.reader.latest(), target.source)
  const [scheme, how] = chooseScheme(source, target.scheme)
  // A variable such as NODE_OPTIONS or PATH decides what a command runs.
  if (route && how.kind === 'env') {
    const advice = `toolprism secret set ${source.name} --scheme ${scheme}`
    throw new ToolprismError(
      'forbidden',
      `A command's variables can be set only on the command line: ${advice}`,
    )
  }
  const content = readContent(how, value, addressesOf(source)[0])
  const origins = requireOrigins(source)
  await workspace.vault.put(
    { source: source.name, scheme, principalId: await keyIdOf(workspace, target.key) },
    origins,
    content,
  )
  await logChange(workspace, 'secret.set', describe({ ...target, scheme }))
  return { source: source.name, scheme, origins, tokenUrl: content.grant?.tokenUrl }
}

/**
 * Sets a secret unless the same is stored already. A file gives its secrets at every start, and the refresh
 * token in it may have been rotated since.
 */
export async function keepSecret(workspace: Workspace, target: SecretTarget, value: string): Promise<void> {
  const source = sourceNamed(await workspace.reader.latest(), target.source)
  const [scheme, how] = chooseScheme(source, target.scheme)
  const lasting = ({ how, value, grant }: SecretContent): string =>
    JSON.stringify([how, value, { ...grant, token: undefined, refreshToken: Boolean(grant?.refreshToken) }])
  const [stored] = await workspace.vault
    .open({ source: source.name, scheme, principalId: '' })
    .catch(() => [])
  const isSame = stored && lasting(stored) === lasting(readContent(how, value, addressesOf(source)[0]))
  if (!isSame) await setSecret(workspace, target, value)
  else if (unconfirmedOrigins(source, stored).length > 0)
    await workspace.vault.put(stored, originsOf(source), stored)
}

/** Throws what storing these would, so that a change can be refused before it is published. */
export function checkSecrets(source: Source, secrets: Record<string, string>): void {
  for (const [scheme, value] of Object.entries(secrets)) {
    requireOrigins(source)
    readContent(chooseScheme(source, scheme)[1], value, addressesOf(source)[0])
  }
}

/** A secret wins over a plain header or variable of its name. So one that is newly given in plain replaces it. */
export async function dropReplacedSecrets(
  workspace: Workspace,
  before: Source,
  after: Pick<Source, 'location' | 'settings'>,
): Promise<void> {
  const old = plainValues(before)
  const fresh = new Set(
    [...plainValues(after)].flatMap(([scheme, value]) => (value && value !== old.get(scheme) ? scheme : [])),
  )
  if (fresh.size === 0) return
  for (const { source, scheme } of await workspace.store.secrets.find({
    source: before.name,
    principalId: '',
  })) {
    if (fresh.has(scheme.startsWith('header:') ? scheme.toLowerCase() : scheme))
      await removeSecret(workspace, { source, scheme })
  }
}

function plainValues({
  location,
  settings: { headers = {} },
}: Pick<Source, 'location' | 'settings'>): Map<string, string> {
  const { env = {} } = location.type === 'command' ? location : {}
  return new Map([
    ...Object.entries(env).map(([name, value]) => [`env:${name}`, value] as const),
    ...Object.entries(headers).map(([name, value]) => [`header:${name.toLowerCase()}`, value] as const),
  ])
}

export async function listSecrets({ store, reader }: Workspace): Promise<SecretSummary[]> {
  const catalog = await reader.latest()
  const keyNames = new Map((await store.keys.all()).map((key) => [key.id, key.name]))
  return (await store.secrets.find()).map((secret) => {
    const source = catalog.sources.get(secret.source)
    return {
      source: secret.source,
      scheme: secret.scheme,
      key: keyNames.get(secret.principalId) ?? null,
      origins: secret.origins,
      unconfirmed: source ? unconfirmedOrigins(source, secret) : [],
      updatedAt: new Date(secret.updatedAt).toISOString(),
    }
  })
}

export async function removeSecret(workspace: Workspace, target: SecretTarget): Promise<{ removed: number }> {
  const { source, scheme, key } = target
  const removed = await workspace.store.secrets.remove({
    source,
    scheme,
    principalId: await keyIdOf(workspace, key),
  })
  if (removed === 0) throw new ToolprismError('not_found', `No credential is stored for ${describe(target)}.`)
  await logChange(workspace, 'secret.remove', describe(target))
  return { removed }
}

/** Binds a source's secrets to the origins that it has now. */
export async function confirmSecrets(workspace: Workspace, name: string): Promise<{ origins: string[] }> {
  const origins = originsOf(sourceNamed(await workspace.reader.latest(), name))
  if ((await workspace.store.secrets.rebind(name, origins)) === 0) {
    throw new ToolprismError('not_found', `No credential is stored for ${name}.`)
  }
  await logChange(workspace, 'secret.confirm', `${name} for ${origins.join(', ')}`)
  return { origins }
}
