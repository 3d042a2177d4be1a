import { OramaIndex } from './orama-index.ts'
import { type ParsedQuery, parseQuery } from './query.ts'
import { Ranking } from './ranking.ts'
import type { Lesson, SearchAnswer, SearchDocument, SearchFamily, SearchRequest } from './search-types.ts'
import { familiesByHits, suggestFamilies, suggestSpellings } from './suggestions.ts'
import type { ToolFilter } from './term-index.ts'

/** How many hits outside a family filter are counted to suggest other families. */
const HITS_COUNTED = 25

/**
 * Search over a catalog's tools, with no model and no network.
 * An answer depends on the tools, families and lessons that it holds, never on the order in which they came.
 */
export class ToolSearch {
  private readonly ranking = new Ranking()
  private readonly orama = new OramaIndex(this.ranking)

  /** A tool that is already here is replaced. */
  add(documents: readonly SearchDocument[]): void {
    for (const document of documents) this.orama.put(document)
  }

  remove(names: readonly string[]): void {
    for (const name of names) this.orama.delete(name)
  }

  setFamilies(families: readonly SearchFamily[]): void {
    this.ranking.platforms.setTitles(families)
  }

  setLessons(lessons: readonly Lesson[]): void {
    this.ranking.learned.replace(lessons)
  }

  search(request: SearchRequest): SearchAnswer {
    const { limit, families } = request
    const { index, platforms } = this.ranking
    const inScope = index.cachedFilter(request.allows)
    const query = parseQuery(request.query.trim(), index, platforms, inScope)
    const result = this.orama.find({ query, inScope, limit, families })
    const hits = result.hits.map(({ name, score }) => ({
      name,
      score,
      matched: this.ranking.matchedWords(query, name),
    }))
    return hits.length > 0 ? { hits } : { hits, suggestions: this.suggest(query, inScope, families) }
  }

  private suggest(
    query: ParsedQuery,
    inScope: ToolFilter,
    filter?: readonly string[],
  ): NonNullable<SearchAnswer['suggestions']> {
    const { index, platforms } = this.ranking
    const elsewhere = filter
      ? familiesByHits(this.orama.find({ query, inScope, limit: HITS_COUNTED }).families)
      : []
    const words = [...(filter ?? []), ...query.queryTerms.map(({ word }) => word.text)]
    return {
      families: elsewhere.length > 0 ? elsewhere : suggestFamilies(words, platforms, inScope),
      spellings: suggestSpellings(query, index, inScope),
    }
  }
}
