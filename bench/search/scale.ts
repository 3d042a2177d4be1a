import type { BenchCatalog } from './catalogs.ts'
import { latency, printTable, run } from './measures.ts'
import { indexed, type Ranker, stockOrama, textbookBm25, toolprism } from './rankers.ts'
import type { LabelledQuery } from './sets.ts'

const WARM_UP = 10

/** Speed and memory on a large catalog. The queries' labels are not used. */
export function reportScale(catalog: BenchCatalog, queries: readonly LabelledQuery[]): void {
  const measure = (name: string, build: () => Ranker) => {
    const before = memoryInUse()
    const start = performance.now()
    const ranker = build()
    const seconds = (performance.now() - start) / 1000
    const megabytes = (memoryInUse() - before) / 2 ** 20
    run(ranker, queries.slice(0, WARM_UP))
    const outcomes = run(ranker, queries)
    return { name, seconds, megabytes, p50: latency(outcomes, 0.5), p95: latency(outcomes, 0.95) }
  }
  const ours = measure('Toolprism', () => toolprism(indexed(catalog)))
  const bm25 = measure('BM25', () => textbookBm25(catalog))
  const orama = measure('Orama', () => stockOrama(catalog))
  printTable(`Speed: ${catalog.documents.length} tools, ${queries.length} queries`, [
    ['Ranker', 'Indexing s', 'Index MB', 'p50 ms', 'p95 ms', "Orama's p95 over this"],
    ...[ours, bm25, orama].map(({ name, seconds, megabytes, p50, p95 }) => [
      name,
      ...[seconds, megabytes, p50, p95, orama.p95 / p95].map((figure) => figure.toFixed(1)),
    ]),
  ])
}

function memoryInUse(): number {
  // Array buffers are freed after the collection that finds them dead, so it takes two.
  globalThis.gc?.()
  globalThis.gc?.()
  const { heapUsed, arrayBuffers } = process.memoryUsage()
  return heapUsed + arrayBuffers
}
