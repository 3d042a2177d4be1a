import { closeSync, existsSync, openSync, realpathSync } from 'node:fs'
import { createRequire } from 'node:module'
import { join } from 'node:path'
import type Sqlite from 'better-sqlite3'
import PQueue from 'p-queue'
import type { Clock } from '../model/clock.ts'
import { isProgrammingError } from '../model/errors.ts'
import {
  COUNT_APPLIED,
  CREATE_LEDGER,
  type DatabaseConnection,
  insideTransaction,
  pendingStatements,
} from './connection.ts'
import { giveToFolderOwner } from './folder-owner.ts'
import { refuseIfMoved } from './moved.ts'
import { isOpenDatabase, noteOpen } from './open-databases.ts'
import { SqliteStatements, whenUnlocked } from './sqlite-statements.ts'
import { sqliteTables } from './sqlite-tables.ts'
import { claimWal, refuseForeignWal, releaseWal } from './wal-owner.ts'

/**
 * Makes the file if it is missing, for its owner only. A statement that meets a lock blocks the thread for up to
 * `timeout` milliseconds. So a connection that serves requests gives 0, and waits with `whenUnlocked`.
 */
export function openSqlite(file: string, options: Sqlite.Options = {}): Sqlite.Database {
  // Version 13 crashes on Node 20, and version 12 does not build for the newest Node.
  const driver = Number(process.versions.napi) >= 10 ? 'better-sqlite3' : 'better-sqlite3-v12'
  const Database: typeof Sqlite = createRequire(import.meta.url)(driver)
  // Only for a new file: closing an existing one would drop the locks of this process's other connections.
  if (!existsSync(file)) {
    closeSync(openSync(file, 'a', 0o600))
    giveToFolderOwner(file)
  }
  return new Database(file, { timeout: 15_000, ...options })
}

export async function connectSqlite(
  path: string,
  migrations: string,
  clock: Clock,
): Promise<DatabaseConnection> {
  if (!isOpenDatabase(path)) prepareFiles(existsSync(path) ? realpathSync(path) : path, migrations)
  // SQLite keeps its other files beside the target of a link.
  const file = realpathSync(path)
  const noteClosed = noteOpen(file)
  const afterClosing = (): void => {
    noteClosed()
    releaseWal(file)
  }
  try {
    const connection = await connect(file, migrations, clock)
    return { ...connection, close: () => connection.close().finally(afterClosing) }
  } catch (error) {
    afterClosing()
    throw error
  }
}

function prepareFiles(file: string, migrations: string): void {
  refuseForeignWal(file)
  const sqlite = openSqlite(file, { timeout: 0 })
  try {
    lockExclusively(sqlite)
    sqlite.pragma('journal_mode = wal')
    // First, so that a database of a newer format is left as it is.
    migrate(sqlite, join(migrations, 'sqlite'))
    claimWal(sqlite, file)
  } catch (error) {
    // Mostly another process has it open, and has made the claim. A fault that matters comes up again in `connect`.
    if (isProgrammingError(error)) throw error
  } finally {
    sqlite.close()
  }
}

/** Until the connection closes. It fails with SQLITE_BUSY if any other connection is open, even an idle one. */
export function lockExclusively(sqlite: Sqlite.Database): void {
  sqlite.pragma('locking_mode = exclusive')
  sqlite.exec('begin exclusive; rollback')
}

async function connect(file: string, migrations: string, clock: Clock): Promise<DatabaseConnection> {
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
          const inner = insideTransaction(connection, durable.db)
          await refuseIfMoved(inner)
          const result = await work(inner)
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

/** Each try opens the file anew, since whoever has the lock may be a restore, which replaces it. */
function openStatements(file: string, synchronous: 'normal' | 'full'): Promise<SqliteStatements> {
  return whenUnlocked(() => {
    const sqlite = openSqlite(file, { timeout: 0 })
    try {
      sqlite.pragma('journal_mode = wal')
      sqlite.pragma(`synchronous = ${synchronous}`)
      sqlite.pragma('journal_size_limit = 67108864')
      return new SqliteStatements(sqlite)
    } catch (error) {
      sqlite.close()
      throw error
    }
  })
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
