import { closeSync, existsSync, openSync } from 'node:fs'
import { createRequire } from 'node:module'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import type Sqlite from 'better-sqlite3'
import { drizzle } from 'drizzle-orm/better-sqlite3'
import type { Clock } from '../model/clock.ts'
import { COUNT_APPLIED, CREATE_LEDGER, type DatabaseConnection, pendingStatements } from './connection.ts'
import { sqliteTables } from './sqlite-tables.ts'

const BUSY_TIMEOUT_MS = 15_000

export function openSqlite(file: string): Sqlite.Database {
  // Version 13 crashes on Node 20, and version 12 does not build for the newest Node.
  const driver = Number(process.versions.napi) >= 10 ? 'better-sqlite3' : 'better-sqlite3-v12'
  const Database: typeof Sqlite = createRequire(import.meta.url)(driver)
  // Only for a new file: closing an existing one would drop the locks of this process's other connections.
  if (!existsSync(file)) closeSync(openSync(file, 'a', 0o600))
  return new Database(file, { timeout: BUSY_TIMEOUT_MS })
}

export async function connectSqlite(
  file: string,
  migrations: string,
  clock: Clock,
): Promise<DatabaseConnection> {
  const sqlite = openSqlite(file)
  try {
    await useWriteAheadLog(sqlite)
    migrate(sqlite, join(migrations, 'sqlite'))
  } catch (error) {
    sqlite.close()
    throw error
  }
  const db = drizzle({ client: sqlite, casing: 'snake_case' })
  return {
    dialect: 'sqlite',
    db,
    tables: sqliteTables,
    clock,
    backup: async (copy) => void sqlite.prepare('vacuum into ?').run(copy),
    eraseDeleted: async () => void sqlite.exec('vacuum; pragma wal_checkpoint(truncate)'),
    allOrNothing: async (work) => {
      sqlite.exec('begin immediate')
      try {
        const result = await work(db)
        sqlite.exec('commit')
        return result
      } finally {
        if (sqlite.inTransaction) sqlite.exec('rollback')
      }
    },
    close: async () => void sqlite.close(),
  }
}

/** Two processes that create a database at once collide here, and SQLite does not wait by itself. */
async function useWriteAheadLog(sqlite: Sqlite.Database): Promise<void> {
  for (let attempt = 1; ; attempt++) {
    try {
      sqlite.pragma('journal_mode = wal')
      sqlite.pragma('synchronous = normal')
      sqlite.pragma('journal_size_limit = 67108864')
      return
    } catch (error) {
      if (attempt === 50 || (error as { code?: string }).code !== 'SQLITE_BUSY') throw error
      await sleep(20)
    }
  }
}

function migrate(sqlite: Sqlite.Database, folder: string): void {
  const pending = (): string[] =>
    pendingStatements(folder, Number(sqlite.prepare(COUNT_APPLIED).pluck().get()))
  sqlite.exec(CREATE_LEDGER)
  if (pending().length === 0) return
  sqlite
    .transaction(() => {
      for (const statement of pending()) sqlite.exec(statement)
    })
    .immediate()
}
