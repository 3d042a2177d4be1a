/** Sources whose tools are described by a document: in a file, at a URL, uploaded, or in the starter catalog. */
import { isDeepStrictEqual } from 'node:util'
import {
  DocumentError,
  type Draft,
  describeMissing,
  draftDocument,
  emptyDraft,
  hasCode,
  missingSections,
  prepareDocument,
  requireNoNewGaps,
  resolveServer,
  type Source,
  ToolprismError,
} from '@toolprism/catalog'
import type { CallServices, CheckedCall, PreparedCall } from '../../calls/call.ts'
import { prepareHttpCall } from '../../calls/http/http-call.ts'
import { isGenerated } from '../../credentials/address-parts.ts'
import { isCredential } from '../../credentials/detect-secrets.ts'
import { headersAmong } from '../../credentials/extract-secrets.ts'
import { withStoredServers } from '../../credentials/relative-servers.ts'
import { SHARED } from '../../credentials/vault.ts'
import { SourceError } from '../../upstream/source-error.ts'
import type { ParsedDocument } from '../documents/read-document.ts'
import { downloadSecrets, type Secrets } from './download-secrets.ts'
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
  discover: download,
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
  parsed: ParsedDocument,
  source: PendingSource,
  context: DiscoveryContext,
): Promise<Draft> {
  const { documentUrl, missing, foundAt } = parsed
  const { overlay, allowPrivate, baseUrl } = source.settings
  const { document, warnings, skipped } = await prepareDocument(parsed.document, {
    overlay,
    detect: { isCredential, isGenerated },
  })
  const draft = draftDocument(document, {
    documentUrl,
    keepsLocalhost: Boolean(allowPrivate || baseUrl),
    warnings: [...missing.map(describeMissing), ...parsed.warnings, ...warnings],
    skipped,
    supplied: await suppliedSchemes(source, context),
  })
  const before = context.existing?.edition
  if (before?.tools.length) requireNoNewGaps([...missing, ...missingSections(document)], draft, before)
  return withStoredServers({ ...draft, ...(foundAt && { foundAt }) }, source.location)
}

/** What is sent with every call, as schemes such as `query:api_key`. */
export async function suppliedSchemes(
  { settings, secrets, droppedSchemes = [] }: PendingSource,
  { workspace, existing }: Pick<DiscoveryContext, 'workspace' | 'existing'>,
): Promise<string[]> {
  const stored = existing
    ? await workspace.store.secrets.find({ sourceId: existing.id, principalId: SHARED })
    : []
  const headers = Object.keys(settings.headers ?? {}).map((header) => `header:${header}`)
  const staying = stored.map(({ scheme }) => scheme).filter((scheme) => !droppedSchemes.includes(scheme))
  return [...headers, ...staying, ...Object.keys(secrets)]
}

type UrlSource = PendingSource<LocationOfType<'url'>>

async function download(source: UrlSource, context: DiscoveryContext): Promise<Draft> {
  return downloadWith(await downloadSecrets(context.workspace, source, context.existing), source, context)
}

/** Tries the next secrets while the server refuses. */
async function downloadWith(
  [secrets = {}, ...others]: Secrets[],
  source: UrlSource,
  context: DiscoveryContext,
): Promise<Draft> {
  try {
    return await draftOf(await context.documents.take({ ...source, secrets }), source, context)
  } catch (error) {
    if (!hasCode(error, 'unauthorized') || others.length === 0) throw error
    return downloadWith(others, source, context)
  }
}

async function refresh(source: UrlSource, context: DiscoveryContext): Promise<Draft> {
  const { workspace, existing } = context
  let attempts: Secrets[] = []
  try {
    attempts = await downloadSecrets(workspace, source, existing)
    const draft = await downloadWith(attempts, source, context)
    if (existing?.location.type === 'url') requireSameFormat(existing, draft)
    if (existing && isDeepStrictEqual(existing.location, source.location))
      requireSameDocument(existing, draft)
    return draft
  } catch (error) {
    throw asSourceError(error, Object.keys(headersAmong(attempts[0])).length > 0)
  }
}

/** While a document is away, a search may find another one on its origin. */
function requireSameDocument({ edition: { foundAt, title, tools }, settings }: Source, draft: Draft): void {
  if (!draft.foundAt || draft.foundAt === foundAt || tools.length === 0) return
  if (foundAt && !settings.title && title === draft.title) return
  const problem = `The address now leads to another document, at ${draft.foundAt}. To accept that, import it again.`
  throw new SourceError('not_understood', problem)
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
