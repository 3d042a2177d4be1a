import { setTimeout as sleep } from 'node:timers/promises'
import { ToolprismError } from '@toolprism/catalog'
import type { MiddlewareHandler } from 'hono'
import { type Authenticator, bearerOf } from '../auth/authenticator.ts'
import { hasExpired } from '../auth/oidc.ts'
import type { RateLimits } from '../auth/rate-limits.ts'
import type { Settings } from '../config/settings.ts'
import { type Env, type HttpContext, header } from './exchange.ts'
import { metadataUrl } from './well-known.ts'

const RECHECK_MS = 400
/** Time for a stream to end in good order before its connection is cut. */
const GRACE_MS = 400

export function signIn(
  authenticator: Authenticator,
  limits: RateLimits,
  settings: Pick<Settings, 'trustProxy' | 'oidcIssuer' | 'publicUrl'>,
): MiddlewareHandler<Env> {
  return async (c, next) => {
    const authorization = header(c, 'authorization')
    try {
      c.set('caller', await authenticator.authenticate(authorization))
    } catch (error) {
      if (!(error instanceof ToolprismError) || error.code !== 'unauthorized') throw error
      // A client renews its token only when it gets a 401, so an expired one must always get that.
      if (authorization && !hasExpired(bearerOf(authorization)))
        limits.countFailedSignIn(clientAddress(c, settings.trustProxy))
      const challenge = [
        'Bearer realm="toolprism"',
        authorization && 'error="invalid_token"',
        settings.oidcIssuer && `resource_metadata="${metadataUrl(c, settings)}"`,
      ]
      c.header('www-authenticate', challenge.filter(Boolean).join(', '))
      throw error
    }
    cutWhenRevoked(c, () => authenticator.isRevoked(authorization))
    await next()
  }
}

/** Cutting the connection cancels whatever the request still waits for, such as a slow or queued call. */
function cutWhenRevoked({ env: { outgoing } }: HttpContext, isRevoked: () => Promise<boolean>): void {
  if (outgoing.destroyed) return
  const timer = setInterval(async () => {
    if (!(await isRevoked())) return
    await sleep(GRACE_MS)
    if (!outgoing.writableFinished) outgoing.destroy()
  }, RECHECK_MS).unref()
  outgoing.once('close', () => clearInterval(timer))
}

export const adminOnly: MiddlewareHandler<Env> = async (c, next) => {
  if (!c.var.caller.admin) throw new ToolprismError('forbidden', 'This needs an admin key.')
  await next()
}

/** Only the last entry of X-Forwarded-For was written by the proxy; a client can write the others. */
function clientAddress(c: HttpContext, trustProxy: boolean): string {
  const forwarded = trustProxy ? header(c, 'x-forwarded-for')?.split(',').at(-1)?.trim() : undefined
  return forwarded?.slice(0, 64) || c.env.incoming.socket.remoteAddress || ''
}
