/** What a saved view holds, and for whom it exists. */

import {
  type Catalog,
  didYouMean,
  getOwn,
  nearest,
  patternWarnings,
  runInTurns,
  type SavedView,
  type Scope,
  shorten,
  ToolprismError,
  TurnQueue,
} from '@toolprism/catalog'
import { NO_TOOLS } from './scope.ts'
import { Selection } from './selection.ts'
import { ToolSet } from './tool-set.ts'

/** Shared, so that many lists of views at once take no more of the event loop than one. */
const listingTurns = new TurnQueue()
const listingTurn = (): Promise<void> => listingTurns.wait()

/** One scope for each view, so that its key is computed once. */
const scopes = new WeakMap<SavedView, Scope>()

/** A view that is gone has no tools. */
export function scopeOfView(view: SavedView = NO_TOOLS): Scope {
  const { families, groups, include, exclude, readOnly } = view
  const scope = scopes.get(view) ?? { families, groups, include, exclude, readOnly }
  scopes.set(view, scope)
  return scope
}

export function scopeOfViewNamed({ manifest }: Catalog, name: string): Scope {
  return scopeOfView(getOwn(manifest.views, name))
}

/** Undefined also for a view whose tools are all out of the caller's reach. It looks at no other view. */
export function findView({ catalog, set }: Selection, name: string): SavedView | undefined {
  const view = getOwn(catalog.manifest.views, name)
  const ofView = view && ToolSet.of(catalog, scopeOfView(view))
  return ofView && (ofView.isEmpty || !ofView.and(set).isEmpty) ? view : undefined
}

export function viewsNamedLike({ manifest }: Catalog, name: string): string[] {
  return nearest(name, Object.keys(manifest.views))
}

export function noSuchView(permitted: Selection, name: string): ToolprismError {
  const near = viewsNamedLike(permitted.catalog, name).filter((other) => findView(permitted, other))
  return new ToolprismError(
    'not_found',
    `There is no saved view "${shorten(name, 80)}".${didYouMean(name, near)}`,
  )
}

/** The names of the saved views that hold a permitted tool, or one of that source. */
export async function savedViewsWith({ catalog, set }: Selection, source?: string): Promise<string[]> {
  const wanted = source === undefined ? set : set.and(ToolSet.ofSource(catalog, source))
  const names: string[] = []
  for (const [name, view] of Object.entries(catalog.manifest.views)) {
    await listingTurn()
    const ofView = await ToolSet.inTurns(catalog, scopeOfView(view), listingTurn)
    if (!ofView.and(wanted).isEmpty) names.push(name)
  }
  return names
}

/** A view's tools, and what it names that the catalog does not have. Requests are served meanwhile. */
export async function inspectView(
  catalog: Catalog,
  view: SavedView,
): Promise<{ selection: Selection; warnings: string[] }> {
  await listingTurn()
  const selection = await Selection.inTurns(catalog, [scopeOfView(view)], listingTurn)
  const pinnedOutside = (view.pinned ?? []).filter((tool) => !selection.tool(tool))
  const warnings = [
    ...Selection.of(catalog, []).unknownNames([...(view.families ?? []), ...(view.groups ?? [])]),
    ...(await runInTurns(patternWarnings(view, catalog.tools, catalog.families), listingTurn)),
    ...pinnedOutside.map((tool) => `The pinned tool ${tool} is not in this view, so it is not listed.`),
  ]
  return { selection, warnings }
}
