import { bigint, customType, index, pgTable, primaryKey, uniqueIndex } from 'drizzle-orm/pg-core'
import { defineTables, type SqlDialect, type Tables } from './tables.ts'

const bytea = customType<{ data: Buffer }>({ dataType: () => 'bytea' })
/** PostgreSQL refuses a NUL in text, and one in a name would otherwise fail a whole batch of rows. */
const text = customType<{ data: string | null }>({
  dataType: () => 'text',
  toDriver: (value) => value?.replaceAll('\0', '\ufffd') ?? null,
})
const columns = {
  text: (name = '') => text(name),
  number: () => bigint({ mode: 'number' }),
  bytes: () => bytea(),
}
const dialect = { ...columns, table: pgTable, index, uniqueIndex, primaryKey }

export const postgresTables: Tables = defineTables(dialect as unknown as SqlDialect)
