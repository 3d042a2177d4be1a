import { hasCode, type Source } from '@toolprism/catalog'
import { Credentials } from '../../credentials/credentials.ts'
import { OAuthTokens } from '../../credentials/oauth-tokens.ts'
import { chooseScheme, readContent } from '../../credentials/secret-content.ts'
import type { UpstreamAuth } from '../../credentials/upstream-auth.ts'
import { type OpenSecret, SHARED } from '../../credentials/vault.ts'
import { SourceError } from '../../upstream/source-error.ts'
import type { Workspace } from '../../workspace.ts'
import type { PendingSource } from './source-kind.ts'

/** The shared credentials of a source, for reading its tools. `given` are those that are about to be stored. */
export async function sharedAuth(
  { vault, store, upstream, clock }: Workspace,
  source: Source,
  origin: string,
  { secrets: given, declaredSchemes = [] }: Pick<PendingSource, 'secrets' | 'declaredSchemes'> = {
    secrets: {},
  },
): Promise<UpstreamAuth> {
  const address = { source: source.name, principalId: SHARED }
  const secrets = new Map((await vault.open(address)).map((secret) => [secret.scheme, secret]))
  for (const [asked, value] of Object.entries(given)) {
    const [scheme, how] = chooseScheme(source, asked)
    const content = { ...readContent(how, value, undefined), isDetected: !declaredSchemes.includes(asked) }
    const secret: OpenSecret = { ...address, ...content, scheme, origins: [origin], sealed: '', updatedAt: 0 }
    if (!content.grant) secrets.set(scheme, secret)
    // Tokens are fetched only for a stored grant, since a rotated refresh token has to be saved.
    else if (!secrets.get(scheme)?.origins.includes(origin))
      throw new SourceError('not_asked', 'Its OAuth credential had to be stored first.')
  }
  const tokens = new OAuthTokens(vault, store.counters, upstream, clock)
  const credentials = new Credentials({ open: async () => [...secrets.values()] }, tokens, clock)
  return credentials.resolve({ source, principalId: SHARED, origin }).catch((error) => {
    const gotNoToken = hasCode(error, 'upstream')
    throw gotNoToken ? new SourceError('refused', error.message) : error
  })
}
