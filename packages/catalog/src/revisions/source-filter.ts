/** The owner's patterns and the switches of a client's file each take tools away from a source. */

import type { Edition, Tool } from '../model/edition.ts'
import type { SourceSettings } from '../model/manifest-schemas.ts'
import { excludesTool, includesTool, matchesPattern } from '../model/pattern.ts'
import { PatternList } from '../model/pattern-list.ts'
import type { Steps } from '../model/steps.ts'

/** Revisions share their editions, so each is matched again only when its filter changes. */
const lastResults = new WeakMap<Edition, { filter: string; tools: readonly Tool[] }>()

export function* filterTools(edition: Edition, settings: SourceSettings): Steps<readonly Tool[]> {
  const { include = [], exclude = [], enabledTools, disabledTools = [] } = settings
  if (include.length + exclude.length + disabledTools.length === 0 && !enabledTools) return edition.tools
  const filter = JSON.stringify([include, exclude, enabledTools, disabledTools])
  const last = lastResults.get(edition)
  if (last?.filter === filter) return last.tools

  const [included, excluded] = [new PatternList(include), new PatternList(exclude)]
  const [enabled, disabled] = [new PatternList(enabledTools), new PatternList(disabledTools)]
  const isKept = (tool: Tool): boolean => {
    if (disabled.some(tool, isIdOf) || (enabledTools && !enabled.some(tool, isIdOf))) return false
    if (isOffByClientsName(disabledTools, tool)) return false
    if (excluded.some(tool, excludesTool)) return false
    return include.length === 0 || included.some(tool, includesTool)
  }
  const tools: Tool[] = []
  for (const tool of edition.tools) {
    if (isKept(tool)) tools.push(tool)
    yield
  }
  lastResults.set(edition, { filter, tools })
  return tools
}

function isIdOf(pattern: string, tool: Tool): boolean {
  return matchesPattern(pattern, tool.original)
}

/** In its rules, a client writes the tool `repo.delete` as `repo_delete`. */
function isOffByClientsName(disabledTools: readonly string[], { original }: Tool): boolean {
  const name = original.replace(/[^\w-]/g, '_')
  return name !== original && disabledTools.some((pattern) => matchesPattern(pattern, name))
}
