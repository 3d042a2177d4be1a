import {
  digest,
  excludesTool,
  type FamilyNames,
  includesTool,
  PatternList,
  type Scope,
  type Tool,
} from '@toolprism/catalog'

/**
 * The one test of "may this caller use this tool here?". The route, a saved view and the key each give a scope.
 * The test costs about the same for each tool, however long the scope's lists are.
 */
export function permits(scope: Scope, allFamilies: FamilyNames): (tool: Tool) => boolean {
  const { families = [], groups = [], include = [], exclude, readOnly } = scope
  const namesEverything = families.length + groups.length + include.length === 0
  const [namedFamilies, namedGroups] = [new Set(families), new Set(groups)]
  const familiesWithGroups = familiesOfGroups(scope)
  const [included, excluded] = [new PatternList(include), new PatternList(exclude)]
  const includes = (pattern: string, tool: Tool): boolean => includesTool(pattern, tool, allFamilies)

  const isNamed = (tool: Tool): boolean =>
    namesEverything ||
    namedFamilies.has(tool.family) ||
    (familiesWithGroups.has(tool.family) && namedGroups.has(`${tool.family}/${tool.group}`)) ||
    included.some(tool, includes)
  return (tool) => (!readOnly || tool.readOnly) && isNamed(tool) && !excluded.some(tool, excludesTool)
}

const keys = new WeakMap<Scope, string>()

/** Short, and the same for equal scopes. */
export function keyOf(scope: Scope): string {
  const key = keys.get(scope) ?? digest(JSON.stringify(scope), 32)
  keys.set(scope, key)
  return key
}

export function hasPatterns({ include = [], exclude = [] }: Scope): boolean {
  return include.length + exclude.length > 0
}

/** Tells of a family whether `permits` gives one answer for all of its tools. */
export function goesByFamily(scope: Scope): (family: string) => boolean {
  if (scope.readOnly || hasPatterns(scope)) return () => false
  const divided = familiesOfGroups(scope)
  return (family) => !divided.has(family)
}

function familiesOfGroups({ groups = [] }: Scope): Set<string | undefined> {
  return new Set(groups.map((name) => name.split('/')[0]))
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
