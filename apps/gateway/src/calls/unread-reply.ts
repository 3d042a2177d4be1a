/** A call whose source has answered, but whose reply could not be read. It must not look as if nothing was sent. */

import { ToolprismError } from '@toolprism/catalog'
import type { Outcome } from '@toolprism/catalog/store'
import { WRITE_CAUTION } from '../upstream/upstream.ts'
import type { Answer } from './call.ts'
import { statusLine } from './http/reply-notes.ts'

export function unreadReplyError(cause: unknown, answer: Answer, isWrite: boolean): ToolprismError {
  const { status } = answer
  const answered = status ? `The API answered ${statusLine({ status })}` : 'The MCP server answered'
  const reason = cause instanceof ToolprismError ? cause.message : 'The gateway had an internal error.'
  const advice = isWrite ? writeAdvice(answer) : 'Try again later, or ask for less.'
  return new ToolprismError('upstream', `${answered}, but its reply could not be read. ${reason} ${advice}`, {
    cause,
  })
}

/** The log says what the source did, whatever became of its reply. */
export function outcomeOfAnswer({ isError }: Answer, isWrite: boolean): Outcome {
  if (isError === undefined) return isWrite ? 'unknown' : 'failed'
  return isError ? 'upstream_error' : 'ok'
}

function writeAdvice({ isError }: Answer): string {
  return isError === false ? 'The write was taken, so do not repeat it.' : WRITE_CAUTION
}
