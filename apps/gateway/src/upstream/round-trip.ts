import { setImmediate as nextTurn } from 'node:timers/promises'
import { mapValues, type Signal, type Turn } from '@toolprism/catalog'
import type { Dispatcher } from 'undici'
import { type Room, stepFor } from '../workers/fair-share.ts'
import { LARGE_BYTES } from '../workers/job.ts'
import { ByteBuffer } from './byte-buffer.ts'
import { type SizeLimit, tooLarge } from './read-body.ts'

/**
 * After so many chunks, other work gets a turn. Each turn reads 64 KB more from the socket, so it must use up at
 * least that much, even at six bytes for a chunk. If not, unparsed bytes pile up and are copied again on every turn.
 */
const CHUNKS_PER_TURN = 16_384
/** Left alone, Node reads megabytes from each fast socket in one turn, and every step of other requests waits for that. */
const BYTES_PER_TURN = 256 * 1024

export interface RawResponse {
  status: number
  headers: Record<string, string | undefined>
  body: Buffer
}

export interface ReadOptions {
  signal: Signal
  limit: SizeLimit
  /** Where a large reply is counted. It waits until it fits. */
  room?: Room
  /** Awaited between the parts of a large reply. By default, each turn of the event loop reads one part. */
  turnToRead?: Turn
}

export interface TripEvents {
  /** The request is about to be written to a connected socket. */
  onSent(): void
  /** Told before the body is read. */
  onHead(head: Omit<RawResponse, 'body'>): void
  /** Told what had come of a body when it failed, just before the promise is rejected. */
  onBodyCut(start: Buffer): void
}

/**
 * One request and its whole reply, which is collected without a stream: that would add a twentieth to a call.
 * Once a reply proves large, it is read only as far as it has room: for its declared length, or else step by step.
 */
export function roundTrip(
  dispatcher: Dispatcher,
  request: Dispatcher.DispatchOptions,
  { signal, limit, room, turnToRead = nextTurn }: ReadOptions,
  events: TripEvents,
): Promise<RawResponse> {
  return new Promise((resolve, reject) => {
    signal.throwIfAborted()
    let running: Dispatcher.DispatchController | undefined
    let head: Omit<RawResponse, 'body'> = { status: 0, headers: {} }
    let body = new ByteBuffer()
    let chunks = 0
    let lengthAtLastTurn = 0
    let waiting: Promise<void> | undefined
    let hasFailed = false
    const fail = (error: unknown): void => {
      // A reply that was held up by a lack of room here did not fail by itself.
      if (!hasFailed && head.status >= 200 && !room?.isWaiting) events.onBodyCut(body.takeBytes())
      hasFailed = true
      reject(error)
    }
    const abort = (): void => {
      fail(signal.reason)
      running?.abort(signal.reason as Error)
    }
    signal.addEventListener('abort', abort)

    const waitForRoom = (): Promise<void> | undefined => {
      if (!room || body.length <= Math.max(LARGE_BYTES, room.size)) return undefined
      const { 'content-length': length, 'content-encoding': encoding } = head.headers
      const wanted = (!encoding && Number(length)) || stepFor(body.length, limit.bytes)
      return room.tryTake(wanted) ? undefined : room.take(wanted, signal)
    }
    const waitForTurn = (): Promise<void> | undefined => {
      if (++chunks < CHUNKS_PER_TURN && body.length < lengthAtLastTurn + BYTES_PER_TURN) return undefined
      chunks = 0
      lengthAtLastTurn = body.length
      return turnToRead()
    }

    dispatcher.dispatch(request, {
      onRequestStart(controller) {
        running = controller
        if (signal.aborted) abort()
        else events.onSent()
      },
      onResponseStart(controller, status, headers) {
        head = { status, headers: withJoinedValues(headers) }
        events.onHead(head)
        const declared = Number(headers['content-length'])
        body = new ByteBuffer(declared || limit.bytes)
        if (request.method !== 'HEAD' && declared > limit.bytes) controller.abort(tooLarge(limit))
      },
      onResponseData(controller, chunk) {
        const bytesLeft = limit.bytes - body.length
        body.append(chunk.length > bytesLeft ? chunk.subarray(0, bytesLeft) : chunk)
        if (chunk.length > bytesLeft) return controller.abort(tooLarge(limit))
        // What a closed connection has left is delivered even during a pause.
        if (waiting) return
        const pause = waitForRoom() ?? waitForTurn()
        if (!pause) return
        controller.pause()
        waiting = pause.then(
          () => {
            waiting = undefined
            controller.resume()
          },
          (error) => {
            hasFailed = true
            controller.abort(error)
            reject(error)
          },
        )
      },
      onResponseEnd() {
        const finish = (): void => {
          signal.removeEventListener('abort', abort)
          resolve({ status: head.status, headers: head.headers, body: body.takeBytes() })
        }
        if (waiting) void waiting.then(finish)
        else finish()
      },
      onResponseError(_controller, error) {
        signal.removeEventListener('abort', abort)
        fail(error)
      },
    })
  })
}

/** A header that was sent twice has a list of values. */
function withJoinedValues(headers: Record<string, string | string[] | undefined>): RawResponse['headers'] {
  if (!Object.values(headers).some(Array.isArray)) return headers as RawResponse['headers']
  return mapValues(headers, (value) => (Array.isArray(value) ? value.join(', ') : value))
}
