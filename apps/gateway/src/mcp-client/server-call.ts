/** Sends one caller's request over an open connection, and turns the answer into a redacted result. */

import type { Client, Progress, RequestOptions, Result } from '@modelcontextprotocol/client'
import { MAX_TIMER_MS, type Signal, stringifyExact } from '@toolprism/catalog'
import { hiddenAddressParts } from '../credentials/masked-values.ts'
import { redactJson } from '../credentials/redact.ts'
import type { SourceError } from '../upstream/source-error.ts'
import { callTool } from './call-tool.ts'
import { isServersAnswer } from './explain-failure.ts'
import { InputNeededError } from './input-needed.ts'
import type { LargeMessages } from './large-messages.ts'
import { askingForLog } from './log-level.ts'
import { followProgress } from './progress.ts'
import { type LargeResult, MCP_RESULT_JOB, type ResultInput } from './result-job.ts'
import type { RunningCall, RunningCalls } from './running-calls.ts'
import type { ServerQuestions } from './server-questions.ts'
import {
  hasLinks,
  passedResult,
  type ServerMessage,
  type ServerRequest,
  type ServerResult,
} from './server-request.ts'
import type { ServerTarget } from './server-target.ts'

/** Signals end requests, so the SDK's own timer is set out of the way. */
export const NEVER_MS = MAX_TIMER_MS

interface ConnectionParts {
  client: Client
  target: ServerTarget
  large: LargeMessages
  calls: RunningCalls
  questions: ServerQuestions
  /** Sorts and redacts what the SDK threw. */
  explain(error: unknown): SourceError
}

export interface CallOptions {
  signal: Signal
  /** Told before a worker reads a large result. */
  onLargeResult(bytes: number): void
  onProgress?: ((progress: Progress) => void) | undefined
}

/** An error that the server answers with is a result too. */
export async function callServer(
  parts: ConnectionParts,
  { message, nameLinks }: ServerRequest,
  call: RunningCall,
  { signal, onLargeResult, onProgress }: CallOptions,
): Promise<ServerResult | LargeResult> {
  const { client, target, large, calls, questions, explain } = parts
  const { secrets } = target.auth
  const onprogress = followProgress(call.timer, secrets, onProgress)
  const { method } = message
  // For a request, the SDK uses only what a `Signal` has.
  const forSdk = signal as AbortSignal
  let result: Result
  try {
    signal.throwIfAborted()
    call.progress.isSent = target.location.type === 'command'
    result = await calls.run(call, (headers) => {
      const options = { signal: forSdk, timeout: NEVER_MS, onprogress, allowInputRequired: true, headers }
      return questions.during(call.asker, message, (sent) =>
        send(parts, askingForLog(sent, client), call, options),
      )
    })
    if (!large.isStandIn(result)) {
      const redacted = result.isError ? redactedFailure(result, target) : redactJson(result, secrets)
      const links = hasLinks(redacted, method) ? await nameLinks() : { source: target.name }
      return passedResult(redacted, method, links)
    }
  } catch (error) {
    if (signal.aborted || error instanceof InputNeededError) throw error
    if (!isServersAnswer(error)) throw explain(error)
    const data = error.data === undefined ? '' : `\n${stringifyExact(error.data)}`
    const text = `The server answered with error ${error.code}: ${error.message}${data}`
    const answer = { code: error.code, message: error.message, data: error.data }
    return redactedFailure({ isError: true, content: [{ type: 'text', text }], error: answer }, target)
  }
  const inputOf = async (json: Buffer): Promise<ResultInput> => {
    onLargeResult(json.length)
    return { json, method, links: await nameLinks(), secrets, addressSecrets: hiddenAddressParts(target) }
  }
  return large.read(result, MCP_RESULT_JOB, inputOf, { callerId: call.callerId, signal })
}

/** The SDK's `readResource` would cache one caller's read for all. */
function send(
  { client, explain, questions }: ConnectionParts,
  message: ServerMessage,
  call: RunningCall,
  options: RequestOptions,
): Promise<Result> {
  if (message.method !== 'tools/call')
    return client.request({ method: message.method, params: message.params }, options)
  return callTool(client, message.params, options, { needsTask: message.needsTask, call, explain, questions })
}

/** A failure may also repeat the hidden parts of the server's address. */
export function redactedFailure<T>(value: T, target: ServerTarget): T {
  return redactJson(redactJson(value, target.auth.secrets), hiddenAddressParts(target))
}
