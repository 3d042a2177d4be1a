import { type SQL, type SQLWrapper, sql } from 'drizzle-orm'

/** Whether a text holds another, in either case. On SQLite, only ASCII letters have a case. */
export function contains(whole: SQLWrapper, part: string): SQL {
  return sql`lower(${whole}) like lower(${`%${part.replace(/[!%_]/g, '!$&')}%`}) escape '!'`
}
