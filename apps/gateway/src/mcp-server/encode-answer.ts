/**
 * Writes the answer to a call. Nearly all of it is one text, which `JSON.stringify` would escape and then copy three
 * more times on its way to the socket. Escaping that text's bytes takes half as long, and leaves no garbage.
 */

import type { CallToolResult } from '@modelcontextprotocol/server'
import { stringifyExact, unmarkNumbers } from '@toolprism/catalog'

/** In characters. A shorter text gains nothing, and a longer one may not fit the two buffers. */
const MIN_LENGTH = 1024
const MAX_LENGTH = 64 * 1024
const SPACE = 0x20
const QUOTE = 0x22
const BACKSLASH = 0x5c
const BEFORE_TEXT = '{"result":{"content":[{"type":"text","text":"'
/** Of the control characters, by their codes. */
const ESCAPES = Array.from({ length: SPACE }, (_, code) =>
  Buffer.from(JSON.stringify(String.fromCharCode(code)).slice(1, -1)),
)

/** A character has up to three bytes in UTF-8, and up to six as an escape. Both are used for every answer. */
const plain = Buffer.allocUnsafe(3 * MAX_LENGTH)
const escaped = Buffer.allocUnsafe(6 * MAX_LENGTH)

/** The same JSON as `stringifyExact` gives. */
export function encodeAnswer(result: CallToolResult, id: string | number): string | Buffer {
  const answerWith = (result: CallToolResult): string => stringifyExact({ result, jsonrpc: '2.0', id })
  const [first, ...others] = result.content
  if (first?.type !== 'text' || !isWorthEscaping(first.text)) return answerWith(result)
  const frame = answerWith({ ...result, content: [{ ...first, text: '' }, ...others] })
  if (!frame.startsWith(BEFORE_TEXT)) return answerWith(result)

  const length = escapeText(first.text)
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

/** Fills `escaped`, and returns the number of bytes. */
function escapeText(text: string): number {
  const [from, to] = [plain, escaped]
  const length = from.write(text)
  let written = 0
  for (let at = 0; at < length; at++) {
    const byte = from[at] as number
    if (byte === QUOTE || byte === BACKSLASH) to[written++] = BACKSLASH
    if (byte >= SPACE) to[written++] = byte
    else for (const part of ESCAPES[byte] ?? []) to[written++] = part
  }
  return written
}
