/** Calls a tool that its server runs only as a task, and waits for the task's end. The caller sees an ordinary call. */

import { setTimeout as sleep } from 'node:timers/promises'
import {
  type CallToolResult,
  type Client,
  ProtocolError,
  type RequestOptions,
  type Result,
  specTypeSchemas,
} from '@modelcontextprotocol/client'
import { asAbortSignal, type JsonObject } from '@toolprism/catalog'
import { z } from 'zod'
import { retryAfterMs } from '../upstream/retry-after.ts'
import { SourceError } from '../upstream/source-error.ts'
import { untilAborted } from '../workers/deadline.ts'
import { isServersAnswer } from './explain-failure.ts'
import { HttpRefusal } from './http-refusal.ts'
import type { RunningCall } from './running-calls.ts'
import type { ServerQuestions } from './server-questions.ts'

const DEFAULT_POLL_MS = 1000
const MIN_POLL_MS = 100
const MAX_POLL_MS = 30_000
const EXTEND_EVERY_MS = 250
/** How long a call that has ended waits to cancel its task. */
const CANCEL_MS = 1000
const UNANSWERED =
  'The task needed an answer and got none, so it was cancelled. It may have done a part of its work.'

const ANY_RESULT = z.looseObject({})
const taskSchema = z.object({
  taskId: z.string(),
  status: z.string().catch('working'),
  statusMessage: z.string().optional().catch(undefined),
  pollInterval: z.number().optional().catch(undefined),
  pollIntervalMs: z.number().optional().catch(undefined),
  inputRequests: z.record(z.string(), z.unknown()).optional().catch(undefined),
  error: z.object({ code: z.number(), message: z.string() }).optional().catch(undefined),
})
type Task = z.infer<typeof taskSchema>

export type CallParams = { name: string; arguments: JsonObject; _meta?: JsonObject }

export interface TaskOptions {
  call: RunningCall
  questions: ServerQuestions
  /** Sorts and redacts what the SDK threw. */
  explain(error: unknown): SourceError
}

export class TaskCall {
  /** Ends the requests that are still open when the call is over. */
  private readonly ended = new AbortController()
  private readonly signal: AbortSignal
  private hasTaskEnded = false
  /** A server may still list a request after it has got the answer. */
  private answered = new Set<string>()

  /** `common` goes with each request about the task. */
  constructor(
    private readonly client: Client,
    private readonly common: JsonObject,
    private readonly request: RequestOptions,
    private readonly options: TaskOptions,
  ) {
    this.signal = AbortSignal.any([
      this.ended.signal,
      ...(request.signal ? [asAbortSignal(request.signal)] : []),
    ])
  }

  async run(params: CallParams & { task?: JsonObject }): Promise<Result> {
    this.signal.throwIfAborted()
    // Not under the call's signal: a task that is made just as the call is cancelled must be cancelled too.
    const starting = this.client.callTool(params, { ...this.request, signal: this.ended.signal })
    try {
      const answer = await untilAborted(starting, this.signal)
      const task = taskSchema.safeParse(answer.task).data
      return task ? await this.follow(task) : answer
    } finally {
      if (this.options.call.progress.isSent && !this.hasTaskEnded) await this.cancel(starting)
      this.ended.abort()
    }
  }

  private async follow(first: Task): Promise<Result> {
    const isModern = this.client.getProtocolEra() === 'modern'
    let task = first
    let result: Promise<Result> | undefined
    for (let polls = 1; ; polls++) {
      const { status, statusMessage } = task
      this.hasTaskEnded = status !== 'working' && status !== 'input_required'
      if (isModern && status === 'input_required' && !(await this.giveInput(task))) return failure(UNANSWERED)
      if (isModern && this.hasTaskEnded && status !== 'completed') return endedWithoutResult(task)
      // A 2025 server sends its questions while this request is open.
      if (!isModern && status !== 'working') result ??= this.resultOf(task)
      if (result && this.hasTaskEnded) return result

      if (status === 'working') this.request.onprogress?.({ progress: polls, message: statusMessage })
      const polling = this.poll(task)
      const answer = await (result ? Promise.race([result, polling]) : polling)
      const next = taskSchema.safeParse(answer).data
      if (!next) return this.checked(answer)
      if (this.hasTaskEnded)
        throw new SourceError('not_understood', 'Its task has completed, but has no result.')
      task = next
    }
  }

  /** The task's next state, or its result. */
  private async poll({ taskId, status, pollInterval, pollIntervalMs }: Task): Promise<Result> {
    const wanted = pollIntervalMs ?? pollInterval ?? DEFAULT_POLL_MS
    const intervalMs = Math.min(Math.max(wanted, MIN_POLL_MS), MAX_POLL_MS)
    // The server has said that it works, and when to ask again. So the timeout counts from then.
    for (let left = this.hasTaskEnded ? 0 : intervalMs; left > 0; left -= EXTEND_EVERY_MS) {
      await sleep(Math.min(left, EXTEND_EVERY_MS), undefined, { signal: this.signal })
      if (status === 'working') this.options.call.timer.extend()
    }
    return this.askUntilTaken('tasks/get', { taskId }, intervalMs)
  }

  /** Answers the new requests of a 2026 task. False if one got no answer. */
  private async giveInput({ taskId, inputRequests }: Task): Promise<boolean> {
    const unanswered = Object.entries(inputRequests ?? {}).filter(([name]) => !this.answered.has(name))
    if (unanswered.length === 0) return true
    const { questions, call } = this.options
    const inputResponses = await questions.answerTask(call.asker, Object.fromEntries(unanswered), this.signal)
    this.signal.throwIfAborted()
    if (!inputResponses) return false
    this.answered = new Set(Object.keys(inputRequests ?? {}))
    await this.askUntilTaken('tasks/update', { taskId, inputResponses }, DEFAULT_POLL_MS)
    return true
  }

  /** A server that is busy for a moment is asked again, within the timeout. It ignores an answer that it has already. */
  private async askUntilTaken(method: string, params: JsonObject, intervalMs: number): Promise<Result> {
    for (;;) {
      try {
        return await this.ask(method, params, this.signal)
      } catch (error) {
        if (!(error instanceof HttpRefusal) || error.state !== 'unreachable') throw this.lostTask(error)
        const waitMs = Math.min(retryAfterMs(error.facts.retryAfter, Date.now()), MAX_POLL_MS)
        await sleep(Math.max(intervalMs, waitMs), undefined, { signal: this.signal })
      }
    }
  }

  /** In 2025, an error that answers this request is the call's own. */
  private async resultOf(task: Task): Promise<Result> {
    const hasFailed = task.status === 'failed' || task.status === 'cancelled'
    try {
      const result = this.checked(await this.ask('tasks/result', { taskId: task.taskId }, this.signal))
      return hasFailed ? { ...result, isError: true } : result
    } catch (error) {
      if (!isServersAnswer(error)) throw this.lostTask(error)
      if (hasFailed && task.statusMessage) return endedWithoutResult(task)
      throw error
    }
  }

  private checked(answer: Result): CallToolResult {
    this.hasTaskEnded = true
    const checked = specTypeSchemas.CallToolResult['~standard'].validate(answer)
    if (checked.issues) throw new SourceError('not_understood', "Its task's result is not valid.")
    return checked.value
  }

  private async cancel(starting: Promise<Result>): Promise<void> {
    const inTime = AbortSignal.timeout(CANCEL_MS)
    try {
      const task = taskSchema.safeParse((await untilAborted(starting, inTime)).task).data
      if (task) await this.ask('tasks/cancel', { taskId: task.taskId }, inTime)
    } catch {
      // The call has failed already, and says that it may have taken effect.
    }
  }

  private ask(method: string, params: JsonObject, signal: AbortSignal): Promise<Result> {
    const { timeout, headers } = this.request
    return this.client.request({ method, params: { ...params, ...this.common } }, ANY_RESULT, {
      timeout,
      headers,
      signal,
    })
  }

  /** Whatever became of a later request, the call itself was taken. It must never be sent again. */
  private lostTask(error: unknown): unknown {
    if (this.signal.aborted) return error
    const { state, summary, details } = this.options.explain(error)
    const isLost = state === 'unreachable' && !(error instanceof HttpRefusal)
    const problem = `Its task was started, but could not be followed. ${summary}`
    return new SourceError(isLost ? state : 'not_understood', problem, 'unknown', { stderr: details.stderr })
  }
}

function endedWithoutResult({ status, statusMessage, error }: Task): CallToolResult {
  if (error) throw new ProtocolError(error.code, error.message)
  const ending = status === 'cancelled' ? 'The server cancelled the task.' : 'The task failed.'
  return failure(`${ending} ${statusMessage ?? ''}`.trim())
}

function failure(text: string): CallToolResult {
  return { isError: true, content: [{ type: 'text', text }] }
}
