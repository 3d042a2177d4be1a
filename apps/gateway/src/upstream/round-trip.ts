import { mapValues } from '@toolprism/catalog'
import type { Dispatcher } from 'undici'
import type { Room } from '../workers/fair-share.ts'
import { LARGE_BYTES } from '../workers/job.ts'
import { BodyBuffer, type SizeLimit, tooLarge } from './read-body.ts'

export interface RawResponse {
  status: number
  headers: Record<string, string | undefined>
  body: Buffer
}

/**
 * One request and its whole reply, which is collected without a stream: that would add a twentieth to a call.
 * Once a reply proves large, no more of it is read until there is room for all that it may grow to.
 */
export function roundTrip(
  dispatcher: Dispatcher,
  request: Dispatcher.DispatchOptions,
  signal: AbortSignal,
  limit: SizeLimit,
  room: Room | undefined,
): Promise<RawResponse> {
  return new Promise((resolve, reject) => {
    signal.throwIfAborted()
    let running: Dispatcher.DispatchController | undefined
    let head: Omit<RawResponse, 'body'> = { status: 0, headers: {} }
    const body = new BodyBuffer(limit)
    let hasAskedForRoom = false
    let waitingForRoom: Promise<void> | undefined
    const abort = (): void => {
      running?.abort(signal.reason)
      reject(signal.reason)
    }
    signal.addEventListener('abort', abort)

    dispatcher.dispatch(request, {
      onRequestStart(controller) {
        running = controller
        if (signal.aborted) abort()
      },
      onResponseStart(controller, status, headers) {
        head = {
          status,
          headers: mapValues(headers, (value) => (Array.isArray(value) ? value.join(', ') : value)),
        }
        const isTooLong = request.method !== 'HEAD' && Number(headers['content-length']) > limit.bytes
        if (isTooLong) controller.abort(tooLarge(limit))
      },
      onResponseData(controller, chunk) {
        if (!body.add(chunk)) return controller.abort(tooLarge(limit))
        if (!room || hasAskedForRoom || body.length <= LARGE_BYTES) return
        hasAskedForRoom = true
        const { 'content-length': length, 'content-encoding': encoding } = head.headers
        const maxBytes = (!encoding && Number(length)) || limit.bytes
        if (room.tryTake(maxBytes)) return
        controller.pause()
        waitingForRoom = room.take(maxBytes, signal).then(
          () => controller.resume(),
          (error) => {
            controller.abort(error)
            reject(error)
          },
        )
      },
      onResponseEnd() {
        signal.removeEventListener('abort', abort)
        const finish = (): void => resolve({ status: head.status, headers: head.headers, body: body.bytes() })
        if (waitingForRoom) void waitingForRoom.then(finish)
        else finish()
      },
      onResponseError(_controller, error) {
        signal.removeEventListener('abort', abort)
        room?.empty()
        reject(error)
      },
    })
  })
}
