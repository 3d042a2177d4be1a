/** What `search_tools` answers on the large catalog: where the right tool is, what is said to be missing, and the size. */
import { CatalogSearch } from '../../packages/catalog/src/index.ts'
import { findTools } from '../../packages/views/src/find-tools.ts'
import { type SearchResults, searchResults } from '../../packages/views/src/search-results.ts'
import { Selection } from '../../packages/views/src/selection.ts'
import type { BenchCatalog } from './catalogs.ts'
import { mean, printTable } from './measures.ts'
import { BENCH_KEY } from './rankers.ts'
import type { LabelledQuery } from './sets.ts'

interface Answered extends LabelledQuery {
  toQuery: SearchResults
  toRequest: SearchResults
}

interface Measure {
  name: string
  counts: (line: Answered) => boolean
  of: (line: Answered) => number | boolean
  isShare: boolean
}

const isAnswerable = (line: Answered): boolean => line.isAnswerable
const share = (name: string, counts: Measure['counts'], of: Measure['of']): Measure => ({
  name,
  counts,
  of,
  isShare: true,
})

const MEASURES: Measure[] = [
  share("The model's first query: right tool first", isAnswerable, (line) => isAmong(line, line.toQuery, 1)),
  share('The same, in the first five', isAnswerable, (line) => isAmong(line, line.toQuery, 5)),
  share('The whole request, in the first five', isAnswerable, (line) => isAmong(line, line.toRequest, 5)),
  share(
    'A platform that is not here is reported',
    (line) => Boolean(line.platform) && !line.isAnswerable,
    callsPlatformMissing,
  ),
  share(
    'A platform that is here is called missing',
    (line) => Boolean(line.platform) && line.isAnswerable,
    callsPlatformMissing,
  ),
  share('No tool can do it, and the answer warns', (line) => !line.isAnswerable, warns),
  share('A tool can do it, and the answer warns', isAnswerable, warns),
  {
    name: 'Mean size of an answer, in bytes',
    counts: () => true,
    of: ({ toQuery }) => Buffer.byteLength(JSON.stringify(toQuery)),
    isShare: false,
  },
]

export async function reportAnswers(
  { catalog }: BenchCatalog,
  sets: Record<string, LabelledQuery[]>,
): Promise<void> {
  const view = {
    plan: { selection: Selection.of(catalog, []) },
    host: { search: new CatalogSearch(), principalId: BENCH_KEY, checkQuery: () => {} },
  }
  const answerTo = async (query: string): Promise<SearchResults> =>
    searchResults(await findTools(view, { query, limit: 5 }))
  const columns = new Map<string, Answered[]>()
  for (const [name, lines] of Object.entries(sets)) {
    const answered: Answered[] = []
    for (const line of lines) {
      const toQuery = await answerTo(line.query)
      answered.push({ ...line, toQuery, toRequest: await answerTo(line.request ?? line.query) })
    }
    columns.set(
      `${name}, tuning`,
      answered.filter(({ heldOut }) => !heldOut),
    )
    columns.set(
      `${name}, held out`,
      answered.filter(({ heldOut }) => heldOut),
    )
  }
  printTable(`Answers: ${catalog.tools.length} tools`, [
    ['', ...columns.keys()],
    ...MEASURES.map((measure) => [
      measure.name,
      ...[...columns.values()].map((lines) => figure(measure, lines)),
    ]),
  ])
}

function figure({ counts, of, isShare }: Measure, lines: readonly Answered[]): string {
  const values = lines.filter(counts).map((line) => Number(of(line)))
  if (values.length === 0) return ''
  return isShare ? `${(100 * mean(values)).toFixed(0)}% of ${values.length}` : mean(values).toFixed(0)
}

function isAmong({ relevant }: LabelledQuery, { results }: SearchResults, count: number): boolean {
  return results.slice(0, count).some(({ name }) => relevant.has(name))
}

function callsPlatformMissing({ platform = '', toQuery: { unmatched = [] } }: Answered): boolean {
  return platform.split(' ').some((word) => unmatched.includes(word))
}

function warns({ toQuery }: Answered): boolean {
  return toQuery.hint !== undefined
}
