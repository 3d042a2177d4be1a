/** The mark of a SQLite database that was copied to PostgreSQL. A change to it would never reach the gateway. */

import { eq } from 'drizzle-orm'
import { ToolprismError } from '../model/errors.ts'
import type { DatabaseConnection } from './connection.ts'

/** Its value says where and when. */
export const MOVED_MEMO = 'moved to postgres'

export async function refuseIfMoved({ db, tables: { memos } }: DatabaseConnection): Promise<void> {
  const [moved] = await db.select().from(memos).where(eq(memos.name, MOVED_MEMO))
  if (moved) throw movedError()
}

export function movedError(): ToolprismError {
  const advice =
    'Set TOOLPRISM_DATABASE_URL to work on that database. To go back to this folder, run "toolprism copy-to-postgres --undo".'
  return new ToolprismError(
    'conflict',
    `This data folder takes no changes, since it was copied to PostgreSQL. ${advice}`,
  )
}
