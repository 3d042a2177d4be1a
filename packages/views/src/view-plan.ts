/** Turns a route, a key and a client into a scope and a mode. */
import {
  type CallerRules,
  MODES,
  type Mode,
  type SavedView,
  type Tool,
  ToolprismError,
  type Turn,
} from '@toolprism/catalog'
import { type ClientIdentity, type ClientProfile, overflow, profileOf } from './client-profiles.ts'
import { findView, noSuchView, scopeOfView, scopeOfViewNamed, viewsNamedLike } from './saved-views.ts'
import { scopeOfNames, splitNames } from './scope.ts'
import { SCRIPT_TOOL, type ScriptTerms } from './script-tool.ts'
import type { Selection } from './selection.ts'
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
  /** With no `call_tool`, `run_script` or links, a client can reach a cut result only through a listed `read_result`. */
  listsReadResult: boolean
  instructions?: string | undefined
  /** Whether the route is one of a mode, such as `/mcp/agent`. What such a route says has a fixed size. */
  isBrief: boolean
  resultLimit: number
  /** The value of `--max-server-text`. */
  maxServerText: number
  /** Undefined if scripts are turned off. */
  scripts?: ScriptTerms | undefined
  rules: CallerRules
  /** The value of `--ask`. */
  ask?: string | undefined
}

export interface PlanSettings extends Pick<ViewPlan, 'scripts' | 'ask' | 'maxServerText'> {
  profiles: readonly ClientProfile[]
  autoMode: boolean
  resultLimit: number
}

/** Matches a route's patterns in turns, so that `planView` finds them ready. */
export async function matchRoute(permitted: Selection, path: string, turn: Turn): Promise<void> {
  const { catalog } = permitted
  const name = savedViewAt(path)
  if (name === undefined) return
  const match = (view: string): Promise<unknown> =>
    ToolSet.inTurns(catalog, scopeOfViewNamed(catalog, view), turn)
  await match(name)
  if (!findView(permitted, name)) for (const other of viewsNamedLike(catalog, name)) await match(other)
}

/** What a caller has at a route. Throws `not_found` for a route that does not exist for them. */
export function selectionAt(permitted: Selection, path: string): Selection {
  return resolveRoute(permitted, path).selection
}

export function planView(
  permitted: Selection,
  address: ViewAddress,
  client: ClientIdentity,
  settings: PlanSettings & { hasResultLinks: boolean; rules: CallerRules },
): ViewPlan {
  const route = resolveRoute(permitted, address.path)
  let { selection } = route
  if (address.family) {
    const narrowing = splitNames(address.family)
    permitted.requireNames(narrowing)
    selection = selection.narrowedTo(scopeOfNames(narrowing))
  }
  const asked = address.mode === undefined ? (route.mode ?? 'auto') : modeNamed(address.mode)

  const profile = profileOf(client, settings.profiles)
  const wanted = asked === 'auto' ? 'list' : asked
  const needsReadResult = !settings.hasResultLinks && selection.size > 0
  let switched: string | undefined
  if (profile && settings.autoMode && asked === 'auto') {
    const builtInTools = needsReadResult ? 1 : 0
    switched = overflow(profile, { tools: selection.size, builtInTools, bytes: selection.bytes })
  } else if (asked === 'progressive' && profile?.refreshes === false) {
    switched = `${profile.name} does not refresh its list`
  } else if (asked === 'code' && !settings.scripts) {
    switched = 'scripts are turned off (--no-scripts)'
  }
  const mode = switched ? 'agent' : wanted
  const pinned = [...new Set(route.pinned)].filter((name) => mode !== 'code' || name !== SCRIPT_TOOL)
  return {
    selection,
    mode,
    switched,
    profile,
    pinned: pinned.flatMap((name) => selection.tool(name) ?? []),
    listsReadResult: needsReadResult && mode !== 'agent' && mode !== 'code',
    scripts: settings.scripts,
    rules: settings.rules,
    ask: settings.ask,
    maxServerText: settings.maxServerText,
    instructions: route.instructions,
    isBrief: route.isBrief === true,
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

type Route = { selection: Selection; isBrief?: true } & Pick<SavedView, 'mode' | 'pinned' | 'instructions'>

function savedViewAt(path: string): string | undefined {
  if (!path.includes('/view/')) return undefined
  const [, kind, name, more] = path.split('/').filter(Boolean)
  return kind === 'view' && more === undefined ? name : undefined
}

function resolveRoute(permitted: Selection, path: string): Route {
  const [, kind, name, group, ...rest] = path.split('/').filter(Boolean)
  if (kind === undefined) return { selection: permitted }
  const mode = MODES_WITH_ROUTES.find((candidate) => candidate === kind)
  if (mode && !name) return { selection: permitted, mode, isBrief: true }
  const view = savedViewAt(path)
  if (view) return savedRoute(permitted, view)
  const families = splitNames(name)
  if (kind === 'family' && families.length > 0 && rest.length === 0) {
    const names = families.map((family) => (group ? `${family}/${group}` : family))
    return { selection: permitted.narrowedToNames(names) }
  }
  const modeRoutes = MODES_WITH_ROUTES.map((routed) => `/mcp/${routed}`).join(', ')
  const routes = `/mcp, ${modeRoutes}, /mcp/family/NAME and /mcp/view/NAME`
  throw new ToolprismError('not_found', `There is no such route. The MCP routes are ${routes}.`)
}

function savedRoute(permitted: Selection, name: string): Route {
  const view = findView(permitted, name)
  if (!view) throw noSuchView(permitted, name)
  // Instructions speak of the whole view, so a caller who has only a part of it does not get them.
  const isWhole = permitted.set.contains(ToolSet.of(permitted.catalog, scopeOfView(view)))
  return {
    selection: permitted.narrowedTo(scopeOfView(view)),
    mode: view.mode,
    pinned: view.pinned,
    instructions: isWhole ? view.instructions : undefined,
  }
}
