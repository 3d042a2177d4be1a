import { parseDuration, ToolprismError } from '@toolprism/catalog'
import type { Outcome } from '@toolprism/catalog/store'
import type { ToolCall } from '@toolprism/views'
import PQueue from 'p-queue'
import type { Recorder } from '../activity/recorder.ts'
import type { RateLimits } from '../auth/rate-limits.ts'
import type { Settings } from '../config/settings.ts'
import { requireUnsealed } from '../credentials/sealed-sources.ts'
import type { CallContext } from '../request-context.ts'
import { withDeadline } from '../upstream/deadline.ts'
import { WRITE_CAUTION } from '../upstream/upstream.ts'
import type { CallReply, CheckedCall, PreparedCall } from './call.ts'
import { parseSelect } from './results/select/parse-select.ts'

export interface CallRunnerParts {
  /** Has the call's kind of source prepare it. */
  prepare(call: CheckedCall): PreparedCall
  limits: RateLimits
  recorder: Recorder
  settings: Pick<Settings, 'timeout' | 'concurrency'>
}

/** The one path of every call: check its arguments, admit it, send it, record it. */
export class CallRunner {
  /** By source. */
  private readonly queues = new Map<string, PQueue>()

  constructor(private readonly parts: CallRunnerParts) {}

  /** The whole reply, also when the upstream answers with a failure. Throws if there is no reply. */
  async execute(call: ToolCall, context: CallContext): Promise<CallReply> {
    const { prepare, limits, recorder } = this.parts
    const entry = recorder.start(context, {
      name: call.tool.name,
      family: call.tool.family,
      given: call.arguments,
    })
    let reply: CallReply
    try {
      const checked = await checkCall(call, context)
      const prepared = prepare(checked)
      await limits.admitCall(context.caller, checked.source)
      if (!call.tool.readOnly) await entry.writeAhead()
      reply = await this.send(prepared, checked)
    } catch (error) {
      entry.end(call.signal.aborted ? 'cancelled' : outcomeOf(error))
      throw error
    }
    entry.end(reply.isError ? 'upstream_error' : 'ok', reply)
    return reply
  }

  /** The timeout includes the wait for a turn. */
  private send(prepared: PreparedCall, { source, tool, signal }: CheckedCall): Promise<CallReply> {
    const { settings } = this.parts
    const { timeout, concurrency = settings.concurrency } = source.settings
    const ms = parseDuration(timeout ?? '') ?? settings.timeout
    let hadTurn = false
    const error = (): ToolprismError => {
      const advice = tool.readOnly ? 'Try again later, or ask for less.' : WRITE_CAUTION
      const message = hadTurn
        ? `The call timed out: no whole reply came within ${ms / 1000} s (--timeout). ${advice}`
        : `Nothing was sent: ${source.name} runs ${concurrency} calls at once (--concurrency), and no turn came within ${ms / 1000} s (--timeout). Try again later.`
      return new ToolprismError('upstream', message)
    }
    return withDeadline({ ms, error }, signal, (deadline) => {
      const sendNow = (): Promise<CallReply> => {
        hadTurn = true
        return prepared.send(deadline)
      }
      return this.queueOf(source.name, concurrency).add(sendNow, { signal: deadline })
    })
  }

  private queueOf(source: string, concurrency: number): PQueue {
    const queue = this.queues.get(source) ?? new PQueue({ concurrency })
    this.queues.set(source, queue)
    if (queue.concurrency !== concurrency) queue.concurrency = concurrency
    return queue
  }
}

async function checkCall(call: ToolCall, context: CallContext): Promise<CheckedCall> {
  const { catalog } = context.plan.selection
  const source = catalog.sourceOf(call.tool)
  requireUnsealed(source)
  const callable = await catalog.callable(call.tool)
  if (call.select) parseSelect(call.select)
  return {
    context,
    source,
    callable,
    bound: callable.bind(call.arguments),
    ...call,
  }
}

function outcomeOf(error: unknown): Outcome {
  const code = error instanceof ToolprismError ? error.code : undefined
  return code === 'invalid' || code === 'rate_limited' ? code : 'failed'
}
