/** Sources that are MCP servers: over HTTP, or as a command. */
import { type Draft, emptyDraft, type ServerLocation } from '@toolprism/catalog'
import type { CallServices, CheckedCall, PreparedCall } from '../../calls/call.ts'
import { prepareMcpCall } from '../../calls/mcp-call.ts'
import { connectToServer } from '../../mcp-client/connect.ts'
import {
  commandLine,
  type ServerListing,
  serverOrigin,
  startTimeoutMs,
} from '../../mcp-client/server-target.ts'
import { listSettled } from '../../mcp-client/settled-list.ts'
import type { Capacity } from '../../workers/capacity.ts'
import { withSharedAuth } from './shared-auth.ts'
import {
  type DiscoveryContext,
  type LocationOfType,
  type PendingSource,
  type SourceKind,
  sourceWithoutTools,
} from './source-kind.ts'

const SERVER = {
  needsStream: true,
  discover,
  refresh: discover,
  emptyDraft: () => emptyDraft('mcp', '', ''),
  origins: ({ location }) => [serverOrigin(location)],
  prepare,
} satisfies Partial<SourceKind<ServerLocation>>

export const HTTP_SERVER: SourceKind<LocationOfType<'mcp'>> = {
  ...SERVER,
  touchesHost: false,
  locationText: ({ url }) => url,
  baseUrl: ({ location }) => new URL(location.url),
}

export const COMMAND_SERVER: SourceKind<LocationOfType<'command'>> = {
  ...SERVER,
  touchesHost: true,
  locationText: commandLine,
  baseUrl: () => undefined,
}

async function discover(pending: PendingSource<ServerLocation>, context: DiscoveryContext): Promise<Draft> {
  const listing = await listApart(pending, context)
  const { draftOfListing } = await import('./server-draft.ts')
  return draftOfListing(listing, context.workspace.settings, context.existing)
}

/** Over a connection of its own, which is closed afterwards. A running gateway gives its `capacity`. */
export async function listApart(
  pending: PendingSource<ServerLocation>,
  { workspace, existing, onStarted }: Omit<DiscoveryContext, 'documents'>,
  { capacity, signal }: { capacity?: Capacity; signal?: AbortSignal } = {},
): Promise<ServerListing> {
  const { name, location, settings } = pending
  const source = sourceWithoutTools(pending, emptyDraft('mcp', '', ''), existing)
  const timeout = { ms: startTimeoutMs(settings, workspace.settings), signal }
  const options = { ...workspace, capacity }
  return withSharedAuth(workspace, source, serverOrigin(location), pending, async (auth) => {
    const connection = await connectToServer({ name, location, settings, auth }, options, timeout)
    if (connection.mayChangeTools && workspace.settings.mcpSettle > 0) onStarted?.()
    const listing = listSettled(connection, timeout, workspace.settings.mcpSettle, existing)
    return listing.finally(() => connection.close())
  })
}

function prepare(call: CheckedCall, services: CallServices): PreparedCall {
  const { operation } = call.callable
  if (operation.kind !== 'mcp') throw new TypeError(`${call.tool.name} is not a tool of an MCP server`)
  return prepareMcpCall(call, operation, services)
}
