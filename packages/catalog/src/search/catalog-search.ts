import { setTimeout as sleep } from 'node:timers/promises'
import type { Tool } from '../model/edition.ts'
import { parseExact } from '../model/exact-json.ts'
import { getOwn } from '../model/json.ts'
import { inBatches, pace } from '../model/pace.ts'
import type { Catalog } from '../revisions/catalog.ts'
import { searchDocument } from './search-document.ts'
import type { Lesson, SearchAnswer, SearchRequest } from './search-types.ts'
import { ToolSearch } from './tool-search.ts'
import { topicTexts } from './topic-texts.ts'

const TOOLS_ADDED_PER_STEP = 16
const TOOLS_COMPARED_PER_STEP = 512
const TOOLS_REMOVED_PER_STEP = 128
/** How long a search waits for a new revision to be indexed, before it answers from what is there. */
const INDEX_WAIT_MS = 2000

/** Keeps the search index in step with the catalog, a few tools at a time, so that requests go on. */
export class CatalogSearch {
  private readonly index = new ToolSearch()
  /** By tool name: the `versionOf` the tool when it was indexed. */
  private readonly indexedVersions = new Map<string, string>()
  /** By topic name: its text when it was indexed, as JSON. */
  private readonly indexedTopics = new Map<string, string>()
  private requestedCatalog: Catalog | undefined
  private indexedCatalog: Catalog | undefined
  private lastUpdate: Promise<void> = Promise.resolve()
  private isClosed = false

  /** Resolves when the index holds this revision, or a newer one has been asked for. */
  follow(catalog: Catalog): Promise<void> {
    if (this.requestedCatalog && catalog.sequence <= this.requestedCatalog.sequence) return this.lastUpdate
    this.requestedCatalog = catalog
    const update = (): Promise<void> => this.update(catalog)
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
  }

  private async update(catalog: Catalog): Promise<void> {
    const yieldNow = pace()
    await this.updateTopics(catalog, yieldNow)
    for (const tools of inBatches(catalog.tools, TOOLS_COMPARED_PER_STEP)) {
      const changed = tools.filter((tool) => this.indexedVersions.get(tool.name) !== versionOf(tool, catalog))
      for (const batch of inBatches(changed, TOOLS_ADDED_PER_STEP)) {
        if (this.isClosed) return
        await this.add(batch, catalog)
        await yieldNow()
      }
      await yieldNow()
    }
    const hasRemovedTools = this.indexedVersions.size > catalog.tools.length
    const namesToCheck = hasRemovedTools ? [...this.indexedVersions.keys()] : []
    for (const names of inBatches(namesToCheck, TOOLS_REMOVED_PER_STEP)) {
      this.remove(names.filter((name) => !catalog.tool(name)))
      await yieldNow()
    }
    this.indexedCatalog = catalog
  }

  private async updateTopics(catalog: Catalog, yieldNow: () => Promise<void>): Promise<void> {
    const gone = new Set(this.indexedTopics.keys())
    for (const text of topicTexts(catalog)) {
      const json = JSON.stringify(text)
      gone.delete(text.name)
      if (this.indexedTopics.get(text.name) !== json) this.index.describeTopic(text)
      this.indexedTopics.set(text.name, json)
      await yieldNow()
    }
    for (const name of gone) {
      this.index.forgetTopic(name)
      this.indexedTopics.delete(name)
      await yieldNow()
    }
  }

  private async add(tools: Tool[], catalog: Catalog): Promise<void> {
    const texts = await catalog.listingTextsWithPresets(tools)
    const documents = tools.map((tool, at) =>
      searchDocument(tool, parseExact(texts[at] ?? ''), getOwn(catalog.manifest.tools, tool.name)?.keywords),
    )
    this.remove(tools.map((tool) => tool.name).filter((name) => this.indexedVersions.has(name)))
    this.index.add(documents)
    for (const tool of tools) this.indexedVersions.set(tool.name, versionOf(tool, catalog))
  }

  private remove(names: string[]): void {
    if (names.length > 0) this.index.remove(names)
    for (const name of names) this.indexedVersions.delete(name)
  }
}

function versionOf(tool: Tool, catalog: Catalog): string {
  const override = getOwn(catalog.manifest.tools, tool.name)
  return override ? tool.hash + JSON.stringify(override) : tool.hash
}
