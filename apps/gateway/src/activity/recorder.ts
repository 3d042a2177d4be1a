import { randomBytes } from 'node:crypto'
import {
  type Clock,
  hasCode,
  inBatches,
  type JsonObject,
  pace,
  type Source,
  ToolprismError,
} from '@toolprism/catalog'
import {
  CALLS_PER_WRITE,
  type CallRecord,
  type Outcome,
  type PageReads,
  type Store,
} from '@toolprism/catalog/store'
import type { Settings } from '../config/settings.ts'
import { clientLabel, type RequestContext } from '../request-context.ts'
import type { Learner } from './learner.ts'
import { loggedArguments } from './logged-arguments.ts'

/** While the database is away, this many calls wait for it. Later ones are counted as lost. */
const MAX_WAITING = 100_000

const NOTED_FIELDS = ['method', 'path', 'rule', 'approver'] as const

export interface StartedCall {
  name: string
  family: string
  /** Undefined for an unknown tool. */
  source?: Source
  given: JsonObject
}

/** The entry in the log of a call that is running. */
export interface OpenCall {
  /** Adds what has become known since the call started. */
  note(facts: Partial<Pick<CallRecord, (typeof NOTED_FIELDS)[number]>>): void
  /** For a write: logs it now, with an unknown outcome. If that fails, it throws, and the write must not be sent. */
  writeAhead(): Promise<void>
  end(outcome: Outcome, reply?: { status?: number | undefined; bytes: number }, reason?: string): void
}

/** Collects what happens, and writes it in batches, off the path of any request. */
export class Recorder {
  private readonly calls: CallRecord[] = []
  private readonly pageReads = new Map<string, PageReads>()
  private lost = 0
  /** A call's id is this and a count, so that no two replicas give the same. */
  private readonly idPrefix = randomBytes(6).toString('base64url')
  private started = 0

  constructor(
    private readonly activity: Store['activity'],
    private readonly learner: Learner | undefined,
    private readonly settings: Pick<Settings, 'logArguments'>,
    private readonly clock: Clock,
    private readonly observe: (call: CallRecord) => void,
  ) {}

  start(context: RequestContext, { name, family, source, given }: StartedCall): OpenCall {
    const { monotonic } = this.clock
    const startedAt = monotonic.now()
    const { key, client, view } = labelsOf(context)
    const running: CallRecord = {
      id: `${this.idPrefix}${this.started++}`,
      at: this.clock.now(),
      requestId: context.requestId,
      principalId: context.caller.principal.id,
      key,
      client,
      view,
      family,
      tool: asLabel(name),
      outcome: 'unknown',
      status: null,
      durationMs: 0,
      bytes: 0,
      arguments:
        (source?.settings.logArguments ?? this.settings.logArguments) ? loggedArguments(given) : null,
      reason: null,
      script: context.script ?? null,
      method: null,
      path: null,
      rule: null,
      approver: null,
    }
    return {
      note: (facts) => {
        for (const name of NOTED_FIELDS) {
          const text = facts[name]
          if (text !== undefined) running[name] = text ? storable(text) : null
        }
      },
      writeAhead: () => this.activity.putCalls([running]).catch(refuseUnloggedWrite),
      end: (outcome, reply, reason) => {
        const durationMs = Math.round(monotonic.now() - startedAt)
        const { status = null, bytes = 0 } = reply ?? {}
        this.add({ ...running, outcome, status, durationMs, bytes, reason: reason ? storable(reason) : null })
      },
    }
  }

  calledUnknownTool(context: RequestContext, name: string): void {
    const reason = 'The view has no tool of this name, or the key may not use it.'
    this.start(context, { name, family: '', given: {} }).end('unknown_tool', undefined, reason)
  }

  listed(context: RequestContext, isLater: boolean): void {
    const labels = labelsOf(context)
    const name = JSON.stringify(labels)
    const reads = this.pageReads.get(name) ?? {
      ...labels,
      firstPages: 0,
      laterPages: 0,
      at: this.clock.now(),
    }
    reads[isLater ? 'laterPages' : 'firstPages']++
    if (this.pageReads.size < 1000) this.pageReads.set(name, reads)
  }

  /** What cannot be written stays for the next time. Returns how many calls were lost since the last. */
  async flush(isLast = false): Promise<number> {
    const yieldNow = pace()
    for (const batch of inBatches(this.calls, CALLS_PER_WRITE)) {
      await this.activity.putCalls(batch)
      this.calls.splice(0, batch.length)
      await yieldNow()
    }
    await this.writePageReads()
    await this.learner?.flush(isLast)
    const { lost } = this
    this.lost = 0
    return lost
  }

  private add(record: CallRecord): void {
    if (this.calls.length < MAX_WAITING) this.calls.push(record)
    else this.lost++
    const { outcome, principalId, tool, at } = record
    if (outcome === 'ok') this.learner?.succeeded({ principalId, tool, at })
    this.observe(record)
  }

  private async writePageReads(): Promise<void> {
    for (const [name, reads] of [...this.pageReads]) {
      const written = { ...reads }
      await this.activity.addPageReads(written)
      // More pages may have been read during the write.
      reads.firstPages -= written.firstPages
      reads.laterPages -= written.laterPages
      if (reads.firstPages + reads.laterPages === 0) this.pageReads.delete(name)
    }
  }
}

function refuseUnloggedWrite(error: unknown): never {
  if (!hasCode(error, 'unavailable')) throw error
  throw new ToolprismError(
    'unavailable',
    `Nothing was sent, because the call could not be logged. ${error.message}`,
  )
}

/** PostgreSQL refuses a text with a null character. */
function storable(text: string): string {
  return text.replace(/(?!\n)\p{Cc}/gu, ' ').toWellFormed()
}

function asLabel(text: string): string {
  return text
    .slice(0, 120)
    .replace(/\p{Cc}/gu, '')
    .toWellFormed()
}

function labelsOf({ caller, client, address }: RequestContext): Pick<CallRecord, 'key' | 'client' | 'view'> {
  return {
    key: asLabel(caller.principal.name),
    client: asLabel(clientLabel(client)),
    view: asLabel(address.path),
  }
}
