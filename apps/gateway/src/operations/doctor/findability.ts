/** What in the catalog itself keeps search from finding a tool. */
import { type CatalogSearch, shorten, snakeCase, type Tool } from '@toolprism/catalog'
import type { Selection } from '@toolprism/views'
import type { Finding } from './finding.ts'

const RESULTS_SHOWN = 5
const MIN_WORDS = 3
/** A tool whose listing is longer than this has enough text, and is not read. */
const SHORT_LISTING_BYTES = 6000
const FILLER = new Set(['a', 'an', 'the', 'of', 'for', 'legacy', 'deprecated', 'beta'])

/** Awaited after each small step, so that requests go on meanwhile. */
export type YieldNow = () => Promise<void>

function wordsOf(text: string): string[] {
  return (
    text.toLowerCase().match(/\p{Script=Han}|\p{Script=Hiragana}|\p{Script=Katakana}|[\p{L}\p{N}]+/gu) ?? []
  )
}

function hasNoProse({ summary, method, path, original }: Tool): boolean {
  return (
    summary === `${method} ${path}` || (!summary.includes(' ') && snakeCase(summary) === snakeCase(original))
  )
}

export async function weakDescriptions(
  { tools, catalog }: Selection,
  yieldNow: YieldNow,
): Promise<Finding[]> {
  const isSuspect = (tool: Tool): boolean =>
    hasNoProse(tool) || (wordsOf(tool.summary).length < MIN_WORDS && tool.bytes < SHORT_LISTING_BYTES)
  const findings: Finding[] = []
  for (let start = 0; start < tools.length; start += 200) {
    for (const [tool, { description }] of await catalog.listings(
      tools.slice(start, start + 200).filter(isSuspect),
    )) {
      const isBare = hasNoProse(tool) && description.replace('\nDeprecated.', '') === tool.summary
      if (!isBare && wordsOf(description).length >= MIN_WORDS) continue
      findings.push({
        kind: 'weak_description',
        subject: tool.name,
        problem: isBare
          ? 'has no description.'
          : `is described only as "${description.replaceAll('\n', ' ')}".`,
      })
    }
    await yieldNow()
  }
  return findings
}

/** Searches the whole of `everything`, as an agent would, for each of `tools`. */
export async function notFoundBySummary(
  tools: readonly Tool[],
  everything: Selection,
  search: CatalogSearch,
  yieldNow: YieldNow,
): Promise<Finding[]> {
  const findings: Finding[] = []
  for (const tool of tools) {
    if (tool.deprecated || hasNoProse(tool)) continue
    const allows = (name: string): boolean => everything.tool(name) !== undefined
    const { hits } = await search.search(everything.catalog, {
      query: tool.summary,
      limit: RESULTS_SHOWN,
      allows,
    })
    await yieldNow()
    if (hits.some((hit) => hit.name === tool.name)) continue
    findings.push({
      kind: 'not_found_by_summary',
      subject: tool.name,
      problem: `is not among the first ${RESULTS_SHOWN} results for "${shorten(tool.summary, 80)}", which finds ${hits[0]?.name ?? 'nothing'}.`,
    })
  }
  return findings
}

/** Tools of one family whose summaries say the same, and the same operation imported into two families. */
export async function nearDuplicates({ tools }: Selection, yieldNow: YieldNow): Promise<Finding[]> {
  const groups = new Map<string, Tool[]>()
  for (const tool of tools) {
    await yieldNow()
    if (hasNoProse(tool)) continue
    const words = wordsOf(tool.summary)
      .filter((word) => !FILLER.has(word))
      .sort()
      .join(' ')
    for (const key of [
      `${tool.family}: ${words}`,
      `${tool.method} ${tool.path} ${tool.original}: ${words}`,
    ]) {
      const group = groups.get(key) ?? []
      group.push(tool)
      groups.set(key, group)
    }
  }
  return [...groups.values()]
    .filter((group) => group.length > 1)
    .sort((a, b) => b.length - a.length)
    .map((group) => {
      const [first, ...others] = [
        ...group.filter((tool) => !tool.deprecated),
        ...group.filter((tool) => tool.deprecated),
      ]
      return {
        kind: 'near_duplicate',
        subject: first?.name ?? '',
        problem: `reads the same as ${shorten(others.map((tool) => tool.name).join(', '), 200)}: "${shorten(first?.summary ?? '', 80)}".`,
        others: others.map((tool) => tool.name),
      }
    })
}
