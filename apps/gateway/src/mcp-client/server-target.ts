import {
  digest,
  parseDuration,
  type ServerLocation,
  type SourceLocation,
  type SourceSettings,
} from '@toolprism/catalog'
import type { Settings } from '../config/settings.ts'
import { hiddenAddressParts } from '../credentials/masked-values.ts'
import type { UpstreamAuth } from '../credentials/upstream-auth.ts'
import type { ListPage } from './list-page.ts'

/** A source whose calls must be quick still needs time to start. */
const MIN_OPENING_MS = 10_000
/** Each call needs one, and a location never changes. */
const origins = new WeakMap<ServerLocation, string>()

/** All that a connection to an MCP server is made from. */
export interface ServerTarget {
  name: string
  location: ServerLocation
  settings: SourceSettings
  auth: UpstreamAuth
  /** What `${caller}` stands for, on a connection that is one caller's own. */
  callerId?: string
}

/** What a server's failures and its log must not show: its secrets, and the hidden parts of its address. */
export function textsToHide(target: ServerTarget): string[] {
  return [...target.auth.secrets, ...hiddenAddressParts(target)]
}

/** Whether the connection is one caller's, by its credential or by `--per-caller`. */
export function isPersonal({ auth, callerId }: ServerTarget): boolean {
  return auth.isPersonal || callerId !== undefined
}

/** What a server says of itself, and the tools of every page of its list. */
export interface ServerListing {
  title: string
  description: string
  pages: ListPage[]
  content: ContentListing
}

/** What a server has beside its tools. A list that could not be read is undefined. */
export interface ContentListing {
  instructions: string
  hasResources: boolean
  hasCompletions: boolean
  prompts: ListPage[] | undefined
  templates: ListPage[] | undefined
  resources: ListPage[] | undefined
  /** The connection has run callers' tools, so its resources may be theirs. They are then not given. */
  areResourcesWithheld: boolean
}

/** The same for equal listings. */
export function hashOfListing(listing: ServerListing): string {
  return digest(
    JSON.stringify(listing, (name, value) =>
      name === 'entries' || name === 'nextCursor' ? undefined : value,
    ),
    32,
  )
}

/** What a server's credentials are bound to. For a command, that includes its folder and its variables. */
export function serverOrigin(location: ServerLocation): string {
  const origin = origins.get(location) ?? originOf(location)
  origins.set(location, origin)
  return origin
}

function originOf(location: ServerLocation): string {
  if (location.type === 'mcp') return new URL(location.url).origin
  const { command, args, cwd, env = {} } = location
  const variables = Object.keys(env)
    .sort()
    .map((name) => [name, env[name]])
  return `command:${commandLine(location)} (${digest(JSON.stringify([command, args, cwd, variables]), 20)})`
}

/** For messages and logs. A command's arguments are left out, since one may be a secret that nothing marks as such. */
export function shownOrigin(origin: string): string {
  return origin.replace(/^(command:\S*) (?!\(\w{20}\)$).*?( \(\w{20}\))?$/s, '$1 …$2')
}

export function commandLine({ command, args }: Extract<ServerLocation, { type: 'command' }>): string {
  return [command, ...args].join(' ')
}

export function isServer(location: SourceLocation): location is ServerLocation {
  return location.type === 'mcp' || location.type === 'command'
}

/** How long a server has to start and introduce itself, or to give its list. */
export function startTimeoutMs({ timeout }: SourceSettings, settings: Pick<Settings, 'timeout'>): number {
  const own = parseDuration(timeout ?? '') ?? settings.timeout
  return Math.max(own, Math.min(settings.timeout, MIN_OPENING_MS))
}
