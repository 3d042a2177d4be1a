import { hasCode, type Source } from '@toolprism/catalog'
import { Credentials } from '../../credentials/credentials.ts'
import { chooseScheme, readContent } from '../../credentials/secret-content.ts'
import type { UpstreamAuth } from '../../credentials/upstream-auth.ts'
import { type OpenSecret, SHARED } from '../../credentials/vault.ts'
import { SourceError } from '../../upstream/source-error.ts'
import type { Workspace } from '../../workspace.ts'
import { type PendingSource, roleOf } from './source-kind.ts'

/** The shared credentials of a source, for reading its tools. They are as `pending` is about to leave them. */
export async function sharedAuth(
  { vault, tokens, clock }: Workspace,
  source: Source,
  origin: string,
  pending: Pick<PendingSource, 'secrets' | 'roles' | 'file' | 'droppedSchemes'>,
): Promise<UpstreamAuth> {
  const address = { sourceId: source.id, principalId: SHARED }
  const secrets = new Map((await vault.open(address)).map((secret) => [secret.scheme, secret]))
  for (const scheme of pending.droppedSchemes ?? []) secrets.delete(scheme)
  for (const [asked, value] of Object.entries(pending.secrets)) {
    const [scheme, how] = chooseScheme(source, asked)
    const content = { ...readContent(how, value, undefined), role: roleOf(pending, asked) }
    // A file that gives a value again does not put it ahead of a newer secret in the same place.
    const stored = secrets.get(scheme)
    const updatedAt = pending.file && stored?.value === content.value ? stored.updatedAt : clock.now()
    const secret: OpenSecret = {
      ...address,
      ...content,
      scheme,
      origins: [origin],
      sealed: '',
      updatedAt,
    }
    if (!content.grant) secrets.set(scheme, secret)
    // Tokens are fetched only for a stored grant, since a rotated refresh token has to be saved.
    else if (!stored?.origins.includes(origin))
      throw new SourceError('not_asked', 'Its OAuth credential had to be stored first.')
  }
  const credentials = new Credentials({ open: async () => [...secrets.values()] }, tokens, clock)
  return credentials.resolve({ source, principalId: SHARED, origin }).catch((error) => {
    const gotNoToken = hasCode(error, 'upstream')
    throw gotNoToken ? new SourceError('refused', error.message) : error
  })
}
