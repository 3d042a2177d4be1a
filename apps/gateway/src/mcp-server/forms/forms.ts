/** All that a client's user is asked during a call: for an approval, to connect the source, and whatever the server asks. */

import { setTimeout as sleep } from 'node:timers/promises'
import type { CallToolResult } from '@modelcontextprotocol/server'
import { isText, MAX_TIMER_MS, type Signal } from '@toolprism/catalog'
import type { CallOptions } from '@toolprism/views'
import type { Gateway } from '../../gateway.ts'
import { ApprovalForms } from './approval-forms.ts'
import { collectStep, unknownStateError } from './collect-step.ts'
import { CONNECT_STATE, ConnectForms } from './connect-forms.ts'
import { type Answerer, type FormCall, readFormAnswer } from './form-call.ts'
import { HeldCall, type HolderParts, QUESTION_STATE, type RunCall, type Step } from './held-call.ts'
import { OpenQuestions } from './open-questions.ts'
import { ONLY_ANSWER, StreamUser } from './stream-user.ts'

const APPROVAL_STATE = /^[\w-]{24}$/

type Asking = Pick<CallOptions, 'signal' | 'user'>

export interface Attempts {
  signal: Signal
  run(asking: Asking): Promise<CallToolResult>
  /** Makes the call again, by the rules as they are then. */
  repeat(asking: Asking): Promise<CallToolResult>
}

export class Forms {
  private readonly approvals: ApprovalForms
  private readonly connects: ConnectForms
  private readonly parts: HolderParts

  constructor(gateway: Gateway) {
    const { workspace, log } = gateway
    const onError = (error: unknown): void => log.error({ err: error }, 'a call that asked its user failed')
    this.approvals = new ApprovalForms(workspace)
    this.connects = new ConnectForms(gateway)
    this.parts = { workspace, open: new OpenQuestions(workspace), held: new Set(), onError }
  }

  async call(call: FormCall, attempts: Attempts): Promise<Step> {
    const { parts } = this
    const { signal } = attempts
    const run: RunCall = (asking) => {
      const repeat = (): Promise<CallToolResult> => attempts.repeat(asking)
      const withApproval = (attempt: () => Promise<CallToolResult>): Promise<Step> =>
        this.approvals.call({ signal: asking.signal, run: attempt, repeat, ...call })
      return this.connects.call({
        signal: asking.signal,
        run: () => withApproval(() => attempts.run(asking)),
        repeat: () => withApproval(repeat),
        ...call,
      })
    }
    if (!call.request.isInRounds)
      return run({ signal, user: new StreamUser(call, parts.open, parts.workspace.store.questions) })

    const { inputResponses, requestState: state } = call.request
    if (!isText(state))
      return new HeldCall(call, inputResponses && { inputResponses }, parts).start(run, signal)
    if (state.startsWith(QUESTION_STATE))
      return collectStep(state.slice(QUESTION_STATE.length), call, { run, signal }, parts)
    // A damaged state must not start the call a second time. The answer to an approval is not for the server.
    if (state !== CONNECT_STATE && !APPROVAL_STATE.test(state)) throw unknownStateError()
    return new HeldCall(call, undefined, parts).start(run, signal)
  }

  /** For a message of which `isFormAnswer` is true. */
  async receive(message: unknown, from: Answerer): Promise<void> {
    const { kind, secret, result } = readFormAnswer(message)
    if (kind === 'approval') {
      await this.approvals.record(secret, result, from.principalId)
      return
    }
    const asked = await this.parts.workspace.store.questions.get(secret)
    if (asked) await this.parts.open.answer(asked, from, { [ONLY_ANSWER]: result })
  }

  /** For when no answer can arrive any more. Each call that waits for one ends, and says so. */
  close(): void {
    this.approvals.close()
    this.connects.close()
    this.parts.open.isClosed = true
  }

  /** After `close`: gives the calls that no request waits for this long to end. */
  async endHeldCalls(withinMs: number): Promise<void> {
    const held = [...this.parts.held]
    const ended = Promise.all(held.map((call) => call.ended))
    await Promise.race([ended, sleep(Math.min(withinMs, MAX_TIMER_MS), undefined, { ref: false })])
    for (const call of held) call.cancel()
    await ended
  }
}
