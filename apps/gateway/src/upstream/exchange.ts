/** One request and its decompressed reply. Of a stream that does not end, that may be the events so far. */

import { hasCode, type Signal, ToolprismError } from '@toolprism/catalog'
import type { Dispatcher } from 'undici'
import { stepFor } from '../workers/fair-share.ts'
import { LARGE_BYTES } from '../workers/job.ts'
import { decompress, type PartialOptions } from './decompress.ts'
import { isBrokenConnection, NetworkError, networkError } from './network-error.ts'
import { tooLarge } from './read-body.ts'
import { type RawResponse, type ReadOptions, roundTrip } from './round-trip.ts'
import { isDeclaredStream, mayBeStream, wholeEvents } from './stream-events.ts'

/** After the deadline, the events so far still have to be decompressed. */
const FINISH_STREAM_MS = 5000

export type StreamCut = 'timeout' | 'limit' | 'broken'

export interface Reply extends RawResponse {
  /** Why the body is only the first events of a stream. */
  cutBy?: StreamCut
}

export interface ExchangeOptions extends ReadOptions {
  /** Told when the request is written to a connected socket. */
  onSent?: () => void
  /** Told the status of a reply whose body is given up here, for its size, its coding or a lack of room. */
  onBodyRefused?: (status: number) => void
  /** Asked when a stream is cut. If true, its events so far are the reply. */
  wantsEventsSoFar?: () => boolean
}

export async function exchange(
  dispatcher: Dispatcher,
  request: Dispatcher.DispatchOptions & { origin: string },
  options: ExchangeOptions,
): Promise<Reply> {
  const { signal, room } = options
  let wasWritten = false
  let head: Omit<RawResponse, 'body'> | undefined
  let start: Buffer | undefined
  const reading = roundTrip(dispatcher, request, options, {
    onSent: () => {
      wasWritten = true
      options.onSent?.()
    },
    onHead: (received) => {
      head = received
    },
    onBodyCut: (received) => {
      start = received
    },
  })

  try {
    const reply = await reading.then(
      (response) => (response.headers['content-encoding'] ? decompressed(response, options) : response),
      (cause) => {
        const error = signal.aborted ? cause : networkError(cause, request.origin, wasWritten)
        if (!head || !start) throw error
        return eventsSoFar({ ...head, body: start }, error, options)
      },
    )
    if (room?.size) room.resize(reply.body.length)
    return reply
  } catch (error) {
    room?.empty()
    const isRefusedHere =
      error instanceof ToolprismError && !(error instanceof NetworkError) && !signal.aborted
    if (head && isRefusedHere) options.onBodyRefused?.(head.status)
    throw error
  }
}

async function decompressed(response: RawResponse, options: ExchangeOptions): Promise<Reply> {
  let isCut = false
  const onLimit = (): void => {
    isCut = true
  }
  const mayBeCut = mayBeStream(response) && options.wantsEventsSoFar?.()
  const body = await decompressInRoom(response, options, mayBeCut ? { isCut, onLimit } : undefined)
  if (!isCut) return { ...response, body }
  const events = wholeEvents(response, body)
  if (!events) throw tooLarge(options.limit)
  return { ...response, body: events, cutBy: 'limit' }
}

/** Throws `error` if the response is no stream. */
async function eventsSoFar(response: RawResponse, error: unknown, options: ExchangeOptions): Promise<Reply> {
  let cutBy = cutOf(response, error, options.signal)
  if (!cutBy || !mayBeStream(response) || !options.wantsEventsSoFar?.()) throw error
  const onLimit = (): void => {
    cutBy = 'limit'
  }
  const finishing = { ...options, signal: AbortSignal.timeout(FINISH_STREAM_MS) }
  const body = await decompressInRoom(response, finishing, { isCut: true, onLimit }).catch(() => undefined)
  const events = body && wholeEvents(response, body)
  if (!events || (cutBy !== 'timeout' && events.length === 0)) throw error
  return { ...response, body: events, cutBy }
}

function cutOf(response: RawResponse, error: unknown, signal: Signal): StreamCut | undefined {
  if (signal.aborted) return 'timeout'
  if (hasCode(error, 'too_large')) return 'limit'
  // Any other reply is better asked for again.
  return isBrokenConnection(error) && isDeclaredStream(response) ? 'broken' : undefined
}

/** A small body may hold a large one, which takes room as it grows. */
function decompressInRoom(
  { body, headers }: RawResponse,
  { limit, room, signal }: ReadOptions,
  partial: PartialOptions | undefined,
): Promise<Buffer> {
  const takeRoom = (length: number): Promise<void> | undefined => {
    const needsRoom = room && length > Math.max(LARGE_BYTES, room.size)
    return needsRoom ? room.take(stepFor(length, limit.bytes), signal) : undefined
  }
  return decompress(body, headers['content-encoding'], limit, takeRoom, partial)
}
