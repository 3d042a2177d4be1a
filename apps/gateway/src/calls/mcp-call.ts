/** Calls to MCP servers. */

import {
  asObject,
  type JsonObject,
  jsonBytes,
  type McpOperation,
  type Signal,
  ToolprismError,
} from '@toolprism/catalog'
import { requireConfirmedArguments } from '../credentials/address-tokens.ts'
import type { McpConnection } from '../mcp-client/connection.ts'
import { HttpRefusal, isServerFailure } from '../mcp-client/http-refusal.ts'
import type { LargeResult } from '../mcp-client/result-job.ts'
import type { LinkNaming } from '../mcp-client/result-uris.ts'
import type { ServerMessage, ServerResult } from '../mcp-client/server-request.ts'
import { isServer, serverOrigin } from '../mcp-client/server-target.ts'
import type { SharedConnection } from '../mcp-client/shared-connection.ts'
import { SourceError } from '../upstream/source-error.ts'
import type { DeadlineTimer } from '../workers/deadline.ts'
import type {
  CallProgress,
  CallReply,
  CallServices,
  CheckedCall,
  ContentMessage,
  PreparedCall,
  SourceCall,
  WaitForUser,
} from './call.ts'
import { CallQuestions } from './questions/call-questions.ts'
import { requireReviewed } from './require-reviewed.ts'

export function prepareMcpCall(
  call: CheckedCall,
  { name, needsTask }: McpOperation,
  services: CallServices,
): PreparedCall {
  const { source, context, tool, bound } = call
  if (isServer(source.location))
    requireConfirmedArguments(source, call.callable, serverOrigin(source.location))
  const params = { name, arguments: 'arguments' in bound ? asObject(bound.arguments) : {}, ...metaOf(call) }
  const nameLinks = (): Promise<LinkNaming> => services.links.namingFor(context, source, tool)
  return prepareRequest(call, { method: 'tools/call', params, needsTask }, nameLinks, services)
}

/** For a prompt, a resource or a completion. */
export function prepareContentCall(
  call: SourceCall,
  { method, params, asked }: ContentMessage,
  services: CallServices,
): PreparedCall {
  const nameLinks = async (): Promise<LinkNaming> => ({ source: call.source.name, asked })
  return prepareRequest(call, { method, params: { ...params, ...metaOf(call) } }, nameLinks, services)
}

function metaOf({ meta, context: { traceparent } }: SourceCall): { _meta?: JsonObject } {
  return meta || traceparent ? { _meta: { ...meta, ...(traceparent && { traceparent }) } } : {}
}

function prepareRequest(
  call: SourceCall,
  message: ServerMessage,
  nameLinks: () => Promise<LinkNaming>,
  { connections, settings }: CallServices,
): PreparedCall {
  const { source, context } = call
  const { principal } = context.caller

  async function send(
    signal: Signal,
    progress: CallProgress,
    timer: DeadlineTimer,
    waitForUser: WaitForUser,
  ): Promise<CallReply> {
    const sourceNotes: string[] = []
    const addNote = (note: string): unknown => sourceNotes.includes(note) || sourceNotes.push(note)
    // Only a tool's result has a place for a note.
    const onNote = message.method === 'tools/call' ? addNote : undefined
    const asker = new CallQuestions(call, { settings, waitForUser, onNote: addNote })
    const onLargeResult = (bytes: number): void => {
      progress.answer = { bytes }
    }
    const callOn = async (
      connection: McpConnection,
      shared: SharedConnection,
    ): Promise<ServerResult | LargeResult | HttpRefusal> => {
      requireReviewed(connections.latest(source), call.tool, context)
      context.onToolCall?.(message.params)
      try {
        return await connection.call(
          { message, nameLinks },
          { callerId: principal.id, isWrite: !call.tool.readOnly, progress, timer, asker },
          { signal, onLargeResult, onProgress: call.onProgress },
        )
      } catch (error) {
        if (isAnswer(error)) return error
        if (error instanceof SourceError && error.delivery !== 'unknown') progress.isSent = false
        const hasTimedOut = signal.aborted && !call.signal.aborted
        if (hasTimedOut) void shared.probe()
        throw error
      }
    }
    try {
      // A result cannot be made to wait by itself, so the call waits while its caller's share is overdrawn.
      await call.replyRoom.take(0, signal)
      progress.waitsFor = 'the MCP server to be ready'
      const answer = await asker.inRounds(
        () => connections.use({ purpose: 'call', source, principal, signal, onNote }, callOn),
        signal,
      )
      if (answer instanceof HttpRefusal) return refusalReply(answer, sourceNotes)
      const result = isLarge(answer) ? answer.json : answer
      const bytes = result instanceof Uint8Array ? result.length : sizeOf(result)
      call.replyRoom.resize(bytes)
      return {
        isError: answer.isError === true,
        bytes,
        body: { type: 'mcp', result },
        notes: [],
        sourceNotes,
      }
    } catch (error) {
      progress.isSent ||= asker.hasBegun
      throw error instanceof SourceError ? noResultError(error, call, progress, sourceNotes) : error
    }
  }
  return { send }
}

/** A 4xx is about this call, unless it is about the credential. The source is as well as before. */
function isAnswer(error: unknown): error is HttpRefusal {
  return error instanceof HttpRefusal && !isServerFailure(error.facts.status) && !error.isAboutCredential
}

function refusalReply({ summary, facts }: HttpRefusal, sourceNotes: string[]): CallReply {
  const { status, retryAfter } = facts
  const result: ServerResult = { isError: true, content: [{ type: 'text', text: summary }] }
  const headers = { 'retry-after': retryAfter }
  return {
    isError: true,
    status,
    headers,
    bytes: sizeOf(result),
    body: { type: 'mcp', result },
    notes: [],
    sourceNotes,
  }
}

/** The size of its JSON, but a text counts without its escapes, as an API's reply does. Escaping a long text is slow. */
function sizeOf(result: ServerResult): number {
  let textBytes = 0
  const content = result.content.map((block) => {
    if (block.type !== 'text') return block
    textBytes += Buffer.byteLength(block.text)
    return { ...block, text: '' }
  })
  return textBytes + jsonBytes({ ...result, content })
}

function isLarge(answer: ServerResult | LargeResult): answer is LargeResult {
  return answer.json instanceof Uint8Array
}

function noResultError(
  failure: SourceError,
  { source, tool, context }: SourceCall,
  { isSent }: CallProgress,
  notes: string[],
): ToolprismError {
  const cause = context.caller.admin ? failure.message : failure.summary
  const lines = [`The MCP server ${source.name} gave no result. ${cause}`]
  const mayHaveRun = isSent && !tool.readOnly
  if (!mayHaveRun && failure.state === 'unreachable' && !failure.details.isLasting)
    lines.push('Try again later.')
  return new ToolprismError('upstream', [...lines, ...notes].join('\n'))
}
