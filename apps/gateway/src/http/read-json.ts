/** Reads a request's body. A large one is admitted before it is read, and parsed in steps. */

import { BYTES_PER_VALUE, type MemberPath, ToolprismError } from '@toolprism/catalog'
import { measureRequest } from '../config/request-limits.ts'
import type { Gateway } from '../gateway.ts'
import { type OnGrowth, readStream, type SizeLimit, tooLarge } from '../upstream/read-body.ts'
import { stepFor } from '../workers/fair-share.ts'
import { LARGE_BYTES } from '../workers/job.ts'
import { clientAbort, type HttpContext, header } from './context.ts'
import { roomUntilClosed } from './held-memory.ts'

/** Shorter bodies never wait, so a client whose share is full can still cancel its calls. */
const UNCOUNTED_BYTES = 4096
/** A body is held as bytes, as text and as the strings of its value. */
const COPIES = 3
/** Each chunk costs the serving thread time. A request may have one for every so many bytes of `--max-request`. */
const BYTES_PER_CHUNK = 64

/** Numbers keep their digits at `exactParts`. `emptyText` stands for an empty body. The body is undefined if it is not JSON. */
export async function readJson(
  c: HttpContext,
  { capacity, workspace: { settings } }: Gateway,
  exactParts: readonly MemberPath[],
  emptyText = '',
): Promise<{ body: unknown; values: number }> {
  const callerId = c.get('caller').principal.id
  const limit = { bytes: settings.maxRequest, what: 'The request', flag: '--max-request' }
  const declared = declaredBytes(c)
  const maxBytes = declared ?? limit.bytes
  if (maxBytes > limit.bytes) throw tooLarge(limit)
  const room = maxBytes > UNCOUNTED_BYTES ? roomUntilClosed(c, capacity.requests, callerId) : undefined
  const signal = room && clientAbort(c)
  const mostMemoryFor = (bytes: number): number => memoryFor(bytes, Math.min(settings.maxValues, bytes / 2))
  const takeRoomFor = (bytes: number): Promise<void> | undefined => {
    const step = { amount: mostMemoryFor(bytes), maximum: mostMemoryFor(maxBytes) }
    return room?.take(step, signal, settings.timeout)
  }
  if (declared !== undefined) await takeRoomFor(declared)

  const bytes = await readBody(c, limit, declared === undefined ? inSteps(limit, takeRoomFor) : undefined)
  const { text, values } = await capacity.thread.run(callerId, () => {
    const text = bytes.toString() || emptyText
    return { text, values: measureRequest(text, settings) }
  })
  room?.resize(bytes.length > UNCOUNTED_BYTES ? memoryFor(bytes.length, values) : 0)
  try {
    return { body: await capacity.thread.parse(callerId, text, exactParts), values }
  } catch (error) {
    if (error instanceof SyntaxError) return { body: undefined, values }
    throw error
  }
}

export function isLargeRequest(c: HttpContext): boolean {
  return (declaredBytes(c) ?? 0) > LARGE_BYTES
}

/** Undefined for a body that comes in chunks. */
function declaredBytes(c: HttpContext): number | undefined {
  return header(c, 'transfer-encoding') ? undefined : Number(header(c, 'content-length') ?? 0)
}

function memoryFor(bytes: number, values: number): number {
  return Math.ceil(bytes * COPIES + values * BYTES_PER_VALUE)
}

/** For a body that comes in chunks: counts them, and takes room as the body grows. */
function inSteps(limit: SizeLimit, takeRoomFor: OnGrowth): OnGrowth {
  const maxChunks = Math.max(UNCOUNTED_BYTES, Math.floor(limit.bytes / BYTES_PER_CHUNK))
  let chunks = 0
  let allowedBytes = UNCOUNTED_BYTES
  return (length) => {
    if (++chunks > maxChunks) {
      const problem = `The request has more than ${maxChunks} chunks, the most that ${limit.flag} allows.`
      throw new ToolprismError('too_large', `${problem} Send larger chunks.`)
    }
    if (length <= allowedBytes) return undefined
    allowedBytes = stepFor(length, limit.bytes).amount
    return takeRoomFor(allowedBytes)
  }
}

function readBody(c: HttpContext, limit: SizeLimit, onGrowth: OnGrowth | undefined): Promise<Buffer> {
  return readStream(c.env.incoming, header(c, 'content-length'), limit, onGrowth).catch((error) => {
    throw error instanceof ToolprismError
      ? error
      : new ToolprismError('invalid', 'The request ended before its body did.')
  })
}
