import { type JsonObject, stringifyExact } from '@toolprism/catalog'
import {
  CALLS_PER_WRITE,
  type CallRecord,
  type Outcome,
  type PageReads,
  type Store,
} from '@toolprism/catalog/store'
import type { Settings } from '../config/settings.ts'
import { isSecretName } from '../credentials/secret-content.ts'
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
    private readonly observe: (call: CallRecord) => void,
  ) {}

  called(
    context: RequestContext,
    { name, family, given, startedAt, outcome, status, bytes }: FinishedCall,
  ): void {
    const record: CallRecord = {
      at: startedAt,
      requestId: context.requestId,
      principalId: context.caller.id,
      ...labelsOf(context),
      family,
      tool: printable(name),
      outcome,
      status: status ?? null,
      durationMs: Date.now() - startedAt,
      bytes,
      arguments: this.settings.logArguments ? withoutSecrets(given) : null,
    }
    if (this.calls.length < MAX_WAITING) this.calls.push(record)
    else this.lost++
    if (outcome === 'ok')
      this.learner?.succeeded({ principalId: record.principalId, tool: name, at: startedAt })
    this.observe(record)
  }

  listed(context: RequestContext, isLater: boolean): void {
    const labels = labelsOf(context)
    const name = JSON.stringify(labels)
    const reads = this.pageReads.get(name) ?? { ...labels, firstPages: 0, laterPages: 0, at: Date.now() }
    reads[isLater ? 'laterPages' : 'firstPages']++
    if (this.pageReads.size < 1000) this.pageReads.set(name, reads)
  }

  /** What cannot be written stays for the next time. Returns how many calls were lost since the last. */
  async flush(isLast = false): Promise<number> {
    for (let left = this.calls.length; left > 0; left -= CALLS_PER_WRITE) {
      const batch = this.calls.slice(0, CALLS_PER_WRITE)
      await this.activity.addCalls(batch)
      this.calls.splice(0, batch.length)
      await new Promise(setImmediate)
    }
    for (const [name, reads] of [...this.pageReads]) {
      this.pageReads.delete(name)
      await this.activity.addPageReads(reads)
    }
    await this.learner?.flush(isLast)
    const { lost } = this
    this.lost = 0
    return lost
  }
}

function printable(text: string): string {
  return text
    .slice(0, 120)
    .replace(/\p{Cc}/gu, '')
    .toWellFormed()
}

function labelsOf({ caller, client, address }: RequestContext): Pick<CallRecord, 'key' | 'client' | 'view'> {
  return {
    key: printable(caller.name),
    client: printable(clientLabel(client)),
    view: printable(address.path),
  }
}

function withoutSecrets(given: JsonObject): string {
  const isCredential = (name: string): boolean =>
    isSecretName(name) && !/author(?!iz)|keyword|page|^key$/i.test(name)
  const hidden = JSON.stringify(given, (name, value) => (isCredential(name) ? '[redacted]' : value))
  return stringifyExact(JSON.parse(hidden)).slice(0, MAX_ARGUMENTS_LENGTH).toWellFormed()
}
