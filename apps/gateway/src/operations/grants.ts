/** Listing and revoking the clients that have signed in. An admin has everyone's, and anyone else their own. */
import { ToolprismError } from '@toolprism/catalog'
import type { ClientGrant } from '@toolprism/catalog/store'
import { z } from 'zod'
import { endGrant } from '../auth/grants/grant-log.ts'
import { destinationOf } from '../auth/grants/redirect-uris.ts'
import type { Caller } from '../auth/principal.ts'
import type { Workspace } from '../workspace.ts'

export const grantFilterSchema = z.strictObject({
  key: z.string().optional().describe('Only the clients of this key or person (oidc:SUBJECT)'),
})

export interface GrantSummary {
  id: string
  /** The key or person that allowed it. */
  caller: string
  /** For people to read: a person's name and email, or a key's name. */
  callerLabel: string
  /** The name that the client gave. */
  client: string
  /** The host of the client's metadata document. Null for a client that registered itself. */
  publishedBy: string | null
  /** The host, or the scheme of the app, that got the code. */
  sentTo: string
  /** The view that it may use. `/mcp` stands for every view. */
  route: string
  createdAt: string
  refreshedAt: string
  /** Unless it refreshes before. */
  expiresAt: string
}

/** Newest first. */
export async function listGrants(
  workspace: Workspace,
  caller: Caller,
  { key }: z.infer<typeof grantFilterSchema> = {},
): Promise<GrantSummary[]> {
  const grants = await workspace.store.clientGrants.list(caller.admin ? undefined : caller.principal.id)
  return summariesOf(
    workspace,
    grants.filter(({ principalName }) => key === undefined || principalName === key),
  )
}

export async function revokeGrant(
  workspace: Workspace,
  caller: Caller,
  id: string,
): Promise<{ revoked: string }> {
  const grant = await workspace.store.clientGrants.find('id', id)
  if (!grant || !(caller.admin || grant.principalId === caller.principal.id))
    throw new ToolprismError('not_found', 'There is no such grant. It may have expired, or been revoked.')
  await endGrant(workspace, grant, 'grant.revoke')
  return { revoked: id }
}

async function summariesOf({ store }: Workspace, grants: ClientGrant[]): Promise<GrantSummary[]> {
  const labels = new Map((await store.people.all()).map(({ id, profile }) => [id, profile.label]))
  return grants.map((grant) => ({
    id: grant.id,
    caller: grant.principalName,
    callerLabel: labels.get(grant.principalId) ?? grant.principalName,
    client: grant.clientName,
    publishedBy: grant.clientHost,
    sentTo: destinationOf(grant.redirectUri),
    route: grant.route,
    createdAt: new Date(grant.createdAt).toISOString(),
    refreshedAt: new Date(grant.refreshedAt).toISOString(),
    expiresAt: new Date(grant.expiresAt).toISOString(),
  }))
}
