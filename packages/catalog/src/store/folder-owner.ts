import { lchownSync, statSync } from 'node:fs'
import { dirname } from 'node:path'
import { systemCodeOf } from '../model/errors.ts'

/** What root makes in a service user's folder must be that user's, or the service could not open it. */
export function giveToFolderOwner(path: string, folder = dirname(path)): void {
  if (process.geteuid?.() !== 0) return
  const { uid, gid } = statSync(folder)
  if (uid === 0) return
  try {
    lchownSync(path, uid, gid)
  } catch (error) {
    // Some mounts and containers let nobody change an owner.
    if (systemCodeOf(error) !== 'EPERM') throw error
  }
}
