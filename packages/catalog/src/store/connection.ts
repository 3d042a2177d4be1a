import { readMigrationFiles } from 'drizzle-orm/migrator'
import type { SqliteRemoteDatabase } from 'drizzle-orm/sqlite-proxy'
import type { Clock } from '../model/clock.ts'
import { systemCodeOf, ToolprismError } from '../model/errors.ts'
import type { Tables } from './tables.ts'

/** An open, migrated database. */
export interface DatabaseConnection {
  dialect: 'sqlite' | 'postgres'
  db: SqliteRemoteDatabase
  tables: Tables
  clock: Clock
  /** Writes a consistent copy into a file that is empty. */
  backup(file: string): Promise<void>
  /** Rewrites the database's files, so that they hold nothing that was deleted or replaced. */
  eraseDeleted(): Promise<void>
  /**
   * What `work` does through the connection that it is given happens wholly or not at all, and is on the disk when
   * this resolves. Only one transaction runs at a time, in all processes together, so keep it short. It must not write
   * through any other connection: on SQLite that would wait for itself.
   */
  transaction<T>(work: (connection: DatabaseConnection) => Promise<T>): Promise<T>
  close(): Promise<void>
}

/** The connection that a transaction's work is given. A transaction within it is a part of it. */
export function insideTransaction(
  outer: DatabaseConnection,
  db: DatabaseConnection['db'],
): DatabaseConnection {
  const inner: DatabaseConnection = { ...outer, db, transaction: (work) => work(inner) }
  return inner
}

export const CREATE_LEDGER = 'create table if not exists migrations (position integer primary key)'
export const COUNT_APPLIED = 'select count(*) as applied from migrations'

/** The statements that bring a database up to date, to be run in one transaction under a lock. */
export function pendingStatements(folder: string, applied: number): string[] {
  const known = readMigrationFiles({ migrationsFolder: folder })
  if (applied > known.length) {
    throw new ToolprismError(
      'unavailable',
      `This database was written by a newer version of Toolprism (format ${applied}; this version reads up to ${known.length}). Upgrade Toolprism.`,
    )
  }
  return known
    .slice(applied)
    .flatMap((migration, index) => [
      ...migration.sql,
      `insert into migrations values (${applied + index + 1})`,
    ])
}

/** SQLite reports a quota or a limit on file size as a failed write. 53100 is PostgreSQL's disk_full. */
export function isDiskFull(error: unknown): boolean {
  const code = systemCodeOf(error)
  return /^(SQLITE_FULL|SQLITE_IOERR_(WRITE|SHMSIZE)|ENOSPC|EDQUOT|53100)$/.test(code)
}
