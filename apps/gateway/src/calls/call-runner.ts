import { hasCode, parseDuration, ToolprismError } from '@toolprism/catalog'
import type { Outcome } from '@toolprism/catalog/store'
import type { OpenCall, Recorder } from '../activity/recorder.ts'
import type { RateLimits } from '../auth/rate-limits.ts'
import type { Settings } from '../config/settings.ts'
import { ConsentNeededError } from '../credentials/consent-needed.ts'
import { requireUnsealed } from '../credentials/sealed-sources.ts'
import type { CallContext } from '../request-context.ts'
import { withDeadline } from '../workers/deadline.ts'
import { FairShare, type Room } from '../workers/fair-share.ts'
import { ApprovalNeededError } from './approvals/approval-needed.ts'
import { type Approvals, type Permit, RefusedError } from './approvals/approvals.ts'
import type {
  CallProgress,
  CallReply,
  CheckedCall,
  ContentMessage,
  PreparedCall,
  RequestedCall,
  SourceCall,
} from './call.ts'
import { CallMemory, checkCall } from './check-call.ts'
import type { ConnectLinks } from './consent/connect-links.ts'
import { adviseOnConsent } from './consent/consent-advice.ts'
import { DeniedError, deniedError } from './denied.ts'
import { reasonOfError, reasonOfReply } from './failure-reason.ts'
import { loggedEndpoint, loggedSubject } from './logged-endpoint.ts'
import { noReplyError } from './no-reply.ts'
import { type RecheckParts, requireStillAllowed } from './questions/still-allowed.ts'
import { UserWaits } from './questions/user-waits.ts'
import { requireReviewed } from './require-reviewed.ts'
import { outcomeOfAnswer, unreadReplyError } from './unread-reply.ts'

/** Of a source's turns. One caller leaves these to the others. */
const RESERVED_PART = 1 / 4

export interface CallRunnerParts extends RecheckParts {
  /** Has the call's kind of source prepare it. */
  prepare(call: CheckedCall): PreparedCall
  prepareContent(call: SourceCall, message: ContentMessage): PreparedCall
  limits: RateLimits
  approvals: Approvals
  connectLinks: ConnectLinks
  recorder: Recorder
  /** Told of a bug that is reported to the caller in other words. */
  onError(error: unknown): void
  settings: Pick<
    Settings,
    | 'timeout'
    | 'maxTimeout'
    | 'concurrency'
    | 'maxWaiting'
    | 'maxUrl'
    | 'maxRequest'
    | 'ask'
    | 'maxOpenQuestions'
  >
}

/** The one path of every call: admit it, check its arguments, apply the rules, send it, record it. */
export class CallRunner {
  /** By source. */
  private readonly turns = new Map<string, FairShare>()
  private readonly userWaits: UserWaits

  constructor(private readonly parts: CallRunnerParts) {
    this.userWaits = new UserWaits(parts.settings)
  }

  /** The whole reply, also when the upstream answers with a failure. Throws if there is no reply: see `effectOfError`. */
  async execute(call: RequestedCall, context: CallContext, replyRoom: Room): Promise<CallReply> {
    const { recorder, capacity } = this.parts
    const entry = recorder.start(context, {
      name: call.tool.name,
      family: call.tool.family,
      source: context.plan.selection.catalog.sourceOf(call.tool),
      given: call.arguments,
    })
    const memory = new CallMemory(call.arguments, context.caller.principal.id, capacity.calls)
    const isWrite = !call.tool.readOnly
    const progress: CallProgress = { isSent: false }
    let reply: CallReply
    let permit: Permit | undefined
    try {
      const admitted = await this.admitAndCheck(call, context, memory, replyRoom, entry)
      permit = admitted.permit
      if (isWrite) await entry.writeAhead()
      reply = await this.send(admitted.prepared, admitted.checked, progress)
    } catch (error) {
      const { answer } = progress
      if (!answer && !progress.isSent) await permit?.giveBack()
      if (error instanceof RefusedError) entry.note({ approver: error.approval.approver })
      const outcome = answer ? outcomeOfAnswer(answer, isWrite) : outcomeOf(error, isWrite && progress.isSent)
      entry.end(call.signal.aborted ? 'cancelled' : outcome, answer, reasonOfError(error, call))
      if (!(error instanceof ToolprismError) && (answer || progress.isSent)) this.parts.onError(error)
      if (error instanceof ConsentNeededError && !progress.isSent)
        throw await adviseOnConsent(error, context, this.parts.connectLinks)
      throw answer ? unreadReplyError(error, answer, isWrite) : noReplyError(error, progress, isWrite)
    } finally {
      memory.release()
    }
    if (reply.isError) entry.end('upstream_error', reply, reasonOfReply(reply, call))
    else entry.end('ok', reply)
    return permit?.note ? { ...reply, approverNote: permit.note } : reply
  }

  /** The key's rate comes first, so that a key which has none left causes no work. */
  private async admitAndCheck(
    call: RequestedCall,
    context: CallContext,
    memory: CallMemory,
    replyRoom: Room,
    entry: OpenCall,
  ): Promise<{ checked: SourceCall | CheckedCall; prepared: PreparedCall; permit: Permit | undefined }> {
    const { prepare, limits, approvals } = this.parts
    const { catalog } = context.plan.selection
    const source = catalog.sourceOf(call.tool)
    requireUnsealed(source)
    requireReviewed(source, call.tool, context)
    memory.hold()
    const giveBack = await limits.admitCall(context.caller)
    let permit: Permit | undefined
    try {
      if (call.message) {
        // It has no schema to check, and the rules were asked when it was routed.
        entry.note(loggedSubject(call.message, source))
        await limits.admitToSource(source)
        const checked = { context, source, replyRoom, ...call }
        return { checked, prepared: this.parts.prepareContent(checked, call.message), permit }
      }
      const callable = await catalog.callable(call.tool)
      const { bound, server, decision } = await checkCall(
        call,
        { context, source, callable },
        memory,
        this.parts,
      )
      const checked = { context, source, callable, bound, server, decision, replyRoom, ...call }
      entry.note({ rule: decision.rule ?? null, ...loggedEndpoint(checked) })
      if (decision.effect === 'deny') throw deniedError(checked)
      const prepared = prepare(checked)
      if (decision.effect === 'ask') {
        // Asking stores a row, and costs the key none of its calls.
        if (!context.script) limits.admitDiscovery(context.caller)
        permit = await approvals.permitCall(checked)
        entry.note({ approver: permit.approver })
      }
      await limits.admitToSource(source)
      return { checked, prepared, permit }
    } catch (error) {
      await permit?.giveBack()
      // A call that is not sent costs the key nothing, unless it used up a budget.
      if (!hasCode(error, 'too_large')) await giveBack()
      throw error
    }
  }

  /** The timeout includes the wait for a turn. */
  private send(
    prepared: PreparedCall,
    call: SourceCall | CheckedCall,
    progress: CallProgress,
  ): Promise<CallReply> {
    const { source, tool, signal, context, replyRoom } = call
    const callerId = context.caller.principal.id
    const { settings, capacity } = this.parts
    const { timeout, concurrency = settings.concurrency } = source.settings
    const ms = parseDuration(timeout ?? '') ?? settings.timeout
    const turn = this.turnsOf(source.name, concurrency).roomFor(callerId)
    const maxMs = Math.max(ms, settings.maxTimeout)
    const error = (isAtMax: boolean): ToolprismError => {
      const limit = isAtMax ? `${maxMs / 1000} s (--max-timeout)` : `${ms / 1000} s (--timeout)`
      if (progress.answer) return new ToolprismError('upstream', `The call's ${limit} ran out first.`)
      const roomNote = replyRoom.isWaiting
        ? ` This key's other replies fill ${capacity.replies.limit.name}.`
        : ''
      if (progress.isSent) {
        const advice = tool.readOnly ? ' Try again later, or ask for less.' : ''
        const problem = `The call timed out: no whole reply came within ${limit}.`
        return new ToolprismError('upstream', problem + roomNote + advice)
      }
      const problem = turn.isWaiting
        ? `${source.name} runs ${concurrency} calls at once (--concurrency), and no turn came within ${limit}.`
        : `the call timed out after ${limit}, while it waited for ${progress.waitsFor ?? 'a connection'}.`
      return new ToolprismError('upstream', `Nothing was sent: ${problem}${roomNote} Try again later.`)
    }
    return withDeadline({ ms, maxMs, error }, signal, async (deadline, timer) => {
      try {
        await turn.take(1, deadline)
        const waitForUser = this.userWaits.waitOf({
          callerId,
          turn,
          timer,
          requireStillAllowed: () => requireStillAllowed(call, this.parts),
        })
        return await prepared.send(deadline, progress, timer, waitForUser)
      } finally {
        turn.close()
      }
    })
  }

  private turnsOf(source: string, concurrency: number): FairShare {
    const known = this.turns.get(source)
    if (known?.limit.total === concurrency) return known
    const name = `one of the ${concurrency} turns of ${source} (--concurrency)`
    const limit = {
      total: concurrency,
      reservedPart: RESERVED_PART,
      maxWaiting: this.parts.settings.maxWaiting,
      name,
    }
    const turns = known ?? new FairShare(limit)
    turns.limit = limit
    this.turns.set(source, turns)
    return turns
  }
}

function outcomeOf(error: unknown, mayHaveRun: boolean): Outcome {
  if (mayHaveRun) return 'unknown'
  if (error instanceof ApprovalNeededError) return 'needs_approval'
  if (error instanceof DeniedError) return 'denied'
  const code = error instanceof ToolprismError ? error.code : undefined
  return code === 'invalid' || code === 'rate_limited' ? code : 'failed'
}
