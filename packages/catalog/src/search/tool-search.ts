import type { Segment } from '../analysis/segment.ts'
import type { IndexedTool } from './indexed-tool.ts'
import { LearnedWords } from './learned-words.ts'
import { type IndexRequest, OramaIndex } from './orama-index.ts'
import { namedPlatform, otherFamilies, unknownPlatform } from './platform-report.ts'
import { parseQuery } from './query.ts'
import type { Lesson, SearchAnswer, SearchRequest, ToolFacts, TopicText } from './search-types.ts'
import { familiesByHits, suggestFamilies, suggestSpellings } from './suggestions.ts'
import { FIRST_RESULTS } from './weights.ts'
import { unmatchedWords, WordMatches } from './word-matches.ts'

/** How many hits outside a family filter are counted to suggest other families. */
const HITS_COUNTED = 25
/** Any other prefix of a tool's name may be a platform that is not here. */
const MCP_CLIENT_PREFIX = /^mcp__[\w-]+?__/

/**
 * Search over a catalog's tools, with no model and no network.
 * An answer depends on the tools, topics and lessons that it holds, never on the order in which they came.
 */
export class ToolSearch {
  private readonly learnedWords = new LearnedWords()
  private readonly orama = new OramaIndex()
  private readonly index = this.orama.terms

  /**
   * `tools` has each tool at its position in the segment, or a gap where one is left out.
   * A tool that is already here is replaced.
   */
  add(segment: Segment, tools: readonly (ToolFacts | undefined)[]): IndexedTool[] {
    for (const tool of tools) if (tool) this.remove(tool.name)
    return this.orama.add(segment, tools)
  }

  remove(name: string): void {
    this.orama.remove(name)
  }

  /** False once the tool has been removed or replaced. */
  has(tool: IndexedTool): boolean {
    return this.index.tools[tool.id] === tool
  }

  /** Replaces what was said of the topic before. */
  describeTopic(text: TopicText): void {
    this.index.topics.describe(text)
  }

  forgetTopic(name: string): void {
    this.index.topics.forgetText(name)
  }

  setLessons(lessons: readonly Lesson[]): void {
    this.learnedWords.replace(lessons)
  }

  search(request: SearchRequest): SearchAnswer {
    const { limit, offset = 0, families, narrowsTo } = request
    const { index } = this
    const inScope = index.cachedFilter(request.allows)
    const query = parseQuery(request.query.trim(), index, inScope)
    const learned = this.learnedWords.visibleTo(request.principalId)
    const end = offset + limit
    const indexRequest: IndexRequest = {
      query,
      inScope,
      learned,
      limit: Math.max(end, FIRST_RESULTS),
      families,
    }
    const isWanted = narrowsTo ? index.cachedFilter(narrowsTo) : inScope
    const ranked = this.orama.find({ ...indexRequest, inScope: isWanted }).hits.flatMap(({ name, score }) => {
      const tool = index.toolNamed(name)
      return tool ? { name, score, words: new WordMatches(tool, query) } : []
    })
    const shown = ranked.slice(offset, end)
    const results = shown.map(({ words }) => words)
    const hits = shown.map(({ name, score, words }) => ({ name, score, matched: words.matched(learned) }))
    const others = otherFamilies(query, results, index, inScope)
    // A query that is the name of a result has found all that it asked for.
    const named = index.toolNamed(query.text.toLowerCase().replace(MCP_CLIENT_PREFIX, ''))
    if (results.some(({ tool }) => tool === named))
      return {
        hits,
        unmatched: [],
        repairs: [],
        families: others,
        platform: undefined,
        unknownPlatform: undefined,
      }
    return {
      hits,
      ...unmatchedWords(query, results),
      families: others,
      // Whether a platform has a fitting tool does not depend on the page that is shown.
      platform: namedPlatform(
        query,
        ranked.map(({ words }) => words),
      ),
      unknownPlatform: unknownPlatform(query, index, inScope),
      ...(ranked.length === 0 && { suggestions: this.suggest(indexRequest) }),
    }
  }

  private suggest({
    query,
    inScope,
    learned,
    families: filter,
  }: IndexRequest): NonNullable<SearchAnswer['suggestions']> {
    const { index } = this
    const elsewhere = filter
      ? familiesByHits(this.orama.find({ query, inScope, learned, limit: HITS_COUNTED }).families)
      : []
    const words = [...(filter ?? []), ...query.queryTerms.map(({ word }) => word.text)]
    return {
      families: elsewhere.length > 0 ? elsewhere : suggestFamilies(words, index, inScope),
      spellings: suggestSpellings(query, index, inScope),
    }
  }
}
