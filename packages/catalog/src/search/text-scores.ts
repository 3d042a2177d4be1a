import type { LearnedTools } from './learned-words.ts'
import type { ParsedQuery, QueryTerm } from './query.ts'
import { inverseDocumentFrequency, type TermIndex, type ToolFilter } from './term-index.ts'
import type { Topic } from './topics.ts'
import { LEARNED, PLATFORM, TOPIC } from './weights.ts'

/** A word that describes more of the caller's tools than this takes time, and tells none of them apart. */
const MAX_DESCRIBED_TOOLS = 2000

/** BM25F over a query's terms. The arrays are indexed by tool id and reused from search to search. */
export class TextScores {
  private totals = new Float64Array(0)
  /** Each tool's best score for one query term, and the number of that term, counted from 1. */
  private bestScores = new Float64Array(0)
  private bestTermNumbers = new Uint16Array(0)

  constructor(private readonly index: TermIndex) {}

  scoreOf(id: number): number {
    return this.totals[id] ?? 0
  }

  compute(query: ParsedQuery, inScope: ToolFilter, learned: LearnedTools): void {
    this.reset()
    for (const [at, queryTerm] of query.queryTerms.entries()) {
      const termNumber = at + 1
      const isIndexed = this.index.postings(queryTerm.term) !== undefined
      // A rare synonym of a common word must not count for more than the word.
      const maxIdf = isIndexed ? this.index.idf(queryTerm.term) : Number.POSITIVE_INFINITY
      for (const [term, strength] of queryTerm.expansions) {
        const idf = Math.min(this.index.idf(term), maxIdf)
        this.addExpansion(term, termNumber, queryTerm.weight * strength * idf)
        this.addTopics(term, termNumber, queryTerm.weight * strength, idf, inScope)
      }
      this.addLearned(queryTerm, termNumber, learned)
      if (queryTerm.platformConfidence > 0) this.addOtherNames(queryTerm, termNumber, query)
    }
    this.boostPlatforms(query.mentions)
  }

  /** The ids of the `count` best tools in scope, with every tool that ties with the last. In no order. */
  best(count: number, inScope: ToolFilter): number[] {
    const kept: number[] = []
    let minScore = Number.MIN_VALUE
    let cutAt = 2 * count
    const { totals } = this
    for (let id = 0; id < totals.length; id++) {
      if ((totals[id] ?? 0) < minScore || !inScope(id)) continue
      kept.push(id)
      if (kept.length < cutAt) continue
      // Cutting the list back whenever it has doubled is cheaper than sorting every match.
      minScore = this.cutBack(kept, count)
      cutAt = 2 * kept.length
    }
    if (kept.length > count) this.cutBack(kept, count)
    return kept
  }

  /** Leaves in `ids` the best `count` and those that tie with the last. Returns that one's score. */
  private cutBack(ids: number[], count: number): number {
    const scores = new Float64Array(ids.map((id) => this.scoreOf(id)))
    const minScore = scores.sort().at(-count) ?? 0
    let length = 0
    for (const id of ids) if (this.scoreOf(id) >= minScore) ids[length++] = id
    ids.length = length
    return minScore
  }

  /** An alias, a short name or a name with other spaces is in no text, but counts like the name itself. */
  private addOtherNames(queryTerm: QueryTerm, termNumber: number, { words, mentions }: ParsedQuery): void {
    const position = words.indexOf(queryTerm)
    for (const [platform, { namings }] of mentions) {
      const naming = namings.find(({ positions }) => positions.includes(position))
      if (!naming || platform.words.terms.has(queryTerm.term)) continue
      const idf = inverseDocumentFrequency(platform.toolIds.size, this.index.size)
      const score = (queryTerm.weight * naming.strength * TOPIC.name * idf) / naming.positions.length
      for (const id of platform.toolIds) this.keepBest(id, termNumber, score)
    }
  }

  /** Raises the tools of the platforms that the query names, where they scored at all. */
  private boostPlatforms(mentions: ParsedQuery['mentions']): void {
    const boosted = new Uint8Array(this.totals.length)
    // A tool whose family and source are both named gains once, by the stronger.
    for (const [{ toolIds }, { strength }] of [...mentions].sort(([, a], [, b]) => b.strength - a.strength)) {
      for (const id of toolIds) {
        const score = this.scoreOf(id)
        if (score === 0 || boosted[id]) continue
        boosted[id] = 1
        this.totals[id] = (score + PLATFORM.points * strength) * (1 + PLATFORM.share * strength)
      }
    }
  }

  /** A topic's term is worth less the more tools have it that way. */
  private addTopics(
    term: string,
    termNumber: number,
    weight: number,
    maxIdf: number,
    inScope: ToolFilter,
  ): void {
    const topics = this.index.topics.withTerm(term)
    let toolCount = 0
    for (const { toolIds } of topics) toolCount += toolIds.size
    const idf = Math.min(
      inverseDocumentFrequency(Math.min(toolCount, this.index.size), this.index.size),
      maxIdf,
    )
    const isTooCommon = toolCount > MAX_DESCRIBED_TOOLS && describesTooMany(topics, inScope)
    for (const { toolIds, words } of topics) {
      const termWeight = words.terms.get(term) ?? 0
      if (termWeight < TOPIC.name && isTooCommon) continue
      const score = weight * idf * termWeight
      for (const id of toolIds) this.keepBest(id, termNumber, score)
    }
  }

  private addExpansion(term: string, termNumber: number, maxScore: number): void {
    const list = this.index.postings(term)
    if (!list) return
    const { ids, weights } = list.entries
    for (let position = 0; position < ids.length; position++) {
      this.keepBest(ids[position] ?? 0, termNumber, maxScore * (weights[position] ?? 0))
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
    this.totals[id] = this.scoreOf(id) + score - before
    this.bestScores[id] = score
    this.bestTermNumbers[id] = termNumber
  }

  private reset(): void {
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

function describesTooMany(topics: Iterable<Topic>, inScope: ToolFilter): boolean {
  let count = 0
  for (const { toolIds } of topics) {
    for (const id of toolIds) {
      if (inScope(id)) count++
      if (count > MAX_DESCRIBED_TOOLS) return true
    }
  }
  return false
}
