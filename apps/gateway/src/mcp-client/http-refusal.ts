/** An HTTP status of 400 or more from an MCP server, with the reason that came in its body. */

import { asObject, isJson, parseExact, shorten } from '@toolprism/catalog/values'
import { redactText } from '../credentials/redact.ts'
import { credentialAdvice } from '../credentials/upstream-auth.ts'
import { retryAfterNote } from '../upstream/retry-after.ts'
import { SourceError } from '../upstream/source-error.ts'
import type { HttpAnswer } from './http-answer.ts'
import { type ServerTarget, textsToHide } from './server-target.ts'

const MAX_BODY_BYTES = 64 * 1024
const BODY_MS = 2000
const MAX_REASON_LENGTH = 2000
/** A proxy gives these when the server behind it is slow or fails, also after it has passed the request on. */
const PROXY_FAILURES = [408, 424, 499]

interface RefusalFacts {
  status: number
  /** The body, or the message of its JSON-RPC error. It is redacted, and may be empty. */
  reason: string
  /** The JSON-RPC error in the body. It is not redacted. */
  rpcError: { code: number; message: string; data?: unknown } | undefined
  retryAfter: string | undefined
  /** The `WWW-Authenticate` header. */
  challenge: string | undefined
}

/** By itself it says nothing of the session: see `session-check.ts`. */
export class HttpRefusal extends SourceError {
  constructor(
    readonly facts: RefusalFacts,
    target: ServerTarget,
  ) {
    const { status, reason, retryAfter, challenge } = facts
    const [state, advice] = meaningOf(facts, target)
    const answered = `The server answered HTTP ${status}.`
    const sentences = [answered, advice, retryAfterNote(retryAfter), quoted(reason)]
    super(state, sentences.filter(Boolean).join(' '), isServerFailure(status) ? 'unknown' : 'unsent', {
      httpStatus: status,
      retryAfter,
      challenge,
    })
  }
}

/** After such a status, nobody knows whether the request ran. */
export function isServerFailure(status: number): boolean {
  return status >= 500 || PROXY_FAILURES.includes(status)
}

/** A server's reason as a sentence. Empty without one. */
export function quoted(reason: string): string {
  return reason && `It said: ${reason}${/[.!?]$/.test(reason) ? '' : '.'}`
}

function meaningOf({ status }: RefusalFacts, { name, auth }: ServerTarget): [SourceError['state'], string] {
  if (status === 401 || status === 403) {
    const isLacking = auth.state === 'withheld' || (auth.state === 'none' && status === 401)
    return [isLacking ? 'needs_credential' : 'refused', credentialAdvice(name, auth)]
  }
  if (status === 429) return ['unreachable', 'It has had too many requests.']
  return [isServerFailure(status) ? 'unreachable' : 'not_understood', '']
}

export async function readRefusal(answer: HttpAnswer, target: ServerTarget): Promise<HttpRefusal> {
  const secrets = textsToHide(target)
  const { status } = answer
  const type = answer.header('content-type') ?? ''
  const whole = await answer.start(MAX_BODY_BYTES, BODY_MS)
  const text = type.includes('text/event-stream') ? (/^data:(.*)/m.exec(whole)?.[1] ?? '') : whole
  const rpcError = rpcErrorIn(text)
  // A proxy's page says no more than its status.
  const said = rpcError?.message ?? (type.includes('html') ? '' : text)
  const reason = shorten(redactText(said, secrets), MAX_REASON_LENGTH).replace(/\s+/g, ' ').trim()
  const retryAfter = redactText(answer.header('retry-after') ?? '', secrets) || undefined
  const challenge = answer.header('www-authenticate')
  return new HttpRefusal({ status, reason, rpcError, retryAfter, challenge }, target)
}

function rpcErrorIn(text: string): RefusalFacts['rpcError'] {
  if (!text.includes('"jsonrpc"') || !isJson(text)) return undefined
  const { code, message, data } = asObject(asObject(parseExact(text)).error)
  return typeof code === 'number'
    ? { code, message: typeof message === 'string' ? message : '', data: data ?? undefined }
    : undefined
}
