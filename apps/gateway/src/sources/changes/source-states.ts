/** What the store keeps about a source outside its revisions: how its last read went, when the next is due, and its restarts. */
import { randomUUID } from 'node:crypto'
import { type Draft, parseDuration, type Source } from '@toolprism/catalog'
import type { Count, Store } from '@toolprism/catalog/store'
import { isServer } from '../../mcp-client/server-target.ts'
import type { SourceError } from '../../upstream/source-error.ts'
import type { PendingSource } from '../kinds/source-kind.ts'
import { canRefresh } from '../kinds/source-kinds.ts'

/** What came of reading a source's tools. */
export type Discovery = { draft: Draft } | { failure: SourceError }

/** The same without the tools. */
export type ReadOutcome = { isRead: true } | { failure: SourceError }

export async function recordDiscoveries(
  store: Store,
  sources: readonly { source: PendingSource; discovery?: ReadOutcome }[],
): Promise<void> {
  const states = await store.sourceStates.all()
  for (const { source, discovery } of sources) {
    if (!discovery) continue
    if ('failure' in discovery) await recordState(store, source.name, discovery)
    else if (canRefresh(source)) {
      await recordState(store, source.name, discovery)
      await takeRefreshTurn(store, source)
    } else if (states.has(source.name)) await store.sourceStates.forget(source.name)
  }
}

export function recordState({ sourceStates }: Store, name: string, discovery: ReadOutcome): Promise<void> {
  return 'failure' in discovery
    ? sourceStates.set(name, discovery.failure.state, discovery.failure.message)
    : sourceStates.set(name, 'has_tools')
}

/**
 * Has every replica restart a server that was just read. A refresh gives a `generation`. An import gives none, and
 * restarts only a server that it finds changed.
 */
export async function recordRestart(
  { sourceStates }: Store,
  before: Source | undefined,
  after: Source,
  generation: string | undefined,
): Promise<void> {
  if (!before || !isServer(after.location)) return
  const lastRead = ({ waiting, editionId }: Source): string => waiting?.editionId ?? editionId
  if (generation || lastRead(before) !== lastRead(after))
    await sourceStates.setGeneration(after.name, generation ?? randomUUID())
}

/**
 * Takes a source's one read for this interval, on behalf of all replicas. An import takes it too, so
 * the first refresh comes an interval later. Undefined for a source with no schedule.
 */
export async function takeRefreshTurn(
  { counters }: Store,
  { name, settings }: Pick<Source, 'name' | 'settings'>,
): Promise<Count | undefined> {
  const everyMs = parseDuration(settings.refresh ?? '')
  return everyMs ? counters.take(turnName(name, everyMs), 1, everyMs) : undefined
}

/** When a source's schedule reads it next. Undefined if that is due already. */
export function nextRefresh({ counters }: Store, { name, settings }: Source): Promise<number | undefined> {
  return counters.endOf(turnName(name, parseDuration(settings.refresh ?? '') ?? 0))
}

function turnName(source: string, everyMs: number): string {
  return `refresh ${source} ${everyMs}`
}
