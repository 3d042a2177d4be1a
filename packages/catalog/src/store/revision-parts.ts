/**
 * What revisions name and do not hold: editions, and sources, which own secrets. Each has the number of the last
 * revision that named it, or null while the newest may. A clean-up removes it only after that revision has gone.
 */

import { setImmediate as nextTurn } from 'node:timers/promises'
import { and, eq, inArray, isNotNull, isNull, lt, min, type SQL, type SQLWrapper } from 'drizzle-orm'
import { editionsOf, type Manifest } from '../model/manifest.ts'
import { inBatches } from '../model/pace.ts'
import type { DatabaseConnection } from './connection.ts'

type Kind = 'edition' | 'source'

const IDS_PER_STATEMENT = 500

export async function markInUse(
  { db, tables }: DatabaseConnection,
  kind: Kind,
  ids: string[],
): Promise<void> {
  const { revisionParts: parts } = tables
  for (const batch of inBatches(ids, IDS_PER_STATEMENT)) {
    await db
      .insert(parts)
      .values(batch.map((id) => ({ kind, id })))
      .onConflictDoUpdate({ target: [parts.kind, parts.id], set: { lastRevision: null } })
  }
}

/** Records what the newest revision names. All else that was in use was last named by the revision before. */
export async function trackParts(
  connection: DatabaseConnection,
  revision: number,
  manifest: Manifest,
): Promise<void> {
  const { db, tables } = connection
  const { revisionParts: parts } = tables
  const records = Object.values(manifest.sources)
  for (const kind of ['edition', 'source'] as const) {
    // Not `pace`, which may rest, because a transaction is open.
    await nextTurn()
    const named = new Set(kind === 'edition' ? records.flatMap(editionsOf) : records.map(({ id }) => id))
    const ofKind = eq(parts.kind, kind)
    const rows = await db
      .select({ id: parts.id })
      .from(parts)
      .where(and(ofKind, isNull(parts.lastRevision)))
    const inUse = new Set(rows.map(({ id }) => id))
    await markInUse(
      connection,
      kind,
      [...named].filter((id) => !inUse.has(id)),
    )
    const dropped = [...inUse].filter((id) => !named.has(id))
    for (const batch of inBatches(dropped, IDS_PER_STATEMENT))
      await db
        .update(parts)
        .set({ lastRevision: revision - 1 })
        .where(and(ofKind, inArray(parts.id, batch)))
  }
}

/** The condition for the parts that no revision which is kept names. */
export function isUnused({ db, tables }: DatabaseConnection, kind: Kind): SQL | undefined {
  const oldestRevision = db.select({ id: min(tables.revisions.id) }).from(tables.revisions)
  return and(eq(tables.revisionParts.kind, kind), lt(tables.revisionParts.lastRevision, oldestRevision))
}

/** A subquery for the ids of the sources that only earlier revisions have. */
export function formerSources({ db, tables: { revisionParts: parts } }: DatabaseConnection): SQLWrapper {
  return db
    .select({ id: parts.id })
    .from(parts)
    .where(and(eq(parts.kind, 'source'), isNotNull(parts.lastRevision)))
}
