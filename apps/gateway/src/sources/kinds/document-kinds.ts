/** Sources whose tools are described by a document: in a file, at a URL, uploaded, or in the starter catalog. */
import {
  DocumentError,
  type Draft,
  describeMissing,
  draftDocument,
  emptyDraft,
  missingSections,
  requireNoNewGaps,
  resolveServer,
  type Source,
  ToolprismError,
} from '@toolprism/catalog'
import type { CallServices, CheckedCall, PreparedCall } from '../../calls/call.ts'
import { prepareHttpCall } from '../../calls/http/http-call.ts'
import { withStoredServers } from '../../credentials/relative-servers.ts'
import { SHARED } from '../../credentials/vault.ts'
import { SourceError } from '../../upstream/source-error.ts'
import type { ParsedDocument } from './read-document.ts'
import { sharedAuth } from './shared-auth.ts'
import type { DiscoveryContext, LocationOfType, PendingSource, SourceKind } from './source-kind.ts'

const DOCUMENT = {
  touchesHost: false,
  needsStream: false,
  discover,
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
  refresh,
}
export const UPLOADED_DOCUMENT: SourceKind<LocationOfType<'upload'>> = {
  ...DOCUMENT,
  locationText: () => 'upload',
}
export const STARTER_DOCUMENT: SourceKind<LocationOfType<'starter'>> = {
  ...DOCUMENT,
  locationText: () => 'starter',
}

async function discover(source: PendingSource, context: DiscoveryContext): Promise<Draft> {
  return draftOf(await context.documents.take(source), source, context)
}

async function draftOf(
  { document, documentUrl, missing }: ParsedDocument,
  source: PendingSource,
  context: DiscoveryContext,
): Promise<Draft> {
  const supplied = await suppliedSchemes(source, context)
  const draft = draftDocument(document, { documentUrl, warnings: missing.map(describeMissing), supplied })
  const before = context.existing?.edition
  if (before?.tools.length) requireNoNewGaps([...missing, ...missingSections(document)], draft, before)
  return withStoredServers(draft, source.location)
}

/** What is sent with every call, as schemes such as `query:api_key`. */
async function suppliedSchemes(
  { settings, secrets, droppedSchemes = [] }: PendingSource,
  { workspace, existing }: DiscoveryContext,
): Promise<string[]> {
  const stored = existing
    ? await workspace.store.secrets.find({ sourceId: existing.id, principalId: SHARED })
    : []
  const headers = Object.keys(settings.headers ?? {}).map((header) => `header:${header}`)
  const staying = stored.map(({ scheme }) => scheme).filter((scheme) => !droppedSchemes.includes(scheme))
  return [...headers, ...staying, ...Object.keys(secrets)]
}

async function refresh(
  source: PendingSource<LocationOfType<'url'>>,
  context: DiscoveryContext,
): Promise<Draft> {
  const { workspace, existing, documents } = context
  let { secrets } = source
  try {
    if (existing) {
      // Stored credentials go with the download only if they are bound to the document's origin.
      const { origin } = new URL(source.location.url)
      const { headers } = await sharedAuth(workspace, existing, origin, { ...source, secrets: {} })
      const stored = Object.entries(headers).map(([name, value]) => [`header:${name}`, value])
      secrets = { ...source.unchangedSecrets, ...Object.fromEntries(stored), ...secrets }
    }
    const draft = await draftOf(await documents.take({ ...source, secrets }), source, context)
    if (existing?.location.type === 'url') requireSameFormat(existing, draft)
    return draft
  } catch (error) {
    throw asSourceError(error, Object.keys(secrets).length > 0)
  }
}

function requireSameFormat({ edition: { kind, tools } }: Source, draft: Draft): void {
  if (kind !== draft.kind && tools.length > 0)
    throw new SourceError('not_understood', `The document is now of the kind ${draft.kind}, not ${kind}.`)
}

/** A failure of the gateway's own, such as of its database, says nothing of the source and stays as it is. */
function asSourceError(error: unknown, sentCredential: boolean): unknown {
  if (!(error instanceof ToolprismError) || error instanceof SourceError || error.code === 'unavailable')
    return error
  const cause = error instanceof DocumentError ? `The document ${error.message}` : error.message
  if (error.code === 'unauthorized')
    return new SourceError(sentCredential ? 'refused' : 'needs_credential', cause)
  return new SourceError(error.code === 'upstream' ? 'unreachable' : 'not_understood', cause)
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
