import { join } from 'node:path'
import { drizzle } from 'drizzle-orm/node-postgres'
import pg from 'pg'
import type { Clock } from '../model/clock.ts'
import { ToolprismError } from '../model/errors.ts'
import { COUNT_APPLIED, CREATE_LEDGER, type DatabaseConnection, pendingStatements } from './connection.ts'
import { postgresTables } from './postgres-tables.ts'

const MIGRATION_LOCK = 7_466_001

export async function connectPostgres(
  url: string,
  migrations: string,
  clock: Clock,
): Promise<DatabaseConnection> {
  const pool = new pg.Pool({
    connectionString: url,
    connectionTimeoutMillis: 10_000,
    query_timeout: 120_000,
    keepAlive: true,
  })
  // A restart of the database breaks idle connections. The pool drops them and opens new ones.
  pool.on('error', () => {}).on('connect', (client) => client.on('error', () => {}))
  try {
    await migrate(pool, join(migrations, 'postgres'))
  } catch (error) {
    await pool.end()
    throw error
  }
  const db = drizzle({ client: pool, casing: 'snake_case' })
  return {
    dialect: 'postgres',
    db: asCommon(db),
    tables: postgresTables,
    clock,
    backup: async () => {
      throw new ToolprismError('invalid', 'This gateway is on PostgreSQL. Back it up with pg_dump.')
    },
    // Its files are the server's to tidy, and a dump holds only live rows.
    eraseDeleted: async () => {},
    allOrNothing: (work) => db.transaction((transaction) => work(asCommon(transaction))),
    close: () => pool.end(),
  }
}

/** drizzle has no type common to both dialects. */
function asCommon(db: object): DatabaseConnection['db'] {
  return db as DatabaseConnection['db']
}

async function migrate(pool: pg.Pool, folder: string): Promise<void> {
  const client = await pool.connect()
  try {
    await client.query(`begin; select pg_advisory_xact_lock(${MIGRATION_LOCK}); ${CREATE_LEDGER}`)
    const applied = Number((await client.query(COUNT_APPLIED)).rows[0].applied)
    for (const statement of pendingStatements(folder, applied)) await client.query(statement)
    await client.query('commit')
  } finally {
    client.release(true)
  }
}
