/** Scores search on the owner's own queries. */
import {
  didYouMean,
  identityKey,
  pace,
  parseDocument,
  ToolprismError,
  throwWithPrefix,
  withoutFence,
} from '@toolprism/catalog'
import { z } from 'zod'
import { parseInput } from '../../config/parse-input.ts'
import type { Gateway } from '../../gateway.ts'

const DEPTH = 10
const BLANK_OR_COMMENT = /^\s*(#|\/\/|$)/

export const labelledQuerySchema = z.object({
  query: z.string().trim().min(1).max(2000).describe('A search query'),
  relevant: z
    .union([z.string(), z.array(z.string()).min(1)], 'must be a tool, or a list of tools')
    .describe('The tools that it should find'),
})
type LabelledQuery = z.infer<typeof labelledQuerySchema>

export interface Score {
  queries: number
  /** Mean reciprocal rank within the first ten results. */
  mrr: number
  hitAt1: number
  hitAt5: number
  /** Queries whose first result is not a relevant tool. `rank` is null past the first ten. */
  misses: { query: string; rank: number | null; first: string | null }[]
  warnings: string[]
}

/** One JSON object a line, or a JSON or YAML list of them. */
export function parseQueries(text: string, filename: string): LabelledQuery[] {
  const lines = withoutFence(text).split(/\r\n?|\n/)
  const firstLine = lines.find((line) => !BLANK_OR_COMMENT.test(line)) ?? ''
  if (!firstLine.trimStart().startsWith('{'))
    return parseInput(z.array(labelledQuerySchema).min(1), parseDocument(text, filename))
  return lines.flatMap((line, index) => {
    if (BLANK_OR_COMMENT.test(line)) return []
    try {
      return parseInput(labelledQuerySchema, parseLine(line))
    } catch (error) {
      return throwWithPrefix(`line ${index + 1}:`, error)
    }
  })
}

function parseLine(line: string): unknown {
  try {
    return parseDocument(line.trimEnd().replace(/,$/, ''), 'line.json')
  } catch (error) {
    if (!(error instanceof ToolprismError)) throw error
    throw new ToolprismError('invalid', 'it is not one whole JSON object.')
  }
}

/** A label is a tool's name, its original name, or `<source> <METHOD> <path>`. */
export async function scoreQueries(
  { catalog, search }: Gateway,
  queries: readonly LabelledQuery[],
  signal?: AbortSignal,
): Promise<Score> {
  const yieldNow = pace(signal)
  const labelsOf = new Map(
    catalog.tools.map((tool) => [
      tool.name,
      [tool.name, tool.original, `${tool.source} ${identityKey(tool)}`],
    ]),
  )
  const known = new Set([...labelsOf.values()].flat())
  const unknown = new Set(queries.flatMap(({ relevant }) => relevant).filter((label) => !known.has(label)))

  const ranked: Score['misses'] = []
  for (const { query, relevant } of queries) {
    const { hits } = await search.search(catalog, {
      query,
      limit: DEPTH,
      allows: (name) => labelsOf.has(name),
    })
    const index = hits.findIndex(({ name }) =>
      [relevant].flat().some((label) => labelsOf.get(name)?.includes(label)),
    )
    ranked.push({ query, rank: index < 0 ? null : index + 1, first: hits[0]?.name ?? null })
    await yieldNow()
  }
  const mean = (of: (rank: number) => number): number =>
    ranked.reduce((sum, { rank }) => sum + of(rank ?? Infinity), 0) / ranked.length
  return {
    queries: ranked.length,
    mrr: mean((rank) => 1 / rank),
    hitAt1: mean((rank) => Number(rank === 1)),
    hitAt5: mean((rank) => Number(rank <= 5)),
    misses: ranked.filter(({ rank }) => rank !== 1),
    warnings: [...unknown]
      .slice(0, 20)
      .map((label) => `No tool has the label "${label}".${didYouMean(label, labelsOf.keys())}`),
  }
}
