/** Which tools a scope would give, before a view or a key is saved with it. */

import { savedViewSchema } from '@toolprism/catalog'
import { inspectView, selectionFor, tokensOf } from '@toolprism/views'
import { z } from 'zod'
import type { Workspace } from '../workspace.ts'
import { matches } from './text-filter.ts'

const { families, groups, include, exclude, readOnly, pinned } = savedViewSchema.shape

export const scopeQuerySchema = z.strictObject({
  families,
  groups,
  include,
  exclude,
  readOnly,
  pinned,
  view: z.string().optional().describe('Only tools that are also in this saved view'),
  filter: z.string().max(200).optional().describe('List only the tools whose names contain all these words'),
  limit: z.int().min(0).max(1000).default(100).describe('Maximum tools to list'),
})

export interface ScopePreview {
  tools: number
  /** How many of them may change something. */
  writes: number
  tokens: number
  toolsInCatalog: number
  /** The first of those that pass the filter, and how many do. */
  listed: { name: string; summary: string; readOnly: boolean }[]
  matching: number
  /** What the scope names that the catalog does not have. */
  warnings: string[]
}

export async function previewScope(
  { reader }: Workspace,
  { view, filter, limit, pinned, ...scope }: z.infer<typeof scopeQuerySchema>,
): Promise<ScopePreview> {
  const catalog = await reader.latest()
  const { tools, bytes } = await selectionFor(catalog, { scope, view }, [])
  const { warnings } = await inspectView(catalog, { ...scope, pinned })
  const matching = tools.filter(({ name }) => matches(filter, name))
  return {
    tools: tools.length,
    writes: tools.filter((tool) => !tool.readOnly).length,
    tokens: tokensOf(bytes),
    toolsInCatalog: catalog.tools.length,
    listed: matching.slice(0, limit).map(({ name, summary, readOnly }) => ({ name, summary, readOnly })),
    matching: matching.length,
    warnings,
  }
}
