/**
 * A pattern matches more labels than it did in format 1, and some tools are now in another family.
 * Each function here changes a stored scope in place, so that it gives no tool that it did not give.
 */
import {
  excludesTool,
  type FamilyNames,
  identityKey,
  includesTool,
  matchesPattern,
  type Patterns,
  type Scope,
  type Tool,
  withoutLabelPrefix,
} from '@toolprism/catalog'
import { permits } from '@toolprism/views'

/** One tool, as format 1 had it and as it is now. */
export interface ToolPair {
  before: Tool
  after: Tool
}

/** Only a step that was interrupted and now runs again meets these. */
const isRewritten = (pattern: string): boolean => withoutLabelPrefix(pattern) !== pattern

/** A source serves exactly the tools that it did. */
export function keepSourceFilter(filter: Patterns, pairs: ToolPair[]): void {
  const keep = (pattern: string, matchesNow: (pattern: string, tool: Tool) => boolean): string[] => {
    const matchedBefore = (tool: Tool): boolean =>
      [tool.name, tool.original, identityKey(tool), `${tool.family}/${tool.group}`].some((label) =>
        matchesPattern(pattern, label),
      )
    const isSame = pairs.every(({ before, after }) => matchedBefore(before) === matchesNow(pattern, after))
    if (isSame || isRewritten(pattern)) return [pattern]
    const narrow = [`name:${pattern}`]
    if (pairs.some(({ after }) => matchesNow(`id:${pattern}`, after))) narrow.push(`id:${pattern}`)
    const missed = pairs.filter(
      ({ before, after }) => matchedBefore(before) && !narrow.some((one) => matchesNow(one, after)),
    )
    return [...narrow, ...missed.map(byName)]
  }
  if (filter.include) filter.include = filter.include.flatMap((pattern) => keep(pattern, includesTool))
  if (filter.exclude) filter.exclude = filter.exclude.flatMap((pattern) => keep(pattern, excludesTool))
}

/** A view's include matched only names. Its exclude is left to match more: `DELETE *` now does what it says. */
export function keepViewIncludes(view: Patterns, pairs: ToolPair[], families: FamilyNames): void {
  if (!view.include) return
  view.include = view.include.map((pattern) => {
    const isGained = ({ after }: ToolPair): boolean =>
      includesTool(pattern, after, families) && !matchesPattern(pattern, after.name)
    return !isRewritten(pattern) && pairs.some(isGained) ? `name:${pattern}` : pattern
  })
}

/** Leaves out each tool that would enter the scope only by its new family. Returns whether there was one. */
export function excludeMovedTools(scope: Scope, pairs: ToolPair[], families: FamilyNames): boolean {
  const isPermitted = permits(scope, families)
  const gained = pairs
    .filter(({ before, after }) => before.family !== after.family)
    .filter(({ before, after }) => isPermitted(after) && !isPermitted(before))
  if (gained.length > 0) scope.exclude = [...(scope.exclude ?? []), ...gained.map(byName)]
  return gained.length > 0
}

function byName({ after }: ToolPair): string {
  return `name:${after.name}`
}
