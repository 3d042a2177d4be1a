import { and, desc, eq, gt, inArray, lte } from 'drizzle-orm'
import { inBatches } from '../model/pace.ts'
import type { DatabaseConnection } from './connection.ts'

const MAX_RESULTS = 2000

/** A whole reply, of which the model was shown only a part. */
export interface StoredResult {
  id: string
  principalId: string
  tool: string
  mediaType: string
  body: Buffer
  expiresAt: number
}

export class ResultTable {
  constructor(private readonly connection: DatabaseConnection) {}

  /** To stay within `budget` bytes, the key that holds the most gives up its oldest results. */
  async put(result: StoredResult, budget: number): Promise<void> {
    const { db, tables } = this.connection
    const { id, principalId, size, expiresAt } = tables.results
    await db.insert(tables.results).values({ ...result, size: result.body.length })
    const rows = await db.select({ id, principalId, size }).from(tables.results).orderBy(desc(expiresAt))

    const heldByKey = new Map<string, number>()
    const byShare = rows.map((row) => {
      heldByKey.set(row.principalId, (heldByKey.get(row.principalId) ?? 0) + row.size)
      return { ...row, share: row.id === result.id ? 0 : (heldByKey.get(row.principalId) ?? 0) }
    })
    let total = 0
    const evicted = byShare
      .sort((a, b) => a.share - b.share)
      .filter((row, index) => {
        total += row.size
        return index > 0 && (total > budget || index >= MAX_RESULTS)
      })
    for (const batch of inBatches(evicted, 500)) {
      await db.delete(tables.results).where(
        inArray(
          id,
          batch.map((row) => row.id),
        ),
      )
    }
  }

  async get(id: string): Promise<StoredResult | undefined> {
    const { db, tables } = this.connection
    const { results } = tables
    const [row] = await db
      .select()
      .from(results)
      .where(and(eq(results.id, id), gt(results.expiresAt, this.connection.clock.now())))
    return row
  }

  async forget(principalId: string): Promise<void> {
    const { db, tables } = this.connection
    await db.delete(tables.results).where(eq(tables.results.principalId, principalId))
  }

  async prune(): Promise<void> {
    const { db, tables } = this.connection
    await db.delete(tables.results).where(lte(tables.results.expiresAt, this.connection.clock.now()))
  }
}
