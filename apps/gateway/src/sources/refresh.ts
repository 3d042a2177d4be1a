/** Reads URL and MCP sources again. A refresh changes only tools: never a source's location or settings. */

import { randomUUID } from 'node:crypto'
import { isDeepStrictEqual } from 'node:util'
import { getOwn, type SourceRecord, ToolprismError } from '@toolprism/catalog'
import type { ServerListing } from '../mcp-client/server-target.ts'
import type { Workspace } from '../workspace.ts'
import type { ChangeReport } from './changes/change-report.ts'
import { type ChangeOptions, ChangeSet } from './changes/change-set.ts'
import { draftOfListing } from './kinds/server-draft.ts'
import { refreshableSource } from './refreshable-source.ts'

export interface RefreshRequest {
  name: string
  /** What a running gateway read over its own connection, and the source as it was then. */
  listed?: { record: SourceRecord | undefined; listing: ServerListing } | undefined
}

export interface RefreshOptions extends ChangeOptions {
  /** Has a dry run record the source's state, as a real one does. */
  recordState?: boolean | undefined
}

/**
 * One revision for all of them. A source that fails, or comes back empty, keeps what it had. Unless the refresh is
 * automatic, every replica restarts the servers of the others.
 */
export async function refreshSources(
  workspace: Workspace,
  requests: readonly RefreshRequest[],
  options: RefreshOptions = {},
): Promise<ChangeReport> {
  const changeSet = await ChangeSet.open(workspace, { generation: randomUUID(), ...options })
  const checked = requests.map(({ name, listed }) => {
    const { location, settings } = refreshableSource(changeSet.editor.base, name)
    // The list may be from a process that another refresh has replaced since.
    if (listed && !isDeepStrictEqual(listed.record, getOwn(changeSet.editor.base.manifest.sources, name)))
      throw new ToolprismError('conflict', `Someone else changed ${name} meanwhile. Try again.`)
    return { source: { name, label: name, location, settings, secrets: {} }, listing: listed?.listing }
  })
  const started = checked.map(({ source, listing }) => ({
    source,
    discovery: listing
      ? { draft: draftOfListing(listing, workspace.settings, changeSet.editor.base.sources.get(source.name)) }
      : changeSet.refresh(source),
  }))
  for (const { source, discovery } of started) await changeSet.putRefreshed(source, await discovery)
  if (options.dryRun && options.recordState) await changeSet.recordStates()
  return changeSet.publish(`refresh ${changeSet.describeSources()}`)
}
