/** Reads the tools of a document, for the kinds in `document-kinds.ts`. */
import { isDeepStrictEqual } from 'node:util'
import {
  DocumentError,
  type Draft,
  describeMissing,
  draftDocument,
  hasCode,
  missingSections,
  prepareDocument,
  requireNoNewGaps,
  type Source,
  ToolprismError,
} from '@toolprism/catalog'
import { isGenerated } from '../../credentials/address-parts.ts'
import { isCredential } from '../../credentials/detect-secrets.ts'
import { headersAmong } from '../../credentials/extract-secrets.ts'
import { withStoredServers } from '../../credentials/relative-servers.ts'
import { withoutVariableSteps } from '../../credentials/variable-steps.ts'
import { SourceError } from '../../upstream/source-error.ts'
import type { ParsedDocument } from '../documents/read-document.ts'
import { downloadSecrets, type Secrets } from './download-secrets.ts'
import type { DiscoveryContext, LocationOfType, PendingSource } from './source-kind.ts'

import { storedSchemes, suppliedSchemes } from './supplied-schemes.ts'

export async function discover(source: PendingSource, context: DiscoveryContext): Promise<Draft> {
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
    supplied: suppliedSchemes(source, await storedSchemes(context.workspace.store, context.existing)),
  })
  const before = context.existing?.edition
  if (before?.tools.length) requireNoNewGaps([...missing, ...missingSections(document)], draft, before)
  return withStoredServers({ ...draft, ...(foundAt && { foundAt }) }, source.location)
}

type UrlSource = PendingSource<LocationOfType<'url'>>

export async function download(source: UrlSource, context: DiscoveryContext): Promise<Draft> {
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

export async function refresh(source: UrlSource, context: DiscoveryContext): Promise<Draft> {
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
function requireSameDocument({ edition, location, settings }: Source, draft: Draft): void {
  const { title, tools } = edition
  // The edition may be from before a variable hid a step.
  const foundAt = edition.foundAt && withoutVariableSteps(edition.foundAt, location)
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
