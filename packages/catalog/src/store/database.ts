import { randomBytes } from 'node:crypto'
import { existsSync } from 'node:fs'
import { rename, rm, writeFile } from 'node:fs/promises'
import { count, eq, getTableColumns, gt, like, sql } from 'drizzle-orm'
import type { SQLiteTable } from 'drizzle-orm/sqlite-core'
import { messageOf, ToolprismError } from '../model/errors.ts'
import { type DatabaseConnection, isDiskFull } from './connection.ts'
import { MOVED_MEMO, refuseIfMoved } from './moved.ts'
import { isOpenDatabase } from './open-databases.ts'
import type { Tables } from './tables.ts'

const VALUES_PER_STATEMENT = 10_000
/** Rows that are large are copied a few at a time. */
const COPY_BATCH: Partial<Record<keyof Tables, number>> = {
  approvals: 20,
  editions: 5,
  questions: 2,
  results: 2,
  resultParts: 20,
  revisions: 2,
  searchSegments: 20,
}

/** The database as a whole. */
export class DatabaseStore {
  constructor(private readonly connection: DatabaseConnection) {}

  /** A value that is the same for every replica: the first to ask decides it. */
  async constant(name: string, proposal: string): Promise<string> {
    const { db, tables } = this.connection
    const value = await this.get(name)
    if (value !== undefined) return value
    await db.insert(tables.memos).values({ name, value: proposal }).onConflictDoNothing()
    return this.constant(name, proposal)
  }

  async get(name: string): Promise<string | undefined> {
    const { db, tables } = this.connection
    const [row] = await db.select().from(tables.memos).where(eq(tables.memos.name, name))
    return row?.value
  }

  /** The values of all names that start with `prefix`. */
  async valuesUnder(prefix: string): Promise<string[]> {
    const { db, tables } = this.connection
    const rows = await db
      .select()
      .from(tables.memos)
      .where(like(tables.memos.name, `${prefix}%`))
    return rows.map(({ value }) => value)
  }

  /** Unlike a constant, this holds only until the next time. */
  async set(name: string, value: string): Promise<void> {
    const { db, tables } = this.connection
    await db
      .insert(tables.memos)
      .values({ name, value })
      .onConflictDoUpdate({ target: tables.memos.name, set: { value } })
  }

  async delete(name: string): Promise<void> {
    const { db, tables } = this.connection
    await db.delete(tables.memos).where(eq(tables.memos.name, name))
  }

  /** On SQLite, leaves no trace of deleted or replaced values in the files. */
  eraseDeleted(): Promise<void> {
    return this.connection.eraseDeleted()
  }

  /** A consistent copy in a new file, while others go on writing. The file has its name only once it is whole. */
  async backup(file: string): Promise<void> {
    if (isOpenDatabase(file))
      throw new ToolprismError(
        'conflict',
        `${file} is a file of the gateway's own database. Name a new file.`,
      )
    if (existsSync(file)) throw new ToolprismError('conflict', `${file} exists already. Name a new file.`)
    const draft = `${file}.${randomBytes(4).toString('hex')}.partial`
    try {
      await writeFile(draft, '', { flag: 'wx', mode: 0o600 })
      await this.connection.backup(draft)
      await writeFile(draft, '', { flag: 'a', flush: true })
      await rename(draft, file)
    } catch (error) {
      await Promise.allSettled([rm(draft), rm(`${draft}-journal`)])
      if (error instanceof ToolprismError) throw error
      const cause = isDiskFull(error) ? 'the disk is full' : messageOf(error).replace(draft, file)
      throw new ToolprismError('unavailable', `No backup was written: ${cause}.`)
    }
  }

  /** Where and when this SQLite database was copied to PostgreSQL, if it was. It then refuses every transaction. */
  movedTo(): Promise<string | undefined> {
    return this.get(MOVED_MEMO)
  }

  markMoved(whereAndWhen: string): Promise<void> {
    return this.set(MOVED_MEMO, whereAndWhen)
  }

  unmarkMoved(): Promise<void> {
    return this.delete(MOVED_MEMO)
  }

  /** For work that is no transaction. */
  refuseIfMoved(): Promise<void> {
    return refuseIfMoved(this.connection)
  }

  /** Memos do not count: opening a database writes some. */
  async requireEmpty(): Promise<void> {
    const { db, tables } = this.connection
    const { memos, ...others } = tables
    for (const table of Object.values<SQLiteTable>(others)) {
      const [held] = await db.select({ rows: count() }).from(table)
      if (!held?.rows) continue
      const advice = 'Give a new one, on which no gateway has been started.'
      throw new ToolprismError('conflict', `The target database is not empty. ${advice}`)
    }
  }

  /**
   * Fills this empty database, wholly or not at all, from a SQLite one that nothing is writing to.
   * Returns the number of rows in each table.
   */
  fillFrom(other: DatabaseStore): Promise<Record<string, number>> {
    const { tables } = this.connection
    return this.connection.transaction(async (connection) => {
      const { db } = connection
      await new DatabaseStore(connection).requireEmpty()
      await db.delete(tables.memos)
      const copied: Record<string, number> = {}
      for (const name of Object.keys(tables) as (keyof Tables)[]) {
        const table: SQLiteTable = tables[name]
        copied[name] = 0
        for await (const rows of batchesOf(other.connection, name)) {
          await db.insert(table).values(rows)
          copied[name] += rows.length
        }
      }
      return copied
    })
  }
}

async function* batchesOf({ db, tables }: DatabaseConnection, name: keyof Tables): AsyncGenerator<object[]> {
  const table: SQLiteTable = tables[name]
  const columns = getTableColumns(table)
  const size = COPY_BATCH[name] ?? Math.floor(VALUES_PER_STATEMENT / Object.keys(columns).length)
  const rowid = sql<number>`rowid`
  let last = 0
  for (;;) {
    const found = await db
      .select({ rowid, row: columns })
      .from(table)
      .where(gt(rowid, last))
      .orderBy(rowid)
      .limit(size)
    if (found.length === 0) return
    yield found.map(({ row }) => row)
    last = found.at(-1)?.rowid ?? last
  }
}
