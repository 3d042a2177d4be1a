import { randomUUID } from 'node:crypto'
import type { HttpRequest } from '@toolprism/catalog'
import type { ClientIdentity, ViewAddress, ViewPlan } from '@toolprism/views'
import { type Caller, localCaller } from './auth/principal.ts'

/** What the approval of a script covers. */
export interface ScriptApproval {
  approver: string | null
  adminOnly: boolean
  /** By tool: a fingerprint of where its calls went when the script was approved. */
  destinations: ReadonlyMap<string, string>
}

/** Who asks, through which route, and as part of which request. */
export interface RequestContext {
  caller: Caller
  address: ViewAddress
  client: ClientIdentity
  /** Only the 2025 protocol versions have sessions. */
  sessionId?: string | undefined
  requestId: string
  traceparent?: string | undefined
  /** The gateway's address as the caller knows it. There is none on the command line. */
  baseUrl?: string | undefined
  /** A person reads the result at the command line, so its advice names commands and flags. Otherwise a model reads it. */
  isReadByPerson?: boolean
  /** The id of the script that makes the calls. */
  script?: string
  scriptApproval?: ScriptApproval | undefined
  /** The caller's token is a session of the console, or was issued to `--approval-client`. */
  hasApprovalToken?: boolean
  /** Shown each HTTP request that is sent upstream, with its secrets hidden. */
  onRequest?: (request: HttpRequest) => void
  /** Shown the parameters of each `tools/call` that is sent to an MCP source. */
  onToolCall?: (params: object) => void
}

/** A request whose route has been resolved to a scope and a mode. */
export interface CallContext extends RequestContext {
  plan: ViewPlan
}

export function clientLabel({ name, userAgent }: ClientIdentity): string {
  return name || userAgent.split(' ')[0] || 'unknown'
}

/** The context of a request that the command line makes. */
export function commandLineContext({ isReadByPerson = false } = {}): RequestContext {
  return {
    caller: localCaller('cli'),
    address: { path: '/mcp/agent' },
    client: { name: 'cli', version: '', userAgent: '' },
    requestId: randomUUID(),
    isReadByPerson,
  }
}
