/** Every setting, once. Its flag, its `TOOLPRISM_*` variable and its help all come from this table. */
import { homedir } from 'node:os'
import { join, resolve } from 'node:path'
import { httpUrlSchema, parseDuration, parseRate, parseSize, ToolprismError } from '@toolprism/catalog'

interface Kind<T> {
  /** Empty for a switch. */
  placeholder: string
  expected: string
  parse(text: string): T | undefined
}

export interface Setting<T> extends Kind<T> {
  flag: string
  fallback: string | undefined
  help: string
}

const kind = <T>(placeholder: string, expected: string, parse: Kind<T>['parse']): Kind<T> => ({
  placeholder,
  expected,
  parse,
})
const whole = (least: number, most: number): Kind<number> =>
  kind('number', `a whole number from ${least} to ${most}`, (text) =>
    /^\d+$/.test(text) && Number(text) >= least && Number(text) <= most ? Number(text) : undefined,
  )
const text = (placeholder: string): Kind<string> => kind(placeholder, 'some text', (value) => value)
const list = (placeholder: string): Kind<string[]> =>
  kind(placeholder, 'a list', (value) => value.split(/[\s,]+/).filter(Boolean))
const matching = (placeholder: string, expected: string, pattern: RegExp): Kind<string> =>
  kind(placeholder, expected, (value) => (pattern.test(value) ? value : undefined))
const path = kind('path', 'a path', (value) => resolve(value.replace(/^~(?=$|[/\\])/, homedir())))
const size = (least = 1): Kind<number> =>
  kind('size', `a size such as 20000, 64KB or 8MB, of at least ${least} bytes`, (value) =>
    (parseSize(value) ?? 0) >= least ? parseSize(value) : undefined,
  )
const duration = kind('duration', 'a duration such as 500ms, 30s, 10min or 30d', parseDuration)
const durationOrZero = kind('duration', `0 or ${duration.expected}`, (value) =>
  value === '0' ? 0 : parseDuration(value),
)
const rate = kind('rate', 'a rate such as 10/s, 100/min, 1000/hour or 5000/day', parseRate)
const url = kind('url', 'an http or https URL', (value) =>
  httpUrlSchema.safeParse(value).data?.replace(/\/+$/, ''),
)
const on = kind('', 'true or false', (value) =>
  /^(1|true|yes|on)$/i.test(value) ? true : /^(0|false|no|off)$/i.test(value) ? false : undefined,
)

function setting<T>(flag: string, of: Kind<T>, fallback: string, help: string): Setting<T>
function setting<T>(flag: string, of: Kind<T>, fallback: undefined, help: string): Setting<T | undefined>
function setting<T>(flag: string, of: Kind<T>, fallback: string | undefined, help: string): Setting<T> {
  return { flag, ...of, fallback, help }
}

const toggle = (flag: string, help: string): Setting<boolean> => setting(flag, on, 'false', help)
const postgres = matching('url', 'a postgres:// URL', /^postgres(ql)?:\/\//)
const level = matching('level', 'debug, info, warn, error or silent', /^(debug|info|warn|error|silent)$/)

export const SETTINGS = {
  data: setting('data', { ...path, placeholder: 'dir' }, join('~', '.toolprism'), 'the data folder'),
  databaseUrl: setting('database-url', postgres, undefined, 'use PostgreSQL instead of SQLite'),

  host: setting('host', text('address'), '127.0.0.1', 'the address to listen on'),
  port: setting('port', whole(0, 65_535), '8787', 'the port to listen on'),
  noAuth: toggle('no-auth', 'serve without keys; refused off loopback'),
  noStarter: toggle('no-starter', 'leave a new catalog empty'),
  config: setting('config', path, undefined, 'a catalog file to apply at start'),
  prune: toggle('prune', 'remove all that the catalog file lacks'),
  publicUrl: setting('public-url', url, undefined, 'the address that clients use, behind a proxy'),
  allowedHosts: setting('allowed-hosts', list('names'), '', 'more names that the Host header may have'),
  corsOrigins: setting('cors-origins', list('origins'), '', 'web origins that may call the gateway'),
  trustProxy: toggle('trust-proxy', "take a client's address from X-Forwarded-For"),
  drain: setting('drain', durationOrZero, '0', 'how long to serve after a stop signal, with /readyz failing'),
  oidcIssuer: setting(
    'oidc-issuer',
    { ...url, parse: (value) => url.parse(value) && value },
    undefined,
    "accept this issuer's JWTs too",
  ),
  oidcAudience: setting('oidc-audience', text('audience'), undefined, 'the audience that a JWT must have'),
  oidcScopes: setting(
    'oidc-scopes',
    text('mapping'),
    undefined,
    'the families of each scope, such as "dev=github,jira ops=*"',
  ),

  listTtl: setting('list-ttl', durationOrZero, '5min', 'how long clients may cache a list'),
  noAutoMode: toggle('no-auto-mode', 'give every client the list, however long'),
  clientProfiles: setting('client-profiles', path, undefined, 'a JSON or YAML file of client profiles'),
  noLearning: toggle('no-learning', 'keep no searches, and rank without what was learned'),
  noResultLinks: toggle('no-result-links', 'give no signed links to whole replies'),

  logLevel: setting('log-level', level, 'info', 'the least level that is logged'),
  logArguments: toggle('log-arguments', "keep each call's arguments in the call log"),
  retention: setting('retention', duration, '30d', 'how long the call log is kept'),
  history: setting('history', whole(2, 1000), '20', 'how many revisions are kept'),

  maxDocument: setting('max-document', size(), '128MB', 'the largest document'),
  maxRequest: setting('max-request', size(), '8MB', 'the largest request to the gateway'),
  maxDepth: setting('max-depth', whole(8, 500), '128', 'the deepest nesting in a request'),
  maxQuery: setting('max-query', whole(1, 100_000), '2000', 'the most characters in a search query'),
  maxReply: setting('max-reply', size(), '32MB', 'the largest upstream reply, after decompression'),
  maxResult: setting('max-result', size(1000), '20000', 'the longest text result shown to a model'),
  maxBinary: setting('max-binary', size(), '4MB', 'the largest image or file put into a result'),
  timeout: setting('timeout', duration, '30s', 'how long a call may take'),
  mcpIdle: setting('mcp-idle', duration, '5min', 'how long an unused connection to an MCP source stays open'),
  concurrency: setting('concurrency', whole(1, 100_000), '64', 'calls running at once per source'),
  callRate: setting('call-rate', rate, '600/min', 'upstream calls per key'),
  discoveryRate: setting('discovery-rate', rate, '6000/min', 'lists and searches per key'),
  pageCache: setting('page-cache', size(), '128MB', 'memory for serialised pages'),
  resultStore: setting('result-store', size(), '256MB', 'room for whole replies that were cut'),
} satisfies Record<string, Setting<unknown>>

export type SettingName = keyof typeof SETTINGS
export type Settings = {
  [Name in SettingName]: (typeof SETTINGS)[Name] extends Setting<infer T> ? T : never
} & {
  /** Only from the environment: a flag would show in the list of processes. */
  masterKey: string | undefined
}

export function variableOf({ flag }: Setting<unknown>): string {
  return `TOOLPRISM_${flag.toUpperCase().replaceAll('-', '_')}`
}

/** A flag comes before its variable, and that before the default. */
export function readSettings(flags: Partial<Record<SettingName, string>>, env: NodeJS.ProcessEnv): Settings {
  const entries = Object.entries<Setting<unknown>>(SETTINGS).map(([name, definition]) => {
    const flag = flags[name as SettingName]
    const given = flag ?? (env[variableOf(definition)]?.trim() || definition.fallback)
    const value = given === undefined ? undefined : definition.parse(given)
    if (given !== undefined && value === undefined) {
      const origin = flag === undefined ? variableOf(definition) : `--${definition.flag}`
      throw new ToolprismError('invalid', `${origin} must be ${definition.expected}.`)
    }
    return [name, value]
  })
  return { ...Object.fromEntries(entries), masterKey: env.TOOLPRISM_MASTER_KEY?.trim() || undefined }
}
