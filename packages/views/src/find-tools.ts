/** What `search_tools` and `get_tool` answer. */

import {
  jsonBytes,
  LISTED_SCHEMA_BYTES,
  type Listing,
  type SearchAnswer,
  shorten,
  type Tool,
  ToolprismError,
} from '@toolprism/catalog'
import { describeFamilies } from './overview.ts'
import { splitNames } from './scope.ts'
import type { Selection } from './selection.ts'
import { signatureText } from './signature.ts'
import type { HostedPlan } from './view-host.ts'
import type { ViewPlan } from './view-plan.ts'

const OPENED_SCHEMA_BYTES = 12_000
/** Each result before an offset is ranked too, so this bounds the work of one search. */
const MAX_OFFSET = 200

export interface ToolQuery {
  query: string
  family?: string | undefined
  limit: number
  offset?: number | undefined
}

export interface FoundTool {
  tool: Tool
  listing: Listing
  /** The words of the query that it matched. */
  matched: string[]
}

export interface FoundTools {
  found: FoundTool[]
  /** When browsing: how many tools there are. */
  total?: number
  suggestions?: SearchAnswer['suggestions']
  hint?: string
}

export async function findTools({ plan, host }: HostedPlan, request: ToolQuery): Promise<FoundTools> {
  const { query, limit, offset = 0 } = request
  host.checkQuery(query)
  const names = splitNames(request.family?.toLowerCase())
  const selection = plan.selection.narrowedToNames(names)
  const withListings = async (tools: Tool[], matched: string[][] = []): Promise<FoundTool[]> =>
    (await selection.catalog.listings(tools)).map(([tool, listing], at) => ({
      tool,
      listing,
      matched: matched[at] ?? [],
    }))

  if (query.trim() === '') {
    if (names.length === 0 && selection.families.size !== 1) {
      return { found: [], hint: `Give a query, or a family to browse: ${describeFamilies(selection, 6000)}.` }
    }
    const total = selection.size
    const found = await withListings(selection.tools.slice(offset, offset + limit))
    if (offset + limit >= total) return { found, total }
    const groups = describeFamilies(selection, 600)
    return {
      found,
      total,
      hint: `Go on with offset ${offset + limit}, or browse a family/group of: ${groups}.`,
    }
  }

  if (offset > MAX_OFFSET) {
    throw new ToolprismError(
      'invalid',
      `With a query, offset may be ${MAX_OFFSET} at most. Use other words, or browse a family.`,
    )
  }
  const { hits, suggestions } = await host.search.search(selection.catalog, {
    query,
    limit: offset + limit,
    principalId: host.principalId,
    allows: (name) => selection.tool(name) !== undefined,
    ...(names.length > 0 && { families: [...selection.families.keys()] }),
  })
  const shown = hits.slice(offset)
  const tools = shown.flatMap((hit) => selection.tool(hit.name) ?? [])
  const found = await withListings(
    tools,
    shown.map((hit) => hit.matched),
  )
  if (hits.length > 0) return { found }
  return {
    found,
    suggestions,
    hint: `Nothing matched. Try other words, or browse: ${describeFamilies(selection, 400)}.`,
  }
}

export interface SearchResult {
  name: string
  family: string
  summary: string
  signature: string
}

export function searchResultOf({
  tool: { name, family, summary, deprecated },
  listing,
}: FoundTool): SearchResult {
  const signature = signatureText(listing.inputSchema)
  return { name, family, summary: deprecated ? `${summary} (deprecated)` : summary, signature }
}

/** Results with their definitions. If those pass the result limit, the lower ranks are abridged first. */
export async function definedResults(
  selection: Selection,
  found: FoundTool[],
  limit: number,
): Promise<object[]> {
  const results = found.map((item) => {
    const { description, inputSchema } = item.listing
    return { ...searchResultOf(item), description, inputSchema: inputSchema as object }
  })
  for (const [index, { tool }] of [...found.entries()].reverse()) {
    const result = results[index]
    if (!result || jsonBytes(results) <= limit) break
    result.description = shorten(result.description, 200)
    result.inputSchema = (await selection.catalog.callable(tool)).expandSchema('', 500).schema
  }
  return results
}

export async function describeTool(
  { selection, resultLimit }: ViewPlan,
  tool: Tool,
  path: string,
): Promise<object> {
  const [[, listing] = []] = await selection.catalog.listings([tool])
  const budget = path ? Math.min(OPENED_SCHEMA_BYTES, resultLimit - 3000) : LISTED_SCHEMA_BYTES
  const { schema, abridged } = (await selection.catalog.callable(tool)).expandSchema(path, budget)
  const note = `These parts are abridged; give one as path to open it: ${shorten(abridged.join(', '), 600)}`
  return { ...listing, inputSchema: schema, ...(path && { path }), ...(abridged.length > 0 && { note }) }
}
