import {
  and,
  count,
  desc,
  eq,
  gte,
  inArray,
  isNotNull,
  isNull,
  like,
  lt,
  max,
  notInArray,
  type SQL,
  type SQLWrapper,
  sql,
} from 'drizzle-orm'
import { inBatches } from '../model/pace.ts'
import type { DatabaseConnection } from './connection.ts'
import { contains } from './contains.ts'

const MAX_PER_TOOL_AND_KEY = 20
const MAX_PER_TOOL = 100
const MAX_PER_KEY = 5000
const MAX_LOADED = 20_000

/** Starts the name of a memo that holds when `forget` was last called with one filter. */
const FORGOTTEN = 'learning forgotten '

export interface SearchRecord {
  id: string
  at: number
  principalId: string
  /** Only the query's ordinary words, separated by spaces. */
  words: string
  results: string[]
}

export interface LessonRecord {
  tool: string
  principalId: string
  words: string
  at: number
}

export interface LessonFilter {
  tool?: string | undefined
  principalId?: string | undefined
}

/** Searches that match the filter, and were made until `at`, are not kept. */
interface Mark extends LessonFilter {
  at: number
}

function covers({ tool, principalId, at }: Mark, search: SearchRecord): boolean {
  const isOfKey = principalId === undefined || principalId === search.principalId
  return search.at <= at && isOfKey && (tool === undefined || search.results.includes(tool))
}

/**
 * A gateway holds searches in memory before it writes them, so a write can come after the order to forget it.
 * Therefore `forget` leaves a mark before it deletes, and each write looks for marks after it has written.
 */
export class LearningStore {
  constructor(private readonly connection: DatabaseConnection) {}

  /** Can be repeated after a failure. */
  async addSearches(searches: readonly SearchRecord[]): Promise<void> {
    const { db, tables } = this.connection
    for (const batch of inBatches(searches, 500)) {
      const unwanted = await this.forgottenAmong(batch)
      const rows = batch
        .filter(({ id }) => !unwanted.includes(id))
        .map((search) => ({ ...search, results: JSON.stringify(search.results) }))
      if (rows.length > 0) await db.insert(tables.searches).values(rows).onConflictDoNothing()
      const forgotten = await this.forgottenAmong(batch)
      if (forgotten.length > 0) await db.delete(tables.searches).where(inArray(tables.searches.id, forgotten))
    }
  }

  /** Searches after which no result was called, newest first. */
  async openSearches(since: number, limit: number, principalId?: string): Promise<SearchRecord[]> {
    const { db, tables } = this.connection
    const { searches } = tables
    const ofKey = principalId === undefined ? undefined : eq(searches.principalId, principalId)
    const rows = await db
      .select()
      .from(searches)
      .where(and(ofKey, gte(searches.at, since), isNull(searches.called)))
      .orderBy(desc(searches.at))
      .limit(limit)
    return rows.map(({ called: _, ...row }) => ({ ...row, results: JSON.parse(row.results) }))
  }

  async closeSearches(ids: readonly string[], tool: string): Promise<void> {
    const { db, tables } = this.connection
    await db.update(tables.searches).set({ called: tool }).where(inArray(tables.searches.id, ids))
  }

  /** Makes a search a lesson for the tool that was called after it. */
  async learnFrom(search: SearchRecord, tool: string): Promise<void> {
    const { db, tables, clock } = this.connection
    const { principalId, words } = search
    await this.teach({ tool, principalId, words, at: clock.now() })
    if ((await this.forgottenAmong([search])).length === 0) return
    await db
      .delete(tables.lessons)
      .where(and(this.matching({ tool, principalId }), eq(tables.lessons.words, words)))
  }

  /** Past a bound, the oldest lessons give way. */
  async teach(lesson: LessonRecord): Promise<void> {
    const { db, tables } = this.connection
    const { tool, principalId, words, at } = tables.lessons
    await db
      .insert(tables.lessons)
      .values(lesson)
      .onConflictDoUpdate({ target: [tool, principalId, words], set: { at: lesson.at } })
    const bounds: [LessonFilter, number][] = [
      [lesson, MAX_PER_TOOL_AND_KEY],
      [{ tool: lesson.tool }, MAX_PER_TOOL],
      [{ principalId: lesson.principalId }, MAX_PER_KEY],
    ]
    for (const [filter, most] of bounds) {
      const within = this.matching(filter)
      const surplus = db
        .select({ tool, principalId, words })
        .from(tables.lessons)
        .where(within)
        .orderBy(desc(at))
      await db
        .delete(tables.lessons)
        .where(sql`(${tool}, ${principalId}, ${words}) in ${surplus.limit(most).offset(most)}`)
    }
  }

  /** Newest first. */
  async lessons(filter: LessonFilter = {}): Promise<LessonRecord[]> {
    const { db, tables } = this.connection
    const { lessons } = tables
    const wanted = and(this.matching(filter), notInArray(lessons.principalId, this.revokedKeys()))
    return db.select().from(lessons).where(wanted).orderBy(desc(lessons.at)).limit(MAX_LOADED)
  }

  /** Differs whenever the lessons do. */
  async stamp(): Promise<string> {
    const { db, tables } = this.connection
    const [row] = await db.select({ count: count(), newest: max(tables.lessons.at) }).from(tables.lessons)
    return `${row?.count} ${row?.newest}`
  }

  /** The ids of all who have a stored search or lesson. */
  async principals(): Promise<string[]> {
    const { db, tables } = this.connection
    const rows = await db
      .select({ id: tables.searches.principalId })
      .from(tables.searches)
      .union(db.select({ id: tables.lessons.principalId }).from(tables.lessons))
    return rows.map(({ id }) => id)
  }

  /** Deletes lessons and searches; for a tool, the searches that found it. Returns the number of lessons. */
  async forget({ tool, principalId }: LessonFilter): Promise<number> {
    const { db, tables, clock } = this.connection
    const { memos, searches, lessons } = tables
    const value = String(clock.now())
    await db
      .insert(memos)
      .values({ name: FORGOTTEN + JSON.stringify({ tool, principalId }), value })
      .onConflictDoUpdate({ target: memos.name, set: { value } })
    const ofKey = principalId === undefined ? undefined : eq(searches.principalId, principalId)
    const ofTool = tool === undefined ? undefined : contains(searches.results, JSON.stringify(tool))
    await db.delete(searches).where(and(ofKey, ofTool))
    const matching = this.matching({ tool, principalId })
    return (await db.delete(lessons).where(matching).returning({ at: lessons.at })).length
  }

  /** Deletes old searches, and whatever is still stored of revoked keys. */
  async pruneSearches(before: number): Promise<void> {
    const { db, tables } = this.connection
    await db.delete(tables.searches).where(lt(tables.searches.at, before))
    for (const table of [tables.searches, tables.lessons])
      await db.delete(table).where(inArray(table.principalId, this.revokedKeys()))
    // A search that is as old as these marks would be pruned anyway.
    const isOld = sql`case when ${this.isMark()} then cast(${tables.memos.value} as bigint) end < ${before}`
    await db.delete(tables.memos).where(isOld)
  }

  /** The ids of the searches whose key is revoked, or that were made before a `forget` that covers them. */
  private async forgottenAmong(searches: readonly SearchRecord[]): Promise<string[]> {
    const { db, tables } = this.connection
    const { keys, memos } = tables
    const principalIds = [...new Set(searches.map(({ principalId }) => principalId))]
    const revoked = await db
      .select({ id: keys.id })
      .from(keys)
      .where(and(inArray(keys.id, principalIds), isNotNull(keys.revokedAt)))
    const marks: Mark[] = revoked.map(({ id }) => ({ principalId: id, at: Number.POSITIVE_INFINITY }))
    for (const { name, value } of await db.select().from(memos).where(this.isMark()))
      marks.push({ ...JSON.parse(name.slice(FORGOTTEN.length)), at: Number(value) })
    return searches.filter((search) => marks.some((mark) => covers(mark, search))).map(({ id }) => id)
  }

  private isMark(): SQL {
    return like(this.connection.tables.memos.name, `${FORGOTTEN}%`)
  }

  private revokedKeys(): SQLWrapper {
    const { db, tables } = this.connection
    return db.select({ id: tables.keys.id }).from(tables.keys).where(isNotNull(tables.keys.revokedAt))
  }

  private matching({ tool, principalId }: LessonFilter): SQL | undefined {
    const { lessons } = this.connection.tables
    return and(
      tool === undefined ? undefined : eq(lessons.tool, tool),
      principalId === undefined ? undefined : eq(lessons.principalId, principalId),
    )
  }
}
