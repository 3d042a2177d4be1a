import { hasCode, ToolprismError } from '@toolprism/catalog'
import type { MiddlewareHandler } from 'hono'
import { type Authenticator, bearerOf } from '../auth/authenticator.ts'
import { hasExpired } from '../auth/oidc.ts'
import { claimsOf } from '../auth/oidc-claims.ts'
import type { Caller } from '../auth/principal.ts'
import { EndedTokenError } from '../auth/token-verifier.ts'
import type { Gateway } from '../gateway.ts'
import { clientAddress, type Env, type HttpContext, header, isMcpPath } from './context.ts'
import { requireAudience } from './oauth/audience.ts'
import type { OpenRequests } from './open-requests.ts'
import { metadataUrl } from './well-known.ts'

/** Finds a request's caller, and waits for its turn: when one sends many costly requests, others are served between them. */
export function signIn(
  authenticator: Authenticator,
  openRequests: OpenRequests,
  { limits, capacity, workspace: { settings, clock } }: Gateway,
): (c: HttpContext) => Promise<void> {
  return async (c) => {
    const authorization = header(c, 'authorization')
    let caller: Caller
    try {
      caller = await authenticator.authenticate(authorization)
      c.set('caller', caller)
      if (caller.grant) requireAudience(caller.grant.route, c.req.path)
    } catch (error) {
      if (!hasCode(error, 'unauthorized')) throw error
      const metadata = metadataUrl(c, settings)
      const challenge = [
        'Bearer realm="toolprism"',
        authorization && 'error="invalid_token"',
        metadata && `resource_metadata="${metadata}"`,
      ]
      c.header('www-authenticate', challenge.filter(Boolean).join(', '))
      // A client renews its token, or asks for another key, only when it gets a 401.
      const hasEnded = error instanceof EndedTokenError || hasExpired(bearerOf(authorization), clock.now())
      if (authorization && !hasEnded) limits.countFailedSignIn(clientAddress(c, settings.trustProxy))
      throw error
    }
    if (caller.isConsoleSession && isMcpPath(c.req.path))
      throw new ToolprismError('forbidden', "The console's session is not for MCP clients.")
    c.set('hasApprovalToken', isApprovalToken(caller, authorization, settings.approvalClient))
    openRequests.add(c.env.outgoing, authorization, caller)
    await capacity.thread.turnFor(caller.principal.id)
  }
}

/** The token has been verified. Issuers name its client in different claims. */
function isApprovalToken(
  { principal, isConsoleSession }: Caller,
  authorization: string | undefined,
  approvalClient: string | undefined,
): boolean {
  if (isConsoleSession) return true
  if (!approvalClient || principal.kind !== 'person') return false
  const { client_id, azp, cid, appid } = claimsOf(bearerOf(authorization)) ?? {}
  return (client_id ?? azp ?? cid ?? appid) === approvalClient
}

export const adminOnly: MiddlewareHandler<Env> = async (c, next) => {
  if (!c.get('caller').admin) throw new ToolprismError('forbidden', 'This needs an admin key.')
  await next()
}
