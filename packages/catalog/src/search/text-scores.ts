import type { LearnedTools } from './learned-words.ts'
import type { QueryTerm } from './query.ts'
import { inverseDocumentFrequency, type TermIndex } from './term-index.ts'
import { LEARNED, PLATFORM } from './weights.ts'

/** BM25F over a query's terms. The arrays are indexed by tool id and reused from search to search. */
export class TextScores {
  private matches: number[] = []
  private totals = new Float64Array(0)
  /** Each tool's best score for one query term, and the number of that term, counted from 1. */
  private bestScores = new Float64Array(0)
  private bestTermNumbers = new Uint16Array(0)

  constructor(private readonly index: TermIndex) {}

  scoreOf(id: number): number {
    return this.totals[id] ?? 0
  }

  /** Returns the ids of the tools that scored. */
  compute(queryTerms: readonly QueryTerm[], learned: LearnedTools): readonly number[] {
    this.reset()
    for (const [at, queryTerm] of queryTerms.entries()) {
      const termNumber = at + 1
      const isIndexed = this.index.postings(queryTerm.term) !== undefined
      // A rare synonym of a common word must not count for more than the word.
      const maxIdf = isIndexed ? this.index.idf(queryTerm.term) : Number.POSITIVE_INFINITY
      for (const [term, strength] of queryTerm.expansions) {
        const idf = Math.min(this.index.idf(term), maxIdf)
        this.addExpansion(term, termNumber, queryTerm.weight * strength * idf)
      }
      this.addLearned(queryTerm, termNumber, learned)
    }
    return this.matches
  }

  /** Raises the tools of a family that the query names, where they scored at all. */
  boost(ids: Iterable<number>, confidence: number): void {
    for (const id of ids) {
      const score = this.scoreOf(id)
      if (score > 0)
        this.totals[id] = (score + PLATFORM.points * confidence) * (1 + PLATFORM.share * confidence)
    }
  }

  private addExpansion(term: string, termNumber: number, maxScore: number): void {
    const list = this.index.postings(term)
    if (!list) return
    for (let position = 0; position < list.size; position++) {
      this.keepBest(list.idAt(position), termNumber, maxScore * list.weightAt(position))
    }
  }

  /** A learned word is one more expansion, so it adds nothing where the tool's own text says the word better. */
  private addLearned({ word, weight }: QueryTerm, termNumber: number, learned: LearnedTools): void {
    const tools = learned(word.typedTerm)
    const toolsWithTerm = Math.max(tools.size, this.index.postings(word.typedTerm)?.size ?? 0)
    const idf = inverseDocumentFrequency(Math.min(toolsWithTerm, this.index.size), this.index.size)
    const maxScore = LEARNED.maxWeight * weight * idf
    for (const [name, evidence] of tools) {
      const tool = this.index.toolNamed(name)
      if (tool) this.keepBest(tool.id, termNumber, maxScore * evidence)
    }
  }

  /** Sets a tool's score for one query term, unless another expansion of that term scored higher. */
  private keepBest(id: number, termNumber: number, score: number): void {
    const before = this.bestTermNumbers[id] === termNumber ? (this.bestScores[id] ?? 0) : 0
    if (score <= before) return
    const total = this.scoreOf(id)
    if (total === 0) this.matches.push(id)
    this.totals[id] = total + score - before
    this.bestScores[id] = score
    this.bestTermNumbers[id] = termNumber
  }

  private reset(): void {
    this.matches = []
    if (this.totals.length >= this.index.tools.length) {
      this.totals.fill(0)
      this.bestTermNumbers.fill(0)
      return
    }
    const capacity = Math.ceil(1.25 * this.index.tools.length)
    this.totals = new Float64Array(capacity)
    this.bestScores = new Float64Array(capacity)
    this.bestTermNumbers = new Uint16Array(capacity)
  }
}
