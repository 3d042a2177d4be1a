/**
 * JSON whose numbers keep every digit. A number that a double would change is held as a marked string,
 * which `stringifyExact` writes as a number again. The mark is random, so no input can imitate it.
 */

import { randomBytes } from 'node:crypto'
import { endOfString } from './json-text.ts'

const MARK = `n${randomBytes(8).toString('hex')}:`
const MARKED = new RegExp(`"${MARK}([-+.\\deE]+)"`, 'g')
const NUMBER = /-?(?:0|[1-9]\d*)(?:\.\d+)?(?:[eE][-+]?\d+)?/y
const QUOTE = 0x22

/** True of numbers whose value would be lost, not only their spelling. */
function losesValue(token: string): boolean {
  const value = Number(token)
  if (/^-?\d+$/.test(token)) return !Number.isSafeInteger(value)
  return !Number.isFinite(value) || token.length > 24
}

/** With `keep: 'spelling'`, `1.10` stays `1.10` too, but can then no longer be compared as a number. */
export function parseExact(text: string, keep: 'value' | 'spelling' = 'value'): unknown {
  const plain: unknown = JSON.parse(text)
  const pieces: string[] = []
  let copied = 0
  for (let at = 0; at < text.length; at++) {
    const code = text.charCodeAt(at)
    if (code === QUOTE) {
      at = endOfString(text, at)
    } else if (code === 0x2d || (code >= 0x30 && code <= 0x39)) {
      NUMBER.lastIndex = at
      const token = NUMBER.exec(text)?.[0] ?? '0'
      if (keep === 'spelling' ? String(Number(token)) !== token : losesValue(token)) {
        pieces.push(text.slice(copied, at), `"${MARK}${token}"`)
        copied = at + token.length
      }
      at += token.length - 1
    }
  }
  return copied === 0 ? plain : JSON.parse(pieces.join('') + text.slice(copied))
}

export function stringifyExact(value: unknown): string {
  const text = JSON.stringify(value) ?? 'null'
  return text.includes(MARK) ? text.replace(MARKED, '$1').replaceAll(MARK, '') : text
}

/** The digits of a number that is held exactly, or undefined for any other value. */
export function exactDigits(value: unknown): string | undefined {
  return typeof value === 'string' && value.startsWith(MARK) ? value.slice(MARK.length) : undefined
}
