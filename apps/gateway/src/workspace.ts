import { mkdir } from 'node:fs/promises'
import { join } from 'node:path'
import {
  type Catalog,
  CatalogReader,
  type Clock,
  didYouMean,
  messageOf,
  type Source,
  ToolprismError,
} from '@toolprism/catalog'
import { openStore, type Store } from '@toolprism/catalog/store'
import type { HostEnvironment } from './config/host-access.ts'
import { packageFile, VERSION } from './config/package-files.ts'
import type { Settings } from './config/settings.ts'
import { type MasterKey, masterKey } from './credentials/master-key.ts'
import { checkedBeforeSealing } from './credentials/master-key-check.ts'
import { OAuthTokens } from './credentials/oauth-tokens.ts'
import { manifestCodec } from './credentials/sealed-sources.ts'
import { Vault } from './credentials/vault.ts'
import { Upstream } from './upstream/upstream.ts'
import type { DelayExit } from './workers/delay-exit.ts'

export const DATABASE_FILE = 'toolprism.db'

/** What every operation works on, whether a command or a request asked for it. */
export interface Workspace {
  settings: Settings
  store: Store
  reader: CatalogReader
  masterKey: MasterKey
  vault: Vault
  tokens: OAuthTokens
  upstream: Upstream
  clock: Clock
  /** Who is acting, for the history and the log of changes. */
  actor: string
}

/** What a workspace takes from the process or the thread that it runs in. */
export interface WorkspaceRuntime {
  clock: Clock
  delayExit: DelayExit
  /** For the proxy's variables. A thread gives none, and has those of its process. */
  host?: Pick<HostEnvironment, 'env'>
}

/** `file` is a SQLite file to open in place of the data folder's own. */
export async function openWorkspace(
  settings: Settings,
  actor: string,
  { clock, delayExit, host = process }: WorkspaceRuntime,
  file = join(settings.data, DATABASE_FILE),
): Promise<Workspace> {
  const { databaseUrl } = settings
  if (!databaseUrl) await makeDataFolder(settings)
  const location = databaseUrl ? { url: databaseUrl } : { file }
  const key = checkedBeforeSealing(masterKey(settings), () => store, clock)
  const store: Store = await openStore(location, packageFile('migrations'), clock, manifestCodec(key))
  const vault = new Vault(store.secrets, key, clock)
  const upstream = new Upstream(`toolprism/${VERSION}`, host.env)
  const tokens = new OAuthTokens(vault, store, upstream, clock, delayExit)
  const reader = new CatalogReader(store)
  return { settings, store, reader, masterKey: key, vault, tokens, upstream, clock, actor }
}

export async function makeDataFolder({ data }: Settings): Promise<void> {
  await mkdir(data, { recursive: true, mode: 0o700 }).catch((error) => {
    throw new ToolprismError('unavailable', `The data folder cannot be used (--data): ${messageOf(error)}`)
  })
}

export async function closeWorkspace({ tokens, upstream, store }: Workspace): Promise<void> {
  await tokens.close()
  await upstream.close()
  await store.close()
}

/** The workspace for the work of a transaction. Its reader does not see what the transaction has written. */
export function onStore(workspace: Workspace, store: Store): Workspace {
  return { ...workspace, store, vault: workspace.vault.on(store.secrets) }
}

/** All that `work` stores is on the disk when this resolves, or none of it is. Nobody else publishes meanwhile. */
export function inTransaction<T>(
  workspace: Workspace,
  work: (workspace: Workspace) => Promise<T>,
): Promise<T> {
  return workspace.store.transaction((store) => work(onStore(workspace, store)))
}

export function logChange({ store, actor }: Workspace, action: string, subject: string): Promise<void> {
  return store.activity.addEvent({ actor, action, subject })
}

export function sourceNamed({ sources }: Catalog, name: string): Source {
  const source = sources.get(name)
  if (source) return source
  const hint = didYouMean(name, sources.keys()) || ' "toolprism sources" lists them.'
  throw new ToolprismError('not_found', `There is no source "${name}".${hint}`)
}
