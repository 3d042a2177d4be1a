import { and, eq, inArray, lt } from 'drizzle-orm'
import type { CompiledSource, Edition, ToolAddress } from '../model/edition.ts'
import { ToolprismError } from '../model/errors.ts'
import { parseExact } from '../model/exact-json.ts'
import type { Operation } from '../model/operation.ts'
import { inBatches } from '../model/pace.ts'
import type { Definitions } from '../model/schema.ts'
import type { DatabaseConnection } from './connection.ts'

/** Small enough that a running gateway never waits long for SQLite's write lock. */
const BATCH = 100

function idOf({ edition, name }: ToolAddress): string {
  return `${edition}/${name}`
}

function present<T>(value: T | undefined): T {
  if (value === undefined) throw new ToolprismError('unavailable', 'The catalog has just changed. Try again.')
  return value
}

export class EditionStore {
  constructor(private readonly connection: DatabaseConnection) {}

  /** Writes an edition that no revision names yet. Interrupted, it can simply be written again. */
  async stage({ id, edition, definitions, details }: CompiledSource): Promise<void> {
    const { db, tables } = this.connection
    const { editions, tools } = tables
    const stagedAt = this.connection.clock.now()
    const [row] = await db
      .insert(editions)
      .values({ id, stagedAt, complete: 0, facts: JSON.stringify(edition), definitions })
      .onConflictDoUpdate({ target: editions.id, set: { stagedAt } })
      .returning({ complete: editions.complete })
    if (row?.complete) return
    for (const batch of inBatches(details, BATCH)) {
      const rows = batch.map(({ name, ...texts }) => ({
        id: idOf({ edition: id, name }),
        edition: id,
        ...texts,
      }))
      await db.insert(tools).values(rows).onConflictDoNothing()
    }
    await db.update(editions).set({ complete: 1 }).where(eq(editions.id, id))
  }

  async read(ids: readonly string[]): Promise<Edition[]> {
    const { db, tables } = this.connection
    const { id, facts } = tables.editions
    const rows = await db.select({ id, facts }).from(tables.editions).where(inArray(id, ids))
    const found = new Map(rows.map((row) => [row.id, row.facts]))
    return ids.map((wanted) => JSON.parse(present(found.get(wanted))))
  }

  async definitions(edition: string): Promise<{ definitions: Definitions; size: number }> {
    const { db, tables } = this.connection
    const { id, definitions } = tables.editions
    const [row] = await db.select({ definitions }).from(tables.editions).where(eq(id, edition))
    const text = present(row).definitions
    return { definitions: parseExact(text), size: text.length }
  }

  /** JSON text, in the order asked. */
  listings(addresses: readonly ToolAddress[]): Promise<string[]> {
    return this.texts('listing', addresses)
  }

  /** In the order asked. */
  async operations(addresses: readonly ToolAddress[]): Promise<Operation[]> {
    return (await this.texts('operation', addresses)).map((text) => parseExact(text))
  }

  async operation(address: ToolAddress): Promise<Operation> {
    const { db, tables } = this.connection
    const { id, operation } = tables.tools
    const [row] = await db
      .select({ operation })
      .from(tables.tools)
      .where(eq(id, idOf(address)))
    return parseExact(present(row).operation)
  }

  /** Deletes editions that are not in use, sparing recent ones: an import may be about to publish them. */
  async sweep(inUse: ReadonlySet<string>, stagedBefore: number): Promise<void> {
    const { db, tables } = this.connection
    const { editions, tools } = tables
    const isOld = lt(editions.stagedAt, stagedBefore)
    for (const { id } of await db.select({ id: editions.id }).from(editions).where(isOld)) {
      if (inUse.has(id)) continue
      const unclaimed = and(eq(editions.id, id), isOld)
      await db.update(editions).set({ complete: 0 }).where(unclaimed)
      await db
        .delete(tools)
        .where(inArray(tools.edition, db.select({ id: editions.id }).from(editions).where(unclaimed)))
      await db.delete(editions).where(unclaimed)
    }
  }

  private async texts(column: 'listing' | 'operation', addresses: readonly ToolAddress[]): Promise<string[]> {
    const { db, tables } = this.connection
    const { id, [column]: text } = tables.tools
    const ids = addresses.map(idOf)
    const found = new Map<string, string>()
    for (const batch of inBatches(ids, 1000)) {
      const rows = await db.select({ id, text }).from(tables.tools).where(inArray(id, batch))
      for (const row of rows) found.set(row.id, row.text)
    }
    return ids.map((wanted) => present(found.get(wanted)))
  }
}
