/** Moves a SQLite gateway to PostgreSQL. */

import { readdir, rm } from 'node:fs/promises'
import { join } from 'node:path'
import { ToolprismError } from '@toolprism/catalog'
import { isAnyRenewing } from '../credentials/renewal-lease.ts'
import { DATABASE_FILE, logChange, type Workspace } from '../workspace.ts'

/** What an interrupted copy of format 1 left in the data folder. */
const OLD_SNAPSHOT = /^snapshot-[A-Za-z\d]{6}$/

/**
 * Fills the empty database of `target`, and closes `folder` to changes. Returns the rows of each table.
 *
 * The rows are read in a transaction. So every change is either copied or refused, and an interrupted copy leaves both
 * sides as they were. The folder commits first: after a crash between the two, it is closed though nothing was copied,
 * which is safe and can be undone.
 */
export async function copyToPostgres(folder: Workspace, target: Workspace): Promise<Record<string, number>> {
  const { clock, settings } = target
  await removeOldSnapshots(settings.data)
  return target.store.transaction(async (to) => {
    await to.database.requireEmpty()
    return folder.store.transaction(async (from) => {
      if (await isAnyRenewing(from, clock)) {
        const problem =
          'Nothing was copied: an OAuth token is being renewed, and the new one would stay behind.'
        throw new ToolprismError('conflict', `${problem} Stop the gateway, or try again.`)
      }
      const rows = await to.database.fillFrom(from.database)
      await from.database.markMoved(
        `${placeOf(settings.databaseUrl)} at ${new Date(clock.now()).toISOString()}`,
      )
      return rows
    })
  })
}

/** Opens the folder to changes again. What has changed in PostgreSQL stays there. */
export async function undoMove(folder: Workspace): Promise<{ copiedTo: string }> {
  const copiedTo = await folder.store.database.movedTo()
  if (copiedTo === undefined)
    throw new ToolprismError('invalid', 'This data folder was not copied to PostgreSQL.')
  await folder.store.database.unmarkMoved()
  await logChange(folder, 'database.undo-move', copiedTo)
  return { copiedTo }
}

/** Without the user, the password and the options. */
function placeOf(databaseUrl = ''): string {
  if (!URL.canParse(databaseUrl)) return 'the database of --database-url'
  const { host, pathname } = new URL(databaseUrl)
  return host + pathname
}

async function removeOldSnapshots(data: string): Promise<void> {
  for (const name of await readdir(data))
    if (OLD_SNAPSHOT.test(name) && (await holdsOnlyDatabase(join(data, name))))
      await rm(join(data, name), { recursive: true })
}

async function holdsOnlyDatabase(folder: string): Promise<boolean> {
  const names = await readdir(folder).catch(() => undefined)
  return names?.every((name) => name.startsWith(DATABASE_FILE)) ?? false
}
