/** The Host and Origin checks that keep web pages away from the gateway, and CORS for those that are allowed. */
import { isIP } from 'node:net'
import { ToolprismError } from '@toolprism/catalog'
import type { Settings } from '../config/settings.ts'
import { isLoopback, withoutBrackets } from '../upstream/address-guard.ts'
import { type HttpContext, header } from './context.ts'

const HOST = /^(\[[\da-f:.]+\]|[\w.-]+)(?::\d{1,5})?$/
/** Any page may call these, so that a client in a browser can sign in. They read no cookie, and tell nothing private. */
const SIGN_IN_PATH = /^\/(\.well-known\/|oauth\/(register|token|revoke|jwks)$)/

export function hostnameOf(host: string): string | undefined {
  return HOST.exec(host.toLowerCase())?.[1]
}

function allowedName(entry: string): string {
  const name = hostnameOf(entry)
  if (name) return name
  const form = 'host names such as gateway.internal'
  throw new ToolprismError('invalid', `--allowed-hosts takes ${form}, and "${entry}" is not one.`)
}

/** As a browser writes it. `URL.origin` would turn every unusual scheme into "null", which sandboxed pages send. */
function allowedOrigin(entry: string): string {
  if (entry === '*') return entry
  const url = URL.canParse(entry) ? new URL(entry) : undefined
  if (url?.host && !url.host.includes('*')) return `${url.protocol}//${url.host}`
  const form = 'origins such as https://app.example.com, or *'
  throw new ToolprismError('invalid', `--cors-origins takes ${form}, and "${entry}" is not one.`)
}

/** The check throws for a request that is refused. It returns the answer to a preflight, and nothing for other requests. */
export function originCheck(
  settings: Pick<Settings, 'host' | 'publicUrl' | 'allowedHosts' | 'corsOrigins' | 'signIn'>,
): (c: HttpContext) => Response | undefined {
  const publicUrl = settings.publicUrl === undefined ? undefined : new URL(settings.publicUrl)
  const names = new Set([
    ...settings.allowedHosts.map(allowedName),
    ...(publicUrl ? [publicUrl.hostname] : []),
  ])
  const corsOrigins = new Set(settings.corsOrigins.map(allowedOrigin))
  const isLocal = isLoopback(settings.host)

  // A gateway that listens for other machines and was told no name of its own cannot know a wrong one.
  const isOwnName = (name: string): boolean =>
    name === '127.0.0.1' ||
    names.has(name) ||
    isLoopback(name) ||
    (!isLocal && (names.size === 0 || isIP(withoutBrackets(name)) !== 0))

  const isOwnOrigin = (origin: string, host: string, name: string): boolean => {
    const url = URL.canParse(origin) ? new URL(origin) : undefined
    if (!url) return false
    return (
      url.host === host.toLowerCase() ||
      url.origin === publicUrl?.origin ||
      (isLoopback(url.hostname) && isLoopback(name))
    )
  }

  return (c) => {
    const host = header(c, 'host') ?? ''
    const origin = header(c, 'origin')
    const name = hostnameOf(host)
    if (!name || !isOwnName(name)) {
      throw new ToolprismError(
        'forbidden',
        'The Host header is not a name of this gateway (--public-url, --allowed-hosts).',
      )
    }
    if (origin === undefined) return undefined
    const isPublic = settings.signIn && SIGN_IN_PATH.test(c.req.path)
    if (!isPublic && !corsOrigins.has(origin) && !corsOrigins.has('*')) {
      if (isOwnOrigin(origin, host, name)) return undefined
      throw new ToolprismError('forbidden', 'Requests from this Origin are not allowed (--cors-origins).')
    }

    const { outgoing } = c.env
    outgoing.setHeader('access-control-allow-origin', origin)
    outgoing.setHeader(
      'access-control-expose-headers',
      'mcp-session-id, www-authenticate, retry-after, etag, x-request-id',
    )
    outgoing.setHeader('vary', 'origin')
    if (c.req.method !== 'OPTIONS') return undefined
    return c.body(null, 204, {
      'access-control-allow-methods': 'GET, POST, PUT, PATCH, DELETE',
      'access-control-allow-headers': header(c, 'access-control-request-headers') ?? 'authorization',
      'access-control-max-age': '600',
    })
  }
}
