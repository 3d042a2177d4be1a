/** The stages of a call: checked, prepared by its kind of source, and answered. */

import type { CallToolResult } from '@modelcontextprotocol/server'
import type { BoundArguments, Callable, Source } from '@toolprism/catalog'
import type { ToolCall } from '@toolprism/views'
import type { Settings } from '../config/settings.ts'
import type { Credentials } from '../credentials/credentials.ts'
import type { McpConnections } from '../mcp-client/connections.ts'
import type { RequestContext } from '../request-context.ts'
import type { Upstream } from '../upstream/upstream.ts'

/** A call whose arguments fit its tool. */
export interface CheckedCall extends ToolCall {
  context: RequestContext
  source: Source
  callable: Callable
  bound: BoundArguments
}

/** What a kind of source may use to send a call. */
export interface CallServices {
  upstream: Upstream
  credentials: Credentials
  connections: McpConnections
  settings: Pick<Settings, 'maxReply' | 'timeout' | 'concurrency'>
}

/** A call that is ready. Nothing has been sent yet. */
export interface PreparedCall {
  send(signal: AbortSignal): Promise<CallReply>
}

export type ReplyBody =
  /** `charset` is given when the text's bytes in UTF-8 are not those that were sent. */
  | { type: 'text'; mediaType: string; text: string; charset?: string }
  | { type: 'file'; mediaType: string; bytes: Buffer }
  | { type: 'empty'; description: string }
  | { type: 'mcp'; result: CallToolResult }

/** The whole reply to a call. Its secrets are redacted, and nothing else is left out. */
export interface CallReply {
  isError: boolean
  /** The HTTP status and headers, where there are any. */
  status?: number
  headers?: Record<string, string | undefined>
  /** The size of the body. */
  bytes: number
  body: ReplyBody
  /** For a failure: what went wrong, and what to do about it. */
  problem?: string
  /** More for the caller to know, such as how to get the next page. */
  notes: string[]
}
