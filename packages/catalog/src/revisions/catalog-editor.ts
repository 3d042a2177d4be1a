import { isDeepStrictEqual } from 'node:util'
import type { Draft } from '../importers/draft.ts'
import type { Edition } from '../model/edition.ts'
import { ToolprismError, UnreadableRevisionError } from '../model/errors.ts'
import { getOwn } from '../model/json.ts'
import { EMPTY_MANIFEST, type Manifest, newSourceId, type SourceRecord } from '../model/manifest.ts'
import { pace } from '../model/pace.ts'
import type { Store } from '../store/store.ts'
import { Catalog } from './catalog.ts'
import { diffCatalogs, type ToolChange } from './catalog-diff.ts'
import type { CatalogReader, Snapshot } from './catalog-reader.ts'
import { checkFixedArguments, type SourceWarning } from './check-fixed-arguments.ts'
import { compileSource } from './compile-source.ts'
import { closedFamilies } from './family-claims.ts'
import { previewId } from './preview-id.ts'
import { earlierNames, releaseNames, reserveNames } from './reserved-names.ts'
import type { StoredEdition } from './source.ts'
import { type UnstoredEdition, withUnstored } from './unstored-details.ts'
import {
  type Alongside,
  missingEdition,
  sweepEditions,
  type WriteOptions,
  writeRevision,
} from './write-revision.ts'

export interface PreviewOptions {
  dryRun?: boolean | undefined
  /** The `preview` of a dry run. The change is refused unless it is exactly that one. */
  preview?: string | undefined
}

export interface EditOptions extends WriteOptions, PreviewOptions {
  /** For a change that replaces the whole catalog: a revision that cannot be read then counts as empty. */
  replacesAll?: boolean | undefined
}

export interface Publication {
  /** The catalog with the change, also after a dry run. */
  catalog: Catalog
  /** False after a dry run, and when nothing differed. */
  published: boolean
  tools: ToolChange[]
  warnings: SourceWarning[]
  /** After a dry run, what names this very change. */
  preview?: string
}

/** For an edition that must wait, gives the members of the source's record that say so. */
export type Hold = (read: StoredEdition) => Promise<Partial<SourceRecord> | undefined>

/** One change to the catalog. Nothing shows until `publish`, and then all of it does. */
export class CatalogEditor {
  private readonly edits: ((manifest: Manifest, revision: number) => void)[] = []
  private readonly checks: ((after: Catalog, before: Catalog) => Promise<void>)[] = []
  private readonly staged = new Map<string, Edition>()
  /** After a dry run the store lacks these, and the diff and the check of fixed arguments need them. */
  private readonly unstored = new Map<string, UnstoredEdition>()
  private readonly removed = new Set<string>()
  /** The base's manifest, with the names that this change's removals reserve. */
  private readonly afterRemovals: Manifest
  private owners: Map<string, string> | undefined
  private promptOwners: Map<string, string> | undefined

  private constructor(
    private readonly store: Store,
    private readonly reader: CatalogReader,
    private readonly options: EditOptions,
    readonly base: Catalog,
  ) {
    this.afterRemovals = { ...base.manifest }
  }

  static async open(store: Store, reader: CatalogReader, options: EditOptions): Promise<CatalogEditor> {
    return new CatalogEditor(store, reader, options, (await newest(store, reader, options)).catalog)
  }

  /** The edit may run again on a newer manifest, if another writer publishes first. */
  edit(change: (manifest: Manifest, revision: number) => void): void {
    this.edits.push(change)
  }

  /** For what can be judged only on the whole result. If `check` throws, nothing is published. */
  require(check: (after: Catalog, before: Catalog) => Promise<void>): void {
    this.checks.push(check)
  }

  /** Adds a source, or replaces its tools. Returns them with their names. */
  async putSource(
    name: string,
    draft: Draft,
    placed: Omit<SourceRecord, 'id' | 'edition'>,
    hold?: Hold,
  ): Promise<Edition> {
    const owners = this.nameOwners()
    const promptOwners = this.ownersOfPrompts()
    const existing = this.base.sources.get(name)
    const compiled = compileSource(draft, {
      source: name,
      settings: placed.settings,
      previous: earlierNames(this.afterRemovals, existing, {
        source: name,
        prefix: placed.settings.prefix ?? true,
      }),
      takenElsewhere: (tool) => (owners.get(tool) ?? name) !== name,
      closedFamilies: closedFamilies(name, placed.location, this.base.sources),
      content: {
        previous: existing?.edition.content,
        isRenamed: (existing?.settings.prefix ?? true) !== (placed.settings.prefix ?? true),
        takenElsewhere: (prompt) => (promptOwners.get(prompt) ?? name) !== name,
      },
    })
    for (const tool of compiled.edition.tools) owners.set(tool.name, name)
    for (const prompt of compiled.edition.content?.prompts ?? []) promptOwners.set(prompt.name, name)
    this.staged.set(compiled.id, compiled.edition)
    if (compiled.id !== existing?.editionId) {
      // A list of resources that was not read this time goes on to the new edition.
      if (existing && compiled.edition.content?.hasResources)
        compiled.resources ??= await this.store.editions.resources(existing.editionId)
      const { definitions, details } = compiled
      if (this.options.dryRun) this.unstored.set(compiled.id, { definitions, details })
      else await this.store.editions.stage(compiled)
    } else if (!this.options.dryRun) await this.store.editions.putResources(compiled)

    // The edit is kept until the end, so it must not hold `compiled`, which holds the whole draft.
    const editionId = compiled.id
    const held = await hold?.({ editionId, edition: compiled.edition })
    const expected = getOwn(this.base.manifest.sources, name)
    this.edit((manifest, revision) => {
      const current = getOwn(manifest.sources, name)
      const record = plain({
        id: current?.id ?? newSourceId(name, revision),
        edition: editionId,
        ...placed,
        ...held,
      })
      if (![expected, record].some((allowed) => isDeepStrictEqual(current, allowed)))
        throw changedMeanwhile(name)
      manifest.sources[name] = record
      releaseNames(manifest, name)
    })
    return compiled.edition
  }

  /** Refuses the change if another writer changes this source first, as `putSource` does. */
  keepSource(name: string): void {
    const expected = getOwn(this.base.manifest.sources, name)
    this.edit(({ sources }) => {
      if (!isDeepStrictEqual(getOwn(sources, name), expected)) throw changedMeanwhile(name)
    })
  }

  /** The base as it would be with an edition that `putSource` has read. */
  baseWith(name: string, read: StoredEdition): Catalog {
    return this.base.withEdition(name, read, withUnstored(this.reader, this.unstored))
  }

  /** Its secrets go with it. This frees the source's names for the sources that are put after this. */
  removeSource(name: string): void {
    this.removed.add(name)
    const source = this.base.sources.get(name)
    if (!source) return
    for (const tool of [...source.edition.tools, ...source.edition.retired])
      this.nameOwners().delete(tool.name)
    for (const prompt of source.edition.content?.prompts ?? []) this.ownersOfPrompts().delete(prompt.name)
    reserveNames(this.afterRemovals, source)
    this.edit((manifest) => {
      delete manifest.sources[name]
      reserveNames(manifest, source)
    })
  }

  /** `alongside` runs also when the catalog stays as it is, but not in a dry run. */
  async publish(summary: string, alongside?: Alongside): Promise<Publication> {
    const { store, reader, options } = this
    for (;;) {
      const before = await newest(store, reader, options)
      const catalog = await this.edited(before)
      const isChanged = catalog !== before.catalog
      for (const check of this.checks) await check(catalog, before.catalog)
      // A rollback returns to what was once accepted.
      const warnings =
        isChanged && !options.replacesAll ? await checkFixedArguments(before.catalog, catalog) : []
      const tools = isChanged ? await diffCatalogs(before.catalog, catalog) : []
      const preview = (): string => previewId(before.catalog.manifest, catalog.manifest)
      if (options.preview !== undefined && options.preview !== preview()) throw previewOutdated()
      if (options.dryRun) return { catalog, published: false, tools, warnings, preview: preview() }
      if (!isChanged && !alongside) return { catalog, published: false, tools, warnings }

      const stamp = await writeRevision(
        store,
        { before, after: catalog, summary, removed: this.removed, alongside },
        options,
      )
      // Someone else was first.
      if (!stamp) continue
      if (isChanged) {
        await reader.advance(before.stamp, { stamp, catalog })
        await sweepEditions(store, options.clock)
      }
      return { catalog, published: isChanged, tools, warnings }
    }
  }

  /** The same catalog if the edits change nothing. With thousands of sources each step is long, so requests go between. */
  private async edited({ catalog: before, isUnreadable }: Base): Promise<Catalog> {
    const yieldNow = pace()
    const revision = before.revision + 1
    const draft = plain(before.manifest)
    for (const edit of this.edits) edit(draft, revision)
    await yieldNow()
    const manifest = plain(draft)
    await yieldNow()
    if (!isUnreadable && isDeepStrictEqual(manifest, before.manifest)) return before
    await yieldNow()
    const sources = await this.reader.sourcesOf(revision, manifest, this.staged).catch(explainMissingEdition)
    const catalog = new Catalog(revision, manifest, sources, withUnstored(this.reader, this.unstored))
    const twice = catalog.tools.find((tool, index) => tool.name === catalog.tools[index + 1]?.name)
    if (twice) throw changedMeanwhile(twice.name)
    await yieldNow()
    return this.options.dryRun ? catalog : catalog.withTrueSizes()
  }

  private nameOwners(): Map<string, string> {
    if (this.owners) return this.owners
    this.owners = new Map()
    for (const { name, edition } of this.base.sources.values()) {
      for (const tool of [...edition.retired, ...edition.tools]) this.owners.set(tool.name, name)
    }
    return this.owners
  }

  private ownersOfPrompts(): Map<string, string> {
    this.promptOwners ??= new Map(
      [...this.base.sources.values()].flatMap(({ name, edition }) =>
        (edition.content?.prompts ?? []).map((prompt): [string, string] => [prompt.name, name]),
      ),
    )
    return this.promptOwners
  }
}

type Base = Snapshot & { isUnreadable?: boolean }

async function newest(store: Store, reader: CatalogReader, { replacesAll }: EditOptions): Promise<Base> {
  try {
    return await reader.snapshot()
  } catch (error) {
    if (!replacesAll || !(error instanceof UnreadableRevisionError)) throw error
    const stamp = await store.revisions.latest()
    return { stamp, catalog: new Catalog(stamp.id, EMPTY_MANIFEST, [], reader), isUnreadable: true }
  }
}

function explainMissingEdition(error: unknown): never {
  throw error instanceof UnreadableRevisionError ? missingEdition() : error
}

/** As the store would return it: without members that are undefined. */
function plain<T>(value: T): T {
  return JSON.parse(JSON.stringify(value))
}

function previewOutdated(): ToolprismError {
  return new ToolprismError(
    'conflict',
    'This is no longer the change that was previewed, so nothing was changed.',
  )
}

function changedMeanwhile(name: string): ToolprismError {
  return new ToolprismError(
    'conflict',
    `Someone else changed ${name} meanwhile, so nothing was changed. Try again.`,
  )
}
