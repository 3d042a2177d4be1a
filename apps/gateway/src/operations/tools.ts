import type { Catalog, Tool } from '@toolprism/catalog'
import { Selection, scopeOfNames, splitNames } from '@toolprism/views'

export interface ToolRow extends Pick<Tool, 'name' | 'source' | 'family' | 'group'> {
  original: string | null
  method: string | null
  path: string | null
}

/** `family` is one or more names, each a family or `family/group`. */
export function toolsIn(catalog: Catalog, family: string | undefined): readonly Tool[] {
  const everything = Selection.of(catalog, [])
  const names = splitNames(family)
  everything.requireNames(names)
  return everything.narrowedTo(scopeOfNames(names)).tools
}

export function toolRow({ name, source, family, group, original, method, path }: Tool): ToolRow {
  return {
    name,
    source,
    family,
    group,
    original: original || null,
    method: method || null,
    path: path || null,
  }
}
