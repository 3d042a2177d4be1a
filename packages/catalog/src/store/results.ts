import { and, asc, eq, gt, inArray, lte, ne, notInArray, type SQL, sql } from 'drizzle-orm'
import { pace } from '../model/pace.ts'
import type { Turn } from '../model/steps.ts'
import type { DatabaseConnection } from './connection.ts'

/** A result counts as at least this part of the budget, which bounds their number too. */
const MAX_RESULTS = 2000
/** One query reads or writes this much, so that none holds up the process. */
const PART_BYTES = 256 * 1024
const ROWS_PER_DELETE = 8

/** A whole reply, of which the model was shown only a part. */
export interface StoredResult {
  id: string
  principalId: string
  tool: string
  mediaType: string
  size: number
  expiresAt: number
}

/** A result's row holds the first part of its bytes, and `resultParts` any others. */
export class ResultTable {
  constructor(private readonly connection: DatabaseConnection) {}

  /** To stay within `budget` bytes, the key that holds the most gives up its oldest results. */
  async put(result: StoredResult, body: Buffer, budget: number, turn: Turn = pace()): Promise<void> {
    const { db, tables } = this.connection
    const partAt = (position: number): Buffer =>
      body.subarray(position * PART_BYTES, (position + 1) * PART_BYTES)
    await turn()
    await db.insert(tables.results).values({ ...result, body: partAt(0) })
    await this.makeRoom(result.id, budget, turn)
    for (let position = 1; position * PART_BYTES < body.length; position++) {
      await turn()
      await db.insert(tables.resultParts).values({ resultId: result.id, position, body: partAt(position) })
    }
  }

  async get(wanted: string): Promise<StoredResult | undefined> {
    const { db, tables, clock } = this.connection
    const { id, principalId, tool, mediaType, size, expiresAt } = tables.results
    const [row] = await db
      .select({ id, principalId, tool, mediaType, size, expiresAt })
      .from(tables.results)
      .where(and(eq(id, wanted), gt(expiresAt, clock.now())))
    return row
  }

  /** The parts from position 0 on make up the result's `size`. Undefined once it has been removed. */
  async part(id: string, position: number): Promise<Buffer | undefined> {
    const { db, tables } = this.connection
    const { results, resultParts: parts } = tables
    const [row] = await (position === 0
      ? db.select({ body: results.body }).from(results).where(eq(results.id, id))
      : db
          .select({ body: parts.body })
          .from(parts)
          .where(and(eq(parts.resultId, id), eq(parts.position, position))))
    return row?.body
  }

  async forget(principalId: string): Promise<void> {
    await this.remove(eq(this.connection.tables.results.principalId, principalId), pace())
  }

  /** Also removes the parts that an interrupted removal left behind. */
  async prune(): Promise<void> {
    const { db, tables, clock } = this.connection
    const { results, resultParts } = tables
    const turn = pace()
    await this.remove(lte(results.expiresAt, clock.now()), turn)
    await this.removeParts(
      notInArray(resultParts.resultId, db.select({ id: results.id }).from(results)),
      turn,
    )
  }

  private async makeRoom(newId: string, budget: number, turn: Turn): Promise<void> {
    const { db, tables } = this.connection
    const { id, principalId, size, expiresAt } = tables.results
    const minSize = Math.floor(budget / MAX_RESULTS)
    const held = sql`sum(case when ${size} < ${minSize} then ${minSize} else ${size} end)`.mapWith(Number)
    const older = sql`sum(case when ${id} = ${newId} then 0 else 1 end)`.mapWith(Number)
    for (;;) {
      const keys = await db.select({ principalId, held, older }).from(tables.results).groupBy(principalId)
      if (keys.reduce((total, key) => total + key.held, 0) <= budget) return
      const [largest] = keys.filter((key) => key.older > 0).sort((a, b) => b.held - a.held)
      if (!largest) return
      const [oldest] = await db
        .select({ id })
        .from(tables.results)
        .where(and(eq(principalId, largest.principalId), ne(id, newId)))
        .orderBy(asc(expiresAt))
        .limit(1)
      if (oldest) await this.remove(eq(id, oldest.id), turn)
    }
  }

  /** The row goes first, so that nobody finds a result that lacks parts. */
  private async remove(which: SQL, turn: Turn): Promise<void> {
    const { db, tables } = this.connection
    const { results, resultParts } = tables
    for (;;) {
      const rows = await db.select({ id: results.id }).from(results).where(which).limit(ROWS_PER_DELETE)
      if (rows.length === 0) return
      const ids = rows.map((row) => row.id)
      await db.delete(results).where(inArray(results.id, ids))
      await this.removeParts(inArray(resultParts.resultId, ids), turn)
      await turn()
    }
  }

  private async removeParts(which: SQL, turn: Turn): Promise<void> {
    const { db, tables } = this.connection
    const { resultId, position } = tables.resultParts
    for (const part of await db.select({ resultId, position }).from(tables.resultParts).where(which)) {
      await turn()
      await db.delete(tables.resultParts).where(and(eq(resultId, part.resultId), eq(position, part.position)))
    }
  }
}
