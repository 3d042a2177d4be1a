/** Turns a route, a key and a client into a scope and a mode. */
import {
  type Catalog,
  didYouMean,
  getOwn,
  MODES,
  type Mode,
  nearest,
  patternWarnings,
  type SavedView,
  type Scope,
  shorten,
  type Tool,
  ToolprismError,
  TurnQueue,
} from '@toolprism/catalog'
import type { Grants } from '@toolprism/catalog/store'
import { type ClientIdentity, type ClientProfile, overflow, profileOf } from './client-profiles.ts'
import { NO_TOOLS, scopeOfNames, splitNames } from './scope.ts'
import { Selection } from './selection.ts'
import { ToolSet } from './tool-set.ts'

/** The mode that a client gets, once `auto` is decided. */
export type ServedMode = Exclude<Mode, 'auto'>

/** A route under `/mcp`, with its query. */
export interface ViewAddress {
  path: string
  mode?: string | undefined
  family?: string | undefined
}

export interface ViewPlan {
  selection: Selection
  mode: ServedMode
  /** Why the client gets another mode than the route's own. */
  switched?: string | undefined
  profile?: ClientProfile | undefined
  pinned: Tool[]
  /** With neither `call_tool` nor links, a client can reach a cut result only through a listed `read_result`. */
  listsReadResult: boolean
  instructions?: string | undefined
  resultLimit: number
}

export interface PlanSettings {
  profiles: readonly ClientProfile[]
  autoMode: boolean
  resultLimit: number
}

function scopeOfView({ families, groups, include, exclude, readOnly }: SavedView): Scope {
  return { families, groups, include, exclude, readOnly }
}

/** All that a key may use. A key tied to a view that is gone has no tools. */
export function selectionFor(catalog: Catalog, { scope, view }: Pick<Grants, 'scope' | 'view'>): Selection {
  if (view === undefined) return Selection.of(catalog, [scope])
  const saved = getOwn(catalog.manifest.views, view)
  return Selection.of(catalog, [scope, saved ? scopeOfView(saved) : NO_TOOLS])
}

export function planView(
  permitted: Selection,
  address: ViewAddress,
  client: ClientIdentity,
  settings: PlanSettings & { hasResultLinks: boolean },
): ViewPlan {
  const route = resolveRoute(permitted, address.path)
  const narrowing = splitNames(address.family)
  permitted.requireNames(narrowing)
  const selection = route.selection.narrowedTo(scopeOfNames(narrowing))
  const asked = address.mode === undefined ? (route.mode ?? 'auto') : modeNamed(address.mode)

  const profile = profileOf(client, settings.profiles)
  const wanted = asked === 'auto' ? 'list' : asked
  const needsReadResult = !settings.hasResultLinks && selection.tools.length > 0
  let switched: string | undefined
  if (profile && settings.autoMode && asked === 'auto') {
    const builtInTools = needsReadResult ? 1 : 0
    switched = overflow(profile, { tools: selection.tools.length, builtInTools, bytes: selection.bytes })
  } else if (asked === 'progressive' && profile?.refreshes === false) {
    switched = `${profile.name} does not refresh its list`
  }
  const mode = switched ? 'agent' : wanted
  return {
    selection,
    mode,
    switched,
    profile,
    pinned: [...new Set(route.pinned)].flatMap((name) => selection.tool(name) ?? []),
    listsReadResult: needsReadResult && mode !== 'agent',
    instructions: route.instructions,
    resultLimit: Math.min(settings.resultLimit, profile?.resultBytes ?? Infinity),
  }
}

function modeNamed(name: string): Mode {
  const mode = MODES.find((candidate) => candidate === name)
  if (!mode) throw new ToolprismError('invalid', `The mode must be one of ${MODES.join(', ')}.`)
  return mode
}

/** The modes that have a route of their own, such as `/mcp/agent`. */
export const MODES_WITH_ROUTES: readonly Mode[] = MODES.filter((mode) => mode !== 'auto' && mode !== 'list')

type Route = { selection: Selection } & Pick<SavedView, 'mode' | 'pinned' | 'instructions'>

function resolveRoute(permitted: Selection, path: string): Route {
  const [, kind, name, group, ...rest] = path.split('/').filter(Boolean)
  if (kind === undefined) return { selection: permitted }
  const mode = MODES_WITH_ROUTES.find((candidate) => candidate === kind)
  if (mode && !name) return { selection: permitted, mode }
  if (kind === 'view' && name && !group) return savedRoute(permitted, name)
  const families = splitNames(name)
  if (kind === 'family' && families.length > 0 && rest.length === 0) {
    const names = families.map((family) => (group ? `${family}/${group}` : family))
    return { selection: permitted.narrowedToNames(names) }
  }
  const modeRoutes = MODES_WITH_ROUTES.map((routed) => `/mcp/${routed}`).join(', ')
  const routes = `/mcp, ${modeRoutes}, /mcp/family/NAME and /mcp/view/NAME`
  throw new ToolprismError('not_found', `There is no such route. The MCP routes are ${routes}.`)
}

/** Looks at no other view, so it costs the same however many there are. */
function savedRoute(permitted: Selection, name: string): Route {
  const { views } = permitted.catalog.manifest
  const view = getOwn(views, name)
  if (!view || !existsFor(permitted, view)) {
    const near = nearest(name, Object.keys(views))
    const hint = didYouMean(
      name,
      near.filter((other) => existsFor(permitted, views[other] ?? NO_TOOLS)),
    )
    throw new ToolprismError('not_found', `There is no saved view "${shorten(name, 80)}".${hint}`)
  }
  // Instructions speak of the whole view, so a caller who has only a part of it does not get them.
  const isWhole = permitted.set.contains(ToolSet.of(permitted.catalog, scopeOfView(view)))
  return {
    selection: permitted.narrowedTo(scopeOfView(view)),
    mode: view.mode,
    pinned: view.pinned,
    instructions: isWhole ? view.instructions : undefined,
  }
}

/** A view whose tools are all out of a caller's reach does not exist for that caller. */
function existsFor({ catalog, set }: Selection, view: SavedView): boolean {
  const ofView = ToolSet.of(catalog, scopeOfView(view))
  return ofView.isEmpty || !ofView.and(set).isEmpty
}

/** Shared, so that many lists of views at once take no more of the event loop than one. */
const listingTurns = new TurnQueue()

/** The names of the saved views that hold a permitted tool, or one that also passes `test`. */
export async function savedViewsWith(
  permitted: Selection,
  test?: (tool: Tool) => boolean,
): Promise<string[]> {
  const { catalog, set } = permitted
  const wanted = test ? set.and(ToolSet.where(catalog, test)) : set
  const names: string[] = []
  for (const [name, view] of Object.entries(catalog.manifest.views)) {
    await listingTurns.wait()
    if (!ToolSet.of(catalog, scopeOfView(view)).and(wanted).isEmpty) names.push(name)
  }
  return names
}

/** What a saved view names that the catalog does not have. */
export function viewWarnings(catalog: Catalog, view: SavedView): string[] {
  const selection = Selection.of(catalog, [scopeOfView(view)])
  const pinnedOutside = (view.pinned ?? []).filter((tool) => !selection.tool(tool))
  return [
    ...Selection.of(catalog, []).unknownNames([...(view.families ?? []), ...(view.groups ?? [])]),
    ...patternWarnings(view, catalog.tools, catalog.families),
    ...pinnedOutside.map((tool) => `The pinned tool ${tool} is not in this view, so it is not listed.`),
  ]
}
