import type { CallToolResult } from '@modelcontextprotocol/server'
import { parseDuration, ToolprismError } from '@toolprism/catalog'
import type { Outcome } from '@toolprism/catalog/store'
import { errorResult, type ToolCall } from '@toolprism/views'
import type { Recorder } from '../activity/recorder.ts'
import type { RateLimits } from '../auth/rate-limits.ts'
import type { Settings } from '../config/settings.ts'
import type { CallContext } from '../request-context.ts'
import { withDeadline } from '../upstream/deadline.ts'
import { Slots } from '../upstream/slots.ts'
import { WRITE_CAUTION } from '../upstream/upstream.ts'
import type { Answer, CheckedCall, Sending } from './call.ts'
import type { HttpCalls } from './http/http-call.ts'
import type { McpCalls } from './mcp-call.ts'
import { checkSelect } from './results/select.ts'

/** A call, top to bottom: check its arguments, admit it, send it, shape the reply, record it. */
export class CallRunner {
  private readonly slots = new Slots()

  constructor(
    private readonly http: HttpCalls,
    private readonly mcp: McpCalls,
    private readonly limits: RateLimits,
    private readonly recorder: Recorder,
    private readonly settings: Pick<Settings, 'timeout' | 'concurrency'>,
  ) {}

  async run(call: ToolCall, context: CallContext): Promise<CallToolResult> {
    const startedAt = Date.now()
    let answer: Answer
    let outcome: Outcome
    try {
      const checked = await this.check(call, context)
      const sending = this.prepare(checked, context)
      await this.limits.admitCall(context.caller, checked.source)
      answer = await this.send(sending, checked)
      outcome = answer.result.isError ? 'upstream_error' : 'ok'
    } catch (error) {
      answer = { result: errorResult(error), bytes: 0 }
      outcome = call.signal.aborted ? 'cancelled' : outcomeOf(error)
    }
    this.recorder.called(context, {
      name: call.tool.name,
      family: call.tool.family,
      given: call.arguments,
      startedAt,
      outcome,
      status: answer.status,
      bytes: answer.bytes,
    })
    return answer.result
  }

  private async check(call: ToolCall, context: CallContext): Promise<CheckedCall> {
    const { catalog } = context.plan.selection
    const callable = await catalog.callable(call.tool)
    if (call.select) checkSelect(call.select)
    return { source: catalog.sourceOf(call.tool), callable, bound: callable.bind(call.arguments), ...call }
  }

  private prepare(call: CheckedCall, context: CallContext): Sending {
    const { operation } = call.callable
    if (operation.kind === 'http') return this.http.prepare(call, operation, context)
    if (call.source.edition.kind === 'mcp') return this.mcp.prepare(call, operation.name, context)
    throw new ToolprismError(
      'unavailable',
      'Nothing was sent: this tool comes from a saved tool list, which has no address. The operator can import its MCP server instead.',
    )
  }

  private send(sending: Sending, { source, tool, signal }: CheckedCall): Promise<Answer> {
    const { timeout, concurrency = this.settings.concurrency } = source.settings
    const ms = parseDuration(timeout ?? '') ?? this.settings.timeout
    const advice = tool.readOnly ? 'Try again later, or ask for less.' : WRITE_CAUTION
    let hadTurn = false
    const message = (): string =>
      hadTurn
        ? `The call timed out: no whole reply came within ${ms / 1000} s (--timeout). ${advice}`
        : `Nothing was sent: ${source.name} runs ${concurrency} calls at once (--concurrency), and no turn came within ${ms / 1000} s (--timeout). Try again later.`
    return withDeadline({ ms, message }, signal, (deadline) =>
      this.slots.run(source.name, concurrency, deadline, () => {
        hadTurn = true
        return sending(deadline)
      }),
    )
  }
}

function outcomeOf(error: unknown): Outcome {
  const code = error instanceof ToolprismError ? error.code : undefined
  return code === 'invalid' || code === 'rate_limited' ? code : 'failed'
}
