import type { Dispatcher } from 'undici'

/**
 * An interceptor that ignores a pause after the last byte of a reply's declared length.
 * While paused there, undici has not yet ended the reply, so it would report a server's close as a broken connection.
 */
export const finishCompleteReplies: Dispatcher.DispatcherComposeInterceptor =
  (dispatch) => (request, handler) => {
    let bytesLeft = Infinity
    return dispatch(request, {
      onRequestStart: (controller, context) => handler.onRequestStart?.(controller, context),
      onResponseStart(controller, status, headers, statusMessage) {
        bytesLeft = Number(headers['content-length'] ?? Infinity)
        handler.onResponseStart?.(controller, status, headers, statusMessage)
      },
      onResponseData(controller, chunk) {
        bytesLeft -= chunk.length
        handler.onResponseData?.(controller, chunk)
        if (bytesLeft === 0) controller.resume()
      },
      onResponseEnd: (controller, trailers) => handler.onResponseEnd?.(controller, trailers),
      onResponseError: (controller, error) => handler.onResponseError?.(controller, error),
    })
  }
