/** Builds the parts of a workspace. Apart from `workspace.ts`, so that only code which opens one loads them. */

import { CatalogReader, type Clock } from '@toolprism/catalog'
import type { HostEnvironment } from './config/host-access.ts'
import { VERSION } from './config/package-files.ts'
import type { Settings } from './config/settings.ts'
import { OAuthTokens } from './credentials/oauth-tokens.ts'
import { Vault } from './credentials/vault.ts'
import { openStorage, type Storage } from './storage.ts'
import { Upstream } from './upstream/upstream.ts'
import type { DelayExit } from './workers/delay-exit.ts'
import type { Workspace } from './workspace.ts'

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
  runtime: WorkspaceRuntime,
  file?: string,
): Promise<Workspace> {
  return workspaceOn(await openStorage(settings, actor, runtime.clock, file), runtime)
}

export async function closeWorkspace(workspace: Workspace): Promise<void> {
  await endRequests(workspace)
  await workspace.store.close()
}

/** Runs work on a workspace, and leaves the storage open. */
export async function inWorkspace(
  storage: Storage,
  runtime: WorkspaceRuntime,
  work: (workspace: Workspace) => Promise<void>,
): Promise<void> {
  const workspace = workspaceOn(storage, runtime)
  try {
    await work(workspace)
  } finally {
    await endRequests(workspace)
  }
}

function workspaceOn(storage: Storage, { delayExit, host = process }: WorkspaceRuntime): Workspace {
  const { store, masterKey, clock } = storage
  const vault = new Vault(store.secrets, masterKey, clock)
  const upstream = new Upstream(`toolprism/${VERSION}`, host.env)
  const tokens = new OAuthTokens(vault, store, upstream, clock, delayExit)
  return { ...storage, reader: new CatalogReader(store), vault, tokens, upstream }
}

async function endRequests({ tokens, upstream }: Workspace): Promise<void> {
  await tokens.close()
  await upstream.close()
}
