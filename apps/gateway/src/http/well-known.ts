import { Hono } from 'hono'
import { readScopeMapping } from '../auth/oidc-scopes.ts'
import type { Settings } from '../config/settings.ts'
import { baseUrl, type Env, type HttpContext } from './context.ts'

const FOLDER = '/.well-known'
const METADATA = '/oauth-protected-resource'

/** These need no key: a client looks here to learn how to get one. */
export function wellKnown(settings: Settings): Hono<Env> {
  const routes = new Hono<Env>()
  const { oidcIssuer, oidcScopes } = settings
  if (oidcIssuer) {
    const scopes = [...readScopeMapping(oidcScopes).keys()]
    // RFC 9728. It answers for any path under /mcp, so that it does not tell which families exist.
    routes.on('GET', [METADATA, `${METADATA}/mcp/*`], (c) =>
      c.json({
        resource: baseUrl(c, settings) + pathOf(c).slice((FOLDER + METADATA).length),
        resource_name: 'Toolprism',
        authorization_servers: [oidcIssuer],
        bearer_methods_supported: ['header'],
        ...(scopes.length > 0 && { scopes_supported: scopes }),
      }),
    )
  }
  return routes.all('*', (c) => c.notFound())
}

/** Where the metadata of the route that was asked for is. */
export function metadataUrl(c: HttpContext, settings: Pick<Settings, 'publicUrl'>): string {
  const path = pathOf(c)
  return baseUrl(c, settings) + FOLDER + METADATA + (/^\/mcp(\/|$)/.test(path) ? path : '')
}

/** Still percent-encoded, so that it can stand in a quoted header value. */
function pathOf(c: HttpContext): string {
  return new URL(c.req.url).pathname
}
