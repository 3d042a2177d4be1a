import { create, type Orama, remove, search } from '@orama/orama'
import { index as indexComponent, internalDocumentIDStore } from '@orama/orama/components'
import type { IndexedTool } from './indexed-tool.ts'
import type { LearnedTools } from './learned-words.ts'
import type { ParsedQuery } from './query.ts'
import type { Ranking } from './ranking.ts'
import type { ToolFilter } from './term-index.ts'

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
  private searching: IndexRequest | undefined
  private readonly orama: Orama<typeof SCHEMA>

  constructor(ranking: Ranking) {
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

  /** Orama gives an id to any name that it is asked about, for good. The first is 1. */
  idOf(name: string): number {
    return internalDocumentIDStore.getInternalDocumentId(this.orama.internalDocumentIDStore, name)
  }

  /** It calls the two components itself. Orama's `insert` also checks the schema each time, which costs much more. */
  put({ id, name, family }: IndexedTool): void {
    const { documentsStore, index, data, tokenizer } = this.orama
    documentsStore.store(data.docs, name, id, { family })
    index.insert(index, data.index, 'family', name, id, family, SCHEMA.family, undefined, tokenizer, 0)
  }

  delete({ name }: IndexedTool): void {
    remove(this.orama, name)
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
