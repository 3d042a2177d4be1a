/** The links to whole replies. */

import { pipeline } from 'node:stream/promises'
import { RESPONSE_ALREADY_SENT } from '@hono/node-server/utils/response'
import { isStoredFile } from '../calls/results/result-store.ts'
import type { Gateway } from '../gateway.ts'
import { clientAbort, type HttpContext } from './context.ts'
import { dropIfUnread, roomUntilClosed } from './held-memory.ts'

/** A reader holds the part that is being sent, and the next one. The system's buffers hold about as much. */
const BYTES_PER_READER = 2 ** 20

export async function sendResult(c: HttpContext, gateway: Gateway): Promise<Response> {
  const { settings } = gateway.workspace
  const stored = await gateway.resultLinks.follow(c.req.param('token') ?? '', gateway.catalog)
  // A link needs no key, so its readers use the share of whoever made the call.
  const room = roomUntilClosed(c, gateway.capacity.replies, stored.principalId)
  await room.take(BYTES_PER_READER, clientAbort(c), settings.timeout)

  const mediaType = stored.mediaType || 'text/plain'
  const isUtf8Text = mediaType.startsWith('text/') && !isStoredFile(stored)
  // The bytes are an upstream's, so a browser must never run them as a page of this origin.
  const headers = {
    'content-type': isUtf8Text ? `${mediaType}; charset=utf-8` : mediaType,
    'content-length': String(stored.size),
    'content-security-policy': "sandbox; default-src 'none'",
    'content-disposition': 'attachment',
    'x-content-type-options': 'nosniff',
    'cache-control': 'no-store',
  }
  if (c.req.method === 'HEAD') return c.body(null, 200, headers)
  dropIfUnread(c, settings)
  // A failure closes the connection, and the reader sees that the body is short.
  await pipeline(gateway.results.partsOf(stored), c.env.outgoing.writeHead(200, headers)).catch(() => {})
  return RESPONSE_ALREADY_SENT
}
