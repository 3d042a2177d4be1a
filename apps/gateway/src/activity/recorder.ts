import { type Clock, inBatches, type JsonObject, pace, stringifyExact } from '@toolprism/catalog'
import {
  CALLS_PER_WRITE,
  type CallRecord,
  type Outcome,
  type PageReads,
  type Store,
} from '@toolprism/catalog/store'
import type { Settings } from '../config/settings.ts'
import { isSecretArgument } from '../credentials/detect-secrets.ts'
import { REDACTED } from '../credentials/redact.ts'
import { clientLabel, type RequestContext } from '../request-context.ts'
import type { Learner } from './learner.ts'

/** While the database is away, this many calls wait for it. Later ones are counted as lost. */
const MAX_WAITING = 100_000
const MAX_ARGUMENTS_LENGTH = 4000

export interface FinishedCall {
  name: string
  family: string
  given: JsonObject
  startedAt: number
  outcome: Outcome
  status?: number | undefined
  bytes: number
}

/** Collects what happens, and writes it in batches, off the path of any request. */
export class Recorder {
  private readonly calls: CallRecord[] = []
  private readonly pageReads = new Map<string, PageReads>()
  private lost = 0

  constructor(
    private readonly activity: Store['activity'],
    private readonly learner: Learner | undefined,
    private readonly settings: Pick<Settings, 'logArguments'>,
    private readonly clock: Clock,
    private readonly observe: (call: CallRecord) => void,
  ) {}

  called(
    context: RequestContext,
    { name, family, given, startedAt, outcome, status, bytes }: FinishedCall,
  ): void {
    const record: CallRecord = {
      at: startedAt,
      requestId: context.requestId,
      principalId: context.caller.principal.id,
      ...labelsOf(context),
      family,
      tool: asLabel(name),
      outcome,
      status: status ?? null,
      durationMs: this.clock.now() - startedAt,
      bytes,
      arguments: this.settings.logArguments ? withoutSecrets(given) : null,
    }
    if (this.calls.length < MAX_WAITING) this.calls.push(record)
    else this.lost++
    if (outcome === 'ok')
      this.learner?.succeeded({ principalId: record.principalId, tool: name, at: startedAt })
    this.observe(record)
  }

  calledUnknownTool(context: RequestContext, name: string): void {
    const startedAt = this.clock.now()
    this.called(context, { name, family: '', given: {}, startedAt, outcome: 'unknown_tool', bytes: 0 })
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
      await this.activity.addCalls(batch)
      this.calls.splice(0, batch.length)
      await yieldNow()
    }
    await this.writePageReads()
    await this.learner?.flush(isLast)
    const { lost } = this
    this.lost = 0
    return lost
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

function withoutSecrets(given: JsonObject): string {
  const hidden = JSON.stringify(given, (name, value) => (isSecretArgument(name) ? REDACTED : value))
  return stringifyExact(JSON.parse(hidden)).slice(0, MAX_ARGUMENTS_LENGTH).toWellFormed()
}
