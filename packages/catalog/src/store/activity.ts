import {
  and,
  count,
  desc,
  eq,
  getTableColumns,
  gte,
  lt,
  max,
  min,
  ne,
  or,
  type Placeholder,
  type SQL,
  sql,
  sum,
} from 'drizzle-orm'
import { pace } from '../model/pace.ts'
import type {
  Batch,
  CallFilter,
  CallRecord,
  ChangeEvent,
  PageReads,
  TimeRange,
  Totals,
} from './activity-records.ts'
import type { DatabaseConnection } from './connection.ts'
import { contains } from './contains.ts'

/** SQLite answers on the thread that serves requests, so no one statement may read more calls than this. */
const SPAN = 10_000
/** Fewer, where each is read whole. */
const BATCH = 1000

/** So many calls are written by one statement, and so all or none of them. */
export const CALLS_PER_WRITE = 50

type CallWriter = (calls: readonly CallRecord[]) => Promise<unknown>

export class ActivityStore {
  /** By the number of calls. */
  private readonly writers = new Map<number, CallWriter>()

  constructor(private readonly connection: DatabaseConnection) {}

  /** One statement, for up to `CALLS_PER_WRITE` calls. One that is in the log already gets its new outcome. */
  async putCalls(calls: readonly CallRecord[]): Promise<void> {
    const write = this.writers.get(calls.length) ?? this.prepareWriter(calls.length)
    this.writers.set(calls.length, write)
    await write(calls)
  }

  /** Building the statement anew each time would cost several times as much as running it. */
  private prepareWriter(length: number): CallWriter {
    const { db, tables } = this.connection
    const columns = Object.keys(getTableColumns(tables.calls)) as (keyof CallRecord)[]
    let position = 0
    const row = (): Record<keyof CallRecord, Placeholder> =>
      Object.fromEntries(columns.map((name) => [name, sql.placeholder(String(position++))])) as never
    const statement = db
      .insert(tables.calls)
      .values(Array.from({ length }, row))
      .onConflictDoUpdate({
        target: [tables.calls.at, tables.calls.id],
        set: {
          outcome: sql`excluded.outcome`,
          status: sql`excluded.status`,
          durationMs: sql`excluded.duration_ms`,
          bytes: sql`excluded.bytes`,
          reason: sql`excluded.reason`,
          rule: sql`excluded.rule`,
          approver: sql`excluded.approver`,
        },
        setWhere: eq(tables.calls.outcome, 'unknown'),
      })
      .prepare()
    return async (calls) => {
      // The placeholders are named by their positions, so an array can fill them.
      const values: unknown[] = []
      for (const call of calls) for (const name of columns) values.push(call[name])
      return statement.execute(values as never)
    }
  }

  /** Newest first, and always in the same order. */
  async calls(filter: CallFilter, limit: number, offset = 0): Promise<CallRecord[]> {
    const { db, tables } = this.connection
    const { calls } = tables
    const found: CallRecord[] = []
    for await (const span of this.spans(filter)) {
      const rows = await db
        .select()
        .from(calls)
        .where(span)
        .orderBy(desc(calls.at), calls.requestId, calls.tool, calls.id)
        .limit(limit - found.length)
        .offset(offset)
      found.push(...(rows as CallRecord[]))
      if (found.length === limit) break
      offset = offset > 0 && rows.length === 0 ? offset - (await db.$count(calls, span)) : 0
    }
    return found
  }

  /** The matches among the newest calls of the filter's time, in the order of `calls`. */
  async callBatch(filter: CallFilter): Promise<Batch<CallRecord>> {
    const { db, tables } = this.connection
    const { calls } = tables
    const { span, next } = await this.newestSpan(calls, filter, BATCH)
    const rows = await db
      .select()
      .from(calls)
      .where(and(span, this.matching(filter)))
      .orderBy(desc(calls.at), calls.requestId, calls.tool, calls.id)
    return { rows: rows as CallRecord[], next }
  }

  /** The busiest first. Two keys of one name have a row each. */
  async usage(
    by: 'key' | 'family' | 'tool',
    filter: CallFilter,
    limit: number,
  ): Promise<(Totals & { name: string; principalId?: string })[]> {
    const { calls } = this.connection.tables
    // A logged name has no control character.
    const group =
      by === 'key' ? sql<string>`${calls.key} || '\n' || ${calls.principalId}` : sql<string>`${calls[by]}`
    const rows = [...(await this.totals(group, filter))].map(([text, sums]) => {
      const [name = '', principalId] = text.split('\n')
      return { name, ...(principalId && { principalId }), ...sums }
    })
    return rows.sort((a, b) => b.calls - a.calls || (a.name < b.name ? -1 : 1)).slice(0, limit)
  }

  /** Totals for each period of `stepMs` that had a call, oldest first. */
  async series(stepMs: number, filter: CallFilter): Promise<(Totals & { at: number })[]> {
    const { at } = this.connection.tables.calls
    const totals = await this.totals(
      sql`${at} - ${at} % ${sql.raw(stepMs.toFixed(0))}`.mapWith(Number),
      filter,
    )
    return [...totals].map(([at, sums]) => ({ at, ...sums })).sort((a, b) => a.at - b.at)
  }

  async addEvent(event: Omit<ChangeEvent, 'at'>): Promise<void> {
    const { db, tables } = this.connection
    await db.insert(tables.events).values({ ...event, at: this.connection.clock.now() })
  }

  async events(limit: number, since = 0): Promise<ChangeEvent[]> {
    const { db, tables } = this.connection
    const { events } = tables
    return db.select().from(events).where(gte(events.at, since)).orderBy(desc(events.at)).limit(limit)
  }

  async eventBatch(time: TimeRange): Promise<Batch<ChangeEvent>> {
    const { db, tables } = this.connection
    const { events } = tables
    const { span, next } = await this.newestSpan(events, time, BATCH)
    return { rows: await db.select().from(events).where(span).orderBy(desc(events.at)), next }
  }

  async addPageReads(reads: PageReads): Promise<void> {
    const { db, tables } = this.connection
    const { key, client, view, firstPages, laterPages } = tables.pageReads
    const set = {
      firstPages: sql`${firstPages} + ${reads.firstPages}`,
      laterPages: sql`${laterPages} + ${reads.laterPages}`,
      at: reads.at,
    }
    await db
      .insert(tables.pageReads)
      .values(reads)
      .onConflictDoUpdate({ target: [key, client, view], set })
  }

  async pageReads(): Promise<PageReads[]> {
    const { db, tables } = this.connection
    return db.select().from(tables.pageReads).orderBy(desc(tables.pageReads.at)).limit(1000)
  }

  /** The time from the oldest call in the log to the newest. */
  async loggedSpanMs(): Promise<number> {
    const { db, tables } = this.connection
    const [oldest] = await db.select({ at: min(tables.calls.at) }).from(tables.calls)
    const [newest] = await db.select({ at: max(tables.calls.at) }).from(tables.calls)
    return (newest?.at ?? 0) - (oldest?.at ?? 0)
  }

  async prune(before: number): Promise<void> {
    const { db, tables } = this.connection
    for await (const span of this.spans({ before })) await db.delete(tables.calls).where(span)
    for (const table of [tables.events, tables.pageReads]) await db.delete(table).where(lt(table.at, before))
  }

  private async totals<T>(group: SQL<T>, filter: CallFilter): Promise<Map<T, Totals>> {
    const { db, tables } = this.connection
    const { calls } = tables
    const sums = {
      calls: count(),
      successes: sum(sql`case when ${calls.outcome} = 'ok' then 1 else 0 end`).mapWith(Number),
      bytes: sum(calls.bytes).mapWith(Number),
      durationMs: sum(calls.durationMs).mapWith(Number),
    }
    const totals = new Map<T, Totals>()
    for await (const span of this.spans(filter)) {
      for (const row of await db.select({ group, sums }).from(calls).where(span).groupBy(group)) {
        const earlier = totals.get(row.group)
        for (const name of Object.keys(sums) as (keyof Totals)[]) row.sums[name] += earlier?.[name] ?? 0
        totals.set(row.group, row.sums)
      }
    }
    return totals
  }

  /** The filter as conditions on spans of time, newest first. Requests are served between them. */
  private async *spans(filter: CallFilter): AsyncGenerator<SQL | undefined> {
    const yieldNow = pace()
    let { since, before } = filter
    do {
      const { span, next } = await this.newestSpan(this.connection.tables.calls, { since, before }, SPAN)
      yield and(span, this.matching(filter))
      before = next
      await yieldNow()
    } while (before !== undefined)
  }

  /** A condition for about `size` rows. It never divides a millisecond. */
  private async newestSpan(
    table: DatabaseConnection['tables']['calls' | 'events'],
    { since, before }: TimeRange,
    size: number,
  ): Promise<{ span: SQL | undefined; next: number | undefined }> {
    const { at } = table
    const from = (start: number | undefined): SQL | undefined =>
      and(start === undefined ? undefined : gte(at, start), before === undefined ? undefined : lt(at, before))
    const [edge] = await this.connection.db
      .select({ at })
      .from(table)
      .where(from(since))
      .orderBy(desc(at))
      .limit(1)
      .offset(size)
    return { span: from(edge?.at ?? since), next: edge?.at }
  }

  private matching({
    outcome,
    keyIdStart,
    pathParts = [],
    words = [],
    ...exact
  }: CallFilter): SQL | undefined {
    const { calls } = this.connection.tables
    const columns = (['key', 'family', 'tool', 'method'] as const).filter(
      (column) => exact[column] !== undefined,
    )
    const optional = [calls.method, calls.path, calls.script, calls.reason, calls.rule, calls.approver]
    const searched = [
      ...[calls.tool, calls.key, calls.client, calls.view, calls.requestId],
      ...optional.map((column) => sql`coalesce(${column}, '')`),
    ]
    return and(
      outcome === 'not_ok' ? ne(calls.outcome, 'ok') : outcome && eq(calls.outcome, outcome),
      keyIdStart ? eq(sql`substr(${calls.principalId}, 1, ${keyIdStart.length})`, keyIdStart) : undefined,
      or(...pathParts.map((part) => contains(calls.path, part))),
      ...columns.map((column) => eq(calls[column], exact[column] ?? '')),
      ...words.map((word) => contains(sql.join(searched, sql` || ' ' || `), word)),
    )
  }
}
