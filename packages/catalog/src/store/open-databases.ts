/**
 * The SQLite databases that this process has open. When a process closes any descriptor of a file, the system drops
 * all of its locks on that file, SQLite's too. So nothing but SQLite may open these files meanwhile.
 */

import { statSync } from 'node:fs'
import { basename, dirname } from 'node:path'
import { getEnvironmentData, setEnvironmentData } from 'node:worker_threads'
import { DocumentError } from '../model/errors.ts'

/** What SQLite adds to a database's name, for the files that it keeps beside it. */
export const COMPANIONS = ['-wal', '-shm', '-journal']
const SHARED_NAME = 'toolprism open databases'

/** A thread starts with a copy of its parent's list. */
const open = (getEnvironmentData(SHARED_NAME) as string[] | undefined) ?? []
setEnvironmentData(SHARED_NAME, open)

/** `file` is a real path. Returns the function to call once the database is closed. */
export function noteOpen(file: string): () => void {
  open.push(file)
  let isClosed = false
  return () => {
    if (!isClosed) open.splice(open.indexOf(file), 1)
    isClosed = true
  }
}

/** Also through a link, and for a companion that does not exist yet. */
export function isOpenDatabase(path: string): boolean {
  const files = open.flatMap((file) => [file, ...COMPANIONS.map((ending) => file + ending)])
  return files.some(
    (file) =>
      isSameFile(file, path) ||
      (basename(file) === basename(path) && isSameFile(dirname(file), dirname(path))),
  )
}

/** Call this before opening any path that a user or a document names. The message follows the file's name. */
export function refuseOpenDatabase(path: string): void {
  if (isOpenDatabase(path)) throw new DocumentError('forbidden', "is a file of the gateway's own database.")
}

function isSameFile(a: string, b: string): boolean {
  try {
    // A companion is often missing, and an error would cost more than the check.
    const [first, second] = [a, b].map((path) => statSync(path, { bigint: true, throwIfNoEntry: false }))
    return first !== undefined && first.dev === second?.dev && first.ino === second.ino
  } catch {
    return false
  }
}
