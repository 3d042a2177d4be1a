/** Stores and removes the secrets of a source, each bound to the origins that the source has. */
import { type Source, ToolprismError } from '@toolprism/catalog'
import type { SealedSecret } from '@toolprism/catalog/store'
import type { Principal } from '../../auth/principal.ts'
import { chooseScheme, readContent } from '../../credentials/secret-content.ts'
import { type SecretContent, SHARED } from '../../credentials/vault.ts'
import { logChange, type Workspace } from '../../workspace.ts'
import { kindOf, originsOf } from '../kinds/source-kinds.ts'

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

function parseSecret(source: Source, asked: string | undefined, value: string): [string, SecretContent] {
  const [scheme, how] = chooseScheme(source, asked)
  return [scheme, readContent(how, value, kindOf(source).baseUrl(source))]
}

/** Without an owner, the secret is shared. */
export async function storeSecret(
  workspace: Workspace,
  source: Source,
  given: { scheme: string | undefined; value: string; owner?: Principal | undefined },
): Promise<StoredSecret> {
  const { owner } = given
  const [scheme, content] = parseSecret(source, given.scheme, given.value)
  const origins = requireOrigins(source)
  await workspace.vault.put(
    { source: source.name, scheme, principalId: owner?.id ?? SHARED },
    origins,
    content,
  )
  await logChange(workspace, 'secret.set', describeSecret(source.name, scheme, owner))
  return { source: source.name, scheme, origins, tokenUrl: content.grant?.tokenUrl }
}

/** A file gives its secrets at every start, and the refresh token in it may have been rotated since. */
export async function storeSecretIfChanged(
  workspace: Workspace,
  source: Source,
  asked: string,
  value: string,
): Promise<void> {
  const [scheme, content] = parseSecret(source, asked, value)
  const [stored] = await workspace.vault
    .open({ source: source.name, scheme, principalId: SHARED })
    .catch((error) => {
      // One that was stored under a lost master key is replaced.
      if (error instanceof ToolprismError) return []
      throw error
    })
  if (!stored || withoutTokens(stored) !== withoutTokens(content))
    await storeSecret(workspace, source, { scheme: asked, value })
  else if (unconfirmedOrigins(source, stored).length > 0)
    await workspace.vault.put(stored, originsOf(source), stored)
}

/** The parts of a secret that its use does not change. */
function withoutTokens({ how, value, grant }: SecretContent): string {
  return JSON.stringify([
    how,
    value,
    { ...grant, token: undefined, refreshToken: Boolean(grant?.refreshToken) },
  ])
}

/** Throws what storing these would, so that a change can be refused before it is published. */
export function checkSecrets(source: Source, secrets: Record<string, string>): void {
  for (const [scheme, value] of Object.entries(secrets)) {
    requireOrigins(source)
    parseSecret(source, scheme, value)
  }
}

/** A secret wins over a plain header or variable of its name. So one that is newly given in plain replaces it. */
export async function dropReplacedSecrets(
  workspace: Workspace,
  before: Source,
  after: Pick<Source, 'location' | 'settings'>,
): Promise<void> {
  const old = plainValues(before)
  const newlyPlain = [...plainValues(after)]
    .filter(([scheme, value]) => value && value !== old.get(scheme))
    .map(([scheme]) => scheme)
  if (newlyPlain.length === 0) return
  const { secrets } = workspace.store
  for (const { source, scheme } of await secrets.find({ source: before.name, principalId: SHARED })) {
    if (!newlyPlain.includes(scheme.startsWith('header:') ? scheme.toLowerCase() : scheme)) continue
    await secrets.remove({ source, scheme, principalId: SHARED })
    await logChange(workspace, 'secret.remove', describeSecret(source, scheme))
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
