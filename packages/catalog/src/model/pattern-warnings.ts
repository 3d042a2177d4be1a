import type { Tool } from './edition.ts'
import type { SourceSettings } from './manifest-schemas.ts'
import {
  excludesTool,
  type FamilyNames,
  includesTool,
  matchesPattern,
  type Patterns,
  picksOneEndpoint,
} from './pattern.ts'
import { PatternList } from './pattern-list.ts'
import type { Steps } from './steps.ts'

/** A sentence for each pattern that matches no tool, or that is an id which has moved to another endpoint. */
export function* patternWarnings(
  { include = [], exclude = [], readOnlyTools = [] }: Patterns & Pick<SourceSettings, 'readOnlyTools'>,
  tools: readonly Tool[],
  families?: FamilyNames,
): Steps<string[]> {
  if (include.length + exclude.length + readOnlyTools.length === 0) return []
  const renumbered = tools.filter((tool) => tool.heldIds && !tool.heldIds.includes(tool.original))
  const warn = (list: string, pattern: string, unmatched: ReadonlySet<string>): string[] => {
    const start = `The ${list} pattern "${pattern}"`
    const id = pattern.replace(/^id:/, '')
    const taker = picksOneEndpoint(pattern) && renumbered.find(({ original }) => matchesPattern(id, original))
    if (!taker) return unmatched.has(pattern) ? [`${start} matches no tool.`] : []
    const outcome = list === 'exclude' ? 'leaves out both' : 'still stands for the first'
    return [
      `${start} is an id that has moved from one endpoint to another (${taker.name}), and ${outcome}. Write a tool's name instead.`,
    ]
  }
  const idleIncludes = yield* unmatchedOf(include, tools, (pattern, tool) =>
    includesTool(pattern, tool, families),
  )
  const idleExcludes = yield* unmatchedOf(exclude, tools, excludesTool)
  const idleMarks = yield* unmatchedOf(readOnlyTools, tools, includesTool)
  return [
    ...include.flatMap((pattern) => warn('include', pattern, idleIncludes)),
    ...exclude.flatMap((pattern) => warn('exclude', pattern, idleExcludes)),
    ...readOnlyTools.flatMap((pattern) => warn('read-only', pattern, idleMarks)),
  ]
}

function* unmatchedOf(
  patterns: readonly string[],
  tools: readonly Tool[],
  matches: (pattern: string, tool: Tool) => boolean,
): Steps<Set<string>> {
  const unmatched = new Set(patterns)
  const list = new PatternList(patterns)
  const strikeOff = (pattern: string, tool: Tool): boolean => {
    if (unmatched.has(pattern) && matches(pattern, tool)) unmatched.delete(pattern)
    return false
  }
  for (const tool of tools) {
    if (unmatched.size === 0) break
    list.some(tool, strikeOff)
    yield
  }
  return unmatched
}
