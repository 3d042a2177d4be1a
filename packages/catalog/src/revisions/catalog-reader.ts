import { LRUCache } from 'lru-cache'
import PQueue from 'p-queue'
import type { Edition, ToolAddress } from '../model/edition.ts'
import { UnreadableRevisionError } from '../model/errors.ts'
import { EMPTY_MANIFEST, editionsOf, type Manifest } from '../model/manifest.ts'
import type { Operation } from '../model/operation.ts'
import { inBatches, pace } from '../model/pace.ts'
import { runInTurns, type Steps } from '../model/steps.ts'
import { Callable } from '../requests/bind-arguments.ts'
import { SchemaSet } from '../schemas/schema-set.ts'
import { isSameRevision, NO_REVISION, type RevisionStamp } from '../store/revisions.ts'
import type { Store } from '../store/store.ts'
import { Catalog, type EditionOperations, type ToolDetails } from './catalog.ts'
import type { Source, StoredEdition } from './source.ts'
import { filterTools } from './source-filter.ts'

const DEFINITIONS_BUDGET = 24 * 2 ** 20
const MAX_CALLABLES_PER_EDITION = 500
const EDITIONS_PER_STEP = 4

interface LoadedEdition {
  schemas: SchemaSet
  size: number
  callables: Map<string, Callable>
}

export interface Snapshot {
  stamp: RevisionStamp
  catalog: Catalog
}

/** Makes snapshots from the store. A new one shares every unchanged source with the last. */
export class CatalogReader implements ToolDetails {
  private current: Snapshot = { stamp: NO_REVISION, catalog: new Catalog(0, EMPTY_MANIFEST, [], this) }
  /** One at a time, so that a revision is read once however many ask, and an older never follows a newer. */
  private readonly reading = new PQueue({ concurrency: 1 })
  private readonly loaded = new LRUCache<string, LoadedEdition>({
    maxSize: DEFINITIONS_BUDGET,
    sizeCalculation: ({ size }) => Math.min(size + 100_000, DEFINITIONS_BUDGET / 2),
    ignoreFetchAbort: true,
    fetchMethod: async (edition) => {
      const { definitions, size } = await this.store.editions.definitions(edition)
      return { schemas: new SchemaSet(definitions), size, callables: new Map() }
    },
  })

  constructor(private readonly store: Pick<Store, 'revisions' | 'editions' | 'segments'>) {}

  get segments(): Store['segments'] {
    return this.store.segments
  }

  /** The newest revision: the same object as last time, if nothing was published since. */
  async latest(): Promise<Catalog> {
    return (await this.snapshot()).catalog
  }

  async snapshot(): Promise<Snapshot> {
    if (isSameRevision(await this.store.revisions.latest(), this.current.stamp)) return this.current
    return this.reading.add(() => this.readNewest())
  }

  /** Spares reading again what this process has just published. */
  advance(from: RevisionStamp, to: Snapshot): Promise<void> {
    return this.reading.add(async () => {
      if (isSameRevision(this.current.stamp, from)) this.current = to
    })
  }

  /** `staged` holds editions that the store may not have. Reading gives way to other work as it goes. */
  async sourcesOf(
    revision: number,
    manifest: Manifest,
    staged: ReadonlyMap<string, Edition> = new Map(),
  ): Promise<Source[]> {
    const editions = new Map<string, Edition | undefined>(staged)
    for (const { editionId, edition, waiting } of this.current.catalog.sources.values()) {
      editions.set(editionId, edition)
      if (waiting) editions.set(waiting.editionId, waiting.edition)
    }
    const records = Object.entries(manifest.sources)
    const missing = records.flatMap(([, record]) => editionsOf(record)).filter((id) => !editions.has(id))
    const yieldNow = pace()
    for (const batch of inBatches(missing, EDITIONS_PER_STEP)) {
      const read = await this.store.editions.read(batch)
      for (const [index, edition] of read.entries()) editions.set(batch[index] ?? '', edition)
      await yieldNow()
    }
    const stored = (name: string, editionId: string): StoredEdition => {
      const edition = editions.get(editionId)
      if (edition) return { editionId, edition }
      throw new UnreadableRevisionError(revision, `the tools of ${name} are not in the database`)
    }
    const sources = records.map(([name, { id, edition, location, settings, variableOrigins, waiting }]) => ({
      id,
      name,
      ...stored(name, edition),
      location,
      settings,
      variableOrigins,
      waiting: waiting && { ...stored(name, waiting.edition), isRejected: waiting.isRejected === true },
    }))
    // The catalog then finds them matched.
    await runInTurns(filterAll(sources), yieldNow)
    return sources
  }

  listings(addresses: readonly ToolAddress[]): Promise<string[]> {
    return this.store.editions.listings(addresses)
  }

  operation(address: ToolAddress): Promise<Operation> {
    return this.store.editions.operation(address)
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

  async operations(edition: string, names: readonly string[]): Promise<EditionOperations> {
    const { schemas } = this.loaded.get(edition) ?? (await this.loaded.forceFetch(edition))
    const operations = await this.store.editions.operations(names.map((name) => ({ edition, name })))
    return { operations, schemas }
  }

  private async readNewest(): Promise<Snapshot> {
    const stamp = await this.store.revisions.latest()
    if (isSameRevision(stamp, this.current.stamp)) return this.current
    const yieldNow = pace()
    try {
      const manifest = stamp.id === 0 ? EMPTY_MANIFEST : await this.store.revisions.manifest(stamp.id)
      if (!manifest) return this.readNewest()
      await yieldNow()
      const sources = await this.sourcesOf(stamp.id, manifest)
      await yieldNow()
      const catalog = new Catalog(stamp.id, manifest, sources, this)
      await yieldNow()
      this.current = { stamp, catalog: await catalog.withTrueSizes() }
      return this.current
    } catch (error) {
      // Others may have published so much meanwhile that this revision has been cleaned up.
      if (isSameRevision(stamp, await this.store.revisions.latest())) throw error
      return this.readNewest()
    }
  }
}

function* filterAll(sources: readonly Source[]): Steps {
  for (const { edition, settings } of sources) yield* filterTools(edition, settings)
}
