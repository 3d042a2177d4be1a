/** What every route shares: the request's context, and the one mapping of errors to statuses. */

import type { HttpBindings } from '@hono/node-server'
import { type ErrorCode, Stopper } from '@toolprism/catalog'
import type { Context } from 'hono'
import type { ContentfulStatusCode } from 'hono/utils/http-status'
import type { Caller } from '../auth/principal.ts'
import type { Settings } from '../config/settings.ts'
import { whenClosed } from './when-closed.ts'

export interface Env {
  Bindings: HttpBindings
  Variables: { caller: Caller; requestId: string; hasApprovalToken: boolean }
}

export type HttpContext = Context<Env>

export const STATUS: Record<ErrorCode, ContentfulStatusCode> = {
  invalid: 400,
  unauthorized: 401,
  forbidden: 403,
  not_found: 404,
  conflict: 409,
  repeated: 409,
  too_large: 413,
  rate_limited: 429,
  upstream: 502,
  unavailable: 503,
}

/** Straight from Node, which spares building a `Headers` for each request. */
export function header(c: HttpContext, name: string): string | undefined {
  const value = c.env.incoming.headers[name]
  return Array.isArray(value) ? value[0] : value
}

export function baseUrl(c: HttpContext, { publicUrl }: Pick<Settings, 'publicUrl'>): string {
  return publicUrl ?? `http://${header(c, 'host')}`
}

export function isMcpPath(path: string): boolean {
  return path === '/mcp' || path.startsWith('/mcp/')
}

/** One spelling for each route, from a path that Hono has decoded. */
export function viewPath(path: string): string {
  return path.replace(/%2C/gi, ',').replace(/\/$/, '')
}

/** Only the last entry of X-Forwarded-For was written by the proxy; a client can write the others. */
export function clientAddress(c: HttpContext, trustProxy: boolean): string {
  const forwarded = trustProxy ? header(c, 'x-forwarded-for')?.split(',').at(-1)?.trim() : undefined
  return forwarded?.slice(0, 64) || c.env.incoming.socket.remoteAddress || ''
}

export function traceparentOf(text: unknown): string | undefined {
  const isValid =
    typeof text === 'string' &&
    /^(?!ff)[\da-f]{2}-(?!0{32})[\da-f]{32}-(?!0{16})[\da-f]{16}-[\da-f]{2}$/.test(text)
  return isValid ? text : undefined
}

/** Aborts when the client goes away before it has its answer. */
export function clientAbort(c: HttpContext): Stopper {
  const stopper = new Stopper()
  const { outgoing } = c.env
  whenClosed(outgoing, () => outgoing.writableFinished || stopper.abort())
  return stopper
}
