import { isActionTerm } from './actions.ts'
import type { IndexedTool, MainWords } from './indexed-tool.ts'
import type { LearnedTools } from './learned-words.ts'
import type { LexiconWord } from './lexicon.ts'
import type { ParsedQuery } from './query.ts'
import type { TermIndex } from './term-index.ts'
import type { Topic } from './topics.ts'
import { TOPIC } from './weights.ts'

/** "get", "create" and "id" say little of what a tool is about, and `actionMatch` scores them anyway. */
const ACTION_TERM_SHARE = 0.2
/** A very rare word is often a name or a slip, so it counts for no more than a rare one. */
const MAX_IDF = 6

/** A query term that an index term matches, and how well. */
interface TermMatch {
  /** The position in `query.queryTerms`. */
  position: number
  strength: number
}

/** For one query: how much of it a tool has, and how much of a tool's words it has. Each is from 0 to 1. */
export class Coverage {
  /** From a term to how strongly the query asks for it. */
  private readonly strengthByTerm = new Map<string, number>()
  private readonly matchesByTerm = new Map<string, TermMatch[]>()
  private readonly strengthsByTopic = new Map<Topic, number[]>()
  private readonly importanceByTerm = new Map<string, number>()
  /** By position. */
  private readonly weights: number[]
  private readonly weightsByRarity: number[]

  constructor(
    private readonly query: ParsedQuery,
    private readonly index: TermIndex,
    private readonly learned: LearnedTools,
  ) {
    this.weights = query.queryTerms.map(({ weight }) => weight)
    this.weightsByRarity = query.queryTerms.map(
      ({ weight, term }) => weight * Math.min(index.idf(term), MAX_IDF),
    )
    for (const [position, { expansions }] of query.queryTerms.entries()) {
      for (const [expansion, strength] of expansions) {
        this.matchesByTerm.set(expansion, [
          ...(this.matchesByTerm.get(expansion) ?? []),
          { position, strength },
        ])
        for (const term of expansion.split(' ')) {
          const previous = this.strengthByTerm.get(term) ?? 0
          this.strengthByTerm.set(term, Math.max(previous, Math.sqrt(strength)))
        }
      }
    }
  }

  /** The share of the query that the tool has in any field, and in those that say what it is: name, summary, path and keywords. */
  ofQuery(tool: IndexedTool, main: MainWords): { anywhere: number; inMainFields: number } {
    const topics = tool.topics.map((topic) => this.strengthsIn(topic))
    const strengths = this.query.queryTerms.map(({ word }, position) => {
      const learned = this.learned(word.typedTerm).get(tool.name) ?? 0
      return topics.reduce((best, topic) => Math.max(best, topic[position] ?? 0), learned)
    })
    for (const words of [main.nameWords, main.summaryWords, main.pathWords, ...main.keywords])
      this.raise(strengths, words)
    const inMainFields = weightedMean(strengths, this.weightsByRarity)
    this.raise(strengths, tool.postings)
    return { anywhere: weightedMean(strengths, this.weights), inMainFields }
  }

  /** The share of some words of a tool that the query has. Each other word makes the tool more specific than was asked. */
  ofWords(words: readonly LexiconWord[]): number {
    let total = 0
    let matched = 0
    for (const { term } of words) {
      const importance = this.importance(term)
      total += importance
      matched += importance * (this.strengthByTerm.get(term) ?? 0)
    }
    return total > 0 ? matched / total : 0
  }

  private raise(strengths: number[], terms: readonly { term: string }[]): void {
    for (const { term } of terms) {
      const matches = this.matchesByTerm.get(term)
      if (!matches) continue
      for (const { position, strength } of matches)
        strengths[position] = Math.max(strengths[position] ?? 0, strength)
    }
  }

  /** How well a topic matches each query term. */
  private strengthsIn(topic: Topic): number[] {
    const cached = this.strengthsByTopic.get(topic)
    if (cached) return cached
    const { words, queryTerms, mentions } = this.query
    const naming = mentions.get(topic)?.positions.map((at) => words[at]) ?? []
    const strengths = queryTerms.map((queryTerm) => {
      if (naming.includes(queryTerm)) return queryTerm.word.confidence
      let best = 0
      for (const [term, strength] of queryTerm.expansions)
        best = Math.max(best, strength * (topic.words.terms.get(term) ?? 0))
      return best / TOPIC.name
    })
    this.strengthsByTopic.set(topic, strengths)
    return strengths
  }

  private importance(term: string): number {
    const cached = this.importanceByTerm.get(term)
    if (cached !== undefined) return cached
    const share = isActionTerm(term) || term === 'id' ? ACTION_TERM_SHARE : 1
    const importance = this.index.idf(term) * share
    this.importanceByTerm.set(term, importance)
    return importance
  }
}

function weightedMean(values: readonly number[], weights: readonly number[]): number {
  let total = 0
  let sum = 0
  weights.forEach((weight, at) => {
    total += weight
    sum += weight * (values[at] ?? 0)
  })
  return total > 0 ? sum / total : 0
}
