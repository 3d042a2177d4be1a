/**
 * After a crash, a database's last changes are in its `-wal` file. SQLite applies them to whatever file it finds
 * beside that, so a copy that was put there meanwhile would be damaged, or quietly brought forward again.
 *
 * To tell the two apart, the first process to open a database writes a random number into its header, and the same
 * number into a small file that lasts as long as the `-wal` file. An earlier copy has another number.
 */

import { randomInt } from 'node:crypto'
import {
  closeSync,
  existsSync,
  openSync,
  readFileSync,
  readSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs'
import { dirname } from 'node:path'
import type Sqlite from 'better-sqlite3'
import { ToolprismError } from '../model/errors.ts'
import { flushFolder } from './flush-folder.ts'
import { giveToFolderOwner } from './folder-owner.ts'

export const WAL_OWNER = '-wal-owner'

/** Places and values in the header of a SQLite file. */
const HEADER_BYTES = 100
const JOURNAL_MODE_AT = 18
const WAL_MODE = 2
const USER_VERSION_AT = 60

/** Reads the file itself, so this process must not have it open. */
export function hasForeignWal(file: string): boolean {
  if (!statSync(`${file}-wal`, { throwIfNoEntry: false })?.size) return false
  const owner = ownerOf(file)
  const header = headerOf(file)
  // A backup is never in WAL mode.
  if (header[JOURNAL_MODE_AT] !== WAL_MODE) return true
  const isOther = owner !== '' && owner !== String(header.readInt32BE(USER_VERSION_AT))
  // Another process may just have given it a new number.
  return isOther && owner === ownerOf(file)
}

export function refuseForeignWal(file: string): void {
  if (!hasForeignWal(file)) return
  const problem = `${file}-wal belongs to another database: ${file} was replaced or removed. Nothing was changed.`
  const advice =
    'Stop any gateway on this folder. Then run "toolprism restore BACKUP", or move the -wal file away and lose the changes in it.'
  throw new ToolprismError('unavailable', `${problem} ${advice}`)
}

/** `sqlite` must have the exclusive lock. A crash at any step leaves the right number, or none. */
export function claimWal(sqlite: Sqlite.Database, file: string): void {
  rmSync(file + WAL_OWNER, { force: true })
  flushFolder(dirname(file))
  const owner = randomInt(1, 2 ** 31)
  sqlite.pragma(`user_version = ${owner}`)
  sqlite.pragma('wal_checkpoint(truncate)')
  writeFileSync(file + WAL_OWNER, String(owner), { mode: 0o600 })
  giveToFolderOwner(file + WAL_OWNER)
}

/** After closing. SQLite removes the `-wal` file when the last connection closes. */
export function releaseWal(file: string): void {
  if (!existsSync(`${file}-wal`)) rmSync(file + WAL_OWNER, { force: true })
}

/** Empty if it is not known. */
function ownerOf(file: string): string {
  try {
    return readFileSync(file + WAL_OWNER, 'utf8')
  } catch {
    return ''
  }
}

/** Zeros for a file that is missing or empty. */
function headerOf(file: string): Buffer {
  const header = Buffer.alloc(HEADER_BYTES)
  if (!existsSync(file)) return header
  const descriptor = openSync(file, 'r')
  try {
    readSync(descriptor, header)
    return header
  } finally {
    closeSync(descriptor)
  }
}
