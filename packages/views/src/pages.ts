import { indexAfter, ToolprismError } from '@toolprism/catalog'
import { LRUCache } from 'lru-cache'
import type { Selection } from './selection.ts'

export const PAGE_SIZE = 1000
const CURSOR = /^after:([a-z][a-z0-9_]{0,47})$/

export interface Page {
  /** A JSON array of tools. */
  tools: Buffer
  nextCursor?: string | undefined
}

export function pageOf(listings: readonly string[]): Page {
  return { tools: Buffer.from(`[${listings.join(',')}]`) }
}

/** The same page, with more tools at its end. The page must not be empty. */
export function withListings(page: Page, listings: readonly string[]): Page {
  if (listings.length === 0) return page
  const beforeBracket = page.tools.subarray(0, -1)
  return { ...page, tools: Buffer.concat([beforeBracket, Buffer.from(`,${listings.join(',')}]`)]) }
}

/** Pages are serialised once, and kept within one byte budget for all scopes. */
export class Pages {
  private readonly cache: LRUCache<string, Page, { selection: Selection; start: number }>
  private sequence = 0

  constructor(budget: number) {
    this.cache = new LRUCache({
      maxSize: budget,
      sizeCalculation: (page, key) => page.tools.length + key.length + 200,
      ignoreFetchAbort: true,
      fetchMethod: (_key, _stale, { context }) => serialise(context.selection, context.start),
    })
  }

  /** A cursor carries the last name, so it holds on any replica and across an import. */
  async page(selection: Selection, cursor: string | undefined): Promise<Page> {
    const { sequence } = selection.catalog
    if (sequence > this.sequence) this.cache.clear()
    this.sequence = Math.max(sequence, this.sequence)
    const start = cursor ? indexAfter(selection.tools, lastNameIn(cursor)) : 0
    const key = `${sequence} ${start} ${selection.id}`
    return this.cache.get(key) ?? this.cache.forceFetch(key, { context: { selection, start } })
  }
}

async function serialise({ tools, catalog }: Selection, start: number): Promise<Page> {
  const shown = tools.slice(start, start + PAGE_SIZE)
  const page = pageOf(await catalog.listingTexts(shown))
  if (start + PAGE_SIZE >= tools.length) return page
  return { ...page, nextCursor: Buffer.from(`after:${shown.at(-1)?.name}`).toString('base64url') }
}

function lastNameIn(cursor: string): string {
  const name = CURSOR.exec(Buffer.from(cursor, 'base64url').toString())?.[1]
  if (!name)
    throw new ToolprismError('invalid', 'The cursor is not one that this server gave. List again without it.')
  return name
}
