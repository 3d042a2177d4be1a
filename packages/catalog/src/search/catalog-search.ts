import { setTimeout as sleep } from 'node:timers/promises'
import { inBatches, pace } from '../model/pace.ts'
import { runInTurns, type Steps } from '../model/steps.ts'
import type { Catalog } from '../revisions/catalog.ts'
import type { SegmentStore } from '../store/segments.ts'
import { type EditionPart, editionParts } from './edition-parts.ts'
import type { IndexedTool } from './indexed-tool.ts'
import type { Lesson, SearchAnswer, SearchRequest } from './search-types.ts'
import { SegmentLoader } from './segment-loader.ts'
import { ToolSearch } from './tool-search.ts'
import { topicTexts } from './topic-texts.ts'

const SEGMENTS_PER_READ = 16
/** How long a search waits for a new revision to be indexed, before it answers from what is there. */
const INDEX_WAIT_MS = 2000

/** Keeps the search index in step with the catalog, one segment at a time, so that requests go on. */
export class CatalogSearch {
  private readonly index = new ToolSearch()
  private readonly loader: SegmentLoader
  /** By the key of each part: the tools that it added. */
  private readonly indexedParts = new Map<string, IndexedTool[]>()
  /** By topic name: its text when it was indexed, as JSON. */
  private readonly indexedTopics = new Map<string, string>()
  private requestedCatalog: Catalog | undefined
  private indexedCatalog: Catalog | undefined
  private lastUpdate: Promise<void> = Promise.resolve()
  private isClosed = false

  constructor(segments?: SegmentStore) {
    this.loader = new SegmentLoader(segments)
  }

  /** Resolves when the index holds this revision, or a newer one has been asked for. */
  follow(catalog: Catalog): Promise<void> {
    if (this.requestedCatalog && catalog.sequence <= this.requestedCatalog.sequence) return this.lastUpdate
    this.requestedCatalog = catalog
    const update = (): Promise<void> => this.update(catalog).finally(() => this.loader.rest())
    this.lastUpdate = this.lastUpdate.then(update, update).catch((error) => {
      if (this.requestedCatalog === catalog) this.requestedCatalog = undefined
      throw error
    })
    return this.lastUpdate
  }

  setLessons(lessons: readonly Lesson[]): void {
    this.index.setLessons(lessons)
  }

  async search(catalog: Catalog, request: SearchRequest): Promise<SearchAnswer> {
    if (this.indexedCatalog?.sequence !== catalog.sequence) {
      const update = this.follow(catalog)
      const hasOlderTools = (this.indexedCatalog?.tools.length ?? 0) > 0
      if (hasOlderTools) await Promise.race([update, sleep(INDEX_WAIT_MS, 0, { ref: false })])
      else await update
    }
    const isSettled =
      this.indexedCatalog?.sequence === catalog.sequence && this.requestedCatalog === this.indexedCatalog
    // Between two revisions, the index also has tools that this one lacks.
    const allows =
      request.allows ?? (isSettled ? undefined : (name: string) => catalog.tool(name) !== undefined)
    return this.index.search({ ...request, allows })
  }

  async close(): Promise<void> {
    this.isClosed = true
    // A failed update has already been reported to the caller of `follow`.
    await this.lastUpdate.catch(() => {})
    await this.loader.close()
  }

  private async update(catalog: Catalog): Promise<void> {
    const yieldNow = pace()
    await runInTurns(this.updateTopics(catalog), yieldNow)
    const { missing, gone } = await runInTurns(this.compare(catalog), yieldNow)
    for (const parts of inBatches(missing, SEGMENTS_PER_READ)) {
      const stored = await this.loader.read(parts)
      for (const [at, part] of parts.entries()) {
        if (this.isClosed) return
        await this.add(part, stored[at], catalog, yieldNow)
        await yieldNow()
      }
    }
    for (const key of gone) {
      for (const tool of this.indexedParts.get(key) ?? [])
        if (this.index.has(tool)) this.index.remove(tool.name)
      this.indexedParts.delete(key)
      await yieldNow()
    }
    this.indexedCatalog = catalog
  }

  /** The parts of the catalog that the index lacks, and the keys of those that only the index has. */
  private *compare(catalog: Catalog): Steps<{ missing: EditionPart[]; gone: Set<string> }> {
    const gone = new Set(this.indexedParts.keys())
    const missing: EditionPart[] = []
    for (const part of editionParts(catalog)) {
      gone.delete(part.key)
      // An update that failed halfway may have replaced some of its tools.
      if (!this.indexedParts.get(part.key)?.every((tool) => this.index.has(tool))) missing.push(part)
      yield
    }
    return { missing, gone }
  }

  private *updateTopics(catalog: Catalog): Steps {
    const gone = new Set(this.indexedTopics.keys())
    for (const text of topicTexts(catalog)) {
      const json = JSON.stringify(text)
      gone.delete(text.name)
      if (this.indexedTopics.get(text.name) !== json) this.index.describeTopic(text)
      this.indexedTopics.set(text.name, json)
      yield
    }
    for (const name of gone) {
      this.index.forgetTopic(name)
      this.indexedTopics.delete(name)
      yield
    }
  }

  private async add(
    part: EditionPart,
    stored: Uint8Array | undefined,
    catalog: Catalog,
    yieldNow: () => Promise<void>,
  ): Promise<void> {
    const { unchanged, reworded } = part
    const segment = await this.loader.segmentOf(part, stored, catalog, yieldNow)
    const ofReworded =
      reworded.length > 0 && (await this.loader.segmentOfReworded(reworded, catalog, yieldNow))
    const tools = this.index.add(segment, unchanged)
    if (ofReworded) tools.push(...this.index.add(ofReworded, reworded))
    this.indexedParts.set(part.key, tools)
  }
}
