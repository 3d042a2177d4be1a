import { create, type Orama, remove, search } from '@orama/orama'
import { index as indexComponent, internalDocumentIDStore } from '@orama/orama/components'
import type { Segment } from '../analysis/segment.ts'
import type { IndexedTool } from './indexed-tool.ts'
import type { LearnedTools } from './learned-words.ts'
import type { ParsedQuery } from './query.ts'
import { Ranking } from './ranking.ts'
import type { ToolFacts } from './search-types.ts'
import { TermIndex, type ToolFilter } from './term-index.ts'

export interface IndexRequest {
  query: ParsedQuery
  inScope: ToolFilter
  learned: LearnedTools
  limit: number
  families?: readonly string[] | undefined
}

export interface IndexResult {
  hits: { name: string; score: number }[]
  /** How many of the hits each family has. */
  families: Record<string, number>
}

/** The texts are the ranking's, so Orama has only the property that it filters and counts by. */
const SCHEMA = { family: 'enum' } as const

/** By default, Orama orders equal scores by when they were inserted. The ranking has ordered them by name. */
function byScoreOnly(a: [number, number, unknown], b: [number, number, unknown]): number {
  return b[1] - a[1]
}

/**
 * Orama, with our ranking as the index component for text. Documents, filters and facets stay Orama's own.
 * Its component calls cannot carry a parsed query or a filter, so a field holds those during the synchronous call.
 */
export class OramaIndex {
  /** It knows each tool by Orama's internal id. */
  readonly terms = new TermIndex({
    idOf: (name) => internalDocumentIDStore.getInternalDocumentId(this.orama.internalDocumentIDStore, name),
    knownId: (name) => this.orama.internalDocumentIDStore.idToInternalId.get(name),
  })
  private searching: IndexRequest | undefined
  private readonly orama: Orama<typeof SCHEMA>

  constructor() {
    const ranking = new Ranking(this.terms)
    const defaultIndex = indexComponent.createIndex()
    const index: typeof defaultIndex = {
      ...defaultIndex,
      search: (...args) => {
        if (!this.searching) return []
        const { query, inScope, learned, limit } = this.searching
        // The ids that pass the `where` clause, if there is one.
        const idsInFamilies = args[10]
        const filter: ToolFilter = idsInFamilies ? (id) => idsInFamilies.has(id) && inScope(id) : inScope
        return ranking.rank(query, filter, learned, limit).map(({ tool, score }) => [tool.id, score])
      },
    }
    this.orama = create({ schema: SCHEMA, sort: { enabled: false }, components: { index } })
  }

  /** As `TermIndex.add`. */
  add(segment: Segment, tools: readonly (ToolFacts | undefined)[]): IndexedTool[] {
    const added = this.terms.add(segment, tools)
    // Orama's `insert` does the same, but also checks the schema for each document, which costs much more.
    const { documentsStore, index, data, tokenizer } = this.orama
    let document: { family: string } | undefined
    for (const { id, name, family } of added) {
      if (document?.family !== family) document = { family }
      documentsStore.store(data.docs, name, id, document)
      index.insert(index, data.index, 'family', name, id, family, SCHEMA.family, undefined, tokenizer, 0)
    }
    return added
  }

  remove(name: string): void {
    const tool = this.terms.toolNamed(name)
    if (!tool) return
    remove(this.orama, name)
    this.terms.remove(tool)
  }

  find(request: IndexRequest): IndexResult {
    const { query, limit, families } = request
    // Without a term Orama would list every document, without the ranking and so without the scope's filter.
    if (query.text === '') return { hits: [], families: {} }
    this.searching = request
    const where = families ? { family: { in: [...families] } } : {}
    const results = search(this.orama, {
      term: query.text,
      limit,
      where,
      sortBy: byScoreOnly,
      facets: { family: {} },
    })
    this.searching = undefined
    if (results instanceof Promise) throw new Error('Orama answers synchronously when it has no hooks')
    return {
      hits: results.hits.map(({ id, score }) => ({ name: id, score })),
      families: results.facets?.family?.values ?? {},
    }
  }
}
