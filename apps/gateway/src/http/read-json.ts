/** Reads a request's body. A large one is admitted before it is read, and parsed in steps. */

import { BYTES_PER_VALUE, type MemberPath, ToolprismError } from '@toolprism/catalog'
import { measureRequest } from '../config/request-limits.ts'
import type { Gateway } from '../gateway.ts'
import { readStream, type SizeLimit, tooLarge } from '../upstream/read-body.ts'
import { LARGE_BYTES } from '../workers/job.ts'
import { clientAbort, type HttpContext, header } from './context.ts'
import { roomUntilClosed } from './held-memory.ts'

/** Shorter bodies never wait, so a client whose share is full can still cancel its calls. */
const UNCOUNTED_BYTES = 4096
/** A body is held as bytes, as text and as the strings of its value. */
const COPIES = 3

/** Numbers keep their digits at `exactParts`. `emptyText` stands for an empty body. The body is undefined if it is not JSON. */
export async function readJson(
  c: HttpContext,
  { capacity, workspace: { settings } }: Gateway,
  exactParts: readonly MemberPath[],
  emptyText = '',
): Promise<{ body: unknown; values: number }> {
  const callerId = c.var.caller.principal.id
  const limit = { bytes: settings.maxRequest, what: 'The request', flag: '--max-request' }
  const maxBytes = declaredBytes(c) ?? limit.bytes
  if (maxBytes > limit.bytes) throw tooLarge(limit)
  const room = maxBytes > UNCOUNTED_BYTES ? roomUntilClosed(c, capacity.requests, callerId) : undefined
  const maxValues = Math.min(settings.maxValues, maxBytes / 2)
  await room?.take(memoryFor(maxBytes, maxValues), clientAbort(c).signal, settings.timeout)

  const bytes = await readBody(c, limit)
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

function readBody(c: HttpContext, limit: SizeLimit): Promise<Buffer> {
  return readStream(c.env.incoming, header(c, 'content-length'), limit).catch((error) => {
    throw error instanceof ToolprismError
      ? error
      : new ToolprismError('invalid', 'The request ended before its body did.')
  })
}
