/** Work on JSON as text, for the cases where parsing it would cost too much or change its numbers. */

import { BACKSLASH, QUOTE, SPACE } from './json-codes.ts'

const WHITESPACE = new Set([SPACE, 0x09, 0x0a, 0x0d])
const ESCAPE_OR_CONTROL = /[^ -[\]-\uffff]/
const NUMBER_OR_WORD = /-?(?:0|[1-9]\d*)(?:\.\d+)?(?:[eE][-+]?\d+)?|true|false|null/y
/** Strings, each with the compact text before it. It is three times as fast as a loop. The bounds keep its stack small. */
const COMPACT_RUN = /(?:[^"\0- ]*"[^"\\]*(?:\\.[^"\\]*){0,100}"){1,100}/sy
const MAX_PARSED_LENGTH = 2 ** 20
export const PIECES_PER_JOIN = 1000

/** The index of the quote that ends the string at `start`, or the text's length if none does. */
export function endOfString(text: string, start: number): number {
  for (let at = text.indexOf('"', start + 1); at > 0; at = text.indexOf('"', at + 1)) {
    let backslashes = 0
    while (text.charCodeAt(at - 1 - backslashes) === BACKSLASH) backslashes++
    if (backslashes % 2 === 0) return at
  }
  return text.length
}

/** Removes the whitespace outside strings, and nothing else. Text that is not JSON stays as it is. */
export function compactJson(text: string): string {
  let result = ''
  const pieces: string[] = []
  let copied = 0
  for (let at = endOfCompactStart(text); at < text.length; at++) {
    const code = text.charCodeAt(at)
    if (code === QUOTE) at = endOfString(text, at)
    else if (code <= SPACE) {
      pieces.push(text.slice(copied, at))
      // Joined in batches: millions of loose pieces would take many times the text's size.
      if (pieces.length === PIECES_PER_JOIN) result += pieces.splice(0).join('')
      while (text.charCodeAt(at + 1) <= SPACE) at++
      copied = at + 1
    }
  }
  return copied > 0 && isJson(text) ? result + pieces.join('') + text.slice(copied) : text
}

/** A place outside any string, before which there is nothing to remove. Most replies are compact already. */
function endOfCompactStart(text: string): number {
  let end = 0
  COMPACT_RUN.lastIndex = 0
  while (COMPACT_RUN.test(text)) end = COMPACT_RUN.lastIndex
  return end
}

/** Whether `JSON.parse` would take the text. A long one is not parsed, since its value may need 30 times its size. */
export function isJson(text: string, maxParsedLength = MAX_PARSED_LENGTH): boolean {
  return text.length > maxParsedLength ? followsJsonGrammar(text) : parses(text)
}

function parses(text: string): boolean {
  try {
    JSON.parse(text)
    return true
  } catch {
    return false
  }
}

function followsJsonGrammar(text: string): boolean {
  let at = 0
  const next = (): string | undefined => {
    while (WHITESPACE.has(text.charCodeAt(at))) at++
    return text[at]
  }
  const take = (character: string): boolean => {
    if (next() !== character) return false
    at++
    return true
  }
  const takeString = (): boolean => {
    if (next() !== '"') return false
    const start = at
    at = endOfString(text, at) + 1
    const quoted = text.slice(start, at)
    return at <= text.length && (!ESCAPE_OR_CONTROL.test(quoted) || parses(quoted))
  }
  const takeScalar = (): boolean => {
    if (next() === '"') return takeString()
    NUMBER_OR_WORD.lastIndex = at
    if (!NUMBER_OR_WORD.test(text)) return false
    at = NUMBER_OR_WORD.lastIndex
    return true
  }

  /** The closing bracket of each container that is open. */
  const closers: string[] = []
  for (;;) {
    if (closers.at(-1) === '}' && !(takeString() && take(':'))) return false
    const closer = take('[') ? ']' : take('{') ? '}' : undefined
    if (closer && !take(closer)) {
      closers.push(closer)
      continue
    }
    if (!closer && !takeScalar()) return false
    while (closers.length > 0 && !take(',')) if (!take(closers.pop() ?? '')) return false
    if (closers.length === 0) return next() === undefined
  }
}
