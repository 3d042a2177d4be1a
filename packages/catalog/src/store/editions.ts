import { and, eq, gte, inArray, notExists } from 'drizzle-orm'
import type { CompiledSource, Edition, ToolAddress } from '../model/edition.ts'
import { MissingToolsError } from '../model/errors.ts'
import { parseExact } from '../model/exact-json.ts'
import type { Operation } from '../model/operation.ts'
import { inBatches, pace } from '../model/pace.ts'
import type { Definitions } from '../model/schema.ts'
import type { Resource } from '../model/server-content.ts'
import type { DatabaseConnection } from './connection.ts'
import { isUnused, markInUse } from './revision-parts.ts'
import { SegmentStore } from './segments.ts'

/** Small enough that a running gateway never waits long for SQLite's write lock. */
const BATCH = 100
const TOOLS_DELETED_PER_STEP = 500

function idOf({ edition, name }: ToolAddress): string {
  return `${edition}/${name}`
}

function present<T>(value: T | undefined): T {
  if (value === undefined) throw new MissingToolsError()
  return value
}

function parseFacts(text: string): Edition | undefined {
  try {
    return JSON.parse(text)
  } catch {
    return undefined
  }
}

export class EditionStore {
  private readonly segments: SegmentStore

  constructor(private readonly connection: DatabaseConnection) {
    this.segments = new SegmentStore(connection)
  }

  /** Writes an edition that no revision names yet. Interrupted, it can simply be written again. */
  async stage({ id, edition, definitions, details, resources, segments }: CompiledSource): Promise<void> {
    const { db, tables } = this.connection
    const { editions, tools } = tables
    const stagedAt = this.connection.clock.now()
    // First, so that a sweep of this edition stops.
    await markInUse(this.connection, 'edition', [id])
    const [row] = await db
      .insert(editions)
      .values({ id, stagedAt, complete: 0, facts: JSON.stringify(edition), definitions })
      .onConflictDoUpdate({ target: editions.id, set: { stagedAt } })
      .returning({ complete: editions.complete })
    await this.putResources({ id, resources })
    if (row?.complete) return
    for (const batch of inBatches(details, BATCH)) {
      const rows = batch.map(({ name, ...texts }) => ({
        id: idOf({ edition: id, name }),
        edition: id,
        ...texts,
      }))
      await db.insert(tools).values(rows).onConflictDoNothing()
    }
    for (const { name, version, bytes } of segments())
      await this.segments.put({ edition: id, name }, version, bytes)
    await db.update(editions).set({ complete: 1 }).where(eq(editions.id, id))
  }

  /** Replaces the list of a stored edition. That makes no revision. */
  async putResources({ id, resources }: Pick<CompiledSource, 'id' | 'resources'>): Promise<void> {
    if (!resources) return
    const { db, tables } = this.connection
    const { editions } = tables
    await db
      .update(editions)
      .set({ resources: JSON.stringify(resources) })
      .where(eq(editions.id, id))
  }

  /** Undefined if no list is stored. */
  async resources(edition: string): Promise<Resource[] | undefined> {
    const { db, tables } = this.connection
    const { id, resources } = tables.editions
    const [row] = await db.select({ resources }).from(tables.editions).where(eq(id, edition))
    return row?.resources ? JSON.parse(row.resources) : undefined
  }

  /** In the order asked. Undefined for one that is not there, or is damaged. */
  async read(ids: readonly string[]): Promise<(Edition | undefined)[]> {
    const { db, tables } = this.connection
    const { id, facts } = tables.editions
    const rows = await db.select({ id, facts }).from(tables.editions).where(inArray(id, ids))
    const found = new Map(rows.map((row): [string, Edition | undefined] => [row.id, parseFacts(row.facts)]))
    return ids.map((wanted) => found.get(wanted))
  }

  async areComplete(ids: readonly string[]): Promise<boolean> {
    const { db, tables } = this.connection
    const { editions } = tables
    for (const batch of inBatches([...new Set(ids)], 1000)) {
      const complete = await db.$count(editions, and(inArray(editions.id, batch), eq(editions.complete, 1)))
      if (complete < batch.length) return false
    }
    return true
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

  /** Deletes the editions that no kept revision names, sparing recent ones: an import may be about to publish them. */
  async sweep(stagedBefore: number): Promise<void> {
    const { db, tables } = this.connection
    const { editions, revisionParts: parts } = tables
    const yieldNow = pace()
    await yieldNow()
    const recent = db
      .select({ id: editions.id })
      .from(editions)
      .where(and(eq(editions.id, parts.id), gte(editions.stagedAt, stagedBefore)))
    const unused = await db
      .select({ id: parts.id })
      .from(parts)
      .where(and(isUnused(this.connection, 'edition'), notExists(recent)))
    for (const { id } of unused) {
      while (await this.connection.transaction((connection) => deleteStep(connection, id))) await yieldNow()
      await yieldNow()
    }
    await this.segments.sweep()
  }

  /** Deletes an edition now. The caller knows that no revision names it. */
  async discard(id: string): Promise<void> {
    const { db, tables } = this.connection
    const { revisionParts: parts } = tables
    await markInUse(this.connection, 'edition', [id])
    await db
      .update(parts)
      .set({ lastRevision: 0 })
      .where(and(eq(parts.kind, 'edition'), eq(parts.id, id)))
    let isLeft = true
    while (isLeft) isLeft = await this.connection.transaction((connection) => deleteStep(connection, id))
    await this.segments.sweep()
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

/** Deletes a part of an edition, if that is still unused. Returns whether more of it may be left. */
async function deleteStep(connection: DatabaseConnection, id: string): Promise<boolean> {
  const { db, tables } = connection
  const { editions, tools, revisionParts: parts } = tables
  const isStillUnused = and(eq(parts.id, id), isUnused(connection, 'edition'))
  // A write that changes nothing: it locks the row, so whoever stages this edition again waits for this step.
  const locked = await db
    .update(parts)
    .set({ kind: 'edition' })
    .where(isStillUnused)
    .returning({ id: parts.id })
  if (locked.length === 0) return false
  await db.delete(editions).where(eq(editions.id, id))
  const some = db
    .select({ id: tools.id })
    .from(tools)
    .where(eq(tools.edition, id))
    .limit(TOOLS_DELETED_PER_STEP)
  const deleted = await db.delete(tools).where(inArray(tools.id, some)).returning({ id: tools.id })
  if (deleted.length === TOOLS_DELETED_PER_STEP) return true
  await db.delete(parts).where(isStillUnused)
  return false
}
