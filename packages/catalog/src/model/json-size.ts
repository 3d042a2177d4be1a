/** How large JSON is, found out before the memory for it is taken. */

import { IndexNames, MAX_INDEX_BYTES } from './index-names.ts'
import {
  BACKSLASH,
  CLOSE_ARRAY,
  CLOSE_OBJECT,
  COMMA,
  NINE,
  OPEN_ARRAY,
  OPEN_OBJECT,
  QUOTE,
  ZERO,
} from './json-codes.ts'
import { endOfString } from './json-text.ts'

/** Any of the digits may be written as an escape. */
const NAME_OF_DIGITS = /"((?:\d|\\u003\d){1,10})"\s*:/y
/** Deeper objects are not counted one by one. */
const MAX_TRACKED_DEPTH = 1000
/** About what V8 needs for a parsed value, with its name and a copy of its digits. */
export const BYTES_PER_VALUE = 56

export interface JsonSize {
  /** An empty array or object counts as two. Names that are numbers count as the values that would fill their memory. */
  values: number
  depth: number
  /** The most members that one object has. */
  widestObject: number
}

/**
 * Any text can be measured. If it is not JSON, a parser builds no more than this before it fails.
 * It stops once it has counted more than `maxValues`.
 */
export function measureJson(text: string, maxValues = Infinity): JsonSize {
  const size = { values: 1, depth: 0, widestObject: 0 }
  /** By depth: the members of the open object so far, or zero for an array. */
  const members = [0]
  /** By depth, for an open object that has any. */
  const indexNames: (IndexNames | undefined)[] = []
  let indexBytes = 0
  let depth = 0
  for (let at = 0; at < text.length && size.values <= maxValues; at++) {
    const code = text.charCodeAt(at)
    if (code === QUOTE) {
      const digits = nameOfDigitsAt(text, at)
      if (digits && depth < MAX_TRACKED_DEPTH) {
        const names = indexNames[depth] ?? new IndexNames()
        names.add(digits)
        indexNames[depth] = names
      } else if (digits) {
        indexBytes += MAX_INDEX_BYTES
      }
      at = endOfString(text, at)
    } else if (code === COMMA) {
      size.values++
      const before = members[depth] ?? 0
      if (before > 0) members[depth] = before + 1
      if (before > 0 && before >= size.widestObject) size.widestObject = before + 1
    } else if (code === OPEN_ARRAY || code === OPEN_OBJECT) {
      size.values++
      if (++depth > size.depth) size.depth = depth
      if (depth < MAX_TRACKED_DEPTH) members[depth] = code === OPEN_OBJECT ? 1 : 0
    } else if ((code === CLOSE_ARRAY || code === CLOSE_OBJECT) && depth > 0) {
      const names = indexNames[depth]
      if (names) {
        indexBytes += names.bytes
        indexNames[depth] = undefined
      }
      depth--
    }
  }
  size.values += Math.ceil(indexBytes / BYTES_PER_VALUE)
  return size
}

/** Undefined unless the string that starts at `quote` is a member's name, and all digits. */
function nameOfDigitsAt(text: string, quote: number): string | undefined {
  const first = text.charCodeAt(quote + 1)
  if (first !== BACKSLASH && (first < ZERO || first > NINE)) return undefined
  NAME_OF_DIGITS.lastIndex = quote
  return NAME_OF_DIGITS.exec(text)?.[1]?.replaceAll('\\u003', '')
}

/** What an object with these names takes beyond `BYTES_PER_VALUE` for each. */
export function bytesOfIndexNames(names: Iterable<string>): number {
  const indexNames = new IndexNames()
  for (const name of names) indexNames.add(name)
  return indexNames.bytes
}

/** The memory that a text and its parsed value need together. */
export function bytesToParse(text: string): number {
  return text.length * 3 + measureJson(text).values * BYTES_PER_VALUE
}

/** Past `limit` it stops counting. */
export function countValues(value: unknown, limit: number): number {
  return weightOf(value, limit, 1, () => 0)
}

/**
 * About the bytes that a parsed value takes: `perValue` for each value, and the weight of its strings and names.
 * A part that is there twice counts twice. Past `limit` it stops counting, so that bounds its cost.
 */
export function weightOf(
  value: unknown,
  limit: number,
  perValue = BYTES_PER_VALUE,
  weightOfText = (text: string): number => text.length,
): number {
  let weight = perValue
  const unvisited = [value]
  while (unvisited.length > 0 && weight <= limit) {
    const part = unvisited.pop()
    if (typeof part === 'string') weight += weightOfText(part)
    if (typeof part !== 'object' || part === null) continue
    const members = Array.isArray(part) ? part : Object.values(part)
    weight += members.length * perValue
    if (weight > limit) break
    if (members !== part) for (const name of Object.keys(part)) weight += weightOfText(name)
    for (const member of members) {
      if (typeof member === 'string') weight += weightOfText(member)
      else if (typeof member === 'object') unvisited.push(member)
      if (weight > limit) break
    }
  }
  return weight
}
