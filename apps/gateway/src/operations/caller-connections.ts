/** What one caller may see, connect and remove of the sources' connections. */

import { countBySource, type Source, shorten, ToolprismError } from '@toolprism/catalog'
import { selectionFor } from '@toolprism/views'
import type { Caller, Principal } from '../auth/principal.ts'
import { ruleNamesOf } from '../auth/rule-names.ts'
import type { Account } from '../calls/consent/connect-links.ts'
import { isCredential } from '../credentials/choose-secrets.ts'
import { CALLBACK_PATH } from '../credentials/consent/client-metadata.ts'
import { CLIENT_SCHEME } from '../credentials/reserved-schemes.ts'
import { SHARED } from '../credentials/vault.ts'
import type { Gateway } from '../gateway.ts'
import type { RequestContext } from '../request-context.ts'
import { sourceNamed, type Workspace } from '../workspace.ts'
import { type Connection, listConnections, removeConnection, takesOwnAccount } from './connections.ts'

export interface OwnConnection {
  source: string
  title: string
  /** Null if the caller has not connected it. */
  connection: Connection | null
  canConnect: boolean
}

/** The sources that the caller has connected, also outside its scope, and those that it can connect. */
export async function listOwnConnections(workspace: Workspace, caller: Caller): Promise<OwnConnection[]> {
  if (caller.principal.kind === 'local') return []
  const connections = await listConnections(workspace, { owner: caller.principal })
  const bySource = new Map(connections.map((connection) => [connection.source, connection]))
  const inScope = await sourcesInScope(workspace, caller)
  const clients = await workspace.store.secrets.find({ scheme: CLIENT_SCHEME })
  const withClient = new Set(clients.map(({ sourceId }) => sourceId))
  // Most sources are ruled out without a query of their own.
  const isOpen = async (source: Source): Promise<boolean> =>
    (source.settings.ownAccount === true && source.location.type !== 'command') ||
    (withClient.has(source.id) && takesOwnAccount(workspace, source))
  const listed: OwnConnection[] = []
  for (const name of new Set([...bySource.keys(), ...inScope.keys()])) {
    const source = inScope.get(name)
    const connection = bySource.get(name) ?? null
    const canConnect = source !== undefined && (connection !== null || (await isOpen(source)))
    if (connection || canConnect)
      listed.push({ source: name, title: source?.edition.title || name, connection, canConnect })
  }
  return listed.sort((a, b) => a.source.localeCompare(b.source))
}

export async function requireMayConnect(
  workspace: Workspace,
  caller: Caller,
  name: string,
  account: Account,
): Promise<Source> {
  const source = (await sourcesInScope(workspace, caller)).get(name)
  if (!source) throw new ToolprismError('not_found', `There is no source "${shorten(name, 80)}".`)
  if (account === 'shared' && !caller.admin)
    throw new ToolprismError('forbidden', `Only an admin can connect ${name} for the whole gateway.`)
  if (account === 'own' && caller.principal.kind === 'local')
    throw new ToolprismError('invalid', 'Under --no-auth, a source is connected only for the whole gateway.')
  return source
}

/** For a caller who comes without a link, and so was invited neither by a call nor by an admin. */
export async function requireOpenToCaller(workspace: Workspace, caller: Caller, name: string): Promise<void> {
  if (caller.admin) return
  const source = await requireMayConnect(workspace, caller, name, 'own')
  if (await takesOwnAccount(workspace, source)) return
  const connections = await listConnections(workspace, { owner: caller.principal, source: name })
  if (connections.length > 0) return
  const advice = 'An admin can change that on its page in the console.'
  throw new ToolprismError('forbidden', `${name} does not take an account of your own. ${advice}`)
}

/** For an admin. Only `owner` can use the link. Without one, it lets that admin connect the whole gateway. */
export async function connectLinkFor(
  { workspace, connectLinks }: Gateway,
  { caller, baseUrl = '' }: RequestContext,
  name: string,
  owner: Principal | undefined,
): Promise<{ link: string; expiresAt: string; redirectUri: string }> {
  const source = sourceNamed(await workspace.reader.latest(), name)
  const reader = owner ?? caller.principal
  if (!connectLinks.workFor(reader))
    throw new ToolprismError(
      'invalid',
      'A person can use a link only if people sign in here (--oidc-client-id).',
    )
  const made = await connectLinks.make(baseUrl, source.name, owner ? 'own' : 'shared', reader)
  return { ...made, redirectUri: baseUrl + CALLBACK_PATH }
}

/** An admin may have given a caller an account of its own to keep it from the shared one. */
export async function removeOwnConnection(
  workspace: Workspace,
  caller: Caller,
  name: string,
): ReturnType<typeof removeConnection> {
  // Asked without the source's name, so that the answer does not tell which sources exist.
  const connections = await listConnections(workspace, { owner: caller.principal })
  if (!connections.some(({ source }) => source === name))
    throw new ToolprismError('not_found', `You have no connection to "${shorten(name, 80)}".`)
  if (!caller.admin && (await wouldUseSharedCredential(workspace, name))) {
    const problem = `Without your connection, your calls to ${name} would use the gateway's own credential.`
    const advice = "Ask an admin to remove it, or end the access in the provider's settings."
    throw new ToolprismError('forbidden', `${problem} ${advice}`)
  }
  return removeConnection(workspace, { source: name, owner: caller.principal })
}

async function wouldUseSharedCredential({ reader, vault }: Workspace, name: string): Promise<boolean> {
  const source = (await reader.latest()).sources.get(name)
  if (!source || source.settings.ownAccount) return false
  const shared = await vault.openIfPossible({ sourceId: source.id, principalId: SHARED })
  return shared.some(isCredential)
}

/** An admin has every source, also one that lists no tools until it is connected. */
async function sourcesInScope({ reader }: Workspace, caller: Caller): Promise<ReadonlyMap<string, Source>> {
  const catalog = await reader.latest()
  if (caller.admin) return catalog.sources
  const { tools } = await selectionFor(catalog, caller, ruleNamesOf(caller))
  const counts = countBySource(tools)
  return new Map([...catalog.sources].filter(([name]) => counts.has(name)))
}
