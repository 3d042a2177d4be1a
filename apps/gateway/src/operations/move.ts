/** Moves a SQLite gateway to PostgreSQL. */

import { readdir, rm } from 'node:fs/promises'
import { join } from 'node:path'
import { type Clock, messageOf, recoverFrom, ToolprismError } from '@toolprism/catalog'
import type { Store } from '@toolprism/catalog/store'
import { isAnyRenewing } from '../credentials/renewal-lease.ts'
import { DATABASE_FILE } from '../storage.ts'
import { logChange, type Workspace } from '../workspace.ts'
import { endEarlierAccess } from './earlier-access.ts'
import { beginTransaction } from './open-transaction.ts'

/** What an interrupted copy of format 1 left in the data folder. */
const OLD_SNAPSHOT = /^snapshot-[A-Za-z\d]{6}$/
/** A memo of the folder, from its own commit until PostgreSQL has confirmed the copy. */
const UNCONFIRMED = 'move unconfirmed'

/**
 * Fills the empty database of `target`, and closes `folder` to changes. Returns the rows of each table.
 *
 * The rows are read in a transaction. So every change is either copied or refused, and an interrupted copy leaves both
 * sides as they were. The folder commits first: after a fault between the two, it is closed though nothing was copied,
 * which is safe, and the copy can be repeated.
 */
export async function copyToPostgres(folder: Workspace, target: Workspace): Promise<Record<string, number>> {
  const { clock, settings } = target
  await removeOldSnapshots(settings.data)
  await target.store.transaction((to) => to.database.requireEmpty())
  if (await folder.store.database.get(UNCONFIRMED)) await reopen(folder)

  // First, since PostgreSQL ends a transaction that is idle while this waits for SQLite's lock.
  const from = await beginTransaction(folder.store)
  let isFolderClosed = false
  try {
    await refuseIfRenewing(from.store, clock)
    const rows = await target.store.transaction(async ({ database }) => {
      const copied = await database.fillFrom(from.store.database)
      await from.store.database.markMoved(
        `${placeOf(settings.databaseUrl)} at ${new Date(clock.now()).toISOString()}`,
      )
      await from.store.database.set(UNCONFIRMED, 'yes')
      await from.commit()
      isFolderClosed = true
      return copied
    })
    // The copy is whole, whether or not this can be written.
    await folder.store.database.delete(UNCONFIRMED).catch(recoverFrom)
    return rows
  } catch (error) {
    await from.rollBack()
    throw isFolderClosed ? unconfirmedError(error) : error
  }
}

async function refuseIfRenewing(store: Store, clock: Clock): Promise<void> {
  if (!(await isAnyRenewing(store, clock))) return
  const problem = 'Nothing was copied: an OAuth token is being renewed, and the new one would stay behind.'
  throw new ToolprismError('conflict', `${problem} Stop the gateway, or try again.`)
}

function unconfirmedError(cause: unknown): ToolprismError {
  const problem = `PostgreSQL did not confirm the copy, and the data folder now refuses changes. ${messageOf(cause)}.`
  const advice =
    'Run this command again: it copies if the target is still empty. If the target is not empty, the copy has arrived whole.'
  return new ToolprismError('unavailable', `${problem} ${advice}`, { cause })
}

async function reopen({ store }: Workspace): Promise<void> {
  await endEarlierAccess(store)
  await store.database.unmarkMoved()
  await store.database.delete(UNCONFIRMED)
}

/** Opens the folder to changes again. What has changed in PostgreSQL stays there. */
export async function undoMove(folder: Workspace): Promise<{ copiedTo: string }> {
  const copiedTo = await folder.store.database.movedTo()
  if (copiedTo === undefined)
    throw new ToolprismError('invalid', 'This data folder was not copied to PostgreSQL.')
  await reopen(folder)
  await logChange(folder, 'database.undo-move', copiedTo)
  return { copiedTo }
}

/** Without the user, the password and the options. */
function placeOf(databaseUrl = ''): string {
  return /\/\/(?:[^@/]*@)?([^?]*)/.exec(databaseUrl)?.[1] || 'the database of --database-url'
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
