/** Twins are one operation under two names: by GET and by POST, or a deprecated one beside its successor. */
import type { IndexedTool } from './indexed-tool.ts'
import type { LexiconWord } from './lexicon.ts'
import type { ParsedQuery } from './query.ts'
import type { ScoredTool } from './term-index.ts'
import { FIRST_RESULTS } from './weights.ts'

const OLD = /^(?:deprecated|legacy|obsolete|old)$/
const METHOD = /^(?:get|post)$/
const VERSION = /\bv(?: \d+)+/g
const PATH_VERSION = /\/v\d[^/]*/gi
const PATH_PARAMETER = /\{[^{}]*\}/g

/**
 * Moves the second of two twins behind the first five results. Where there are not five others, it is left out.
 * The more useful twin takes the better place of the two, unless `named` is the other.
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
    const chosen = tool === named ? tool : (moreUsefulTwin(tool, ranked, asksForOld) ?? tool)
    if (!first.some((other) => other.tool === chosen || areTwins(other.tool, chosen)))
      first.push({ tool: chosen, score })
  }
  const lowestScore = first[FIRST_RESULTS - 1]?.score
  if (lowestScore === undefined) return first
  const later = ranked.filter(({ tool }) => !first.some((other) => other.tool === tool))
  return [...first, ...later.map(({ tool, score }) => ({ tool, score: Math.min(score, lowestScore) }))]
}

/** A deprecated tool's successor, or the GET that names the arguments which a POST takes as one text. */
function moreUsefulTwin(
  tool: IndexedTool,
  ranked: readonly ScoredTool[],
  asksForOld: boolean,
): IndexedTool | undefined {
  if (tool.deprecated)
    return asksForOld ? undefined : ranked.find((other) => succeeds(other.tool, tool))?.tool
  if (!tool.hasTextBody || tool.method !== 'POST') return undefined
  return ranked.find((other) => !other.tool.deprecated && isSameByGetAndPost(other.tool, tool))?.tool
}

function areTwins(a: IndexedTool, b: IndexedTool): boolean {
  return isSameByGetAndPost(a, b) || isSameByGetAndPost(b, a) || succeeds(a, b) || succeeds(b, a)
}

function isSameByGetAndPost(get: IndexedTool, post: IndexedTool): boolean {
  if (get.method !== 'GET' || post.method !== 'POST' || get.source !== post.source) return false
  if (routeOf(get) !== routeOf(post)) return false
  const [getSummary, postSummary] = [withoutMethod(get.summaryWords), withoutMethod(post.summaryWords)]
  // Listing and creating often share a path and even a summary. But one of them reads, and their arguments differ.
  if (reads(get) !== reads(post)) {
    const hasSameArguments = get.argumentsKey !== 0 && get.argumentsKey === post.argumentsKey
    return (
      hasSameArguments &&
      get.action !== 'list' &&
      meaningOf(get.summaryWords) === meaningOf(post.summaryWords)
    )
  }
  if (getSummary === postSummary) return true
  // Names that were made from the path are always alike, so the summaries must start alike too.
  const startsAlike = getSummary.startsWith(postSummary) || postSummary.startsWith(getSummary)
  return startsAlike && withoutMethod(get.nameWords) === withoutMethod(post.nameWords)
}

/** Where a path ends like `#Action=SendMessage`, that part alone names the operation. */
function routeOf({ path }: IndexedTool): string {
  const at = path.indexOf('#')
  return at >= 0 && path.includes('=', at) ? path.slice(at) : path
}

function succeeds(current: IndexedTool, old: IndexedTool): boolean {
  if (!old.deprecated || current.deprecated || current.source !== old.source) return false
  if (current.action !== old.action) return false
  const isSame = (read: (tool: IndexedTool) => string): boolean =>
    read(old) !== '' && read(old) === read(current)
  if (isSame(({ method, path }) => method + path.replace(PATH_VERSION, '').replace(PATH_PARAMETER, '{}')))
    return true
  const isCalledTheSame =
    isSame(({ summaryWords }) => meaningOf(summaryWords)) || isSame(({ nameWords }) => meaningOf(nameWords))
  return isCalledTheSame && hasSameSubject(current, old)
}

/** "List badges" is not the same for users and for teams, and form 1040 is not form 1099. */
function hasSameSubject(current: IndexedTool, old: IndexedTool): boolean {
  const { nameWords, summaryWords, pathWords } = current
  const terms = new Set([...nameWords, ...summaryWords, ...pathWords].map(({ term }) => term))
  const hasPathWords = old.pathWords.every(({ text, term }) => OLD.test(text) || terms.has(term))
  return hasPathWords && numbersIn(old.summaryWords) === numbersIn(summaryWords)
}

function reads({ readOnly, method, action }: IndexedTool): boolean {
  return readOnly || (method === 'POST' && (action === 'get' || action === 'list' || action === 'search'))
}

/** The words as one text, without those that tell a tool's age or version. */
function meaningOf(words: readonly LexiconWord[]): string {
  const kept = words.map(({ text }) => text).filter((text) => !OLD.test(text))
  return kept.join(' ').replace(VERSION, '').replaceAll('  ', ' ').trim()
}

function withoutMethod(words: readonly LexiconWord[]): string {
  return meaningOf(words.filter(({ text }) => !METHOD.test(text)))
}

function numbersIn(words: readonly LexiconWord[]): string {
  return meaningOf(words).match(/\d+/g)?.join() ?? ''
}
