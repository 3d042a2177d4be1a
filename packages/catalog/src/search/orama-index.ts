import { create, insert, type Orama, remove, search } from '@orama/orama'
import { index as indexComponent } from '@orama/orama/components'
import type { LearnedTools } from './learned-words.ts'
import type { ParsedQuery } from './query.ts'
import type { Ranking } from './ranking.ts'
import type { SearchDocument } from './search-types.ts'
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

/** `tool` is the ranked property. It holds only the name: the texts pass to the ranking and are not stored. */
const SCHEMA = { family: 'enum', tool: 'string' } as const

/** By default, Orama orders equal scores by when they were inserted. The ranking has ordered them by name. */
function byScoreOnly(a: [number, number, unknown], b: [number, number, unknown]): number {
  return b[1] - a[1]
}

/**
 * Orama, with our ranking as the index component for text. Documents, filters and facets stay Orama's own.
 * Its component calls cannot carry a whole document or a filter, so fields hold those during the synchronous call.
 */
export class OramaIndex {
  private inserting: SearchDocument | undefined
  private searching: IndexRequest | undefined
  private readonly orama: Orama<typeof SCHEMA>

  constructor(private readonly ranking: Ranking) {
    const defaultIndex = indexComponent.createIndex()
    const index: typeof defaultIndex = {
      ...defaultIndex,
      insert: (...args) => {
        const [, , property, , id] = args
        if (property !== 'tool') defaultIndex.insert(...args)
        else if (this.inserting) ranking.add(id, this.inserting)
      },
      remove: (...args) => {
        const [, , property, , id] = args
        if (property !== 'tool') return defaultIndex.remove(...args)
        ranking.remove(id)
        return true
      },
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

  /** Replaces any tool of the same name. */
  put(document: SearchDocument): void {
    this.delete(document.name)
    this.inserting = document
    insert(this.orama, { id: document.name, family: document.family, tool: document.name })
    this.inserting = undefined
  }

  delete(name: string): void {
    // Orama gives an internal id to any name that it is asked about, for good.
    if (this.ranking.index.toolNamed(name)) remove(this.orama, name)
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
