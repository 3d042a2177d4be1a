import { LRUCache } from 'lru-cache'
import type { Edition, ToolAddress } from '../model/edition.ts'
import { EMPTY_MANIFEST, type Manifest } from '../model/manifest.ts'
import { inBatches, pace } from '../model/pace.ts'
import { Callable } from '../requests/bind-arguments.ts'
import { SchemaSet } from '../schemas/schema-set.ts'
import type { Store } from '../store/store.ts'
import { Catalog, type Source, type ToolDetails } from './catalog.ts'

const DEFINITIONS_BUDGET = 24 * 2 ** 20
const MAX_CALLABLES_PER_EDITION = 500
const EDITIONS_PER_STEP = 4

interface LoadedEdition {
  schemas: SchemaSet
  size: number
  callables: Map<string, Callable>
}

/** Makes snapshots from the store. A new one shares every unchanged source with the last. */
export class CatalogReader implements ToolDetails {
  private current = new Catalog(0, EMPTY_MANIFEST, [], this)
  private readonly loaded = new LRUCache<string, LoadedEdition>({
    maxSize: DEFINITIONS_BUDGET,
    sizeCalculation: ({ size }) => Math.min(size + 100_000, DEFINITIONS_BUDGET / 2),
    ignoreFetchAbort: true,
    fetchMethod: async (edition) => {
      const { definitions, size } = await this.store.editions.definitions(edition)
      return { schemas: new SchemaSet(definitions), size, callables: new Map() }
    },
  })

  constructor(private readonly store: Pick<Store, 'revisions' | 'editions'>) {}

  /** The newest revision: the same object as last time, if nothing was published since. */
  async latest(): Promise<Catalog> {
    const revision = await this.store.revisions.latest()
    if (revision === this.current.revision) return this.current
    const manifest = (await this.store.revisions.manifest(revision)) ?? EMPTY_MANIFEST
    this.current = await new Catalog(revision, manifest, await this.sourcesOf(manifest), this).withTrueSizes()
    return this.current
  }

  /** `staged` holds editions that the store may not have. Reading gives way to other work as it goes. */
  async sourcesOf(manifest: Manifest, staged: ReadonlyMap<string, Edition> = new Map()): Promise<Source[]> {
    const editions = new Map(staged)
    for (const source of this.current.sources.values()) editions.set(source.editionId, source.edition)
    const records = Object.entries(manifest.sources)
    const missing = records.map(([, record]) => record.edition).filter((id) => !editions.has(id))
    const yieldNow = pace()
    for (const batch of inBatches(missing, EDITIONS_PER_STEP)) {
      const read = await this.store.editions.read(batch)
      for (const [index, edition] of read.entries()) editions.set(batch[index] ?? '', edition)
      await yieldNow()
    }
    return records.flatMap(([name, { edition: editionId, location, settings, variableOrigins }]) => {
      const edition = editions.get(editionId)
      return edition ? { name, editionId, edition, location, settings, variableOrigins } : []
    })
  }

  listings(addresses: readonly ToolAddress[]): Promise<string[]> {
    return this.store.editions.listings(addresses)
  }

  async callable(address: ToolAddress): Promise<Callable> {
    const { schemas, callables } =
      this.loaded.get(address.edition) ?? (await this.loaded.forceFetch(address.edition))
    let callable = callables.get(address.name)
    if (!callable) {
      callable = new Callable(await this.store.editions.operation(address), schemas)
      if (callables.size >= MAX_CALLABLES_PER_EDITION) callables.clear()
      callables.set(address.name, callable)
    }
    return callable
  }
}
