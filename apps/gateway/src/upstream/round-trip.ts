import { mapValues } from '@toolprism/catalog'
import type { Dispatcher } from 'undici'
import { BodyBuffer, type SizeLimit, tooLarge } from './read-body.ts'

export interface RawResponse {
  status: number
  headers: Record<string, string | undefined>
  body: Buffer
}

/** One request and its whole reply, which is collected without a stream: that would add a twentieth to a call. */
export function roundTrip(
  dispatcher: Dispatcher,
  request: Dispatcher.DispatchOptions,
  signal: AbortSignal,
  limit: SizeLimit,
): Promise<RawResponse> {
  return new Promise((resolve, reject) => {
    signal.throwIfAborted()
    let running: Dispatcher.DispatchController | undefined
    let head: Omit<RawResponse, 'body'> = { status: 0, headers: {} }
    const body = new BodyBuffer(limit)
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
        if (!body.add(chunk)) controller.abort(tooLarge(limit))
      },
      onResponseEnd() {
        signal.removeEventListener('abort', abort)
        resolve({ status: head.status, headers: head.headers, body: body.bytes() })
      },
      onResponseError(_controller, error) {
        signal.removeEventListener('abort', abort)
        reject(error)
      },
    })
  })
}
