/**
 * A stored `name:P` is narrower than the `P` of a catalog file. A file is applied again at each start, with nobody
 * watching, so it never widens such a pattern.
 */

import { type Catalog, getOwn, includesTool, type Patterns } from '@toolprism/catalog'
import type { InputProblem } from '../changes/change-report.ts'
import type { CatalogFile } from './file-schema.ts'

/** Changes the patterns of `file` in place. Returns a note for each one that stays narrow. */
export function keepNarrowPatterns(file: CatalogFile, catalog: Catalog): InputProblem[] {
  const notes: InputProblem[] = []
  const keep = (entry: string, list: keyof Patterns, declared: Patterns, stored: Patterns = {}): void => {
    const written = declared[list]
    if (!written) return
    const dropped = (stored[list] ?? []).filter((pattern) => !written.includes(pattern))
    declared[list] = written.flatMap((pattern) => {
      if (!dropped.includes(`name:${pattern}`)) return pattern
      const kept = dropped.filter((narrow) => standsFor(narrow, pattern, list, catalog))
      notes.push({
        input: `a wider pattern in ${entry}`,
        reason:
          `"${pattern}" stays ${kept.map((name) => `"${name}"`).join(', ')}. Write that in the file. ` +
          `To widen it, give --${list} to "toolprism view set" or "toolprism configure".`,
      })
      return kept
    })
  }
  const { views, sources } = catalog.manifest
  for (const [name, view] of Object.entries(file.views ?? {}))
    keep(`views.${name}`, 'include', view, getOwn(views, name))
  for (const [name, source] of Object.entries(file.sources ?? {})) {
    const stored = getOwn(sources, name)?.settings
    keep(`sources.${name}`, 'include', source, stored)
    keep(`sources.${name}`, 'exclude', source, stored)
  }
  return notes
}

/** Whether a stored pattern is a part of what `pattern` was narrowed to. An exclusion by name is kept in any case. */
function standsFor(stored: string, pattern: string, list: keyof Patterns, catalog: Catalog): boolean {
  if (stored === `name:${pattern}` || stored === `id:${pattern}`) return true
  if (!stored.startsWith('name:')) return false
  const tool = catalog.tool(stored.slice('name:'.length))
  return list === 'exclude' || (tool !== undefined && includesTool(pattern, tool))
}
