/** Checks a call that was admitted. Small arguments are checked at once, and large or costly ones in a worker. */

import { type Callable, type JsonObject, resolveServer, type Source, weightOf } from '@toolprism/catalog'
import type { SchemaSet } from '@toolprism/catalog/values'
import type { ToolCall } from '@toolprism/views'
import type { Settings } from '../config/settings.ts'
import type { CallContext } from '../request-context.ts'
import type { Capacity } from '../workers/capacity.ts'
import { busy, type Room } from '../workers/fair-share.ts'
import { asBuffer, LARGE_BYTES } from '../workers/job.ts'
import { attempt, quickBudget } from '../workers/quick-attempt.ts'
import { BIND_JOB, type Binding, bind, type CallRules, type HttpTarget, headLength } from './bind-job.ts'
import type { CheckedCall } from './call.ts'
import { parseSelect } from './results/select/parse-select.ts'

/** About ten milliseconds. */
const QUICK_STEPS = 10_000
/** The rate of calls bounds what smaller ones hold together. */
const UNCOUNTED_BYTES = 16 * 1024

export interface CheckParts {
  capacity: Capacity
  settings: Pick<Settings, 'maxUrl' | 'maxRequest' | 'ask'>
}

const definitionTexts = new WeakMap<SchemaSet, string>()

/** What a call holds until its reply comes. It is in memory already, so what does not fit cannot wait. */
export class CallMemory {
  readonly ofArguments: number
  private readonly room: Room

  constructor(
    given: JsonObject,
    callerId: string,
    private readonly share: Capacity['calls'],
  ) {
    this.ofArguments = weightOf(given, share.limit.total)
    this.room = share.roomFor(callerId)
  }

  /** Holds room for the arguments, and for what was built from them. */
  hold(builtBytes = 0): void {
    const bytes = this.ofArguments + builtBytes
    if (bytes <= UNCOUNTED_BYTES || this.room.tryTake(bytes)) return
    throw busy(`Nothing was sent: this key's running calls fill ${this.share.limit.name}.`)
  }

  release(): void {
    this.room.close()
  }
}

export async function checkCall(
  call: ToolCall,
  { context, source, callable }: { context: CallContext; source: Source; callable: Callable },
  memory: CallMemory,
  { capacity, settings: { maxUrl, maxRequest, ask } }: CheckParts,
): Promise<Pick<CheckedCall, 'bound' | 'server' | 'decision'>> {
  const { select } = call
  const { operation } = callable
  const callerId = context.caller.principal.id
  const server = operation.kind === 'http' ? resolveServer(operation.server, source) : undefined
  const { keepSlashes } = source.settings
  const target = server && { server: addressOf(server), settings: { keepSlashes }, maxUrl, maxRequest }
  const { rules } = context.plan
  const callRules = {
    conditions: rules.book.conditions,
    candidates: rules.candidatesFor(call.tool, callable),
  }

  const quick = await capacity.thread.run(callerId, () => {
    if (select) parseSelect(select)
    if (memory.ofArguments > LARGE_BYTES) return undefined
    const budgets = { steps: quickBudget(QUICK_STEPS), fieldBytes: quickBudget(LARGE_BYTES) }
    return attempt(() => bind(callable, call.arguments, target, callRules, budgets))
  })
  const { bound, matching } =
    quick ?? (await bindInWorker(call, callable, target, callRules, callerId, capacity))
  const builtBytes =
    'request' in bound
      ? headLength(bound.request) + (bound.request.body?.length ?? 0)
      : weightOf(bound.arguments, Infinity)
  memory.hold(builtBytes)
  return { bound, server, decision: rules.decide(call.tool, matching, ask) }
}

/** A `URL` cannot be copied to a worker. */
function addressOf({ origin, pathname, search }: URL): HttpTarget['server'] {
  return { origin, pathname, search }
}

async function bindInWorker(
  { arguments: given, signal }: ToolCall,
  callable: Callable,
  target: HttpTarget | undefined,
  { conditions, candidates }: CallRules,
  callerId: string,
  { thread, workers }: Capacity,
): Promise<Binding> {
  // Writing the arguments out is the longest step of a call, so it gets a turn of its own.
  await thread.turnFor(callerId)
  const { operation, schemas, presets } = callable
  const input = {
    operation,
    definitions: definitionsText(schemas),
    presets,
    given: JSON.stringify(given),
    target,
    rules: { conditions: conditions.text, candidates },
  }
  const subject = 'Nothing was sent: checking the arguments'
  const { bound, matching } = await workers.run(BIND_JOB, input, {
    callerId,
    signal,
    subject,
    timeLimit: 'workerTime',
  })
  if ('arguments' in bound)
    return { bound: { arguments: await thread.parse(callerId, bound.arguments, []) }, matching }
  const { body } = bound.request
  return { bound: { request: { ...bound.request, body: body && asBuffer(body) } }, matching }
}

export function definitionsText(schemas: SchemaSet): string {
  const text = definitionTexts.get(schemas) ?? JSON.stringify(schemas.definitions)
  definitionTexts.set(schemas, text)
  return text
}
