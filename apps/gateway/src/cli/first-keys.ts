/** The keys of the first start: one for the admin, and one for a client, which is no admin. */

import { randomUUID } from 'node:crypto'
import { mkdir, rename, rm, writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { hasCode, messageOf, ToolprismError } from '@toolprism/catalog'
import { createKey } from '../operations/keys.ts'
import type { Workspace } from '../workspace.ts'

const KEYS_FILE = 'first-keys.env'

export interface FirstKeys {
  admin: string
  client: string
}

/** Undefined if there has been a key before. Of replicas that start together, one makes them. */
export async function makeFirstKeys(workspace: Workspace): Promise<FirstKeys | undefined> {
  if (!(await needsFirstKeys(workspace))) return undefined
  try {
    const admin = await createKey(workspace, { name: 'admin', admin: true })
    const client = await createKey(workspace, { name: 'default' })
    return { admin: admin.key, client: client.key }
  } catch (error) {
    if (hasCode(error, 'conflict')) return undefined
    throw error
  }
}

/** For a start whose output goes to a log, which others may read. Returns the file that only its owner can. */
export async function writeFirstKeys(workspace: Workspace): Promise<string | undefined> {
  if (!(await needsFirstKeys(workspace))) return undefined
  const { data } = workspace.settings
  const file = join(data, KEYS_FILE)
  const draft = `${file}.${randomUUID()}`
  // Before the keys exist, since a key that cannot be written down is lost.
  await mkdir(data, { recursive: true, mode: 0o700 })
    .then(() => writeFile(draft, '', { flag: 'wx', mode: 0o600 }))
    .catch((error) => {
      const advice =
        'Give a folder that can be written (--data), or first run "toolprism key create admin --admin".'
      throw new ToolprismError(
        'unavailable',
        `The first keys cannot be saved: ${messageOf(error)}. ${advice}`,
      )
    })
  try {
    const keys = await makeFirstKeys(workspace)
    if (!keys) return undefined
    await writeFile(draft, `TOOLPRISM_ADMIN_KEY=${keys.admin}\nTOOLPRISM_KEY=${keys.client}\n`, {
      flush: true,
    })
    await rename(draft, file)
    return file
  } finally {
    await rm(draft, { force: true })
  }
}

async function needsFirstKeys({ settings, store }: Workspace): Promise<boolean> {
  return !settings.noAuth && (await store.keys.all()).length === 0
}
