/**
 * JSON whose numbers keep every digit. A number that JavaScript would write differently is held as a marked string,
 * so that it passes unharmed through libraries. The mark is random, so no input can imitate it.
 *
 * Whatever stores or sends such a value must write it with `stringifyExact`. Whatever asks if a value is a string
 * must use `isText`.
 */

import { randomBytes } from 'node:crypto'
import { getEnvironmentData, setEnvironmentData } from 'node:worker_threads'
import { MINUS, NINE, QUOTE, ZERO } from './json-codes.ts'
import { endOfString, PIECES_PER_JOIN } from './json-text.ts'

const MARK = markOfThisProcess()
const MARKED = new RegExp(`"${MARK}([-+.\\deE]+)"`, 'g')
const NUMBER = /-?(?:0|[1-9]\d*)(?:\.\d+)?(?:[eE][-+]?\d+)?/y
const COLON_NEXT = /\s*:/y

export type ExactNumber = string & { readonly brand: 'ExactNumber' }

/** A plain number stands for the digits that `String` gives it. */
export type JsonNumber = number | ExactNumber

/** A thread takes the mark of its parent, so a value means the same in both. */
function markOfThisProcess(): string {
  const name = 'toolprism.numberMark'
  const inherited = getEnvironmentData(name)
  const mark = typeof inherited === 'string' ? inherited : `n${randomBytes(8).toString('hex')}:`
  setEnvironmentData(name, mark)
  return mark
}

export function isExactNumber(value: unknown): value is ExactNumber {
  return typeof value === 'string' && value.startsWith(MARK)
}

export function isJsonNumber(value: unknown): value is JsonNumber {
  return typeof value === 'number' || isExactNumber(value)
}

/** True for a string that does not stand for a number. */
export function isText(value: unknown): value is string {
  return typeof value === 'string' && !value.startsWith(MARK)
}

/** `digits` must be a number in JSON's syntax. */
export function numberFrom(digits: string): JsonNumber {
  const plain = Number(digits)
  return String(plain) === digits ? plain : ((MARK + digits) as ExactNumber)
}

export function digitsOf(value: JsonNumber): string {
  return typeof value === 'number' ? String(value) : value.slice(MARK.length)
}

/** The digits of a number that is held exactly, or undefined for any other value. */
export function exactDigits(value: unknown): string | undefined {
  return isExactNumber(value) ? digitsOf(value) : undefined
}

/** JSON text that any parser reads without loss. Text that is not JSON stays invalid. */
export function markNumbers(text: string): string {
  let marked = ''
  const pieces: string[] = []
  let copied = 0
  for (let at = 0; at < text.length; at++) {
    const code = text.charCodeAt(at)
    if (code === QUOTE) {
      at = endOfString(text, at)
    } else if (code === MINUS || (code >= ZERO && code <= NINE)) {
      NUMBER.lastIndex = at
      if (!NUMBER.test(text)) continue
      const end = NUMBER.lastIndex
      const value = numberFrom(text.slice(at, end))
      if (typeof value !== 'number' && !isColonNext(text, end)) {
        pieces.push(`${text.slice(copied, at)}"${value}"`)
        if (pieces.length === PIECES_PER_JOIN) marked += pieces.splice(0).join('')
        copied = end
      }
      at = end - 1
    }
  }
  return copied === 0 ? text : marked + pieces.join('') + text.slice(copied)
}

/** Quotes would turn a number before a colon into a valid name. */
function isColonNext(text: string, at: number): boolean {
  COLON_NEXT.lastIndex = at
  return COLON_NEXT.test(text)
}

/** For JSON text that `JSON.stringify` wrote. */
export function unmarkNumbers(text: string): string {
  return text.includes(MARK) ? text.replace(MARKED, '$1').replaceAll(MARK, '') : text
}

export function parseExact<Value = unknown>(text: string): Value {
  return JSON.parse(markNumbers(text))
}

export function stringifyExact(value: unknown, indent?: number): string {
  return unmarkNumbers(JSON.stringify(value, null, indent) ?? 'null')
}

/** The names of the members that lead to a part of an object. `*` stands for each item of an array. */
export type MemberPath = readonly string[]

/**
 * For a message that carries someone's data: only the parts at `paths` are exact, and the numbers around them are
 * plain. In an array of messages, the paths start at each item.
 */
export function parseExactAt(text: string, paths: readonly MemberPath[]): unknown {
  const plain: unknown = JSON.parse(text)
  // A message that is all text, as most results are, is not searched for numbers.
  if (!hasNumberAt(plain, paths)) return plain
  const marked = markNumbers(text)
  if (marked === text) return plain
  const exactMessages = [JSON.parse(marked)].flat()
  for (const [index, message] of [plain].flat().entries()) {
    for (const path of paths) copyMember(exactMessages[index], message, path)
  }
  return plain
}

/** `markNumbers` for the same parts. Text that is not JSON stays as it is. */
export function markNumbersAt(text: string, paths: readonly MemberPath[]): string {
  if (markNumbers(text) === text) return text
  return rewriteMarked(text, (json) => parseExactAt(json, paths))
}

/** Writes what `parse` makes of the text as JSON again, with the marks of its numbers. Text that is not JSON stays as it is. */
export function rewriteMarked(text: string, parse: (text: string) => unknown): string {
  try {
    return JSON.stringify(parse(text))
  } catch (error) {
    // A value that is nested very deep overflows the call stack. With every number marked, none is changed.
    if (error instanceof RangeError) return markNumbers(text)
    if (error instanceof SyntaxError) return text
    throw error
  }
}

function hasNumberAt(parsed: unknown, paths: readonly MemberPath[]): boolean {
  const unvisited: unknown[] = []
  for (const message of Array.isArray(parsed) ? parsed : [parsed])
    for (const path of paths) collectMembers(message, path, 0, unvisited)
  while (unvisited.length > 0) {
    const value = unvisited.pop()
    if (typeof value === 'number') return true
    if (typeof value !== 'object' || value === null) continue
    for (const member of Array.isArray(value) ? value : Object.values(value)) unvisited.push(member)
  }
  return false
}

/** Adds to `found` what the path leads to, from its step `at` on. */
function collectMembers(value: unknown, path: MemberPath, at: number, found: unknown[]): void {
  const name = path[at]
  if (name === undefined) found.push(value)
  else if (name === '*' && Array.isArray(value))
    for (const item of value) collectMembers(item, path, at + 1, found)
  else if (hasMember(value, name)) collectMembers(value[name], path, at + 1, found)
}

function copyMember(from: unknown, to: unknown, [name, ...rest]: MemberPath): void {
  if (name === '*' && Array.isArray(from) && Array.isArray(to)) {
    for (const [index, item] of to.entries()) copyMember(from[index], item, rest)
    return
  }
  if (name === undefined || !hasMember(from, name) || !hasMember(to, name)) return
  if (rest.length === 0) to[name] = from[name]
  else copyMember(from[name], to[name], rest)
}

function hasMember(value: unknown, name: string): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && Object.hasOwn(value, name)
}
