/** The stages of a call: checked, prepared by its kind of source, and answered. */

import type { Callable, Decision, JsonObject, Signal, Source, Tool } from '@toolprism/catalog'
import type { ToolCall } from '@toolprism/views'
import type { Settings } from '../config/settings.ts'
import type { Credentials } from '../credentials/credentials.ts'
import type { McpConnections } from '../mcp-client/connections.ts'
import type { LinkNaming } from '../mcp-client/result-uris.ts'
import type { ServerMethod } from '../mcp-client/server-request.ts'
import type { CallContext } from '../request-context.ts'
import type { Upstream } from '../upstream/upstream.ts'
import type { Capacity } from '../workers/capacity.ts'
import type { DeadlineTimer } from '../workers/deadline.ts'
import type { Room } from '../workers/fair-share.ts'
import type { Bound } from './bind-job.ts'
import type { WholeReply } from './results/whole-reply.ts'

/** A request for a prompt, a resource or a completion, in the server's own names. */
export interface ContentMessage extends Pick<LinkNaming, 'asked'> {
  method: Exclude<ServerMethod, 'tools/call'>
  params: JsonObject
  /** The prompt's name or the URI, as the caller gave it. */
  subject: string
  /** The tool that gave the link, for a caller who may read nothing else of the source. */
  givenBy?: string | undefined
}

/** A call of a tool. With a `message`, that is sent instead, and the tool is a stand-in that names it in the log. */
export interface RequestedCall extends ToolCall {
  message?: ContentMessage
}

/** A call that may go to its source. */
export interface SourceCall extends RequestedCall {
  context: CallContext
  source: Source
  /** A large reply waits for this before it is read. It is held until the reply has been shaped. */
  replyRoom: Room
}

/** A call whose arguments fit its tool. */
export interface CheckedCall extends SourceCall {
  callable: Callable
  bound: Bound
  decision: Decision
  /** Where an HTTP call goes, if its source has a usable address. */
  server: URL | undefined
}

/** What a kind of source may use to send a call. */
export interface CallServices {
  upstream: Upstream
  credentials: Credentials
  connections: McpConnections
  links: { namingFor(context: CallContext, source: Source, tool: Tool): Promise<LinkNaming> }
  capacity: Capacity
  settings: Pick<Settings, 'maxReply' | 'timeout' | 'concurrency' | 'maxQuestions' | 'maxQuestion'>
}

/** A call that is ready. Nothing has been sent yet. */
export interface PreparedCall {
  /** Keeps `progress` up to date. */
  send: (
    signal: Signal,
    progress: CallProgress,
    timer: DeadlineTimer,
    waitForUser: WaitForUser,
  ) => Promise<CallReply>
}

/** Runs `ask`, and gives its answer once the call may go on. Throws a `ToolprismError` that says why it may not. */
export type WaitForUser = <Given>(ask: () => Promise<Given>, signal: Signal) => Promise<Given>

/** How far a call has come. It decides what a failure says. */
export interface CallProgress {
  /** Whether the source may act on the request: it was written, and not turned away unread. */
  isSent: boolean
  /** Set when the source has answered, before the steps that may still fail to read that. */
  answer?: Answer
  /** What an unsent call waits for, such as `an OAuth token`. */
  waitsFor?: string
  /** The method and the URL, fit for the caller. It holds arguments, so it is not for the call log. */
  describeRequest?: () => string
}

/** What is known of a reply before it is read. An MCP result has no status, and may or may not be an error. */
export type Answer = Pick<CallReply, 'status' | 'bytes'> & { isError?: boolean }

/** The whole reply to a call. Its secrets are redacted, and nothing else is left out unless it `isIncomplete`. */
export interface CallReply extends WholeReply {
  isError: boolean
  /** The HTTP status and headers, where there are any. */
  status?: number
  headers?: Record<string, string | undefined>
  /** The body is only the first events of a stream. The first note says why. */
  isIncomplete?: true
  /** What the person who approved the call said. It is shown whole, after the reply. */
  approverNote?: string
  /** What the caller must know of an MCP source, such as that its state was reset. These are shown whole, too. */
  sourceNotes?: string[]
  /** The size of the body. */
  bytes: number
}
