/** Reads URL and MCP sources again. A refresh changes only tools: never a source's kind, address or command. */
import { isDeepStrictEqual } from 'node:util'
import {
  type Catalog,
  type Draft,
  type Source,
  type SourceLocation,
  ToolprismError,
} from '@toolprism/catalog'
import { isServer, type ServerListing } from '../mcp-client/server-target.ts'
import { SourceError } from '../upstream/source-error.ts'
import { editCatalog, type Workspace } from '../workspace.ts'
import type { ChangeReport } from './changes/change-report.ts'
import { ChangeSet, draftOfListing, type PendingSource } from './changes/change-set.ts'
import { draftOf } from './document-draft.ts'
import { readDocument } from './kinds/read-document.ts'
import { proveWith } from './kinds/server-kinds.ts'
import { sourceNamed } from './source-named.ts'

export interface RefreshRequest {
  name: string
  /** What a running gateway read over its own connection, and from where. */
  listed?: { location: SourceLocation; listing: ServerListing } | undefined
}

export function isRemote({ type }: SourceLocation): boolean {
  return type === 'url' || type === 'mcp' || type === 'command'
}

export function remoteSource(catalog: Catalog, name: string): Source {
  const source = sourceNamed(catalog, name)
  if (isRemote(source.location)) return source
  throw new ToolprismError(
    'invalid',
    `${name} is not from a URL or an MCP server. To update it, import it again.`,
  )
}

/** One revision for all of them. A source that fails, or comes back empty, keeps what it had. */
export async function refreshSources(
  workspace: Workspace,
  requests: readonly RefreshRequest[],
  dryRun?: boolean,
): Promise<ChangeReport> {
  const changeSet = new ChangeSet(workspace, await editCatalog(workspace, dryRun), dryRun)
  const pendingSources = requests.map(({ name, listed }): PendingSource => {
    const { location, settings } = remoteSource(changeSet.editor.base, name)
    if (listed && !isDeepStrictEqual(listed.location, location))
      throw new ToolprismError('conflict', `Someone else changed ${name} meanwhile. Try again.`)
    return { name, label: name, location, settings, secrets: {} }
  })
  const answers = changeSet.askAll(pendingSources, (pending) => {
    const listing = requests.find(({ name }) => name === pending.name)?.listed?.listing
    return listing ? Promise.resolve(draftOfListing(listing)) : askRemote(workspace, changeSet, pending)
  })
  for (const { pending, answer } of answers)
    await changeSet.put(pending, await answer, 'keeps tools if empty')
  return changeSet.publish(
    (names) => `refresh ${names.length > 5 ? `${names.length} sources` : names.join(', ')}`,
  )
}

/** The tools of an MCP server or of a document at a URL, or why there are none. */
export async function askRemote(
  workspace: Workspace,
  changeSet: ChangeSet,
  pending: PendingSource,
): Promise<Draft | SourceError> {
  const { name, location, secrets } = pending
  if (isServer(location)) return changeSet.ask(pending)
  if (location.type !== 'url') throw new Error(`${name} is not remote`)
  const existing = changeSet.editor.base.sources.get(name)
  let isSigned = Object.keys(secrets).length > 0
  try {
    // Stored credentials go with the download only if they are bound to the document's origin.
    const auth = existing && (await proveWith(workspace, existing, new URL(location.url).origin))
    const stored = Object.entries(auth?.headers ?? {}).map(([header, value]) => [`header:${header}`, value])
    isSigned ||= stored.length > 0
    const read = await readDocument(workspace, {
      ...pending,
      secrets: { ...Object.fromEntries(stored), ...secrets },
    })
    const draft = draftOf(read, await changeSet.supplied(pending))
    const { kind, tools = [] } = existing?.location.type === 'url' ? existing.edition : { kind: draft.kind }
    if (kind === draft.kind || tools.length === 0) return draft
    return new SourceError('not_understood', `The document is now of the kind ${draft.kind}, not ${kind}.`)
  } catch (error) {
    if (error instanceof SourceError) return error
    if (!(error instanceof ToolprismError) || error.code === 'unavailable') throw error
    const cause = /^[a-z]+ /.test(error.message) ? `The document ${error.message}` : error.message
    if (error.code === 'unauthorized')
      return new SourceError(isSigned ? 'refused' : 'needs_credential', cause)
    return new SourceError(error.code === 'upstream' ? 'unreachable' : 'not_understood', cause)
  }
}
