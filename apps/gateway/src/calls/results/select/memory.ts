/** What the values that a `select` builds cost, in bytes. Each is paid for before it is built. */

import { type Budget, isText, stringifyExact, weightOf } from '@toolprism/catalog/values'

const CONTAINER_BYTES = 48
/** The place of one item in an array, with room for the copy that a filter makes. */
const ITEM_BYTES = 16
const MEMBER_BYTES = 32
export const CHARACTER_BYTES = 2
/** A number, or the quotes and the comma around a string. */
const CHARACTERS_PER_VALUE = 8
const MAY_BE_ESCAPED = /["\\\p{Cc}\p{Cs}]/u

export function arrayBytes(length: number): number {
  return CONTAINER_BYTES + length * ITEM_BYTES
}

export function objectBytes(members: number): number {
  return CONTAINER_BYTES + members * MEMBER_BYTES
}

/** A string as it is, and any other value as JSON. A part that a value holds many times is written many times. */
export function textOf(value: unknown, memory: Budget): string {
  if (isText(value)) return value
  const characters = weightOf(value, memory.left / CHARACTER_BYTES, CHARACTERS_PER_VALUE, escapedLength)
  memory.spend(characters * CHARACTER_BYTES)
  return stringifyExact(value)
}

/** At least the length of the text in JSON. */
function escapedLength(text: string): number {
  if (!MAY_BE_ESCAPED.test(text)) return text.length
  let length = text.length
  for (let at = 0; at < text.length; at++) {
    const code = text.charCodeAt(at)
    if (code === 0x22 || code === 0x5c) length += 1
    else if (code < 0x20 || (code >= 0xd800 && code <= 0xdfff)) length += 5
  }
  return length
}
