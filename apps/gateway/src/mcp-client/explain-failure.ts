import { ProtocolError, SdkError, SdkErrorCode, SdkHttpError, SseError } from '@modelcontextprotocol/client'
import { isProgrammingError, messageOf, recoverFrom, shorten } from '@toolprism/catalog'
import { SourceError } from '../upstream/source-error.ts'
import { BROKEN } from './http-answer.ts'
import { STREAM_ENDED } from './streamable-transport.ts'

const NOT_FOLLOWED = 'A redirect to another origin is not followed, nor one that turns a POST into a GET.'

/** An error that the server itself gave as its answer. */
export function isServersAnswer(error: unknown): error is ProtocolError {
  return error instanceof ProtocolError && error.code !== STREAM_ENDED
}

function httpStatusOf(error: unknown): number | undefined {
  if (error instanceof SdkHttpError) return error.data.status
  return error instanceof SseError ? error.code : undefined
}

/** Sorts whatever the SDK threw into one of a source's states. `hide` redacts text from the server. */
export function explainFailure(error: unknown, hide: (text: string) => string): SourceError {
  for (let inner = error; inner instanceof Error; inner = inner.cause) {
    if (inner instanceof SourceError) return inner
  }
  const detail = shorten(hide(messageOf(error)).replace(/\s+/g, ' '), 300)
  if (isServersAnswer(error))
    return new SourceError('not_understood', `The server answered with error ${error.code}: ${detail}`)

  const status = httpStatusOf(error)
  const answered = `The server answered HTTP ${status}.`
  if (status && status >= 400)
    return new SourceError('not_understood', `${answered} Is this its MCP address?`, 'unsent')
  // A server may redirect after it has run the request. With a 303, it says so.
  if (status && status >= 300)
    return new SourceError('not_understood', `${answered} ${NOT_FOLLOWED}`, 'unknown')
  const isClosed =
    error instanceof SdkError &&
    (error.code === SdkErrorCode.ConnectionClosed || error.code === SdkErrorCode.NotConnected)
  if (isProgrammingError(error) && !(error instanceof SyntaxError)) recoverFrom(error)
  // A body that is cut off reaches its reader as a TypeError.
  if (isClosed || error instanceof ProtocolError || error instanceof TypeError || error instanceof SseError)
    return new SourceError('unreachable', BROKEN)
  return new SourceError('not_understood', `The server's answer is not MCP: ${detail}`)
}
