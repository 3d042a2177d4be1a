/** Large bytes are copied a part at a time. New memory can be so slow to touch that one copy would be a stall. */

import { isObject, runInTurns, type Steps, type Turn } from '@toolprism/catalog'
import { LARGE_BYTES } from './job.ts'

export function copyInTurns(bytes: Uint8Array, turn: Turn): Promise<Buffer> {
  return runInTurns(copyParts(bytes), turn)
}

function* copyParts(bytes: Uint8Array): Steps<Buffer> {
  const copy = Buffer.allocUnsafe(bytes.length)
  for (let start = 0; start < bytes.length; start += LARGE_BYTES) {
    copy.set(bytes.subarray(start, start + LARGE_BYTES), start)
    yield
  }
  return copy
}

/** The same value, with `replace` applied to the large bytes among its members, down to `depth`. */
export async function replaceLargeBytes(
  value: unknown,
  depth: number,
  replace: (bytes: Uint8Array) => Promise<Uint8Array>,
): Promise<unknown> {
  if (value instanceof Uint8Array) return value.length > LARGE_BYTES ? replace(value) : value
  if (depth === 0 || !isObject(value)) return value
  const members: [string, unknown][] = []
  for (const [name, member] of Object.entries(value))
    members.push([name, await replaceLargeBytes(member, depth - 1, replace)])
  return Object.fromEntries(members)
}
