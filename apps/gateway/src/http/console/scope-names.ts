import { groupBy, type Tool, ToolprismError } from '@toolprism/catalog'
import { listFamilies, type Selection } from '@toolprism/views'
import { z } from 'zod'
import { matches } from '../../operations/text-filter.ts'
import { sourceNamed } from '../../workspace.ts'
import type { ApiRequest } from '../api/endpoint.ts'

export const scopeNamesSchema = z.strictObject({
  of: z.enum(['families', 'tools', 'both']),
  filter: z.string().max(500).optional(),
  /** Only what this source has, also what its filters leave out. */
  source: z.string().optional(),
})

export interface ScopeName {
  name: string
  /** A family's title, or a tool's summary. */
  about: string
  /** For a family or a group. */
  tools?: number
}

const MAX_NAMES = 50

/** The first families, groups and tools that pass a filter, for a picker. */
export async function scopeNames({
  gateway,
  context,
  input: { of, filter, source },
}: ApiRequest<z.infer<typeof scopeNamesSchema>>): Promise<{ names: ScopeName[] }> {
  if (source && !context.caller.admin)
    throw new ToolprismError('forbidden', "Only an admin may see all of a source's tools.")
  const { selection } = (await gateway.view(context)).plan
  const { tools } = source ? sourceNamed(selection.catalog, source).edition : selection
  const parts = of === 'tools' ? [] : source ? partsOfTools(tools) : partsOfSelection(selection)
  const names = parts.filter(({ name, about }) => matches(filter, name, about)).slice(0, MAX_NAMES)
  for (const { name, summary } of of === 'families' ? [] : tools) {
    if (names.length === MAX_NAMES) break
    if (matches(filter, name)) names.push({ name, about: summary })
  }
  return { names }
}

function partsOfSelection(selection: Selection): ScopeName[] {
  const families = listFamilies(selection, '')
  return [
    ...families.map(({ name, title, tools }) => ({ name, about: title, tools })),
    ...families.flatMap((family) =>
      family.groups.map(({ name, tools }) => ({
        name: `${family.name}/${name}`,
        about: family.title,
        tools,
      })),
    ),
  ]
}

function partsOfTools(tools: readonly Tool[]): ScopeName[] {
  const families = groupBy(tools, ({ family }) => family)
  const groups = groupBy(tools, ({ family, group }) => `${family}/${group}`)
  return [...families, ...groups].map(([name, { length }]) => ({ name, about: '', tools: length }))
}
