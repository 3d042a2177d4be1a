import {
  countBySource,
  type EditionKind,
  pace,
  type Source,
  shorten,
  ToolprismError,
} from '@toolprism/catalog'
import {
  ContentAccess,
  MODES_WITH_ROUTES,
  type Selection,
  savedViewsWith,
  selectionFor,
} from '@toolprism/views'
import { keyStatus } from '../../auth/key-status.ts'
import { ruleNamesOf } from '../../auth/rule-names.ts'
import { type ContentCounts, countContent } from '../../sources/changes/content-counts.ts'
import { originsOf } from '../../sources/kinds/source-kinds.ts'
import type { ApiRequest } from '../api/endpoint.ts'
import { type Perspective, viewFrom } from './perspective.ts'

export interface SourcePage {
  name: string
  title: string
  kind: EditionKind
  description: string
  endpoints: string[]
  /** Only for an admin, or a caller who gets them. */
  content?: ContentCounts | undefined
  /** The routes that hold some of its tools. */
  views: string[]
  /** For an ordinary key, only itself. */
  keys: string[]
  /** Why the chosen view has none of its tools. */
  whyEmpty?: string | undefined
}

function countTools({ tools }: Selection): Map<string, number> {
  return countBySource(tools)
}

export function toolCounts(selection: Selection): ReadonlyMap<string, number> {
  return selection.derive(countTools)
}

export async function sourcePage(request: ApiRequest<Perspective>): Promise<SourcePage> {
  const { name, context } = request
  const { plan } = await viewFrom(request)
  const { selection } = plan
  const permitted = await selectionFor(selection.catalog, context.caller, ruleNamesOf(context.caller))
  const holds = (scope: Selection): boolean => toolCounts(scope).has(name)
  const source = selection.catalog.sources.get(name)
  if (!source || !(context.caller.admin || holds(permitted)))
    throw new ToolprismError('not_found', `There is no source "${shorten(name, 80)}".`)

  const families = new Set(permitted.tools.filter((tool) => tool.source === name).map((tool) => tool.family))
  const saved = await savedViewsWith(permitted, name)
  const views = [
    ...(holds(permitted) ? ['/mcp', ...MODES_WITH_ROUTES.map((mode) => `/mcp/${mode}`)] : []),
    ...saved.map((view) => `/mcp/view/${view}`),
    ...[...families].sort().map((family) => `/mcp/family/${family}`),
  ]
  const { title, kind, description } = source.edition
  const isCommand = source.location.type === 'command'
  const seesContent = context.caller.admin || ContentAccess.of(plan).serves(source)
  let whyEmpty: string | undefined
  if (!holds(permitted)) whyEmpty = await whyNoTools(request, source)
  else if (!holds(selection)) whyEmpty = 'None of its tools is in this view.'
  return {
    name,
    title: title || name,
    kind,
    description,
    endpoints: isCommand && !context.caller.admin ? ["A command on the gateway's host"] : originsOf(source),
    content: seesContent ? await countContent(request.workspace.store, selection.catalog, source) : undefined,
    views,
    keys: context.caller.admin ? await keysThatSee(request) : [context.caller.principal.name],
    whyEmpty,
  }
}

async function keysThatSee({ gateway, workspace, name }: ApiRequest<unknown>): Promise<string[]> {
  const names: string[] = []
  const yieldNow = pace()
  for (const key of await workspace.store.keys.all()) {
    if (keyStatus(key, workspace.clock.now()) !== 'active') continue
    if (toolCounts(await selectionFor(gateway.catalog, key, [key.name])).has(name)) names.push(key.name)
    // A scope that is seen for the first time takes a pass over the whole catalog.
    await yieldNow()
  }
  return names
}

async function whyNoTools({ workspace }: ApiRequest<unknown>, { name, edition }: Source): Promise<string> {
  if (edition.tools.length > 0)
    return 'Every tool of this source is disabled, left out by its filters, or denied by a rule.'
  const status = (await workspace.store.sourceStates.all()).get(name)
  if (status?.cause) return status.cause
  const [skipped] = edition.skipped
  if (skipped) return `Every operation was skipped. The first, ${skipped.operation}: ${skipped.reason}`
  if (status?.state === 'not_asked') return 'It has not been asked for its tools yet.'
  return edition.kind === 'openapi' ? 'Its document has no operations.' : 'It lists no tools.'
}
