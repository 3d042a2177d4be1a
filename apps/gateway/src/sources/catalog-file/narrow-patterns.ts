/**
 * A stored `name:P` is narrower than the `P` of a catalog file. A file is applied again at each start, with nobody
 * watching, so it never widens such a pattern.
 */

import { type Catalog, getOwn, matchesTool, type Scope } from '@toolprism/catalog'
import type { InputProblem } from '../changes/change-report.ts'
import type { CatalogFile } from './file-schema.ts'

/** Changes the include patterns of `file` in place. Returns a note for each one that stays narrow. */
export function keepNarrowPatterns(file: CatalogFile, catalog: Catalog): InputProblem[] {
  const notes: InputProblem[] = []
  const keep = (entry: string, declared: Pick<Scope, 'include'>, stored: string[] = []): void => {
    if (!declared.include) return
    const written = declared.include
    declared.include = written.flatMap((pattern) => {
      const narrow = `name:${pattern}`
      if (!stored.includes(narrow) || written.includes(narrow)) return pattern
      const kept = [narrow, ...namedToolsMatching(pattern, stored, catalog).filter((name) => name !== narrow)]
      notes.push({
        input: `a wider pattern in ${entry}`,
        reason:
          `"${pattern}" stays ${kept.map((name) => `"${name}"`).join(', ')}. Write that in the file. ` +
          'To widen it, give --include to "toolprism view set" or "toolprism configure".',
      })
      return kept
    })
  }
  const { views, sources } = catalog.manifest
  for (const [name, view] of Object.entries(file.views ?? {}))
    keep(`views.${name}`, view, getOwn(views, name)?.include)
  for (const [name, source] of Object.entries(file.sources ?? {}))
    keep(`sources.${name}`, source, getOwn(sources, name)?.settings.include)
  return notes
}

/** The stored patterns that each name one tool which `pattern` matches. */
function namedToolsMatching(pattern: string, stored: string[], catalog: Catalog): string[] {
  return stored.filter((named) => {
    const tool = named.startsWith('name:') ? catalog.tool(named.slice('name:'.length)) : undefined
    return tool !== undefined && matchesTool(pattern, tool)
  })
}
