import type { CallToolResult } from '@modelcontextprotocol/server'
import type { BoundArguments, Callable, Source } from '@toolprism/catalog'
import type { ToolCall } from '@toolprism/views'

/** A call whose arguments fit its tool. */
export interface CheckedCall extends ToolCall {
  source: Source
  callable: Callable
  bound: BoundArguments
}

export interface Answer {
  result: CallToolResult
  /** The HTTP status, where there is one. */
  status?: number
  /** The size of the whole reply. */
  bytes: number
}

/** What each kind of source makes of a checked call: the work that sends it and shapes its reply. */
export type Sending = (signal: AbortSignal) => Promise<Answer>
