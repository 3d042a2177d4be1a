import type { IndexedTool } from './indexed-tool.ts'
import type { LearnedTools } from './learned-words.ts'
import type { ParsedQuery } from './query.ts'
import { Reranker } from './reranker.ts'
import type { ScoredTool, TermIndex, ToolFilter } from './term-index.ts'
import { TextScores } from './text-scores.ts'
import { withTwinsLater } from './twins.ts'
import { FIRST_RESULTS, REPORT } from './weights.ts'

/** How many of the best by text are reranked. */
const SHORTLIST_LENGTH = 80
/** After a single underscore or dash, only a name of several words counts: `video_search` does not name `search`. */
const CLIENT_PREFIX_END = /__|[.:/]|[-_](?=[^_]+_)/g
const MAX_PREFIXED_NAME_LENGTH = 200

/** Scores every tool on its text, shortlists the best in scope, and reranks those. */
export class Ranking {
  private readonly scores: TextScores

  constructor(private readonly index: TermIndex) {
    this.scores = new TextScores(index)
  }

  /** The best tools in scope, best first. Equal scores are ordered by name. */
  rank(query: ParsedQuery, inScope: ToolFilter, learned: LearnedTools, limit: number): ScoredTool[] {
    const reranker = new Reranker(query, this.index, learned)
    const ranked = this.shortlist(query, inScope, learned, Math.max(SHORTLIST_LENGTH, limit))
      .map(({ tool, score }) => ({ tool, score: score * reranker.factorFor(tool) }))
      .sort(byScore)
    const exact = this.exactlyNamed(query.text, inScope)
    const first = exact ? [{ tool: exact, score: 2 * (ranked[0]?.score ?? 1) }] : []
    const others = ranked.filter(({ tool }) => tool !== exact)
    return withTwinsLater(withNamedPlatform([...first, ...others], query), query, exact).slice(0, limit)
  }

  private shortlist(
    query: ParsedQuery,
    inScope: ToolFilter,
    learned: LearnedTools,
    length: number,
  ): ScoredTool[] {
    this.scores.compute(query, inScope, learned)
    const best = this.scores.best(length, inScope).flatMap((id) => {
      const tool = this.index.tools[id]
      return tool ? { tool, score: this.scores.scoreOf(id) } : []
    })
    return best.sort(byScore).slice(0, length)
  }

  /** The tool that the query is the name of, perhaps after a client's prefix such as `mcp__gateway__`. */
  private exactlyNamed(text: string, inScope: ToolFilter): IndexedTool | undefined {
    const name = text.toLowerCase().replace(/^["'`]|["'`]$/g, '')
    if (name.length > MAX_PREFIXED_NAME_LENGTH || /\s/.test(name)) return undefined
    const prefixEnds = [...name.matchAll(CLIENT_PREFIX_END)].map((match) => match.index + match[0].length)
    for (const start of [0, ...prefixEnds]) {
      const tool = this.index.toolNamed(name.slice(start))
      if (tool && inScope(tool.id)) return tool
    }
    return undefined
  }
}

/** A platform that the query surely names has a tool among the first results, however badly its tools fit. */
function withNamedPlatform(ranked: ScoredTool[], { mentions }: ParsedQuery): ScoredTool[] {
  const isNamed = ({ tool }: ScoredTool): boolean =>
    tool.topics.some((topic) => (mentions.get(topic)?.confidence ?? 0) >= REPORT.surelyNamed)
  const at = ranked.findIndex(isNamed)
  const [named, last] = [ranked[at], ranked[FIRST_RESULTS - 1]]
  if (at < FIRST_RESULTS || !named || !last) return ranked
  return ranked.toSpliced(at, 1).toSpliced(FIRST_RESULTS - 1, 0, { tool: named.tool, score: last.score })
}

function byScore(a: ScoredTool, b: ScoredTool): number {
  return b.score - a.score || (a.tool.name < b.tool.name ? -1 : 1)
}
