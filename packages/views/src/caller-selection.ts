/** What a caller may use, whatever the route. */
import { CallerRules, type Catalog, pace, type Scope, type Turn } from '@toolprism/catalog'
import type { Grants } from '@toolprism/catalog/store'
import { scopeOfViewNamed } from './saved-views.ts'
import { unionOf } from './scope.ts'
import { Selection } from './selection.ts'
import { undeniedTools } from './undenied-tools.ts'

type KeyScope = Pick<Grants, 'scope' | 'view'> & { addedViews?: string[] | undefined }

/** All of these must permit a tool, for the key to use it. */
export function scopesOf(catalog: Catalog, { scope, view, addedViews = [] }: KeyScope): Scope[] {
  const own = unionOf([scope, ...addedViews.map((name) => scopeOfViewNamed(catalog, name))])
  return view === undefined ? [own] : [own, scopeOfViewNamed(catalog, view)]
}

/** All that a caller may use. `names` are those by which rules know it. */
export async function selectionFor(
  catalog: Catalog,
  grants: KeyScope,
  names: readonly string[],
  turn: Turn = pace(),
): Promise<Selection> {
  const rules = CallerRules.of(catalog, names)
  const undenied = rules.hasDenials ? await undeniedTools(catalog, rules, turn) : undefined
  return Selection.inTurns(catalog, scopesOf(catalog, grants), turn, undenied)
}
