import { and, eq, inArray, notExists, sql } from 'drizzle-orm'
import { inBatches, pace } from '../model/pace.ts'
import type { DatabaseConnection } from './connection.ts'

const DELETED_PER_STATEMENT = 50

export interface SegmentAddress {
  edition: string
  /** A search segment has its place among the edition's as its name, from 0. */
  name: string
}

function idOf({ edition, name }: SegmentAddress): string {
  return `${edition}/${name}`
}

/** The indexes of each edition: for search, and of its arguments. They can all be built again from its tools. */
export class SegmentStore {
  constructor(private readonly connection: DatabaseConnection) {}

  /** In the order asked. Undefined for one that is not there in this version, and for all if they cannot be read. */
  async read(addresses: readonly SegmentAddress[], version: string): Promise<(Uint8Array | undefined)[]> {
    const { db, tables } = this.connection
    const { searchSegments: segments } = tables
    const ids = addresses.map(idOf)
    const rows = await db
      .select({ id: segments.id, bytes: segments.bytes })
      .from(segments)
      .where(and(inArray(segments.id, ids), eq(segments.version, version)))
      // A row may be damaged. If the whole database is away, building them again will report that.
      .catch(() => [])
    const found = new Map(rows.map(({ id, bytes }) => [id, bytes]))
    return ids.map((id) => found.get(id))
  }

  /** Replaces a segment of any version. */
  async put(address: SegmentAddress, version: string, data: Uint8Array): Promise<void> {
    const { db, tables } = this.connection
    const { searchSegments: segments } = tables
    const bytes = Buffer.from(data.buffer, data.byteOffset, data.length)
    await db
      .insert(segments)
      .values({ id: idOf(address), edition: address.edition, version, bytes })
      .onConflictDoUpdate({
        target: segments.id,
        set: { version: sql`excluded.version`, bytes: sql`excluded.bytes` },
      })
  }

  /**
   * Deletes the segments whose edition has gone. That includes those which were stored just after it went,
   * and those which a replica of an earlier release left behind.
   */
  async sweep(): Promise<void> {
    const { db, tables } = this.connection
    const { editions, searchSegments: segments } = tables
    const hasNoEdition = notExists(
      db.select({ id: editions.id }).from(editions).where(eq(editions.id, segments.edition)),
    )
    const unused = await db.select({ id: segments.id }).from(segments).where(hasNoEdition)
    const yieldNow = pace()
    for (const batch of inBatches(
      unused.map(({ id }) => id),
      DELETED_PER_STATEMENT,
    )) {
      await db.delete(segments).where(and(inArray(segments.id, batch), hasNoEdition))
      await yieldNow()
    }
  }
}
