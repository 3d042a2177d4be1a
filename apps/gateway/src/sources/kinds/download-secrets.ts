/** Which secrets go with the download of a source's document. */

import { getOwn, type Source } from '@toolprism/catalog'
import { headersAmong } from '../../credentials/extract-secrets.ts'
import { isForDocument } from '../../credentials/reserved-schemes.ts'
import { SHARED } from '../../credentials/vault.ts'
import type { Workspace } from '../../workspace.ts'
import { sharedAuth } from './shared-auth.ts'
import type { LocationOfType, PendingSource } from './source-kind.ts'

export type Secrets = Record<string, string>

/**
 * The secrets to try, by scheme, one set after another while the server refuses them. A document with a credential
 * of its own gets only that. Any other gets the API's, and then the headers that a newer credential has displaced.
 * Stored ones count only if they are bound to the document's origin.
 */
export async function downloadSecrets(
  workspace: Workspace,
  source: PendingSource<LocationOfType<'url'>>,
  existing: Source | undefined,
): Promise<Secrets[]> {
  if (!existing) return [source.secrets]
  const { origin } = new URL(source.location.url)
  const stored = await workspace.vault.openIfPossible({ sourceId: existing.id, principalId: SHARED })
  const bound = stored.filter(
    ({ origins, scheme }) => origins.includes(origin) && !source.droppedSchemes?.includes(scheme),
  )
  const withGiven = (secrets: Secrets): Secrets => ({
    ...source.unchangedSecrets,
    ...secrets,
    ...source.secrets,
  })
  const asStored = withGiven(Object.fromEntries(bound.map(({ scheme, value }) => [scheme, value])))
  if (Object.keys(asStored).some(isForDocument)) return [asStored]

  const { headers } = await sharedAuth(workspace, existing, origin, { ...source, secrets: {} })
  const ofCalls = withGiven(
    Object.fromEntries(Object.entries(headers).map(([name, value]) => [`header:${name}`, value])),
  )
  const sent = headersAmong(ofCalls)
  const hasDisplaced = Object.entries(headersAmong(asStored)).some(
    ([name, value]) => getOwn(sent, name) !== value,
  )
  return hasDisplaced ? [ofCalls, { ...ofCalls, ...asStored }] : [ofCalls]
}
