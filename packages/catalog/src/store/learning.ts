import { randomUUID } from 'node:crypto'
import { and, count, desc, eq, gte, inArray, isNull, lt, max, type SQL, sql } from 'drizzle-orm'
import { inBatches } from '../model/pace.ts'
import type { DatabaseConnection } from './connection.ts'

const MAX_PER_TOOL_AND_KEY = 20
const MAX_PER_TOOL = 100
const MAX_PER_KEY = 5000
const MAX_LOADED = 20_000

export interface SearchRecord {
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

export class LearningStore {
  constructor(private readonly connection: DatabaseConnection) {}

  async addSearches(searches: readonly SearchRecord[]): Promise<void> {
    const { db, tables } = this.connection
    const rows = searches.map((search) => ({
      ...search,
      id: randomUUID(),
      results: JSON.stringify(search.results),
    }))
    for (const batch of inBatches(rows, 500)) await db.insert(tables.searches).values(batch)
  }

  /** Searches after which no result was called, newest first. */
  async openSearches(
    since: number,
    limit: number,
    principalId?: string,
  ): Promise<(SearchRecord & { id: string })[]> {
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
    return db.select().from(lessons).where(this.matching(filter)).orderBy(desc(lessons.at)).limit(MAX_LOADED)
  }

  /** Differs whenever the lessons do. */
  async stamp(): Promise<string> {
    const { db, tables } = this.connection
    const [row] = await db.select({ count: count(), newest: max(tables.lessons.at) }).from(tables.lessons)
    return `${row?.count} ${row?.newest}`
  }

  /** How many were forgotten. */
  async forget(filter: LessonFilter): Promise<number> {
    const { db, tables } = this.connection
    return (await db.delete(tables.lessons).where(this.matching(filter)).returning({ at: tables.lessons.at }))
      .length
  }

  async pruneSearches(before: number): Promise<void> {
    const { db, tables } = this.connection
    await db.delete(tables.searches).where(lt(tables.searches.at, before))
  }

  private matching({ tool, principalId }: LessonFilter): SQL | undefined {
    const { lessons } = this.connection.tables
    return and(
      tool === undefined ? undefined : eq(lessons.tool, tool),
      principalId === undefined ? undefined : eq(lessons.principalId, principalId),
    )
  }
}
