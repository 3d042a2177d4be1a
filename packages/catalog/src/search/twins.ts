/** Twins are one operation under two names: by GET and by POST, or a deprecated one beside its successor. */
import type { LexiconWord } from './lexicon.ts'
import type { ParsedQuery } from './query.ts'
import type { IndexedTool, ScoredTool } from './term-index.ts'
import { FIRST_RESULTS } from './weights.ts'

const OLD = /^(?:deprecated|legacy|obsolete|old)$/
const VERSION_OR_METHOD = /^(?:v|\d+|get|post)$/
const PATH_VERSION = /\/v\d[^/]*/gi
const PATH_PARAMETER = /\{[^{}]*\}/g

/**
 * Moves the second of two twins behind the first five results. Where there are not five others, it is left out.
 * A successor takes its deprecated twin's place, unless the query asks for the old one or `named` is it.
 */
export function withTwinsLater(
  ranked: readonly ScoredTool[],
  query: ParsedQuery,
  named: IndexedTool | undefined,
): ScoredTool[] {
  const asksForOld = query.queryTerms.some(({ word }) => OLD.test(word.text))
  const first: ScoredTool[] = []
  for (const { tool, score } of ranked) {
    if (first.length === FIRST_RESULTS) break
    const givesWay = tool.deprecated && tool !== named && !asksForOld
    const successor = givesWay ? ranked.find((other) => succeeds(other.tool, tool))?.tool : undefined
    const chosen = successor ?? tool
    if (!first.some((other) => other.tool === chosen || areTwins(other.tool, chosen)))
      first.push({ tool: chosen, score })
  }
  const lowestScore = first[FIRST_RESULTS - 1]?.score
  if (lowestScore === undefined) return first
  const later = ranked.filter(({ tool }) => !first.some((other) => other.tool === tool))
  return [...first, ...later.map(({ tool, score }) => ({ tool, score: Math.min(score, lowestScore) }))]
}

function areTwins(a: IndexedTool, b: IndexedTool): boolean {
  return isSameByGetAndPost(a, b) || succeeds(a, b) || succeeds(b, a)
}

/** Listing and creating often share a path and even a summary. But only one of those two reads. */
function isSameByGetAndPost(a: IndexedTool, b: IndexedTool): boolean {
  const isGetAndPost = [a.method, b.method].sort().join() === 'GET,POST'
  if (!isGetAndPost || a.source !== b.source || a.path !== b.path || reads(a) !== reads(b)) return false
  const [summary, otherSummary] = [meaningOf(a.summaryWords), meaningOf(b.summaryWords)]
  return summary === otherSummary || meaningOf(a.nameWords) === meaningOf(b.nameWords)
}

function succeeds(current: IndexedTool, old: IndexedTool): boolean {
  if (!old.deprecated || current.deprecated || current.source !== old.source) return false
  if (current.action !== old.action) return false
  const isSame = (read: (tool: IndexedTool) => string): boolean =>
    read(old) !== '' && read(old) === read(current)
  return (
    isSame(({ summaryWords }) => meaningOf(summaryWords)) ||
    isSame(({ nameWords }) => meaningOf(nameWords)) ||
    isSame(({ method, path }) => method + path.replace(PATH_VERSION, '').replace(PATH_PARAMETER, '{}'))
  )
}

function reads({ readOnly, method, action }: IndexedTool): boolean {
  return readOnly || (method === 'POST' && (action === 'get' || action === 'list' || action === 'search'))
}

/** The words that two twins have in common. */
function meaningOf(words: readonly LexiconWord[]): string {
  const kept = words.filter(({ text }) => !OLD.test(text) && !VERSION_OR_METHOD.test(text))
  return kept.map(({ text }) => text).join(' ')
}
