import { mkdir } from 'node:fs/promises'
import { join } from 'node:path'
import { type Clock, messageOf, ToolprismError } from '@toolprism/catalog'
import { type ManifestCodec, openStore, type Store } from '@toolprism/catalog/store'
import { packageFile } from './config/package-files.ts'
import type { Settings } from './config/settings.ts'
import { type MasterKey, masterKey } from './credentials/master-key.ts'
import { checkedBeforeSealing } from './credentials/master-key-check.ts'

export const DATABASE_FILE = 'toolprism.db'

/** The open database. It is all that a command needs which reads no catalog and sends no request. */
export interface Storage {
  settings: Settings
  store: Store
  masterKey: MasterKey
  clock: Clock
  /** Who is acting, for the history and the log of changes. */
  actor: string
}

/** `file` is a SQLite file to open in place of the data folder's own. */
export async function openStorage(
  settings: Settings,
  actor: string,
  clock: Clock,
  file = join(settings.data, DATABASE_FILE),
): Promise<Storage> {
  const { databaseUrl } = settings
  if (!databaseUrl) await makeDataFolder(settings)
  const location = databaseUrl ? { url: databaseUrl } : { file }
  const key = checkedBeforeSealing(masterKey(settings), () => store, clock)
  const store: Store = await openStore(location, packageFile('migrations'), clock, loadedOnUse(key))
  return { settings, store, masterKey: key, clock, actor }
}

function loadedOnUse(key: MasterKey): ManifestCodec {
  const codec = async (): Promise<ManifestCodec> =>
    (await import('./credentials/sealed-sources.ts')).manifestCodec(key)
  return {
    encode: async (manifest) => (await codec()).encode(manifest),
    decode: async (manifest) => (await codec()).decode(manifest),
  }
}

export async function makeDataFolder({ data }: Settings): Promise<void> {
  await mkdir(data, { recursive: true, mode: 0o700 }).catch((error) => {
    throw new ToolprismError('unavailable', `The data folder cannot be used (--data): ${messageOf(error)}`)
  })
}
