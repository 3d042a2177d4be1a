/** The stages of a call: checked, prepared by its kind of source, and answered. */

import type { Callable, Source } from '@toolprism/catalog'
import type { ToolCall } from '@toolprism/views'
import type { Settings } from '../config/settings.ts'
import type { Credentials } from '../credentials/credentials.ts'
import type { McpConnections } from '../mcp-client/connections.ts'
import type { RequestContext } from '../request-context.ts'
import type { Upstream } from '../upstream/upstream.ts'
import type { Capacity } from '../workers/capacity.ts'
import type { Room } from '../workers/fair-share.ts'
import type { Bound } from './bind-job.ts'
import type { WholeReply } from './results/whole-reply.ts'

/** A call whose arguments fit its tool. */
export interface CheckedCall extends ToolCall {
  context: RequestContext
  source: Source
  callable: Callable
  bound: Bound
  /** Where an HTTP call goes, if its source has a usable address. */
  server: URL | undefined
  /** A large reply waits for this before it is read. It is held until the reply has been shaped. */
  replyRoom: Room
}

/** What a kind of source may use to send a call. */
export interface CallServices {
  upstream: Upstream
  credentials: Credentials
  connections: McpConnections
  capacity: Capacity
  settings: Pick<Settings, 'maxReply' | 'timeout' | 'concurrency'>
}

/** A call that is ready. Nothing has been sent yet. */
export interface PreparedCall {
  /** `onAnswer` is told when the source has answered, before the steps that may still fail to read that. */
  send(signal: AbortSignal, onAnswer: (answer: Answer) => void): Promise<CallReply>
}

/** What is known of a reply before it is read. An MCP result has no status, and may or may not be an error. */
export type Answer = Pick<CallReply, 'status' | 'bytes'> & { isError?: boolean }

/** The whole reply to a call. Its secrets are redacted, and nothing else is left out. */
export interface CallReply extends WholeReply {
  isError: boolean
  /** The HTTP status and headers, where there are any. */
  status?: number
  headers?: Record<string, string | undefined>
  /** The size of the body. */
  bytes: number
}
