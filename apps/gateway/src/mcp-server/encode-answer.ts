/**
 * Writes the answer to a call. Nearly all of it is one text, which `JSON.stringify` would escape and then copy three
 * more times on its way to the socket. Escaping that text's bytes takes a third as long, and leaves no garbage.
 */

import type { CallToolResult } from '@modelcontextprotocol/server'
import { stringifyExact, unmarkNumbers } from '@toolprism/catalog'

/** In characters. A shorter text gains nothing, and a longer one may not fit the two buffers. */
const MIN_LENGTH = 1024
const MAX_LENGTH = 64 * 1024
const BEFORE_TEXT = '{"result":{"content":[{"type":"text","text":"'

/** A character has up to three bytes in UTF-8. One more byte completes the last pair. */
const plain = Buffer.allocUnsafeSlow(3 * MAX_LENGTH + 1)
/** Each pair is written as four bytes, of which the next pair may overwrite two. */
const escaped = Buffer.allocUnsafeSlow(plain.length + 4)
const plainView = new DataView(plain.buffer)
const escapedView = new DataView(escaped.buffer)

/** What each pair of bytes becomes in a JSON string: up to four bytes, and their number. That is 0 if it needs more. */
const escapedPairs = new Uint32Array(2 ** 16)
const escapedLengths = new Uint8Array(2 ** 16)
let areTablesFilled = false

/** The same JSON as `stringifyExact` gives. */
export function encodeAnswer(result: CallToolResult, id: string | number): string | Buffer {
  const answerWith = (result: CallToolResult): string => stringifyExact({ result, jsonrpc: '2.0', id })
  const [first, ...others] = result.content
  if (first?.type !== 'text' || !isWorthEscaping(first.text)) return answerWith(result)
  const frame = answerWith({ ...result, content: [{ ...first, text: '' }, ...others] })
  const length = frame.startsWith(BEFORE_TEXT) ? escapeText(first.text) : undefined
  if (length === undefined) return answerWith(result)

  const afterText = frame.slice(BEFORE_TEXT.length)
  const answer = Buffer.allocUnsafe(BEFORE_TEXT.length + length + Buffer.byteLength(afterText))
  answer.write(BEFORE_TEXT)
  escaped.copy(answer, BEFORE_TEXT.length, 0, length)
  answer.write(afterText, BEFORE_TEXT.length + length)
  return answer
}

/** Half a surrogate pair has no form in UTF-8, and a marked number must lose its mark. */
function isWorthEscaping(text: string): boolean {
  const { length } = text
  return length >= MIN_LENGTH && length <= MAX_LENGTH && text.isWellFormed() && unmarkNumbers(text) === text
}

/** Fills `escaped`, and returns the number of bytes. Undefined for a text with a rare control character. */
function escapeText(text: string): number | undefined {
  if (!areTablesFilled) fillTables()
  const length = plain.write(text)
  const padding = length % 2
  plain.write(' ', length)
  let written = 0
  for (let at = 0; at < length; at += 2) {
    const pair = plainView.getUint16(at, true)
    const bytes = escapedLengths[pair] as number
    if (bytes === 0) return undefined
    escapedView.setUint32(written, escapedPairs[pair] as number, true)
    written += bytes
  }
  return written - padding
}

/** The first byte of a pair, and of its escape, is the lowest of the number. */
function fillTables(): void {
  const escapes = Array.from({ length: 256 }, (_, byte) =>
    JSON.stringify(String.fromCharCode(byte)).slice(1, -1),
  )
    .map((text, byte) => ({
      byte,
      length: text.length,
      value: text.charCodeAt(0) | (text.charCodeAt(1) << 8),
    }))
    .filter(({ length }) => length <= 2)
  for (const first of escapes) {
    for (const second of escapes) {
      const pair = first.byte | (second.byte << 8)
      escapedPairs[pair] = first.value | (second.value << (8 * first.length))
      escapedLengths[pair] = first.length + second.length
    }
  }
  areTablesFilled = true
}
