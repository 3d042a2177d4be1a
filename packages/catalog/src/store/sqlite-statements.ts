/**
 * Runs statements on one SQLite connection. SQLite's own wait for a lock would block the thread, and with it every
 * request. So a statement that finds the database locked waits here, in a queue, while reads go on.
 */

import { setTimeout as sleep } from 'node:timers/promises'
import type Sqlite from 'better-sqlite3'
import { drizzle, type SqliteRemoteDatabase } from 'drizzle-orm/sqlite-proxy'
import { LRUCache } from 'lru-cache'
import PQueue from 'p-queue'
import { systemCodeOf, ToolprismError } from '../model/errors.ts'

const MAX_WAIT_MS = 15_000
const MAX_PAUSE_MS = 20
/** Bounds the text of the prepared statements that are kept. */
const MAX_PREPARED_LENGTH = 500_000

export class SqliteStatements {
  readonly db: SqliteRemoteDatabase
  private readonly waiting = new PQueue({ concurrency: 1 })
  private readonly prepared = new LRUCache<string, Sqlite.Statement>({
    max: 200,
    maxSize: MAX_PREPARED_LENGTH,
    sizeCalculation: (_, sql) => sql.length,
  })

  constructor(readonly sqlite: Sqlite.Database) {
    const query = async (sql: string, parameters: unknown[]): Promise<{ rows: unknown[][] }> => ({
      rows: await this.run(sql, parameters),
    })
    this.db = drizzle(query, undefined, { casing: 'snake_case' })
  }

  /** Writes keep their order: none passes one that is waiting. */
  async run(sql: string, parameters: unknown[] = []): Promise<unknown[][]> {
    const execute = (): unknown[][] => {
      const statement = this.prepare(sql)
      if (statement.reader) return statement.raw().all(parameters) as unknown[][]
      statement.run(parameters)
      return []
    }
    try {
      if (this.waiting.pending === 0 || this.prepare(sql).readonly) return execute()
    } catch (error) {
      if (!isLocked(error)) throw error
    }
    const since = performance.now()
    return this.waiting.add(() => whenUnlocked(execute, since))
  }

  private prepare(sql: string): Sqlite.Statement {
    const statement = this.prepared.get(sql) ?? this.sqlite.prepare(sql)
    this.prepared.set(sql, statement)
    return statement
  }
}

/** Tries `attempt` again and again while another connection has the lock that it needs. */
export async function whenUnlocked<T>(attempt: () => T, since = performance.now()): Promise<T> {
  for (let pauseMs = 1; ; pauseMs = Math.min(MAX_PAUSE_MS, pauseMs * 2)) {
    try {
      return attempt()
    } catch (error) {
      if (!isLocked(error)) throw error
    }
    if (performance.now() - since > MAX_WAIT_MS) {
      const cause = `another program has kept it locked for ${MAX_WAIT_MS / 1000} s`
      throw new ToolprismError('unavailable', `The database cannot be used: ${cause}. Try again.`)
    }
    await sleep(pauseMs)
  }
}

export function isLocked(error: unknown): boolean {
  return systemCodeOf(error).startsWith('SQLITE_BUSY')
}
