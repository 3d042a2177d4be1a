import type { HttpRequest } from '@toolprism/catalog'
import type { ClientIdentity, Session, ViewAddress, ViewPlan } from '@toolprism/views'
import type { Caller } from './auth/authenticator.ts'

/** Who asks, through which route, and as part of which request. */
export interface RequestContext {
  caller: Caller
  address: ViewAddress
  client: ClientIdentity
  session?: Session | undefined
  requestId: string
  traceparent?: string | undefined
  /** The gateway's address as the caller knows it. There is none on the command line. */
  baseUrl?: string | undefined
  /** Shown each HTTP request that is sent upstream, with its secrets hidden. */
  onRequest?: (request: HttpRequest) => void
  /** Shown the parameters of each `tools/call` that is sent to an MCP source. */
  onToolCall?: (params: object) => void
}

export interface CallContext extends RequestContext {
  plan: ViewPlan
}

export function clientLabel({ name, userAgent }: ClientIdentity): string {
  return name || userAgent.split(' ')[0] || 'unknown'
}
