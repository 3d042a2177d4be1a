import type { Source } from '@toolprism/catalog'
import { keyStatus } from '../auth/key-status.ts'
import { isCredential } from '../credentials/choose-secrets.ts'
import { isOver } from '../credentials/consent-needed.ts'
import { type OpenSecret, SHARED } from '../credentials/vault.ts'
import type { Workspace } from '../workspace.ts'
import { serverOrigin } from './server-target.ts'

type Parts = Pick<Workspace, 'vault' | 'store' | 'clock'>

/**
 * Whose credentials read an MCP server's tools. They are the shared ones if there are any, also once those have ended.
 * Otherwise they are those of the caller who connected first, since a server that wants consent lists nothing without it.
 */
export async function listingAccount(parts: Parts, source: Source): Promise<string> {
  const { vault, clock } = parts
  const { id: sourceId, location, settings } = source
  if (location.type !== 'mcp') return SHARED
  if ((await vault.openIfPossible({ sourceId, principalId: SHARED })).some(isCredential)) return SHARED

  const canList = (secret: OpenSecret): boolean => {
    const { grant, origins } = secret
    if (!isCredential(secret) || !origins.includes(serverOrigin(location))) return false
    return grant?.consent ? !isOver(grant, clock.now()) : settings.ownAccount === true
  }
  const usable = (await vault.openIfPossible({ sourceId })).filter(canList)
  for (const { principalId } of usable.sort((a, b) => a.updatedAt - b.updatedAt))
    if (await hasAccess(parts, principalId)) return principalId
  return SHARED
}

/** A key that has expired, or a person who has left, still has its secrets stored. */
async function hasAccess({ store, clock }: Parts, principalId: string): Promise<boolean> {
  const key = await store.keys.byId(principalId)
  if (key) return keyStatus(key, clock.now()) === 'active'
  return (await store.people.byId(principalId))?.confirmedAt !== null
}
