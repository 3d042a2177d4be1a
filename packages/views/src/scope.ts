import { excludesTool, type FamilyNames, includesTool, type Scope, type Tool } from '@toolprism/catalog'

/** The one test of "may this caller use this tool here?". The route, a saved view and the key each give a scope. */
export function permits(scopes: readonly Scope[], tool: Tool, allFamilies: FamilyNames): boolean {
  return scopes.every((scope) => within(scope, tool, allFamilies))
}

function within(
  { families = [], groups = [], include = [], exclude = [], readOnly }: Scope,
  tool: Tool,
  allFamilies: FamilyNames,
): boolean {
  if (readOnly && !tool.readOnly) return false
  if (exclude.some((pattern) => excludesTool(pattern, tool))) return false
  if (families.length + groups.length + include.length === 0) return true
  return (
    families.includes(tool.family) ||
    groups.includes(`${tool.family}/${tool.group}`) ||
    include.some((pattern) => includesTool(pattern, tool, allFamilies))
  )
}

export const NO_TOOLS: Scope = { exclude: ['*'] }

/** The scope of names as people give them: `github` is a family and `github/issues` a group. */
export function scopeOfNames(names: readonly string[]): Scope {
  return {
    families: names.filter((name) => !name.includes('/')).sort(),
    groups: names.filter((name) => name.includes('/')).sort(),
  }
}

/** Splits `a,b`. */
export function splitNames(text: string | undefined): string[] {
  return [...new Set((text ?? '').split(',').map((name) => name.trim()))].filter(Boolean)
}
