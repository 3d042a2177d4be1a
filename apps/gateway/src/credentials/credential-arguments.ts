/** Which parameters the stored credentials supply, for each caller. Credentials are no part of a revision. */

import { isDeepStrictEqual } from 'node:util'
import { type Catalog, groupBy, parameterKey, type Source, type SuppliedParameters } from '@toolprism/catalog'
import type { SealedSecret, Store } from '@toolprism/catalog/store'
import { LRUCache } from 'lru-cache'
import PQueue from 'p-queue'
import { chooseSecrets } from './choose-secrets.ts'
import { SHARED, type Vault } from './vault.ts'

/** These are sent with every call. The parameter of a scheme that a document declares is never an argument. */
const GENERAL_SCHEME = /^(header|query|cookie):(.+)$/
const MAX_CATALOGS = 200

/** By principal. `SHARED` has what all others get, and a principal only the sources where it has its own credential. */
type Supplied = Map<string, Map<string, string[]>>

export class CredentialArguments {
  /** Grows whenever the arguments of some caller may have changed. */
  version = 0
  private supplied: Supplied = new Map()
  private stamp = ''
  private sequence = 0
  private readonly reading = new PQueue({ concurrency: 1 })
  /** For each revision, by principal. */
  private catalogs = new WeakMap<Catalog, LRUCache<string, Catalog>>()

  /** `onSecretsChanged` is told before a list or a call can rely on a new secret. */
  constructor(
    private readonly workspace: { store: Pick<Store, 'secrets'>; vault: Vault },
    private readonly onSecretsChanged: () => void,
  ) {}

  /** Reads the secrets only if they or the catalog have changed. */
  follow(catalog: Catalog): Promise<void> {
    return this.reading.add(async () => {
      const stamp = await this.workspace.store.secrets.stamp()
      const isKnown = catalog.sequence === this.sequence && stamp === this.stamp
      if (isKnown || catalog.sequence < this.sequence) return
      const supplied = await this.read(catalog)
      if (stamp !== this.stamp) this.onSecretsChanged()
      this.stamp = stamp
      this.sequence = catalog.sequence
      if (isDeepStrictEqual(supplied, this.supplied)) return
      this.supplied = supplied
      this.catalogs = new WeakMap()
      this.version++
    })
  }

  /** The revision as this principal sees and calls it. */
  catalogFor(catalog: Catalog, principalId: string): Catalog {
    if (this.supplied.size === 0) return catalog
    const owner = this.supplied.has(principalId) ? principalId : SHARED
    const known = this.catalogs.get(catalog) ?? new LRUCache<string, Catalog>({ max: MAX_CATALOGS })
    this.catalogs.set(catalog, known)
    let own = known.get(owner)
    if (!own) {
      const supplied = this.suppliedTo(owner)
      own = supplied.size > 0 ? catalog.withSupplied(supplied) : catalog
      known.set(owner, own)
    }
    return own
  }

  private suppliedTo(principalId: string): SuppliedParameters {
    const all = new Map([...(this.supplied.get(SHARED) ?? []), ...(this.supplied.get(principalId) ?? [])])
    return new Map([...all].filter(([, keys]) => keys.length > 0))
  }

  private async read(catalog: Catalog): Promise<Supplied> {
    const supplied: Supplied = new Map()
    const bySource = groupBy(await this.workspace.store.secrets.find(), ({ sourceId }) => sourceId)
    for (const source of catalog.sources.values()) {
      const secrets = bySource.get(source.id) ?? []
      if (source.edition.kind !== 'openapi' || parameterKeys(secrets).length === 0) continue
      for (const [principalId, sent] of await this.sentSecrets(source, secrets)) {
        const ofPrincipal = supplied.get(principalId) ?? new Map()
        supplied.set(principalId, ofPrincipal.set(source.name, parameterKeys(sent)))
      }
    }
    return supplied
  }

  /** By principal. Secrets are decrypted only to learn which shared ones go with a caller's own. */
  private async sentSecrets(source: Source, secrets: SealedSecret[]): Promise<Map<string, SealedSecret[]>> {
    if (secrets.every(({ principalId }) => principalId === SHARED)) return new Map([[SHARED, secrets]])
    const opened = await this.workspace.vault.openIfPossible({ sourceId: source.id })
    const byPrincipal = groupBy(opened, ({ principalId }) => principalId)
    const shared = byPrincipal.get(SHARED) ?? []
    const sent = new Map<string, SealedSecret[]>()
    for (const [principalId, own] of byPrincipal)
      sent.set(
        principalId,
        principalId === SHARED ? own : chooseSecrets([...shared, ...own], source, undefined),
      )
    return sent
  }
}

function parameterKeys(secrets: readonly SealedSecret[]): string[] {
  const keys = secrets.flatMap(({ scheme }) => {
    const [, location, name] = GENERAL_SCHEME.exec(scheme) ?? []
    return location && name ? [parameterKey(location, name)] : []
  })
  return [...new Set(keys)].sort()
}
