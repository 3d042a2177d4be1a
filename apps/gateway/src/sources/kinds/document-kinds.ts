import { emptyDraft, resolveServer, type Source, ToolprismError } from '@toolprism/catalog'
import type { CallServices, CheckedCall, PreparedCall } from '../../calls/call.ts'
import { prepareHttpCall } from '../../calls/http/http-call.ts'
import type { LocationOfType, SourceKind } from './source-kind.ts'

/** Most commands, and a running gateway's main thread, import nothing. So the importers are loaded on first use. */
const drafts = () => import('./document-drafts.ts')

const DOCUMENT = {
  touchesHost: false,
  needsStream: false,
  discover: async (source, context) => (await drafts()).discover(source, context),
  emptyDraft: () => emptyDraft('openapi', '', ''),
  origins: (source) => [...new Set(serverUrls(source).map((url) => url.origin))].sort(),
  baseUrl: (source) => serverUrls(source)[0],
  prepare,
} satisfies Partial<SourceKind>

export const FILE_DOCUMENT: SourceKind<LocationOfType<'file'>> = {
  ...DOCUMENT,
  touchesHost: true,
  locationText: ({ path }) => path,
}
export const URL_DOCUMENT: SourceKind<LocationOfType<'url'>> = {
  ...DOCUMENT,
  locationText: ({ url }) => url,
  discover: async (source, context) => (await drafts()).download(source, context),
  refresh: async (source, context) => (await drafts()).refresh(source, context),
}
export const UPLOADED_DOCUMENT: SourceKind<LocationOfType<'upload'>> = {
  ...DOCUMENT,
  locationText: () => 'upload',
}
export const STARTER_DOCUMENT: SourceKind<LocationOfType<'starter'>> = {
  ...DOCUMENT,
  locationText: () => 'starter',
}

function serverUrls(source: Source): URL[] {
  const servers = source.settings.baseUrl ? [undefined] : source.edition.servers
  return servers.flatMap((server) => resolveServer(server, source) ?? [])
}

function prepare(call: CheckedCall, services: CallServices): PreparedCall {
  const { operation } = call.callable
  if (operation.kind === 'http') return prepareHttpCall(call, operation, services)
  throw new ToolprismError(
    'unavailable',
    'Nothing was sent: this tool comes from a saved tool list, which has no address. The operator can import its MCP server instead.',
  )
}
