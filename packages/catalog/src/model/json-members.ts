/** Finds the members of a large JSON object without parsing their values. */

import {
  BACKSLASH,
  CLOSE_ARRAY,
  CLOSE_OBJECT,
  COLON,
  COMMA,
  OPEN_ARRAY,
  OPEN_OBJECT,
  QUOTE,
} from './json-codes.ts'
import { pace } from './pace.ts'

const STEP_BYTES = 128 * 1024
/** With the white space around it. */
const MAX_NAME_BYTES = 256

/** The name under which an array has its last item. */
export const LAST_ITEM = ''

/**
 * The bytes of the value of each wanted member, which are not checked.
 * It gives way to other work as it goes.
 */
export async function findMembers(json: Buffer, wanted: readonly string[]): Promise<Map<string, Buffer>> {
  const finder = new MemberFinder(json, wanted)
  const giveWay = pace()
  for (let start = 0; start < json.length; start += STEP_BYTES) {
    if (start > 0) await giveWay()
    finder.readUpTo(Math.min(json.length, start + STEP_BYTES))
  }
  return finder.found
}

/** The parsed value of a member. Undefined if there is none, if it is longer than this, or if it is not JSON. */
export function shortValue(json: Buffer | undefined, maxBytes = 1024): unknown {
  try {
    return json && json.length <= maxBytes ? JSON.parse(json.toString()) : undefined
  } catch {
    return undefined
  }
}

class MemberFinder {
  readonly found = new Map<string, Buffer>()
  private at = 0
  private depth = 0
  private isInString = false
  /** Where the current member starts, and where its colon is. */
  private start = 0
  private colon = -1

  constructor(
    private readonly json: Buffer,
    private readonly wanted: readonly string[],
  ) {}

  readUpTo(end: number): void {
    for (; this.at < end; this.at++) {
      const byte = this.json[this.at]
      if (byte === QUOTE) this.isInString = !this.isInString
      else if (this.isInString) this.at += byte === BACKSLASH ? 1 : 0
      else if (byte === OPEN_OBJECT || byte === OPEN_ARRAY) this.open()
      else if (byte === CLOSE_OBJECT || byte === CLOSE_ARRAY) this.close()
      else if (byte === COLON && this.depth === 1) this.colon = this.at
      else if (byte === COMMA && this.depth === 1) this.endMember()
    }
  }

  private open(): void {
    if (this.depth++ === 0) this.start = this.at + 1
  }

  private close(): void {
    if (--this.depth === 0) this.endMember()
  }

  private endMember(): void {
    const { json, start, colon, at } = this
    const hasName = colon > start
    const name = hasName ? shortValue(json.subarray(start, colon), MAX_NAME_BYTES) || undefined : LAST_ITEM
    if (typeof name === 'string' && this.wanted.includes(name))
      this.found.set(name, json.subarray(hasName ? colon + 1 : start, at))
    this.start = at + 1
  }
}
