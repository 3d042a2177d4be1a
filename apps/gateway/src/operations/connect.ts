/** Connecting a client to a view: its configuration, and what it will be served there. */
import { getOwn, type Listing, type Mode, parseExact } from '@toolprism/catalog'
import {
  type ClientIdentity,
  MODES_WITH_ROUTES,
  type Selection,
  scopeOfNames,
  splitNames,
  tokensOf,
  type View,
  type ViewAddress,
  type ViewPlan,
} from '@toolprism/views'
import { z } from 'zod'
import type { Gateway } from '../gateway.ts'
import type { RequestContext } from '../request-context.ts'
import {
  CLIENTS,
  type Configuration,
  configurationFor,
  DEFAULT_KEY_VARIABLE,
  DEFAULT_SERVER_NAME,
  type ServerEntry,
} from './client-configurations.ts'
import { serverNameOf } from './server-name.ts'

/** A view as a command names it. */
export interface ViewChoice {
  family?: string[] | undefined
  view?: string | undefined
  mode?: Mode | undefined
}

/** The plainest route that serves a choice. */
export function viewAddressOf({ family = [], view, mode }: ViewChoice): ViewAddress {
  // As a route's path is after decoding: a name in another script is plain, and stays one step.
  if (view !== undefined) return { path: `/mcp/view/${view.replace(/[/?#%\\]/g, encodeURIComponent)}`, mode }
  const names = splitNames(family.join().toLowerCase())
  if (names.length === 0)
    return mode && MODES_WITH_ROUTES.includes(mode) ? { path: `/mcp/${mode}` } : { path: '/mcp', mode }
  const fitsPath = names.length === 1 || scopeOfNames(names).groups?.length === 0
  return fitsPath
    ? { path: `/mcp/family/${names.join()}`, mode }
    : { path: '/mcp', mode, family: names.join() }
}

export const authSchema = z
  .enum(['sign-in', 'key'])
  .optional()
  .describe('How the client authenticates. The default is sign-in if the gateway has --sign-in')

export interface ConnectRequest {
  /** The id of one of `CLIENTS`, which is also the name of its profile. */
  client: string
  address: ViewAddress
  /** The gateway's address, as the client reaches it. */
  baseUrl: string
  name?: string | undefined
  auth?: z.infer<typeof authSchema>
  keyVariable?: string | undefined
  /** For a data folder that is not the gateway's, where nothing is known of the view. */
  skipForecast?: boolean
}

/** What a client will be served at an address. */
export interface Forecast {
  mode: ViewPlan['mode']
  /** Why the client gets another mode than the route's own. */
  reason: string | undefined
  /** The profile that the client matches. Without one, nothing is known of its limits. */
  profile: string | undefined
  tools: number
  /** How many tools are listed at the start, and what they cost. */
  listed: number
  tokens: number
  /** The cost of listing every tool in scope. */
  listTokens: number
  /** For a client that keeps only the names of a long list in context: what those cost. */
  nameTokens: number | undefined
}

export interface ClientSetup extends ServerEntry, Configuration {
  client: string
  forecast: Forecast | undefined
}

export async function connectClient(
  gateway: Gateway,
  context: RequestContext,
  request: ConnectRequest,
): Promise<ClientSetup> {
  const { client, name = serverNameOf(request.address), keyVariable } = request
  const { prefersAgentMode, canAskForKey = false } = CLIENTS.find(({ id }) => id === client) ?? {}
  const address = prefersAgentMode ? await inAgentModeByDefault(gateway, request.address) : request.address
  const { noAuth, signIn } = gateway.workspace.settings
  const signsIn = !noAuth && (request.auth ? request.auth === 'sign-in' : signIn)
  const needsKey = !noAuth && !signsIn
  const asksForKey = needsKey && canAskForKey && keyVariable === undefined
  const entry = {
    url: urlOf(request.baseUrl, address),
    name,
    keyVariable: needsKey && !asksForKey ? (keyVariable ?? DEFAULT_KEY_VARIABLE) : undefined,
    asksForKey,
    signsIn,
  }
  const identity = identityOfProfile(gateway, client) ?? { name: '', version: '', userAgent: '' }
  const asClient = { ...context, address, client: identity, baseUrl: request.baseUrl }
  const view = request.skipForecast ? undefined : await gateway.view(asClient)
  const forecast = view && forecastOf(view, await openingList(view))
  return { client, ...entry, ...configurationFor(client, entry), forecast }
}

/** A mode that the address or its saved view has chosen stays. */
async function inAgentModeByDefault({ workspace }: Gateway, address: ViewAddress): Promise<ViewAddress> {
  const [, kind, name = ''] = address.path.split('/').filter(Boolean)
  if (address.mode || MODES_WITH_ROUTES.some((mode) => mode === kind)) return address
  if (kind === undefined) return { ...address, path: '/mcp/agent' }
  const { manifest } = await workspace.reader.latest()
  const saved = kind === 'view' ? getOwn(manifest.views, name) : undefined
  return saved?.mode && saved.mode !== 'auto' ? address : { ...address, mode: 'agent' }
}

/** The form that the command line and `/api` give. */
export function flattenSetup({
  forecast,
  ...setup
}: ClientSetup): Omit<ClientSetup, 'forecast'> & Partial<Forecast> {
  return { ...setup, ...forecast }
}

/** What a client with this profile would say of itself. */
export function identityOfProfile({ planSettings }: Gateway, name: string): ClientIdentity | undefined {
  const profile = planSettings.profiles.find((candidate) => candidate.name === name)
  if (!profile) return undefined
  const version = profile.before ? '0.0' : ''
  return profile.clientName
    ? { name: profile.clientName, version, userAgent: '' }
    : { name: '', version, userAgent: `${profile.userAgent}${version}` }
}

export function forecastOf(view: View, { fixed, tokens }: OpeningList): Forecast {
  const { mode, switched, profile, selection, listsReadResult } = view.plan

  const tools = selection.size
  const listed = mode === 'list' ? tools + (listsReadResult ? 1 : 0) : fixed.length
  return {
    mode,
    reason: switched,
    profile: profile?.name,
    tools,
    listed,
    tokens,
    listTokens: tokensOf(selection.bytes),
    nameTokens: loadsOnlyNames(view.plan) ? selection.derive(tokensOfNames) : undefined,
  }
}

/** Whether the client keeps only the names of the listed tools in context, until the model needs one. */
export function loadsOnlyNames({ mode, profile }: ViewPlan): boolean {
  return mode === 'list' && profile?.name === 'claude-code'
}

/** Each tool's wire name, on a line of its own. */
export function tokensOfNames({ tools }: Selection): number {
  const prefix = `mcp__${DEFAULT_SERVER_NAME}__`
  return tokensOf(tools.reduce((bytes, { name }) => bytes + prefix.length + name.length + 1, 0))
}

interface OpeningList {
  /** Empty in list mode. */
  fixed: Listing[]
  tokens: number
}

/** What a session starts with. A whole list is only measured, never read. */
export async function openingList(view: View): Promise<OpeningList> {
  const { mode, selection } = view.plan
  if (mode === 'list') return { fixed: [], tokens: tokensOf(selection.bytes) }
  const { tools } = await view.list(undefined)
  return { fixed: parseExact(tools.toString()), tokens: tokensOf(tools.length) }
}

function urlOf(base: string, { path, mode, family }: ViewAddress): string {
  const query = [family && `family=${family}`, mode && `mode=${mode}`].filter(Boolean).join('&')
  return new URL(`${base}${path}${query && `?${query}`}`).href
}
