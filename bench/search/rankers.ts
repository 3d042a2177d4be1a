import { create, insert, search } from '@orama/orama'
import { addDocuments } from '../../packages/catalog/src/search/add-documents.ts'
import { ToolSearch } from '../../packages/catalog/src/search/tool-search.ts'
import { topicTexts } from '../../packages/catalog/src/search/topic-texts.ts'
import type { BenchCatalog } from './catalogs.ts'

/** The names of the best tools for a query, best first. */
export type Ranker = (query: string, limit: number) => string[]

/** The one key that searches, and that learns. */
export const BENCH_KEY = 'bench'

export function indexed({ catalog, documents }: BenchCatalog): ToolSearch {
  const engine = new ToolSearch()
  addDocuments(engine, documents)
  for (const text of topicTexts(catalog)) engine.describeTopic(text)
  return engine
}

export function toolprism(engine: ToolSearch): Ranker {
  return (query, limit) => engine.search({ query, limit, principalId: BENCH_KEY }).hits.map((hit) => hit.name)
}

/** Orama with every default, on name and description. */
export function stockOrama({ documents }: BenchCatalog): Ranker {
  const orama = create({ schema: { name: 'string', description: 'string' } as const })
  for (const { name, description } of documents) insert(orama, { id: name, name, description })
  return (term, limit) => {
    const results = search(orama, { term, limit })
    if (results instanceof Promise) throw new Error('Orama answers synchronously when it has no hooks')
    return results.hits.map((hit) => hit.id)
  }
}

/** Okapi BM25 (k1 1.2, b 0.75) on name and description, split at anything but letters and digits. */
export function textbookBm25({ documents }: BenchCatalog): Ranker {
  const [k1, b] = [1.2, 0.75]
  const tokens = (text: string): string[] => text.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? []
  const postings = new Map<string, Map<string, number>>()
  const lengths = new Map<string, number>()
  for (const { name, description } of documents) {
    const words = tokens(`${name} ${description}`)
    lengths.set(name, words.length)
    for (const word of words) {
      const counts = postings.get(word) ?? new Map<string, number>()
      postings.set(word, counts.set(name, (counts.get(name) ?? 0) + 1))
    }
  }
  const meanLength = [...lengths.values()].reduce((sum, length) => sum + length, 0) / documents.length

  return (query, limit) => {
    const scores = new Map<string, number>()
    for (const word of tokens(query)) {
      const counts = postings.get(word) ?? new Map<string, number>()
      const idf = Math.log(1 + (documents.length - counts.size + 0.5) / (counts.size + 0.5))
      for (const [name, count] of counts) {
        const norm = k1 * (1 - b + (b * (lengths.get(name) ?? 0)) / meanLength)
        scores.set(name, (scores.get(name) ?? 0) + (idf * count * (k1 + 1)) / (count + norm))
      }
    }
    const best = [...scores].sort((one, other) => other[1] - one[1]).slice(0, limit)
    return best.map(([name]) => name)
  }
}
