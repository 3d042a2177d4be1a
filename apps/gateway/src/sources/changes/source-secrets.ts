/** Stores and removes the secrets of a source, each bound to the origins that the source has. */

import { type Source, type SourceParts, ToolprismError } from '@toolprism/catalog'
import type { SealedSecret } from '@toolprism/catalog/store'
import { adminKeyIn } from '../../auth/api-keys.ts'
import type { Principal } from '../../auth/principal.ts'
import { isForDocument } from '../../credentials/reserved-schemes.ts'
import { chooseScheme, readContent } from '../../credentials/secret-content.ts'
import { type SecretContent, type SecretRecord, SHARED } from '../../credentials/vault.ts'
import { shownOrigin } from '../../mcp-client/server-target.ts'
import { logChange, type Workspace } from '../../workspace.ts'
import { kindOf, originsOf } from '../kinds/source-kinds.ts'

/** Where a secret of this scheme is meant to go. */
export function originsFor(source: Source, scheme: string): string[] {
  if (!isForDocument(scheme)) return originsOf(source)
  return source.location.type === 'url' ? [new URL(source.location.url).origin] : []
}

function requireOrigins(source: Source, scheme: string): string[] {
  const origins = originsFor(source, scheme)
  if (origins.length > 0) return origins
  const advice = `Give it one first: toolprism configure ${source.name} --base-url URL`
  throw new ToolprismError(
    'invalid',
    `A credential is bound to its source's address, and this source has none. ${advice}`,
    { fields: [{ path: ['secret'], problem: 'has no address to go to. Give the source a base URL first' }] },
  )
}

/** As they are shown. */
export function unconfirmedOrigins(
  source: Source,
  secret: Pick<SealedSecret, 'origins' | 'scheme'>,
): string[] {
  return originsFor(source, secret.scheme)
    .filter((origin) => !secret.origins.includes(origin))
    .map(shownOrigin)
}

/** What a change did to a stored credential. */
export interface SecretChange {
  source: string
  scheme: string
  change: 'replaced' | 'removed'
}

export interface StoredSecret {
  source: string
  scheme: string
  origins: string[]
  tokenUrl?: string | undefined
}

/** For messages and the log of changes. */
export function describeSecret(source: string, scheme: string | undefined, owner?: Principal): string {
  return [source, scheme, owner && `for the ${owner.kind} ${owner.name}`].filter(Boolean).join(' ')
}

export function parseSecret(
  source: Source,
  asked: string | undefined,
  value: string,
): [string, SecretContent] {
  const [scheme, how] = chooseScheme(source, asked)
  return [scheme, readContent(how, value, kindOf(source).baseUrl(source))]
}

export interface GivenSecret {
  scheme: string | undefined
  value: string
  /** Without an owner, the secret is shared. */
  owner?: Principal | undefined
  /** By default it is bound to the origins that the source has now. */
  origins?: string[] | undefined
  /** By default a person has declared it. */
  record?: SecretRecord
  /** Whether the stored refresh token stays, in the place of the one in `value`. */
  keepsRefreshToken?: boolean
}

export async function storeSecret(
  workspace: Workspace,
  source: Source,
  given: GivenSecret,
): Promise<StoredSecret> {
  const { owner } = given
  const [chosen, content] = parseSecret(source, given.scheme, given.value)
  const origins = given.origins ?? requireOrigins(source, chosen)
  if (owner && isForDocument(chosen))
    throw new ToolprismError(
      'invalid',
      'A document is read for all callers, so its credential cannot be for one alone.',
    )
  if (!owner) await refuseAdminKeys(workspace, [given.value])
  const owned = { sourceId: source.id, principalId: owner?.id ?? SHARED }
  const stored = await workspace.vault.openIfPossible(owned)
  const before = stored.find((secret) => isSameScheme(secret.scheme, chosen))
  const scheme = before?.scheme ?? chosen
  // What each file last gave is remembered, so that the same file does not undo this.
  const { fileDigests, refreshTokenDigests } = before ?? {}
  const { record = { role: 'declared', fileDigests, refreshTokenDigests } } = given
  if (given.keepsRefreshToken && content.grant && before?.grant)
    content.grant.refreshToken = before.grant.refreshToken
  await workspace.vault.put({ ...owned, scheme }, origins, { ...content, ...record })
  await logChange(workspace, 'secret.set', describeSecret(source.name, scheme, owner))
  return { source: source.name, scheme, origins: origins.map(shownOrigin), tokenUrl: content.grant?.tokenUrl }
}

/** Every caller of the source would be an admin of this gateway. */
export async function refuseAdminKeys({ store }: Workspace, values: string[]): Promise<void> {
  const key = await adminKeyIn(store.keys, values.join(' '))
  if (!key) return
  const advice = `Give it to one key alone: toolprism secret set SOURCE --key ${key.name}`
  throw new ToolprismError(
    'forbidden',
    `This is an admin key of this gateway, so it cannot be a shared credential. ${advice}`,
    {
      fields: [{ path: ['secret'], problem: 'is an admin key of this gateway, so only one key may use it' }],
    },
  )
}

/** The same for the addresses, arguments and plain values that a change gives to a source. */
export function refuseNewAdminKeys(
  workspace: Workspace,
  before: SourceParts | undefined,
  after: SourceParts,
): Promise<void> {
  const wordsOf = (source: SourceParts | undefined): string[] =>
    JSON.stringify([source?.location, source?.settings]).split(/[^\w-]+/)
  const old = new Set(wordsOf(before))
  return refuseAdminKeys(
    workspace,
    wordsOf(after).filter((word) => !old.has(word)),
  )
}

export async function removeSharedSecret(
  workspace: Workspace,
  { id, name: source }: Source,
  scheme: string,
): Promise<SecretChange> {
  await workspace.store.secrets.remove({ sourceId: id, scheme, principalId: SHARED })
  await logChange(workspace, 'secret.remove', describeSecret(source, scheme))
  return { source, scheme, change: 'removed' }
}

/** Header names are the same in any case. */
export function isSameScheme(a: string, b: string): boolean {
  return a === b || ((a.startsWith('header:') || isForDocument(a)) && a.toLowerCase() === b.toLowerCase())
}

/** The parts of a secret that its use does not change. */
export function withoutTokens({ how, value, grant }: SecretContent): string {
  return JSON.stringify([
    how.kind,
    'name' in how && how.name,
    value,
    { ...grant, token: undefined, documentScope: undefined, refreshToken: Boolean(grant?.refreshToken) },
  ])
}

/** Throws what storing these would, so that a change can be refused before it is published. */
export function checkSecrets(source: Source, secrets: Record<string, string>): void {
  for (const [scheme, value] of Object.entries(secrets)) {
    parseSecret(source, scheme, value)
    requireOrigins(source, scheme)
  }
}

/** A secret wins over a plain header or variable of its name. So one that is newly given in plain replaces it. */
export async function secretsReplacedByPlain(
  { store }: Workspace,
  before: Source,
  after: SourceParts,
): Promise<string[]> {
  const old = plainValues(before)
  const newlyPlain = [...plainValues(after)]
    .filter(([scheme, value]) => value && value !== old.get(scheme))
    .map(([scheme]) => scheme)
  if (newlyPlain.length === 0) return []
  const stored = await store.secrets.find({ sourceId: before.id, principalId: SHARED })
  return stored
    .map(({ scheme }) => scheme)
    .filter((scheme) => newlyPlain.some((plain) => isSameScheme(plain, scheme)))
}

function plainValues({ location, settings: { headers = {} } }: SourceParts): Map<string, string> {
  const { env = {} } = location.type === 'command' ? location : {}
  return new Map([
    ...Object.entries(env).map(([name, value]) => [`env:${name}`, value] as const),
    ...Object.entries(headers).map(([name, value]) => [`header:${name.toLowerCase()}`, value] as const),
  ])
}
