/** What clients did that shows a problem. */
import { type CatalogSearch, groupBy, lessonWords, shorten, stem } from '@toolprism/catalog'
import type { Store } from '@toolprism/catalog/store'
import type { Selection } from '@toolprism/views'
import type { YieldNow } from './findability.ts'
import type { Finding } from './finding.ts'

const RECENT_SEARCHES = 5000

/** With `only`, the clients of those families' own routes. */
export async function firstPageOnly({ activity }: Store, only: Selection | undefined): Promise<Finding[]> {
  const isWanted = (view: string): boolean => {
    const families = /^\/mcp\/family\/([^/]+)/.exec(view)?.[1]?.split(',') ?? []
    return !only || families.some((family) => only.families.has(family))
  }
  return (await activity.pageReads())
    .filter(({ firstPages, laterPages, view }) => firstPages > 0 && laterPages === 0 && isWanted(view))
    .map(({ client, key, view, firstPages }) => ({
      kind: 'first_page_only',
      subject: client,
      problem: `took the first page of ${view} ${times(firstPages)} with the key ${key}, and never the next, so it misses tools.`,
      key,
      view,
    }))
}

interface Search {
  words: string[]
  firstResult: string | undefined
}

interface SearchSetting {
  everything: Selection
  /** Keeps the searches that name one of its families, or found one of its tools first. */
  only: Selection | undefined
  search: CatalogSearch
}

export async function searchesWithoutCall(
  { learning }: Store,
  { everything, only, search }: SearchSetting,
  yieldNow: YieldNow,
): Promise<Finding[]> {
  const isWanted = ({ words, firstResult = '' }: Search): boolean =>
    !only || only.tool(firstResult) !== undefined || words.some((word) => only.families.has(word))
  const isAnswered = await keywordCheck(everything, search, yieldNow)
  const byText = groupBy(await learning.openSearches(0, RECENT_SEARCHES), ({ words }) => words)

  const findings: Finding[] = []
  for (const [text, repeats] of [...byText].sort(([, a], [, b]) => b.length - a.length)) {
    await yieldNow()
    const firstResult = repeats[0]?.results[0]
    const made = { words: text.split(' '), firstResult }
    if (!isWanted(made) || (await isAnswered(made))) continue
    findings.push({
      kind: 'search_without_call',
      subject: shorten(text, 200),
      problem: `was searched for ${times(repeats.length)}, found ${firstResult ? `${firstResult} first` : 'nothing'}, and led to no successful call.`,
      firstResult,
    })
  }
  return findings
}

/** Keywords answer a search if one tool's have all its words, or if some of them put another tool first. */
async function keywordCheck(
  everything: Selection,
  search: CatalogSearch,
  yieldNow: YieldNow,
): Promise<(made: Search) => Promise<boolean>> {
  const allows = (name: string): boolean => everything.tool(name) !== undefined
  const toolsByWord = new Map<string, Set<string>>()
  for (const [tool, { keywords = [] }] of Object.entries(everything.catalog.manifest.tools)) {
    await yieldNow()
    if (!allows(tool)) continue
    const words = keywords.flatMap((keyword) => [...keyword.split(' '), ...lessonWords(keyword)])
    for (const word of words.map(stem))
      toolsByWord.set(word, (toolsByWord.get(word) ?? new Set<string>()).add(tool))
  }

  return async ({ words, firstResult }) => {
    const stems = words.map(stem)
    const candidates = stems.flatMap((word) => [...(toolsByWord.get(word) ?? [])])
    if (candidates.length === 0) return false
    if (candidates.some((tool) => stems.every((word) => toolsByWord.get(word)?.has(tool)))) return true
    const { hits } = await search.search(everything.catalog, { query: words.join(' '), limit: 1, allows })
    return hits.some(({ name }) => name !== firstResult && candidates.includes(name))
  }
}

function times(count: number): string {
  return count === 1 ? 'once' : `${count} times`
}
