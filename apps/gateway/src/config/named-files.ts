/** Reads and writes files that a user names. None of them may be a file of the open database. */

import { readFile, writeFile } from 'node:fs/promises'
import { refuseOpenDatabase } from '@toolprism/catalog/store'

export async function readNamedFile(path: string): Promise<Buffer> {
  refuseOpenDatabase(path)
  return readFile(path)
}

export async function writeNamedFile(path: string, text: string): Promise<void> {
  refuseOpenDatabase(path)
  await writeFile(path, text)
}
