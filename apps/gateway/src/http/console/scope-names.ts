import { listFamilies } from '@toolprism/views'
import { z } from 'zod'
import type { ApiRequest } from '../api/endpoint.ts'
import { matches } from './text-filter.ts'

export const scopeNamesSchema = z.strictObject({
  of: z.enum(['families', 'tools', 'both']),
  filter: z.string().max(500).optional(),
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
  input: { of, filter },
}: ApiRequest<z.infer<typeof scopeNamesSchema>>): Promise<{ names: ScopeName[] }> {
  const { selection } = (await gateway.view(context)).plan
  const families = of === 'tools' ? [] : listFamilies(selection, '')
  const all: ScopeName[] = [
    ...families.map(({ name, title, tools }) => ({ name, about: title, tools })),
    ...families.flatMap((family) =>
      family.groups.map(({ name, tools }) => ({
        name: `${family.name}/${name}`,
        about: family.title,
        tools,
      })),
    ),
  ]
  const names = all.filter(({ name, about }) => matches(filter, name, about)).slice(0, MAX_NAMES)
  for (const { name, summary } of of === 'families' ? [] : selection.tools) {
    if (names.length === MAX_NAMES) break
    if (matches(filter, name)) names.push({ name, about: summary })
  }
  return { names }
}
