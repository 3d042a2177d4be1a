import { type Catalog, type CatalogReader, didYouMean, type Source, ToolprismError } from '@toolprism/catalog'
import type { Store } from '@toolprism/catalog/store'
import type { OAuthTokens } from './credentials/oauth-tokens.ts'
import type { Vault } from './credentials/vault.ts'
import type { Storage } from './storage.ts'
import type { Upstream } from './upstream/upstream.ts'

/** What every operation works on, whether a command or a request asked for it. */
export interface Workspace extends Storage {
  reader: CatalogReader
  vault: Vault
  tokens: OAuthTokens
  upstream: Upstream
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

export function logChange({ store, actor }: Storage, action: string, subject: string): Promise<void> {
  return store.activity.addEvent({ actor, action, subject })
}

export function sourceNamed({ sources }: Catalog, name: string): Source {
  const source = sources.get(name)
  if (source) return source
  const hint = didYouMean(name, sources.keys()) || ' "toolprism sources" lists them.'
  throw new ToolprismError('not_found', `There is no source "${name}".${hint}`)
}
