import { Fit } from './fit.ts'
import { LearnedWords } from './learned-words.ts'
import { Platforms } from './platforms.ts'
import type { Query } from './query.ts'
import type { SearchDocument } from './search-types.ts'
import { type IndexedTool, type Scope, TermIndex } from './term-index.ts'
import { TextScores } from './text-scores.ts'

export interface Ranked {
  tool: IndexedTool
  score: number
}

/** How many of the best by text are judged for fit. */
const SHORTLIST = 120
/** After a single underscore or dash, only a name of several words counts: `video_search` does not name `search`. */
const CLIENT_PREFIX_END = /__|[.:/]|[-_](?=[^_]+_)/g
const MAX_PREFIXED_NAME_LENGTH = 200

/** Scores every tool on its text, shortlists the best in scope, and orders those by fit. */
export class Ranking {
  readonly index = new TermIndex()
  readonly platforms = new Platforms(this.index)
  readonly learned = new LearnedWords()
  private readonly scores = new TextScores(this.index, this.learned)

  add(id: number, document: SearchDocument): void {
    this.platforms.add(this.index.add(id, document))
  }

  remove(id: number): void {
    const tool = this.index.tools[id]
    if (!tool) return
    this.index.remove(tool)
    this.platforms.remove(tool)
  }

  /** The best tools in scope, best first. Equal scores are ordered by name. */
  rank(query: Query, inScope: Scope, limit: number): Ranked[] {
    const fit = new Fit(query, this.index, this.learned)
    const ranked = this.shortlist(query, inScope, Math.max(SHORTLIST, limit))
      .map(({ tool, score }) => ({ tool, score: score * fit.of(tool) }))
      .sort(byScore)
    const exact = this.exactlyNamed(query.text, inScope)
    if (!exact) return ranked.slice(0, limit)
    const first = { tool: exact, score: 2 * (ranked[0]?.score ?? 1) }
    return [first, ...ranked.filter(({ tool }) => tool !== exact)].slice(0, limit)
  }

  /** The words of the query, as typed, that count for a tool. */
  matched(query: Query, name: string): string[] {
    const terms = new Set(this.index.named(name)?.postings.map((list) => list.term))
    const matching = query.concepts.filter(
      ({ word, readings }) =>
        [...readings.keys()].some((term) => terms.has(term)) ||
        this.learned.toolsFor(word.typedTerm).has(name),
    )
    return [...new Set(matching.map(({ word }) => word.typed))]
  }

  private shortlist(query: Query, inScope: Scope, length: number): Ranked[] {
    const matches = this.scores.compute(query.concepts)
    for (const [family, { confidence }] of query.mentions)
      this.scores.pull(this.platforms.idsIn(family), confidence)
    const kept: Ranked[] = []
    let bar = 0
    for (const id of matches) {
      const score = this.scores.of(id)
      const tool = score >= bar && inScope(id) && this.index.tools[id]
      if (!tool) continue
      kept.push({ tool, score })
      if (kept.length < 2 * length) continue
      kept.sort(byScore).splice(length)
      bar = kept.at(-1)?.score ?? 0
    }
    return kept.sort(byScore).slice(0, length)
  }

  /** The tool that the query is the name of, perhaps after a client's prefix such as `mcp__gateway__`. */
  private exactlyNamed(text: string, inScope: Scope): IndexedTool | undefined {
    const name = text.toLowerCase().replace(/^["'`]|["'`]$/g, '')
    if (name.length > MAX_PREFIXED_NAME_LENGTH || /\s/.test(name)) return undefined
    const starts = [0, ...[...name.matchAll(CLIENT_PREFIX_END)].map((end) => end.index + end[0].length)]
    return starts.map((start) => this.index.named(name.slice(start))).find((tool) => tool && inScope(tool.id))
  }
}

function byScore(a: Ranked, b: Ranked): number {
  return b.score - a.score || (a.tool.name < b.tool.name ? -1 : 1)
}
