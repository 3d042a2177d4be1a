import { LearnedWords } from './learned-words.ts'
import { type IndexRequest, OramaIndex } from './orama-index.ts'
import { parseQuery } from './query.ts'
import { Ranking } from './ranking.ts'
import type { Lesson, SearchAnswer, SearchDocument, SearchFamily, SearchRequest } from './search-types.ts'
import { familiesByHits, suggestFamilies, suggestSpellings } from './suggestions.ts'

/** How many hits outside a family filter are counted to suggest other families. */
const HITS_COUNTED = 25

/**
 * Search over a catalog's tools, with no model and no network.
 * An answer depends on the tools, families and lessons that it holds, never on the order in which they came.
 */
export class ToolSearch {
  private readonly ranking = new Ranking()
  private readonly learnedWords = new LearnedWords()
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
    this.learnedWords.replace(lessons)
  }

  search(request: SearchRequest): SearchAnswer {
    const { limit, families } = request
    const { index, platforms } = this.ranking
    const inScope = index.cachedFilter(request.allows)
    const query = parseQuery(request.query.trim(), index, platforms, inScope)
    const learned = this.learnedWords.visibleTo(request.principalId)
    const indexRequest: IndexRequest = { query, inScope, learned, limit, families }
    const result = this.orama.find(indexRequest)
    const hits = result.hits.map(({ name, score }) => ({
      name,
      score,
      matched: this.ranking.matchedWords(query, name, learned),
    }))
    return hits.length > 0 ? { hits } : { hits, suggestions: this.suggest(indexRequest) }
  }

  private suggest({
    query,
    inScope,
    learned,
    families: filter,
  }: IndexRequest): NonNullable<SearchAnswer['suggestions']> {
    const { index, platforms } = this.ranking
    const elsewhere = filter
      ? familiesByHits(this.orama.find({ query, inScope, learned, limit: HITS_COUNTED }).families)
      : []
    const words = [...(filter ?? []), ...query.queryTerms.map(({ word }) => word.text)]
    return {
      families: elsewhere.length > 0 ? elsewhere : suggestFamilies(words, platforms, inScope),
      spellings: suggestSpellings(query, index, inScope),
    }
  }
}
