import { ProtocolError, SdkError, SdkErrorCode, SdkHttpError, SseError } from '@modelcontextprotocol/client'
import { isProgrammingError, messageOf, recoverFrom, shorten } from '@toolprism/catalog'
import { SourceError } from '../upstream/source-error.ts'
import { BROKEN } from './http-answer.ts'
import { STREAM_ENDED } from './streamable-transport.ts'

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
  if (status && status >= 300) {
    const why = status < 400 ? 'A redirect to another origin is not followed.' : 'Is this its MCP address?'
    return new SourceError('not_understood', `The server answered HTTP ${status}. ${why}`, 'unsent')
  }
  const isClosed =
    error instanceof SdkError &&
    (error.code === SdkErrorCode.ConnectionClosed || error.code === SdkErrorCode.NotConnected)
  if (isProgrammingError(error) && !(error instanceof SyntaxError)) recoverFrom(error)
  // A body that is cut off reaches its reader as a TypeError.
  if (isClosed || error instanceof ProtocolError || error instanceof TypeError || error instanceof SseError)
    return new SourceError('unreachable', BROKEN)
  return new SourceError('not_understood', `The server's answer is not MCP: ${detail}`)
}
