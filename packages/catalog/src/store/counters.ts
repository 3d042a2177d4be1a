import { and, eq, gt, lte, sql } from 'drizzle-orm'
import type { DatabaseConnection } from './connection.ts'

export interface Count {
  admitted: boolean
  /** When the window ends. */
  expiresAt: number
}

/** Counts within a window that starts at the first use. With a limit of one, a counter is a lease. */
export class CounterStore {
  constructor(private readonly connection: DatabaseConnection) {}

  /** It counts in one statement, so it is exact across processes. A refused use is not counted. */
  async take(name: string, limit: number, windowMs: number): Promise<Count> {
    const { db, tables, clock } = this.connection
    const { counters } = tables
    const now = clock.now()
    const isOver = lte(counters.expiresAt, now)
    const [taken] = await db
      .insert(counters)
      .values({ name, count: 1, expiresAt: now + windowMs })
      .onConflictDoUpdate({
        target: counters.name,
        set: {
          count: sql`case when ${isOver} then 1 else ${counters.count} + 1 end`,
          expiresAt: sql`case when ${isOver} then ${now + windowMs} else ${counters.expiresAt} end`,
        },
        setWhere: sql`${isOver} or ${counters.count} < ${limit}`,
      })
      .returning({ expiresAt: counters.expiresAt })
    const window = taken ?? (await db.select().from(counters).where(eq(counters.name, name)))[0]
    const expiresAt = await this.endInTime(name, window?.expiresAt ?? now, windowMs)
    return { admitted: taken !== undefined, expiresAt }
  }

  /** When the window ends, if one is open. It counts nothing. */
  async endOf(name: string): Promise<number | undefined> {
    const { db, tables, clock } = this.connection
    const [row] = await db.select().from(tables.counters).where(eq(tables.counters.name, name))
    return row && row.expiresAt > clock.now() ? row.expiresAt : undefined
  }

  /** Undoes a `take`, unless its window has ended since. */
  async giveBack(name: string, { expiresAt }: Count): Promise<void> {
    const { db, tables } = this.connection
    const { counters } = tables
    const same = and(eq(counters.name, name), lte(counters.expiresAt, expiresAt))
    await db
      .update(counters)
      .set({ count: sql`${counters.count} - 1` })
      .where(and(same, gt(counters.count, 0)))
    await db.delete(counters).where(and(same, eq(counters.count, 0)))
  }

  async prune(): Promise<void> {
    const { db, tables } = this.connection
    await db.delete(tables.counters).where(lte(tables.counters.expiresAt, this.connection.clock.now()))
  }

  /**
   * A window that began while the clock was ahead keeps its count, but ends as if it had begun now.
   * The clock is read after the window was, because a use that started later may have been counted first.
   */
  private async endInTime(name: string, expiresAt: number, windowMs: number): Promise<number> {
    const { db, tables, clock } = this.connection
    const { counters } = tables
    const latestEnd = clock.now() + windowMs
    if (expiresAt <= latestEnd) return expiresAt
    await db
      .update(counters)
      .set({ expiresAt: latestEnd })
      .where(and(eq(counters.name, name), gt(counters.expiresAt, latestEnd)))
    return latestEnd
  }
}
