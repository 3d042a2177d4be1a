/** Reads a server's messages. Before the SDK sees them they are tidied, and the numbers of their data marked. */

import {
  isJSONRPCResultResponse,
  type JSONRPCMessage,
  parseJSONRPCMessage,
  type Transport,
} from '@modelcontextprotocol/client'
import { isObject, parseExactAt, rewriteMarked } from '@toolprism/catalog'
import { ByteBuffer } from '../upstream/byte-buffer.ts'
import { LineReader } from '../upstream/line-reader.ts'
import { DATA_PATHS } from './data-paths.ts'
import type { Intake } from './large-messages.ts'
import { isWorthParsing } from './server-output.ts'
import { type RequestId, tidyMessage } from './tidy-message.ts'

const EVENT_FIELD = /^\uFEFF?(data|event|id|retry)(?:: ?|$)/
const BYTE_ORDER_MARK = /^\uFEFF/
const MAX_FIELD_START = 16
const SPACE = Buffer.from(' ')
const LINE_FEED = 0x0a
const RETURN = 0x0d
const MAX_BATCH = 100

export interface ServerEvent {
  /** Its `event`, `id` and `retry`. */
  fields: ReadonlyMap<string, string>
  data: string
  /** Whether its data, if it has any, should be a JSON-RPC message. */
  isMessage: boolean
}

/** For a body that answers one POST. */
export interface Answering {
  requestId: RequestId
  /** Told of an `endpoint` event, which only the older SSE transport has. */
  onEndpoint(): void
}

/** A message or a batch. Throws if the text is not JSON. */
export function parseReply(text: string, answering?: Answering): unknown {
  const reply = parseExactAt(text, DATA_PATHS)
  for (const message of Array.isArray(reply) ? reply : [reply]) tidyMessage(message, answering?.requestId)
  return reply
}

/** Throws if it is no message. Most are results, which the SDK's own check would try only after two other kinds. */
export function checkedMessage(value: unknown): JSONRPCMessage {
  return isObject(value) && 'result' in value && isJSONRPCResultResponse(value)
    ? value
    : parseJSONRPCMessage(value)
}

/** Undefined for a text that is no message. */
export function messageIn(text: string, answering?: Answering): JSONRPCMessage | undefined {
  try {
    return checkedMessage(parseReply(text, answering))
  } catch {
    return undefined
  }
}

/** The SDK may throw, as for a message that is nested very deep. The messages after it must still be read. */
export function deliver(transport: Pick<Transport, 'onmessage' | 'onerror'>, message: JSONRPCMessage): void {
  try {
    transport.onmessage?.(message)
  } catch (error) {
    transport.onerror?.(new Error('A message could not be handled.', { cause: error }))
  }
}

/** For a reply that the SDK will parse by itself. Text that is not JSON stays as it is. */
export function markReply(text: string, answering?: Answering): string {
  return rewriteMarked(text, (json) => parseReply(json, answering))
}

/** For an HTTP body that is one JSON text. */
export async function readJsonBody(chunks: AsyncIterable<Buffer>, intake: Intake): Promise<string> {
  const body = new ByteBuffer()
  try {
    for await (const chunk of chunks) {
      body.append(chunk)
      await intake.grewTo(body.length)
    }
    const text = (await intake.finish(body.takeBytes())).replace(BYTE_ORDER_MARK, '')
    return withoutLongBatch(text)
  } finally {
    intake.release()
  }
}

/** The SDK handles all messages of a batch without a pause. The answer comes after the notifications. */
function withoutLongBatch(text: string): string {
  if (!text.trimStart().startsWith('[')) return text
  try {
    const batch = parseExactAt(text, DATA_PATHS) as unknown[]
    return batch.length > MAX_BATCH ? JSON.stringify(batch.slice(-MAX_BATCH)) : text
  } catch {
    return text
  }
}

/** For server-sent events. The data of one event may take several lines, which may end in CR, LF or both. */
export async function* readEvents(
  chunks: AsyncIterable<Buffer>,
  intake: Intake,
  answering?: Answering,
): AsyncGenerator<ServerEvent> {
  // The size of an event is checked before it gets here.
  const lines = new LineReader(Infinity)
  let endedInReturn = false
  let event = new PendingEvent()
  try {
    for await (const chunk of chunks) {
      const rest = endedInReturn && chunk[0] === LINE_FEED ? chunk.subarray(1) : chunk
      endedInReturn = chunk.at(-1) === RETURN
      for (const line of lines.readBytes(withLineFeeds(rest)) ?? []) {
        if (line.length > 0) event.add(line)
        else {
          const whole = await event.finish(intake, answering)
          if (whole) yield whole
          event = new PendingEvent()
        }
      }
      await intake.grewTo(lines.pendingBytes + event.dataBytes)
    }
  } finally {
    intake.release()
  }
}

/** As latin1, each byte is one character, so a chunk may end anywhere. */
function withLineFeeds(chunk: Buffer): Buffer {
  if (!chunk.includes(RETURN)) return chunk
  return Buffer.from(chunk.toString('latin1').replace(/\r\n?/g, '\n'), 'latin1')
}

/** As a stream has it. */
export function eventText({ fields, data }: ServerEvent): string {
  const lines = [...fields, ['data', data]].map(([name, value]) => `${name}: ${value}\n`)
  return `${lines.join('')}\n`
}

class PendingEvent {
  private readonly fields = new Map<string, string>()
  private readonly data = new ByteBuffer()

  get dataBytes(): number {
    return this.data.length
  }

  /** A comment only keeps the connection open, and an unknown field means nothing. */
  add(line: Buffer): void {
    const [start = '', name] = EVENT_FIELD.exec(line.toString('utf8', 0, MAX_FIELD_START)) ?? []
    const value = line.subarray(Buffer.byteLength(start))
    if (name === 'data') {
      // In JSON a line break is only a space, so the data can be passed on as one line.
      if (this.data.length > 0) this.data.append(SPACE)
      this.data.append(value)
    } else if (name) this.fields.set(name, value.toString())
  }

  /** Undefined if nothing in it matters. An event without a message still has an id to resume from. */
  async finish(intake: Intake, answering: Answering | undefined): Promise<ServerEvent | undefined> {
    const written = await intake.finish(this.data.takeBytes())
    const isMessage = (this.fields.get('event') || 'message') === 'message'
    if (this.fields.get('event') === 'endpoint') answering?.onEndpoint()
    const data = isMessage && !isWorthParsing(written) ? '' : written
    if (!data && !this.fields.has('id') && !this.fields.has('retry')) return undefined
    return { fields: this.fields, data, isMessage }
  }
}
