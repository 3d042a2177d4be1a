/** The SDK reads a server's messages with `JSON.parse`, so the numbers of their data are marked before it sees them. */

import { markNumbersAt } from '@toolprism/catalog'

const DATA_PATHS = [
  ['result', 'structuredContent'],
  ['result', 'content', '*', '_meta'],
  ['result', 'content', '*', 'resource', '_meta'],
  ['result', 'tools'],
  ['error', 'data'],
]
const DATA_FIELD = /^data: ?/

export function markReply(text: string): string {
  return markNumbersAt(text, DATA_PATHS)
}

/** For an HTTP body that is one JSON text. */
export function markJsonBody(): TransformStream<Uint8Array, Uint8Array> {
  const chunks: Uint8Array[] = []
  return new TransformStream({
    transform: (chunk) => void chunks.push(chunk),
    flush: (output) =>
      output.enqueue(Buffer.from(markReply(new TextDecoder().decode(Buffer.concat(chunks))))),
  })
}

/** For server-sent events. The data of one event may take several lines, which may end in CR, LF or both. */
export function markEventStream(): TransformStream<Uint8Array, Uint8Array> {
  const decoder = new TextDecoder()
  let unfinishedLine = ''
  let endedInReturn = false
  let eventLines: string[] = []
  return new TransformStream({
    transform(chunk, output) {
      const text = decoder.decode(chunk, { stream: true })
      const lines = (endedInReturn ? text.replace(/^\n/, '') : text).split(/\r\n?|\n/)
      endedInReturn = text.endsWith('\r')
      lines[0] = unfinishedLine + lines[0]
      unfinishedLine = lines.pop() ?? ''
      for (const line of lines) {
        // A comment only keeps the connection open.
        if (line.startsWith(':')) continue
        if (line === '') {
          output.enqueue(Buffer.from(markEvent(eventLines)))
          eventLines = []
        } else eventLines.push(line)
      }
    },
  })
}

function markEvent(lines: string[]): string {
  const data = lines
    .filter((line) => DATA_FIELD.test(line))
    .map((line) => line.replace(DATA_FIELD, ''))
    .join('\n')
  const marked = markReply(data)
  if (marked === data) return `${lines.join('\n')}\n\n`
  const otherFields = lines.filter((line) => !DATA_FIELD.test(line))
  return `${[...otherFields, ...marked.split('\n').map((line) => `data: ${line}`)].join('\n')}\n\n`
}
