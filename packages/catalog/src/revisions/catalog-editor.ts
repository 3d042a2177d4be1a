import { isDeepStrictEqual } from 'node:util'
import type { Draft } from '../importers/draft.ts'
import type { Clock } from '../model/clock.ts'
import type { Edition } from '../model/edition.ts'
import { ToolprismError } from '../model/errors.ts'
import { getOwn } from '../model/json.ts'
import type { Manifest, SourceRecord, SourceSettings } from '../model/manifest.ts'
import type { Store } from '../store/store.ts'
import { Catalog, type ToolDetails } from './catalog.ts'
import { diffCatalogs, type ToolChange } from './catalog-diff.ts'
import type { CatalogReader } from './catalog-reader.ts'
import { type Compilation, compileSource } from './compile-source.ts'
import { closedFamilies } from './family-claims.ts'
import { releaseNames, reserveNames } from './reserved-names.ts'

const UNPUBLISHED_GRACE_MS = 3_600_000

export interface EditOptions {
  actor: string
  dryRun?: boolean | undefined
  /** How many revisions to keep. */
  history: number
  clock: Clock
}

export interface Publication {
  /** The catalog with the change, also after a dry run. */
  catalog: Catalog
  /** False after a dry run, and when nothing differed. */
  published: boolean
  tools: ToolChange[]
}

/** One change to the catalog. Nothing shows until `publish`, and then all of it does. */
export class CatalogEditor {
  private readonly edits: ((manifest: Manifest) => void)[] = []
  private readonly staged = new Map<string, Edition>()
  /** After a dry run the store lacks these, and the diff needs them. */
  private readonly unstoredListings = new Map<string, string>()
  private owners: Map<string, string> | undefined

  private constructor(
    private readonly store: Store,
    private readonly reader: CatalogReader,
    private readonly options: EditOptions,
    readonly base: Catalog,
  ) {}

  static async open(store: Store, reader: CatalogReader, options: EditOptions): Promise<CatalogEditor> {
    return new CatalogEditor(store, reader, options, await reader.latest())
  }

  /** The edit may run again on a newer manifest, if another writer publishes first. */
  edit(change: (manifest: Manifest) => void): void {
    this.edits.push(change)
  }

  /** Adds a source, or replaces its tools. Returns them with their names. */
  async putSource(name: string, draft: Draft, placed: Omit<SourceRecord, 'edition'>): Promise<Edition> {
    const owners = this.nameOwners()
    const existing = this.base.sources.get(name)
    const compiled = compileSource(draft, {
      source: name,
      settings: placed.settings,
      previous: this.earlierNames(name, placed.settings),
      takenElsewhere: (tool) => (owners.get(tool) ?? name) !== name,
      closedFamilies: closedFamilies(name, placed.location, this.base.sources),
    })
    for (const tool of compiled.edition.tools) owners.set(tool.name, name)
    this.staged.set(compiled.id, compiled.edition)
    if (compiled.id !== existing?.editionId && !this.options.dryRun) await this.store.editions.stage(compiled)
    for (const { name: tool, listing } of this.options.dryRun ? compiled.details : []) {
      if (this.base.tool(tool)) this.unstoredListings.set(tool, listing)
    }

    const record = plain({ edition: compiled.id, ...placed })
    const expected = getOwn(this.base.manifest.sources, name)
    this.edit((manifest) => {
      const current = getOwn(manifest.sources, name)
      if (![expected, record].some((allowed) => isDeepStrictEqual(current, allowed)))
        throw changedMeanwhile(name)
      manifest.sources[name] = record
      releaseNames(manifest, name)
    })
    return compiled.edition
  }

  /** Frees the source's names for the sources that are put after this. */
  removeSource(name: string): void {
    const { tools = [], retired = [] } = this.base.sources.get(name)?.edition ?? {}
    for (const tool of [...tools, ...retired]) this.nameOwners().delete(tool.name)
    this.edit((manifest) => {
      delete manifest.sources[name]
      reserveNames(manifest, name, [...tools, ...retired])
    })
  }

  async publish(summary: string): Promise<Publication> {
    for (;;) {
      const before = await this.reader.latest()
      const draft = structuredClone(before.manifest)
      for (const edit of this.edits) edit(draft)
      const manifest = plain(draft)
      if (isDeepStrictEqual(manifest, before.manifest))
        return { catalog: before, published: false, tools: [] }

      const sources = await this.reader.sourcesOf(manifest, this.staged)
      const catalog = new Catalog(before.revision + 1, manifest, sources, this.details())
      const twice = catalog.tools.find((tool, index) => tool.name === catalog.tools[index + 1]?.name)
      if (twice) throw changedMeanwhile(twice.name)
      const tools = await diffCatalogs(before, catalog)
      if (this.options.dryRun) return { catalog, published: false, tools }

      const { actor, history, clock } = this.options
      const counts = { sources: sources.length, tools: catalog.tools.length }
      const revision = { id: catalog.revision, at: clock.now(), actor, summary, ...counts }
      if (!(await this.store.revisions.publish(revision, manifest))) continue
      await this.store.activity.addEvent({ actor, action: 'catalog.publish', subject: summary })
      const inUse = await this.store.revisions.prune(catalog.revision - history)
      await this.store.editions.sweep(inUse, clock.now() - UNPUBLISHED_GRACE_MS)
      return { catalog: await catalog.withTrueSizes(), published: true, tools }
    }
  }

  /** A source gets new names when its prefix is switched on or off. */
  private earlierNames(name: string, { prefix = true }: SourceSettings): Compilation['previous'] {
    const existing = this.base.sources.get(name)
    if (existing) return (existing.settings.prefix ?? true) === prefix ? existing.edition : undefined
    return { tools: getOwn(this.base.manifest.reservedNames, name) ?? [], retired: [] }
  }

  private nameOwners(): Map<string, string> {
    if (this.owners) return this.owners
    this.owners = new Map()
    for (const { name, edition } of this.base.sources.values()) {
      for (const tool of [...edition.retired, ...edition.tools]) this.owners.set(tool.name, name)
    }
    return this.owners
  }

  private details(): ToolDetails {
    const { reader, unstoredListings } = this
    if (unstoredListings.size === 0) return reader
    return {
      callable: (address) => reader.callable(address),
      listings: async (addresses) => {
        const stored = await reader.listings(addresses.filter(({ name }) => !unstoredListings.has(name)))
        return addresses.map(({ name }) => unstoredListings.get(name) ?? stored.shift() ?? '')
      },
    }
  }
}

/** As the store would return it: without members that are undefined. */
function plain<T>(value: T): T {
  return JSON.parse(JSON.stringify(value))
}

function changedMeanwhile(name: string): ToolprismError {
  return new ToolprismError(
    'conflict',
    `Someone else changed ${name} meanwhile, so nothing was changed. Try again.`,
  )
}
