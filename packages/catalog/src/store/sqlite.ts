import { closeSync, existsSync, openSync } from 'node:fs'
import { createRequire } from 'node:module'
import { join } from 'node:path'
import type Sqlite from 'better-sqlite3'
import PQueue from 'p-queue'
import type { Clock } from '../model/clock.ts'
import {
  COUNT_APPLIED,
  CREATE_LEDGER,
  type DatabaseConnection,
  insideTransaction,
  pendingStatements,
} from './connection.ts'
import { SqliteStatements, whenUnlocked } from './sqlite-statements.ts'
import { sqliteTables } from './sqlite-tables.ts'

/** For `timeout` milliseconds, a statement that meets a lock blocks the thread. */
export function openSqlite(file: string, timeout = 15_000): Sqlite.Database {
  // Version 13 crashes on Node 20, and version 12 does not build for the newest Node.
  const driver = Number(process.versions.napi) >= 10 ? 'better-sqlite3' : 'better-sqlite3-v12'
  const Database: typeof Sqlite = createRequire(import.meta.url)(driver)
  // Only for a new file: closing an existing one would drop the locks of this process's other connections.
  if (!existsSync(file)) closeSync(openSync(file, 'a', 0o600))
  return new Database(file, { timeout })
}

export async function connectSqlite(
  file: string,
  migrations: string,
  clock: Clock,
): Promise<DatabaseConnection> {
  // A crash of the process loses nothing that this one wrote. A power cut may lose its last moments.
  const plain = await openStatements(file, 'normal')
  try {
    await whenUnlocked(() => migrate(plain.sqlite, join(migrations, 'sqlite')))
  } catch (error) {
    plain.sqlite.close()
    throw error
  }
  // Transactions have a connection of their own, so that other requests' statements never become a part of one.
  let durable: SqliteStatements | undefined
  const transactions = new PQueue({ concurrency: 1 })

  const connection: DatabaseConnection = {
    dialect: 'sqlite',
    db: plain.db,
    tables: sqliteTables,
    clock,
    backup: async (copy) => void (await plain.run('vacuum into ?', [copy])),
    eraseDeleted: async () => {
      await plain.run('vacuum')
      await plain.run('pragma wal_checkpoint(truncate)')
    },
    transaction: (work) =>
      transactions.add(async () => {
        durable ??= await openStatements(file, 'full')
        await durable.run('begin immediate')
        try {
          const result = await work(insideTransaction(connection, durable.db))
          await durable.run('commit')
          return result
        } finally {
          if (durable.sqlite.inTransaction) durable.sqlite.exec('rollback')
        }
      }),
    close: async () => {
      await transactions.onIdle()
      durable?.sqlite.close()
      plain.sqlite.close()
    },
  }
  return connection
}

async function openStatements(file: string, synchronous: 'normal' | 'full'): Promise<SqliteStatements> {
  const sqlite = openSqlite(file, 0)
  try {
    await whenUnlocked(() => {
      sqlite.pragma('journal_mode = wal')
      sqlite.pragma(`synchronous = ${synchronous}`)
      sqlite.pragma('journal_size_limit = 67108864')
    })
  } catch (error) {
    sqlite.close()
    throw error
  }
  return new SqliteStatements(sqlite)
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
