import { LRUCache } from 'lru-cache'
import type { Listing, Tool, ToolAddress } from '../model/edition.ts'
import { parseExact, stringifyExact } from '../model/exact-json.ts'
import { getOwn, groupBy } from '../model/json.ts'
import type { Manifest } from '../model/manifest.ts'
import type { ToolOverride } from '../model/manifest-schemas.ts'
import { byName } from '../model/names.ts'
import type { Operation } from '../model/operation.ts'
import { inBatches, pace } from '../model/pace.ts'
import { includesTool } from '../model/pattern.ts'
import { PatternList } from '../model/pattern-list.ts'
import { runAtOnce } from '../model/steps.ts'
import { Callable } from '../requests/bind-arguments.ts'
import { mayHavePresets } from '../requests/presets.ts'
import type { SchemaSet } from '../schemas/schema-set.ts'
import type { SegmentStore } from '../store/segments.ts'
import { CatalogPresets, type SuppliedParameters } from './catalog-presets.ts'
import { outsideOtherSources } from './family-claims.ts'
import { asReadOnly, listingOverride, overrideListing, withOverride } from './listing-overrides.ts'
import { retiredAsTools } from './retired-tools.ts'
import type { Source, StoredEdition } from './source.ts'
import { filterTools } from './source-filter.ts'

/** As many as a search gives. Their callables are kept, since they are likely to be asked for again. */
const FEW_TOOLS = 25
const OPERATIONS_PER_READ = 50
const LISTINGS_BUDGET = 16 * 2 ** 20

/** For all revisions and scopes, since reading an operation costs many times more than reading its listing. */
const listingsWithoutPresets = new LRUCache<string, string>({
  maxSize: LISTINGS_BUDGET,
  sizeCalculation: (text, key) => text.length + key.length,
})

export interface FamilyFacts {
  name: string
  title: string
  description: string
  aliases: readonly string[]
}

/** Some operations of one edition, in the order asked, with its definitions. */
export interface EditionOperations {
  operations: Operation[]
  schemas: SchemaSet
}

/** The parts of tools that a snapshot does not hold. */
export interface ToolDetails {
  /** Missing where an edition may not be stored. */
  segments?: SegmentStore
  listings(addresses: readonly ToolAddress[]): Promise<string[]>
  /** Without its edition's definitions, which are costly to load. */
  operation(address: ToolAddress): Promise<Operation>
  callable(address: ToolAddress): Promise<Callable>
  operations(edition: string, names: readonly string[]): Promise<EditionOperations>
}

/** The index of the first tool whose name sorts after `name`. */
export function indexAfter(tools: readonly Tool[], name: string): number {
  let low = 0
  let high = tools.length
  while (low < high) {
    const middle = (low + high) >>> 1
    if ((tools[middle]?.name ?? '') <= name) low = middle + 1
    else high = middle
  }
  return low
}

/** One revision, which never changes. */
export class Catalog {
  private static made = 0
  /** Greater for each catalog that this thread makes later. `revision` is not: a database can go back. */
  readonly sequence = ++Catalog.made
  /** Sorted by name, without tools that are filtered out or disabled. */
  readonly tools: readonly Tool[]
  readonly sources: ReadonlyMap<string, Source>
  readonly families: ReadonlyMap<string, FamilyFacts>
  readonly presets: CatalogPresets
  /** The names of the tools that are read-only by their source's `readOnlyTools`. */
  private readonly markedBySource = new Set<string>()

  constructor(
    readonly revision: number,
    readonly manifest: Manifest,
    sources: readonly Source[],
    private readonly details: ToolDetails,
    /** The sizes of the listings that an override changes. */
    sizes: ReadonlyMap<string, number> = new Map(),
  ) {
    const sorted = sources.toSorted(byName)
    const overridden = new Set(Object.keys(manifest.tools))
    const tools: Tool[] = []
    for (const source of sorted) {
      const filtered = runAtOnce(filterTools(source.edition, source.settings))
      const reads = source.settings.readOnlyTools && new PatternList(source.settings.readOnlyTools)
      for (const stored of outsideOtherSources(filtered, source, manifest)) {
        const override = overridden.has(stored.name) ? manifest.tools[stored.name] : undefined
        const isMarked = !stored.readOnly && !override?.mark && reads?.some(stored, includesTool)
        if (isMarked) this.markedBySource.add(stored.name)
        const tool = isMarked ? asReadOnly(stored) : stored
        if (!override) tools.push(tool)
        else if (!override.disabled) tools.push(withOverride(tool, override, sizes.get(tool.name)))
      }
    }
    this.tools = tools.sort(byName)
    this.sources = new Map(sorted.map((source) => [source.name, source]))
    this.families = familiesOf(sorted, manifest)
    this.presets = new CatalogPresets(this.sources, manifest.tools)
  }

  /**
   * The same revision, for callers whose credentials supply these parameters. It shares all but `presets` with this
   * one, so key a cache by `tools` or `sequence`, unless it holds listings.
   */
  withSupplied(supplied: SuppliedParameters): Catalog {
    const presets = new CatalogPresets(this.sources, this.manifest.tools, supplied)
    return Object.assign(Object.create(Catalog.prototype), this, { presets })
  }

  /** The same catalog, in which a tool with an override has its true size. Auto mode goes by size. */
  async withTrueSizes(): Promise<Catalog> {
    const replaced = Object.entries(this.manifest.tools).flatMap(
      ([name, override]) => (listingOverride(override) && this.tool(name)) || [],
    )
    if (replaced.length === 0) return this
    const texts = await this.listingTexts(replaced)
    const sizes = new Map(replaced.map(({ name }, index) => [name, Buffer.byteLength(texts[index] ?? '')]))
    return new Catalog(this.revision, this.manifest, [...this.sources.values()], this.details, sizes)
  }

  /** This catalog as it would be with another edition of one source. It is for comparing, and is never served. */
  withEdition(name: string, { editionId, edition }: StoredEdition, details = this.details): Catalog {
    const sources = [...this.sources.values()].map((source) =>
      source.name === name ? { ...source, editionId, edition, waiting: undefined } : source,
    )
    return new Catalog(this.revision, this.manifest, sources, details)
  }

  /** This catalog, in which the named sources have only the tools that have gone. It is for comparing, too. */
  withRetiredTools(names: readonly string[]): Catalog {
    const named = new Set(names)
    const sources = [...this.sources.values()].map((source) => {
      const { name, edition } = source
      return named.has(name)
        ? { ...source, edition: { ...edition, tools: retiredAsTools(name, edition) } }
        : source
    })
    // Their arguments are no longer known.
    const rules = this.manifest.rules?.filter(({ when }) => !when)
    return new Catalog(this.revision, { ...this.manifest, rules }, sources, this.details)
  }

  get segments(): SegmentStore | undefined {
    return this.details.segments
  }

  tool(name: string): Tool | undefined {
    return this.tools[this.positionOf(name)]
  }

  /** The tool's index in `tools`, or -1. */
  positionOf(name: string): number {
    const position = indexAfter(this.tools, name) - 1
    return this.tools[position]?.name === name ? position : -1
  }

  sourceOf(tool: Tool): Source {
    const source = this.sources.get(tool.source)
    if (!source) throw new Error(`${tool.name} is not of revision ${this.revision}`)
    return source
  }

  /** Each tool's `tools/list` entry, as JSON text. */
  async listingTexts(tools: readonly Tool[]): Promise<string[]> {
    const texts = await this.listingTextsWithPresets(tools)
    await this.removePresets(tools, texts)
    return texts
  }

  /** The same with the preset arguments left in, and so the same for every caller. */
  async listingTextsWithPresets(tools: readonly Tool[]): Promise<string[]> {
    const texts = await this.importedListingTexts(tools)
    return texts.map((text, index) => {
      const override = this.overrideOf(tools[index]?.name ?? '')
      return override && listingOverride(override) ? overrideListing(text, override) : text
    })
  }

  /** The same without the owner's overrides. It also takes an edition's tools that are not served. */
  importedListingTexts(tools: readonly Tool[]): Promise<string[]> {
    return this.details.listings(tools.map((tool) => this.toolAddress(tool)))
  }

  /** Each tool beside its `tools/list` entry. */
  async listings(tools: readonly Tool[]): Promise<[Tool, Listing][]> {
    const texts = await this.listingTexts(tools)
    return tools.map((tool, index) => [tool, parseExact<Listing>(texts[index] ?? '')])
  }

  async replyOutline(tool: Tool): Promise<string | undefined> {
    return (await this.details.operation(this.toolAddress(tool))).reply?.outline
  }

  callable(tool: Tool): Promise<Callable> {
    const callable = this.details.callable(this.toolAddress(tool))
    const presets = this.presets.of(tool)
    return presets ? callable.then((plain) => plain.withPresets(presets)) : callable
  }

  /** Each tool beside its callable. Many are read in batches, and other work goes between. */
  async *callables(tools: readonly Tool[]): AsyncGenerator<[Tool, Callable]> {
    if (tools.length <= FEW_TOOLS) {
      for (const tool of tools) yield [tool, await this.callable(tool)]
      return
    }
    const yieldNow = pace()
    for (const [edition, ofEdition] of groupBy(tools, (tool) => this.sourceOf(tool).editionId)) {
      for (const batch of inBatches(ofEdition, OPERATIONS_PER_READ)) {
        const names = batch.map(({ name }) => name)
        const { operations, schemas } = await this.details.operations(edition, names)
        for (const [index, tool] of batch.entries()) {
          const operation = operations[index]
          if (operation) yield [tool, new Callable(operation, schemas, this.presets.of(tool))]
        }
        await yieldNow()
      }
    }
  }

  /** Changes `texts` in place. Only the tools that may have a preset argument are read. */
  private async removePresets(tools: readonly Tool[], texts: string[]): Promise<void> {
    const unread = new Map<Tool, number>()
    for (const [index, tool] of tools.entries()) {
      const presets = this.presets.of(tool)
      if (!presets || !mayHavePresets(texts[index] ?? '', presets)) continue
      const known = listingsWithoutPresets.get(this.listingKey(tool))
      if (known) texts[index] = known
      else unread.set(tool, index)
    }
    for await (const [tool, callable] of this.callables([...unread.keys()])) {
      const index = unread.get(tool) ?? 0
      const listing = parseExact<Listing>(texts[index] ?? '')
      const text = stringifyExact({ ...listing, inputSchema: callable.withoutPresets(listing.inputSchema) })
      listingsWithoutPresets.set(this.listingKey(tool), text)
      texts[index] = text
    }
  }

  /** Holds all that a listing depends on. An edition's id is a hash of its contents. */
  private listingKey(tool: Tool): string {
    const override = listingOverride(this.overrideOf(tool.name))
    return [this.sourceOf(tool).editionId, tool.name, this.presets.keys.get(tool.source), override].join(' ')
  }

  private overrideOf(name: string): ToolOverride | undefined {
    const override = getOwn(this.manifest.tools, name)
    return this.markedBySource.has(name) ? { ...override, mark: 'read-only' } : override
  }

  private toolAddress(tool: Tool): ToolAddress {
    return { edition: this.sourceOf(tool).editionId, name: tool.name }
  }
}

function familiesOf(sources: readonly Source[], manifest: Manifest): Map<string, FamilyFacts> {
  const families = new Map<string, FamilyFacts>()
  const add = (name: string, { title, description }: { title: string; description: string }): void => {
    const aliases = getOwn(manifest.families, name)?.aliases ?? []
    if (!families.has(name)) families.set(name, { name, title: title || name, description, aliases })
  }
  for (const { name, edition } of sources) add(name, edition)
  for (const { edition } of sources)
    for (const [name, facts] of Object.entries(edition.families)) add(name, facts)
  return families
}

export function countBySource(tools: readonly Pick<Tool, 'source'>[]): Map<string, number> {
  const counts = new Map<string, number>()
  for (const { source } of tools) counts.set(source, (counts.get(source) ?? 0) + 1)
  return counts
}
