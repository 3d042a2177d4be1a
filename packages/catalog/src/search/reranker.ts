import { actionMatch, isActionTerm } from './actions.ts'
import type { LearnedTools } from './learned-words.ts'
import type { LexiconWord } from './lexicon.ts'
import type { Postings } from './postings.ts'
import type { ParsedQuery } from './query.ts'
import type { IndexedTool, TermIndex } from './term-index.ts'
import { LEARNED, RERANK } from './weights.ts'

/** The penalty for a path's parameters stops growing at this many. */
const MAX_PATH_PARAMETERS = 5
const MAX_WORD_PAIRS = 2
/** "get", "create" and "id" say little of what a tool is about, and `actionMatch` scores them anyway. */
const ACTION_TERM_SHARE = 0.2
const IDENTIFIER = /[a-z][A-Z]|\w[_./-]\w/

/** A query term that an index term matches, and how well. */
interface TermMatch {
  /** The position in `query.queryTerms`. */
  position: number
  strength: number
}

/** The second stage of ranking. For one query, it scores what BM25 cannot see: action, coverage and word order. */
export class Reranker {
  /** From a term to how strongly the query asks for it. */
  private readonly strengthByTerm = new Map<string, number>()
  private readonly matchesByPostings = new Map<Postings | undefined, TermMatch[]>()
  /** From each of the query's own terms to the next. */
  private readonly nextTerm = new Map<string, string | undefined>()
  private readonly unstemmedWords = new Set<string>()
  private readonly identifiers = new Set<string>()
  private readonly importanceCache = new Map<string, number>()

  constructor(
    private readonly query: ParsedQuery,
    private readonly index: TermIndex,
    private readonly learned: LearnedTools,
  ) {
    for (const [position, { word, term, expansions }] of query.queryTerms.entries()) {
      this.nextTerm.set(term, query.queryTerms[position + 1]?.term)
      this.unstemmedWords.add(word.text)
      if (IDENTIFIER.test(word.typed)) this.identifiers.add(word.typed)
      for (const [expansion, strength] of expansions) this.addExpansion(expansion, { position, strength })
    }
  }

  /** What the tool's text score is multiplied by. */
  factorFor(tool: IndexedTool): number {
    const signals = this.sumOfSignals(tool)
    // The better a tool matches already, the less lessons add, so they decide close calls and little else.
    const lessonBonus = this.lessonShare(tool) * Math.max(LEARNED.rerankTarget - signals, 0)
    return Math.exp(signals + lessonBonus)
  }

  private addExpansion(expansion: string, match: TermMatch): void {
    const postings = this.index.postings(expansion)
    const matches = this.matchesByPostings.get(postings) ?? []
    matches.push(match)
    this.matchesByPostings.set(postings, matches)
    for (const term of expansion.split(' ')) {
      const previous = this.strengthByTerm.get(term) ?? 0
      this.strengthByTerm.set(term, Math.max(previous, Math.sqrt(match.strength)))
    }
  }

  private sumOfSignals(tool: IndexedTool): number {
    const { action, object } = this.query
    const isNamed = this.identifiers.has(tool.name) || this.identifiers.has(tool.original)
    const actionWeight = action.isGuessed ? RERANK.guessedAction : RERANK.action
    return (
      (isNamed ? RERANK.identifier : 0) +
      RERANK.queryCovered * this.shareOfQueryMatched(tool) +
      RERANK.nameCovered * this.shareInQuery(tool.nameWords) +
      RERANK.summaryCovered * this.shareInQuery(tool.summaryWords) +
      actionWeight * actionMatch(action.action, tool.action) +
      RERANK.wordOrder * Math.max(this.wordOrder(tool.nameWords), this.wordOrder(tool.summaryWords)) +
      RERANK.object * (object?.expansions.get(tool.resource) ?? 0) +
      RERANK.sameForm * this.sameForm(tool) +
      RERANK.pathParameters * Math.min(tool.pathParameterCount / MAX_PATH_PARAMETERS, 1) +
      (tool.deprecated ? RERANK.deprecated : 0)
    )
  }

  /** How strongly lessons link this whole query to the tool, from 0 to 1. A few shared words count for little. */
  private lessonShare(tool: IndexedTool): number {
    let learnedWordCount = 0
    let totalWeight = 0
    for (const { word } of this.query.queryTerms) {
      const weight = this.learned(word.typedTerm).get(tool.name) ?? 0
      if (weight > 0) learnedWordCount++
      totalWeight += weight
    }
    return (LEARNED.maxRerankShare * learnedWordCount * totalWeight) / this.query.queryTerms.length ** 2
  }

  /** The share of the query that the tool matches in any field. */
  private shareOfQueryMatched(tool: IndexedTool): number {
    const strengths = this.query.queryTerms.map(() => 0)
    for (const postings of tool.postings) {
      const matches = this.matchesByPostings.get(postings)
      if (!matches) continue
      for (const { position, strength } of matches) {
        strengths[position] = Math.max(strengths[position] ?? 0, strength)
      }
    }
    let total = 0
    let matched = 0
    this.query.queryTerms.forEach(({ weight }, position) => {
      total += weight
      matched += weight * (strengths[position] ?? 0)
    })
    return matched / total
  }

  /** The share of a tool's words that the query has. Each other word makes the tool more specific than was asked. */
  private shareInQuery(words: readonly LexiconWord[]): number {
    let total = 0
    let matched = 0
    for (const { term } of words) {
      const importance = this.importance(term)
      total += importance
      matched += importance * (this.strengthByTerm.get(term) ?? 0)
    }
    return total > 0 ? matched / total : 0
  }

  private importance(term: string): number {
    const cached = this.importanceCache.get(term)
    if (cached !== undefined) return cached
    const share = isActionTerm(term) || term === 'id' ? ACTION_TERM_SHARE : 1
    const importance = this.index.idf(term) * share
    this.importanceCache.set(term, importance)
    return importance
  }

  /** The share of matched words that are spelled as in the query. Stems do not tell "followers" from "following". */
  private sameForm(tool: IndexedTool): number {
    const matched = [...tool.nameWords, ...tool.summaryWords].filter((word) => this.nextTerm.has(word.term))
    const sameSpelling = matched.filter((word) => this.unstemmedWords.has(word.text))
    return sameSpelling.length / Math.max(matched.length, 1)
  }

  /** From 0 to 1, by how many pairs of words follow each other here as they do in the query. */
  private wordOrder(words: readonly LexiconWord[]): number {
    let pairs = 0
    let previous: LexiconWord | undefined
    for (const word of words) {
      if (previous && this.nextTerm.get(previous.term) === word.term) pairs++
      previous = word
    }
    return Math.min(pairs, MAX_WORD_PAIRS) / MAX_WORD_PAIRS
  }
}
