import { setTimeout as sleep } from 'node:timers/promises'
import type { Tool } from '../model/edition.ts'
import { getOwn } from '../model/json.ts'
import { inBatches, pace } from '../model/pace.ts'
import type { Catalog } from '../revisions/catalog.ts'
import { searchDocument } from './search-document.ts'
import type { Lesson, SearchAnswer, SearchRequest } from './search-types.ts'
import { ToolSearch } from './tool-search.ts'

const TOOLS_PER_STEP = 16
/** How long a search waits for a new revision to be indexed, before it answers from what is there. */
const INDEX_WAIT_MS = 2000

/** Keeps the search index in step with the catalog, a few tools at a time, so that requests go on. */
export class CatalogSearch {
  private readonly index = new ToolSearch()
  /** What each indexed tool was made from. */
  private readonly indexed = new Map<string, string>()
  private wanted: Catalog | undefined
  private complete: Catalog | undefined
  private work: Promise<void> = Promise.resolve()
  private isClosed = false

  /** Resolves when the index holds this revision, or a newer one has been asked for. */
  follow(catalog: Catalog): Promise<void> {
    if (this.wanted && catalog.revision <= this.wanted.revision) return this.work
    this.wanted = catalog
    const update = (): Promise<void> => this.update(catalog)
    this.work = this.work.then(update, update).catch((error) => {
      if (this.wanted === catalog) this.wanted = undefined
      throw error
    })
    return this.work
  }

  setLessons(lessons: readonly Lesson[]): void {
    this.index.setLessons(lessons)
  }

  async search(catalog: Catalog, request: SearchRequest): Promise<SearchAnswer> {
    if (this.complete !== catalog) {
      const work = this.follow(catalog)
      await (this.complete?.tools.length
        ? Promise.race([work, sleep(INDEX_WAIT_MS, 0, { ref: false })])
        : work)
    }
    return this.index.search(request)
  }

  async close(): Promise<void> {
    this.isClosed = true
    await this.work.catch(() => {})
  }

  private async update(catalog: Catalog): Promise<void> {
    const yieldNow = pace()
    this.index.setFamilies([...catalog.families.values()])
    for (const tools of inBatches(catalog.tools, TOOLS_PER_STEP * 32)) {
      const changed = tools.filter((tool) => this.indexed.get(tool.name) !== versionOf(tool, catalog))
      for (const batch of inBatches(changed, TOOLS_PER_STEP)) {
        if (this.isClosed) return
        await this.add(batch, catalog)
        await yieldNow()
      }
      await yieldNow()
    }
    const gone = this.indexed.size > catalog.tools.length ? [...this.indexed.keys()] : []
    for (const names of inBatches(gone, TOOLS_PER_STEP * 8)) {
      this.remove(names.filter((name) => !catalog.tool(name)))
      await yieldNow()
    }
    this.complete = catalog
  }

  private async add(tools: Tool[], catalog: Catalog): Promise<void> {
    const documents = (await catalog.listings(tools)).map(([tool, listing]) =>
      searchDocument(tool, listing, getOwn(catalog.manifest.tools, tool.name)?.keywords),
    )
    this.remove(tools.map((tool) => tool.name).filter((name) => this.indexed.has(name)))
    this.index.add(documents)
    for (const tool of tools) this.indexed.set(tool.name, versionOf(tool, catalog))
  }

  private remove(names: string[]): void {
    if (names.length > 0) this.index.remove(names)
    for (const name of names) this.indexed.delete(name)
  }
}

function versionOf(tool: Tool, catalog: Catalog): string {
  const override = getOwn(catalog.manifest.tools, tool.name)
  return override ? tool.hash + JSON.stringify(override) : tool.hash
}
