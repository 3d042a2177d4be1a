/** Puts a backup in the place of a data folder's database. All checks are made on a copy, before anything changes. */

import { mkdtemp, readdir, realpath, rm } from 'node:fs/promises'
import { dirname, join } from 'node:path'
import { DocumentError, sourceNameOf, ToolprismError, throwWithPrefix } from '@toolprism/catalog'
import { copyCheckedBackup, type KeyRecord, replaceDatabase } from '@toolprism/catalog/store'
import { isWider, keyScopeOf } from '../auth/key-scopes.ts'
import { keyStatus } from '../auth/key-status.ts'
import type { Settings } from '../config/settings.ts'
import { KeyMismatchError } from '../credentials/master-key.ts'
import { removeCheckValue } from '../credentials/master-key-check.ts'
import { closeWorkspace, openWorkspace, type WorkspaceRuntime } from '../open-workspace.ts'
import { DATABASE_FILE, makeDataFolder } from '../storage.ts'
import { logChange, type Workspace } from '../workspace.ts'
import { endEarlierAccess } from './earlier-access.ts'
import { checkMasterKey, removeUnreadable } from './master-key.ts'
import { upgradeStoredData } from './upgrade/upgrade.ts'

const DRAFT_PREFIX = '.restoring-'

export interface RestoreRequest {
  backup: string
  /** For a master key that is lost: leaves out what was encrypted under it. */
  withoutUnreadable?: boolean | undefined
}

/** What the backup holds. */
interface Contents {
  revision: number
  sources: number
  tools: number
  credentials: number
  /** The sources with an OAuth refresh token, which a provider may have rotated since. */
  refreshTokens: string[]
  /** The sources that have lost something to `withoutUnreadable`. */
  lostCredentials: string[]
}

export interface RestoreReport extends Contents {
  /** The names of the keys that work now. */
  keys: string[]
  /** These three are null if there was no readable database to compare with. */
  revivedKeys: string[] | null
  lostKeys: string[] | null
  /** Those that were narrowed after the backup, and have their old scope or expiry again. */
  widenedKeys: string[] | null
  /** The folder with the files that were replaced, if there were any. */
  keptIn: string | null
}

export async function restore(
  settings: Settings,
  request: RestoreRequest,
  runtime: WorkspaceRuntime,
): Promise<RestoreReport> {
  if (settings.databaseUrl)
    throw new ToolprismError('invalid', 'This gateway is on PostgreSQL. Restore it with psql or pg_restore.')
  await makeDataFolder(settings)
  const named = join(settings.data, DATABASE_FILE)
  const file = await realpath(named).catch(() => named)
  const folder = dirname(file)
  try {
    await removeDrafts(folder)
    const draft = join(await mkdtemp(join(folder, DRAFT_PREFIX)), DATABASE_FILE)
    copyCheckedBackup(request.backup, draft)
    const workspace = await openWorkspace(settings, 'cli', runtime, draft)
    const { contents, keys } = await prepare(workspace, request).finally(() => closeWorkspace(workspace))

    const stamp = new Date(runtime.clock.now()).toISOString().replaceAll(':', '-')
    const keptIn = join(folder, `replaced-${stamp}`)
    const before = replaceDatabase(file, draft, keptIn)
    const working = keys.filter((key) => keyStatus(key, runtime.clock.now()) === 'active')
    const unrevoked = keys.filter(({ revokedAt }) => revokedAt === null)
    return {
      ...contents,
      keys: working.map(({ name }) => name),
      revivedKeys: before.keys ? namesOnlyIn(working, before.keys) : null,
      lostKeys: before.keys ? namesOnlyIn(before.keys, unrevoked) : null,
      widenedKeys: before.keys ? namesOfWider(working, before.keys) : null,
      keptIn: before.isKept ? keptIn : null,
    }
  } catch (error) {
    const subject = error instanceof DocumentError ? ` ${request.backup}` : ''
    return throwWithPrefix(`Nothing was restored.${subject}`, error)
  } finally {
    await removeDrafts(folder)
  }
}

/** Brings the copy of the backup up to date, and throws unless a gateway could serve from it. */
async function prepare(
  workspace: Workspace,
  { backup, withoutUnreadable }: RestoreRequest,
): Promise<{ contents: Contents; keys: KeyRecord[] }> {
  const { store, reader, vault } = workspace
  await store.database.unmarkMoved()
  await endEarlierAccess(store)
  await removeCheckValue(store)
  const lostCredentials = withoutUnreadable ? (await removeUnreadable(workspace)).sources : []
  await checkMasterKey(workspace).catch(refuseMasterKey)
  await upgradeStoredData(workspace)
  const catalog = await reader.latest()
  await logChange(workspace, 'database.restore', backup)

  const withRefreshToken = (await vault.openIfPossible({})).filter(({ grant }) => grant?.refreshToken)
  const contents = {
    revision: catalog.revision,
    sources: catalog.sources.size,
    tools: catalog.tools.length,
    credentials: (await store.secrets.find()).length,
    refreshTokens: [...new Set(withRefreshToken.map(({ sourceId }) => sourceNameOf(sourceId)))],
    lostCredentials,
  }
  return { contents, keys: await store.keys.all() }
}

function refuseMasterKey(error: unknown): never {
  if (!(error instanceof KeyMismatchError)) throw error
  const problem = "The master key is missing, or cannot decrypt the backup's credentials."
  const advice =
    'Give the one of that time, as TOOLPRISM_MASTER_KEY or as master.key in the data folder. If it is lost, add --without-unreadable.'
  throw new ToolprismError('unavailable', `${problem} ${advice}`)
}

type NamedKey = Pick<KeyRecord, 'id' | 'name'>

function namesOnlyIn(keys: NamedKey[], others: NamedKey[]): string[] {
  const ids = new Set(others.map(({ id }) => id))
  return keys.filter(({ id }) => !ids.has(id)).map(({ name }) => name)
}

function namesOfWider(restored: KeyRecord[], replaced: KeyRecord[]): string[] {
  const byId = new Map(replaced.map((key) => [key.id, key]))
  const wider = restored.filter((key) => {
    const last = byId.get(key.id)
    if (!last) return false
    const lastsLonger = (key.expiresAt ?? Infinity) > (last.expiresAt ?? Infinity)
    return lastsLonger || isWider(keyScopeOf(key), keyScopeOf(last))
  })
  return wider.map(({ name }) => name)
}

/** Also those of a restore that was killed. */
async function removeDrafts(folder: string): Promise<void> {
  for (const name of await readdir(folder))
    if (name.startsWith(DRAFT_PREFIX)) await rm(join(folder, name), { recursive: true, force: true })
}
