/** The SDK reads a server's messages with `JSON.parse`, so the numbers of their data are marked before it sees them. */

import { markNumbersAt } from '@toolprism/catalog'
import { ByteBuffer } from '../upstream/byte-buffer.ts'
import { LineReader } from '../upstream/line-reader.ts'
import { isWorthParsing } from './server-output.ts'

const DATA_PATHS = [
  ['result', 'structuredContent'],
  ['result', 'content', '*', '_meta'],
  ['result', 'content', '*', 'resource', '_meta'],
  ['result', 'tools'],
  ['error', 'data'],
]
const EVENT_FIELD = /^(data|event|id|retry)(?:: ?|$)/
const BYTE_ORDER_MARK = /^\uFEFF/
const MAX_BATCH = 100

export function markReply(text: string): string {
  return markNumbersAt(text, DATA_PATHS)
}

/** For an HTTP body that is one JSON text. */
export function markJsonBody(): TransformStream<Uint8Array, Uint8Array> {
  const body = new ByteBuffer()
  return new TransformStream({
    transform: (chunk) => body.append(chunk),
    flush(output) {
      const text = body.takeText().replace(BYTE_ORDER_MARK, '')
      output.enqueue(Buffer.from(markReply(withoutLongBatch(text))))
    },
  })
}

/** The SDK handles all messages of a batch without a pause. The answer comes after the notifications. */
function withoutLongBatch(text: string): string {
  if (!text.trimStart().startsWith('[')) return text
  try {
    const batch: unknown[] = JSON.parse(text)
    return batch.length > MAX_BATCH ? JSON.stringify(batch.slice(-MAX_BATCH)) : text
  } catch {
    return text
  }
}

/** For server-sent events. The data of one event may take several lines, which may end in CR, LF or both. */
export function markEventStream(): TransformStream<Uint8Array, Uint8Array> {
  // The size of an event is checked before it gets here.
  const lines = new LineReader(Infinity)
  let endedInReturn = false
  let event = new ServerEvent()
  return new TransformStream({
    transform(chunk, output) {
      // As latin1, each byte is one character, so a chunk may end anywhere.
      const text = Buffer.from(chunk).toString('latin1')
      const withLineFeeds = (endedInReturn ? text.replace(/^\n/, '') : text).replace(/\r\n?/g, '\n')
      endedInReturn = text.endsWith('\r')
      for (const line of lines.read(Buffer.from(withLineFeeds, 'latin1')) ?? []) {
        if (line !== '') event.add(line.replace(BYTE_ORDER_MARK, ''))
        else {
          const marked = event.marked()
          if (marked) output.enqueue(Buffer.from(marked))
          event = new ServerEvent()
        }
      }
    },
  })
}

class ServerEvent {
  private readonly fields = new Map<string, string>()
  private readonly data = new ByteBuffer()

  /** A comment only keeps the connection open, and an unknown field means nothing. */
  add(line: string): void {
    const [start = '', name] = EVENT_FIELD.exec(line) ?? []
    const value = line.slice(start.length)
    // In JSON a line break is only a space, so the data can be passed on as one line.
    if (name === 'data') this.data.append(Buffer.from(this.data.length > 0 ? ` ${value}` : value))
    else if (name) this.fields.set(name, value)
  }

  /** Empty if nothing in it matters. An event without a message still has an id to resume from. */
  marked(): string {
    const written = this.data.takeText()
    const isMessage = (this.fields.get('event') || 'message') === 'message'
    const data = isMessage && !isWorthParsing(written) ? '' : markReply(written)
    if (!data && !this.fields.has('id') && !this.fields.has('retry')) return ''
    const lines = [...this.fields, ['data', data]].map(([name, value]) => `${name}: ${value}\n`)
    return `${lines.join('')}\n`
  }
}
