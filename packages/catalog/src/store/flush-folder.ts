import { closeSync, fsyncSync, openSync } from 'node:fs'

/** Puts the names in a folder on the disk, so that a rename or a removal outlasts a power cut. */
export function flushFolder(folder: string): void {
  // Windows cannot open a folder.
  if (process.platform === 'win32') return
  const descriptor = openSync(folder, 'r')
  try {
    fsyncSync(descriptor)
  } finally {
    closeSync(descriptor)
  }
}
