import { createHash } from 'node:crypto'
import { existsSync, readdirSync } from 'node:fs'
import { join } from 'node:path'
import { type BenchCatalog, linesOf, standardCatalog, toolListCatalog } from './catalogs.ts'

/** The set that is about the large catalog. */
export const LARGE = 'large'

interface Line {
  query: string
  kind?: string
  /** What a user asked, for which a model then wrote `query`. */
  request?: string
  /** The words of the query that name its platform. Empty if it names none. */
  platform?: string
  relevant: string[]
}

export interface LabelledQuery extends Omit<Line, 'relevant'> {
  /** Tool names. Any of them is a hit. */
  relevant: ReadonlySet<string>
  /** False if it asks for what the catalog cannot do. */
  isAnswerable: boolean
  /** Two in five queries, by their hash. Do not look at their failures when you tune. */
  heldOut: boolean
}

export interface QuerySet {
  name: string
  catalog: BenchCatalog
  /** The answerable ones. */
  queries: LabelledQuery[]
}

/** Each subfolder with a `dev.jsonl` is a set. One without a `tools.json` is about the standard catalog. */
export function readSets(folder: string, documentsFolder: () => string): QuerySet[] {
  const names = readdirSync(folder).filter(
    (name) => name !== LARGE && existsSync(join(folder, name, 'dev.jsonl')),
  )
  return names.sort().map((name) => {
    const tools = join(folder, name, 'tools.json')
    const catalog = existsSync(tools) ? toolListCatalog(tools) : standardCatalog(documentsFolder())
    const files = readdirSync(join(folder, name)).filter((file) => /^dev.*\.jsonl$/.test(file))
    const queries = files.flatMap((file) => readQueries(join(folder, name, file), catalog))
    return { name, catalog, queries: queries.filter(({ isAnswerable }) => isAnswerable) }
  })
}

export function readQueries(file: string, { documents }: BenchCatalog): LabelledQuery[] {
  const byLabel = new Map<string, string[]>()
  for (const { name, original, source, method, path } of documents) {
    const label = method ? `${source} ${method} ${path}` : original
    byLabel.set(label, [...(byLabel.get(label) ?? []), name])
  }
  return linesOf(file).map((text) => {
    const line: Line = JSON.parse(text)
    const names = line.relevant.flatMap((label) => byLabel.get(label) ?? [])
    const isAnswerable = line.relevant.length > 0
    if (isAnswerable && names.length === 0)
      console.error(`No tool has the label ${line.relevant[0]}, so its query counts as a miss.`)
    const heldOut = createHash('sha256').update(line.query).digest().readUInt8(0) % 5 < 2
    return { ...line, relevant: new Set(names), isAnswerable, heldOut }
  })
}
