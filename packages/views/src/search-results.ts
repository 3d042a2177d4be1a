/** Found tools as a model is given them. */
import { jsonBytes, shorten } from '@toolprism/catalog'
import type { FoundTool, FoundTools } from './find-tools.ts'
import type { Selection } from './selection.ts'

export interface SearchResult {
  name: string
  family: string
  summary: string
  endpoint?: string
  signature: string
}

export type SearchResults = Omit<FoundTools, 'found'> & { results: SearchResult[] }

/** A search's answer as `search_tools` gives it. */
export function searchResults({ found, ...more }: FoundTools): SearchResults {
  return { results: found.map(searchResultOf), ...more }
}

function searchResultOf({
  tool: { name, family, summary, deprecated },
  endpoint,
  signature,
}: FoundTool): SearchResult {
  return {
    name,
    family,
    summary: deprecated ? `${summary} (deprecated)` : summary,
    ...(endpoint && { endpoint }),
    signature,
  }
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
