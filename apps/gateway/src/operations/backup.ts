/** Copies a SQLite gateway's database to a file, also while it is serving. */

import { existsSync } from 'node:fs'
import { stat } from 'node:fs/promises'
import { join } from 'node:path'
import { type SourceRecord, ToolprismError } from '@toolprism/catalog'
import type { Settings } from '../config/settings.ts'
import { hiddenValues } from '../credentials/sealed-sources.ts'
import { DATABASE_FILE } from '../storage.ts'
import type { Workspace } from '../workspace.ts'

/** Opening a mistyped folder would make an empty database, and a copy of that would pass for a backup. */
export function requireDatabaseFile({ data }: Pick<Settings, 'data'>): void {
  if (!existsSync(join(data, DATABASE_FILE)))
    throw new ToolprismError('not_found', `There is no ${DATABASE_FILE} in ${data} (--data).`)
}

export async function backUp(
  { store }: Workspace,
  file: string,
): Promise<{ file: string; bytes: number; secrets: number }> {
  await store.database.backup(file)
  return { file, bytes: (await stat(file)).size, secrets: (await store.secrets.find()).length }
}

/** Whether a copy of the database is incomplete without the master key. */
export async function needsMasterKey({ store, reader }: Workspace): Promise<boolean> {
  const { sources } = (await reader.latest()).manifest
  const isSealed = ([name, record]: [string, SourceRecord]): boolean =>
    record.sealed !== undefined || hiddenValues({ name, ...record }).length > 0
  return Object.entries(sources).some(isSealed) || (await store.secrets.find()).length > 0
}
