/**
 * A call of a 2026 client. A question ends the client's request, but not the call, which this replica holds. Whatever
 * comes next, a result or another question, goes into the question's row. The client's retry collects it there, on any
 * replica, and never calls again.
 */

import type { CallToolResult, InputRequiredResult } from '@modelcontextprotocol/server'
import {
  cancelled,
  mapValues,
  type Signal,
  Stopper,
  stringifyExact,
  ToolprismError,
} from '@toolprism/catalog'
import type {
  Answers,
  CallOptions,
  ClientUser,
  Question,
  QuestionMode,
  QuestionRound,
  RoundInput,
} from '@toolprism/views'
import { repeat } from '../../workers/repeat.ts'
import type { Workspace } from '../../workspace.ts'
import type { FormCall } from './form-call.ts'
import { HandedOverError, type OpenQuestions } from './open-questions.ts'

/** Starts the `requestState` of a question. That of an approval is only its secret. */
export const QUESTION_STATE = 'question.'
/** A holder shows that it is alive by moving its row's expiry. That also tells it if the call was cancelled. */
const HEARTBEAT_MS = 2000

export type Step = CallToolResult | InputRequiredResult
export type RunCall = (options: Pick<CallOptions, 'signal' | 'user'>) => Promise<Step>

/** As a row stores it. */
export type Outcome = { step: Step } | { error: Pick<ToolprismError, 'code' | 'message'> }

export interface HolderParts {
  workspace: Pick<Workspace, 'store' | 'clock'>
  open: OpenQuestions
  /** The calls that have outlasted a request, and have not ended. */
  held: Set<HeldCall>
  onError(error: unknown): void
}

export class HeldCall implements ClientUser {
  readonly modes: readonly QuestionMode[]
  /** Resolves when the call has ended and its outcome is delivered. */
  ended: Promise<void> = Promise.resolve()
  private readonly cancelling = new Stopper()
  /** Where the next step goes: to the first request, then into the last question's row, and nowhere once another replica has the call. */
  private next: { resolve(step: Step): void; reject(error: unknown): void } | string | undefined
  private lastRound: Promise<unknown> = Promise.resolve()
  private stopHeartbeat: (() => Promise<void>) | undefined

  constructor(
    private readonly call: FormCall,
    readonly given: RoundInput | undefined,
    private readonly parts: HolderParts,
  ) {
    this.modes = call.request.modes
  }

  /** Resolves with the call's result, or with its first question. Until then, `signal` cancels the call. */
  start(run: RunCall, signal: Signal): Promise<Step> {
    const cancel = (): void => this.cancel()
    if (signal.aborted) cancel()
    signal.addEventListener('abort', cancel)
    return new Promise<Step>((resolve, reject) => {
      this.next = { resolve, reject }
      this.ended = this.runToEnd(run)
    }).finally(() => signal.removeEventListener('abort', cancel))
  }

  /** Goes on with the call of a replica that has stopped. The row's answer must have been taken. */
  takeOver(id: string, run: RunCall): void {
    this.next = id
    this.parts.held.add(this)
    this.showAlive(id)
    this.ended = this.runToEnd(run)
  }

  cancel(): void {
    this.cancelling.abort(cancelled())
  }

  ask(round: QuestionRound, signal: AbortSignal): Promise<Answers> {
    const answering = this.askRound(round, signal)
    this.lastRound = answering.catch(() => {})
    return answering
  }

  private async askRound(round: QuestionRound, signal: AbortSignal): Promise<Answers> {
    const { open, held } = this.parts
    const id = await open.add(this.call, round)
    const inputRequests = mapValues(round.questions, requestOf) as InputRequiredResult['inputRequests']
    held.add(this)
    await this.deliver({ resultType: 'input_required', inputRequests, requestState: QUESTION_STATE + id })
    this.next = id
    try {
      const answers = await open.takeAnswer(id, signal)
      return Object.fromEntries(
        Object.entries(answers).filter(([name]) => Object.hasOwn(round.questions, name)),
      )
    } catch (error) {
      if (!(error instanceof HandedOverError)) throw error
      this.next = undefined
      this.cancel()
      throw cancelled()
    } finally {
      if (this.next) this.showAlive(id)
    }
  }

  private async runToEnd(run: RunCall): Promise<void> {
    let finish: () => Promise<void>
    try {
      const step = await run({ signal: this.cancelling, user: this })
      finish = () => this.deliver(step)
    } catch (error) {
      finish = () => this.fail(error)
    }
    // A server may end its call while its question is open.
    await this.lastRound
    await finish().catch(this.parts.onError)
    this.parts.held.delete(this)
  }

  private async deliver(step: Step): Promise<void> {
    if (typeof this.next === 'object') this.next.resolve(step)
    else await this.store({ step })
  }

  private async fail(error: unknown): Promise<void> {
    if (typeof this.next === 'object') return this.next.reject(error)
    const isKnown = error instanceof ToolprismError
    if (!isKnown) this.parts.onError(error)
    const { code, message } = isKnown
      ? error
      : new ToolprismError('upstream', 'The gateway had an internal error.')
    await this.store({ error: { code, message } })
  }

  private async store(outcome: Outcome): Promise<void> {
    const { workspace, open } = this.parts
    await this.stopHeartbeat?.()
    if (typeof this.next !== 'string') return
    const isAwaited = await workspace.store.questions.setOutcome(
      this.next,
      stringifyExact(outcome),
      open.expiresAt,
    )
    if (!isAwaited) this.cancel()
  }

  private showAlive(id: string): void {
    const { workspace, open, onError } = this.parts
    const beat = async (): Promise<void> => {
      const isAwaited = await workspace.store.questions.keepOpenUntil(id, open.expiresAt)
      if (!isAwaited) this.cancel()
    }
    this.stopHeartbeat = repeat(workspace.clock, HEARTBEAT_MS, beat, onError)
  }
}

/** In 2026 a link has no id. */
function requestOf(question: Question): object {
  const params =
    question.mode === 'url' ? { mode: question.mode, message: question.message, url: question.url } : question
  return { method: 'elicitation/create', params }
}
