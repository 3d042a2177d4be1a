/** Which words of a query the results have, and which they lack. */

import { isStopWord, isUnspaced, isWeakWord } from '../analysis/words.ts'
import { groupBy } from '../model/json.ts'
import { actionMatch } from './actions.ts'
import type { IndexedTool } from './indexed-tool.ts'
import type { LearnedTools } from './learned-words.ts'
import type { ParsedQuery, QueryTerm } from './query.ts'
import type { Repair } from './search-types.ts'

/** One result beside the query. */
export class WordMatches {
  private readonly terms: Set<string>
  /** The words that name the tool's platform. */
  private readonly naming: Set<QueryTerm | undefined>

  constructor(
    readonly tool: IndexedTool,
    private readonly query: ParsedQuery,
  ) {
    this.terms = new Set(tool.postings.map(({ term }) => term))
    const positions = tool.topics.flatMap((topic) => query.mentions.get(topic)?.positions ?? [])
    this.naming = new Set(positions.map((at) => query.words[at]))
  }

  /** The words of the query, as typed, that counted for the tool in any way. */
  matched(learned: LearnedTools): string[] {
    const matching = this.query.queryTerms.filter(
      (queryTerm) =>
        this.termFound(queryTerm) ||
        this.naming.has(queryTerm) ||
        learned(queryTerm.word.typedTerm).has(this.tool.name),
    )
    return [...new Set(matching.map(({ word }) => word.typed))].filter(Boolean)
  }

  /** Whether the tool has the word, or one that means the same. A repair does not count. */
  has(queryTerm: QueryTerm): boolean {
    const { word, expansions, lookAlikes } = queryTerm
    if (word.confidence < 1) return false
    if (this.naming.has(queryTerm) || this.doesAsAsked(queryTerm)) return true
    return [...expansions.keys()].some((term) => !lookAlikes.has(term) && this.hasTerm(term))
  }

  /** The tool's word that a repair made of the query's. */
  repaired(queryTerm: QueryTerm): string | undefined {
    const { word, lookAlikes } = queryTerm
    if (word.confidence < 1)
      return this.termFound(queryTerm) || this.naming.has(queryTerm) ? word.text : undefined
    return this.tool.words.find(({ term }) => lookAlikes.has(term))?.text
  }

  /** A GET has the word "fetch" in effect, whatever its summary says. */
  private doesAsAsked(queryTerm: QueryTerm): boolean {
    const { words, action } = this.query
    const verb = words.slice(action.verbPosition, action.verbPosition + (action.isPhrasal ? 2 : 1))
    return action.isGeneric && verb.includes(queryTerm) && actionMatch(action.action, this.tool.action) >= 0.5
  }

  private termFound({ expansions }: QueryTerm): boolean {
    return [...expansions.keys()].some((term) => this.hasTerm(term))
  }

  private hasTerm(term: string): boolean {
    return this.terms.has(term) || this.tool.topics.some(({ words }) => words.terms.has(term))
  }
}

/** Whether a word says what the tool should be, and is no filler or value. */
export function describesTool({ word }: QueryTerm): boolean {
  return word.typed !== '' && !word.isValue && !isStopWord(word.text) && !isWeakWord(word.text)
}

/** The pieces of the query, as typed, that no result has, and the repairs among them. */
export function unmatchedWords(
  query: ParsedQuery,
  results: readonly WordMatches[],
): { unmatched: string[]; repairs: Repair[] } {
  const unmatched: string[] = []
  const repairs: Repair[] = []
  const contentWords = query.words.filter(({ word }) => !isStopWord(word.text))
  for (const [typed, words] of groupBy(contentWords, ({ word }) => word.typed)) {
    if (!words.some(describesTool)) continue
    // "HubSpot" is not found in one tool's "hub" and another's "spot". Text without spaces is many words, though.
    const isIn = (result: WordMatches): boolean =>
      isUnspaced(typed) ? words.some((word) => result.has(word)) : words.every((word) => result.has(word))
    if (results.some(isIn)) continue
    unmatched.push(typed)
    const found = words.flatMap((word) => results.map((result) => result.repaired(word)).find(Boolean) ?? [])
    if (found.length > 0) repairs.push({ typed, found: [...new Set(found)].join(' ') })
  }
  return { unmatched, repairs }
}
