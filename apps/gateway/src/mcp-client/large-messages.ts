/**
 * The SDK parses and checks a message in one go, which for a large one would stall everyone. So a large result
 * is set aside as bytes, for a worker, and the SDK gets a short stand-in that names it.
 */

import { randomUUID } from 'node:crypto'
import type { CallToolResult } from '@modelcontextprotocol/client'
import { findMembers, LAST_ITEM, MAX_TIMER_MS, shortValue } from '@toolprism/catalog'
import type { Settings } from '../config/settings.ts'
import { SourceError } from '../upstream/source-error.ts'
import type { Capacity } from '../workers/capacity.ts'
import { type Room, type Step, stepFor } from '../workers/fair-share.ts'
import { type Job, LARGE_BYTES } from '../workers/job.ts'
import type { JobOptions } from '../workers/pool.ts'
import type { CallerOfStream } from './running-calls.ts'

/** The SDK handles this much in about a millisecond. A longer message waits for a turn. */
const QUICK_BYTES = 16 * 1024
const MAX_ERROR_BYTES = 16 * 1024
/** A server's introduction goes to the SDK whole. Its instructions and icons can make it large. */
const MAX_INTRODUCTION_BYTES = 2 ** 20
const UNCLAIMED_MS = 5000
const INTERNAL_ERROR = -32603
/** The SDK takes it for the result of any request that the gateway sends. */
const EMPTY_RESULT = {
  content: [],
  contents: [],
  messages: [],
  completion: { values: [] },
  tools: [],
  prompts: [],
  resources: [],
  resourceTemplates: [],
  ttlMs: 0,
  cacheScope: 'private',
}

export type StandIn = Pick<CallToolResult, '_meta'>

/** The JSON of a whole message with a result, as it came. Whoever takes it closes its room. */
export interface SetAside {
  json: Buffer
  room: Room
}

/**
 * One for each connection. A stream that answers one call is charged to its caller. On a stream that all calls share,
 * whose call a message answers is known only at its end, so the source is charged.
 */
export class LargeMessages {
  private readonly setAside = new Map<string, SetAside>()
  /** Charged for what belongs to no single caller. */
  readonly sourceHolder: string
  /** Random, so that no server can imitate a stand-in. */
  private readonly tokenKey = randomUUID()
  private isOpening = false

  constructor(
    source: string,
    private readonly capacity: Capacity | undefined,
    private readonly settings: Pick<Settings, 'maxReply' | 'timeout'>,
  ) {
    this.sourceHolder = `source ${source}`
  }

  /** For one stream of messages. `signal` aborts when nobody reads the stream any more. */
  intake(callerOf?: CallerOfStream, signal?: AbortSignal): Intake {
    return new Intake(this, () => callerOf?.() ?? this.sourceHolder, signal)
  }

  async whileOpening(open: () => Promise<void>): Promise<void> {
    this.isOpening = true
    await open().finally(() => {
      this.isOpening = false
    })
  }

  isStandIn({ _meta }: StandIn): boolean {
    return _meta?.[this.tokenKey] !== undefined
  }

  /** Has a worker read the message that a stand-in names. */
  async read<Input, Result>(
    standIn: StandIn,
    job: Job<Input, Result>,
    inputOf: (json: Buffer) => Input | Promise<Input>,
    reader: Pick<JobOptions, 'callerId' | 'signal'>,
  ): Promise<Awaited<Result>> {
    const { capacity } = this
    const setAside = this.take(standIn)
    if (!setAside || !capacity) throw new SourceError('not_understood', 'Its result was lost.')
    try {
      return await capacity.workers.run(job, await inputOf(setAside.json), {
        ...reader,
        subject: 'Reading the reply',
        timeLimit: 'timeout',
        hasDeadline: true,
      })
    } finally {
      setAside.room.close()
    }
  }

  /** What a stand-in stands for. */
  take({ _meta }: StandIn): SetAside | undefined {
    const token = String(_meta?.[this.tokenKey])
    const found = this.setAside.get(token)
    this.setAside.delete(token)
    return found
  }

  /** A refusal would break the stream, and with it the connection that all callers share. */
  newRoom(holder: string): Room | undefined {
    return this.capacity?.replies.roomFor(holder, { isNeverRefused: true })
  }

  stepFor(length: number): Step {
    return stepFor(length, this.settings.maxReply)
  }

  afterTimeout(act: () => void): NodeJS.Timeout {
    return setTimeout(act, Math.min(this.settings.timeout, MAX_TIMER_MS)).unref()
  }

  /** The text that the SDK is to read. It is empty for a large message that answers no request. */
  async textOf(message: Buffer, holder: string): Promise<string> {
    const { capacity } = this
    if (capacity && message.length > LARGE_BYTES) return this.standInFor(message, holder, capacity)
    if (message.length > QUICK_BYTES) await capacity?.thread.turnFor(holder)
    return message.toString()
  }

  private async standInFor(message: Buffer, holder: string, capacity: Capacity): Promise<string> {
    const wanted = ['id', 'result', 'error']
    const outermost = await findMembers(message, [...wanted, LAST_ITEM])
    // In a batch, the answer comes after the notifications.
    const lastOfBatch = outermost.get(LAST_ITEM)
    const members = lastOfBatch ? await findMembers(lastOfBatch, wanted) : outermost
    const id = shortValue(members.get('id'))
    const [result, error] = [unlessNull(members.get('result')), unlessNull(members.get('error'))]
    if (id === undefined) return ''
    if (error && !result) return JSON.stringify({ jsonrpc: '2.0', id, error: await shortError(error) })
    if (!result) return ''

    if (this.isOpening && message.length <= MAX_INTRODUCTION_BYTES) return message.toString()
    const parts = await findMembers(result, ['resultType'])
    const resultType = shortValue(parts.get('resultType'))
    const _meta = { [this.tokenKey]: this.putAside(lastOfBatch ?? message, holder, capacity) }
    return JSON.stringify({ jsonrpc: '2.0', id, result: { resultType, ...EMPTY_RESULT, _meta } })
  }

  /** A call takes its result at once. One that is still there a moment later belongs to a call that has ended. */
  private putAside(json: Buffer, holder: string, { replies }: Capacity): string {
    const token = randomUUID()
    const room = replies.roomFor(holder)
    room.resize(json.length)
    this.setAside.set(token, { json, room })
    setTimeout(() => this.take({ _meta: { [this.tokenKey]: token } })?.room.close(), UNCLAIMED_MS).unref()
    return token
  }
}

/** The messages of one stream, one after another. */
export class Intake {
  private room: Room | undefined
  private expiry: NodeJS.Timeout | undefined

  constructor(
    private readonly messages: LargeMessages,
    private readonly holderOf: () => string,
    private readonly signal: AbortSignal | undefined,
  ) {}

  /**
   * Await it as a message grows. Once the message is large, it waits for room, step by step. A server that never
   * finishes its message keeps a step only for `--timeout`.
   */
  async grewTo(length: number): Promise<void> {
    if (length <= Math.max(LARGE_BYTES, this.room?.size ?? 0)) return
    this.room ??= this.messages.newRoom(this.holderOf())
    const { room } = this
    clearTimeout(this.expiry)
    try {
      await room?.take(this.messages.stepFor(length), this.signal)
    } catch (error) {
      const wasReleased = room !== this.room
      if (wasReleased) return
      this.release()
      throw error
    }
    if (room === this.room) this.expiry = this.messages.afterTimeout(() => this.release())
  }

  /** See `LargeMessages.textOf`. */
  finish(message: Buffer): string | Promise<string> {
    if (message.length <= QUICK_BYTES && !this.room) return message.toString()
    return this.messages.textOf(message, this.holderOf()).finally(() => this.release())
  }

  /** For a message that will not be finished. */
  release(): void {
    clearTimeout(this.expiry)
    this.room?.close()
    this.room = undefined
  }
}

function unlessNull(json: Buffer | undefined): Buffer | undefined {
  return json?.toString('latin1', 0, 16).trim() === 'null' ? undefined : json
}

async function shortError(error: Buffer): Promise<{ code: unknown; message: string }> {
  const members = await findMembers(error, ['code', 'message'])
  const message = shortValue(members.get('message'), MAX_ERROR_BYTES) ?? ''
  return {
    code: shortValue(members.get('code')) ?? INTERNAL_ERROR,
    message: `${message} (The rest of this error was too long to read.)`.trim(),
  }
}
