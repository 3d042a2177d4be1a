/** The `fetch` of the SDK's HTTP transports: behind the address guard, with the source's credential, within the reply limit. */

import type { FetchLike } from '@modelcontextprotocol/client'
import { messageOf, ToolprismError, unmarkNumbers } from '@toolprism/catalog'
import { fetch } from 'undici'
import { credentialAdvice } from '../credentials/upstream-auth.ts'
import { allowedPrivateHosts } from '../upstream/private-hosts.ts'
import { type SizeLimit, tooLarge } from '../upstream/read-body.ts'
import { SourceError } from '../upstream/source-error.ts'
import { type Upstream, wasSent } from '../upstream/upstream.ts'
import { markEventStream, markJsonBody } from './exact-replies.ts'
import type { LargeMessages } from './large-messages.ts'
import type { RunningCalls } from './running-calls.ts'
import type { OutputReader } from './server-output.ts'
import type { ServerTarget } from './server-target.ts'

export interface FetchOptions {
  upstream: Upstream
  limit: SizeLimit
  output: OutputReader
  large: LargeMessages
  calls: RunningCalls
  /** A stream's reader would only ask for the same event again, so the connection has to end. */
  onOversizedEvent(failure: SourceError): void
}

export function guardedFetch(target: ServerTarget, home: URL, options: FetchOptions): FetchLike {
  const { settings, auth } = target
  return async (address, init = {}) => {
    const url = new URL(address)
    const sdkHeaders = new Headers(init.headers)
    const callerOf = options.calls.takeCaller(sdkHeaders)
    const headers = new Headers({ 'user-agent': options.upstream.userAgent })
    const sourceHeaders = url.origin === home.origin ? { ...settings.headers, ...auth.headers } : {}
    for (const [name, value] of [...Object.entries(sourceHeaders), ...sdkHeaders]) headers.set(name, value)
    if (url.origin === home.origin) {
      url.search = [url.search.slice(1), ...auth.query].filter(Boolean).join('&')
      if (auth.cookies.length > 0) headers.append('cookie', auth.cookies.join('; '))
    }

    const response = await fetch(url, {
      method: init.method,
      headers: [...headers],
      // The SDK wrote the body without knowing which strings stand for exact numbers.
      body: typeof init.body === 'string' ? unmarkNumbers(init.body) : undefined,
      signal: init.signal,
      redirect: 'manual',
      dispatcher: await options.upstream.dispatcherFor(url.origin, allowedPrivateHosts(target)),
    }).catch((error) => {
      throw init.signal?.aborted ? error : unreachableError(error.cause ?? error, url)
    })

    const { status, statusText } = response
    const failure = statusError(status, target, headers.has('mcp-session-id'))
    if (failure) {
      await response.body?.cancel()
      throw failure
    }
    const isStream = response.headers.get('content-type')?.includes('text/event-stream') ?? false
    const bounded = (response.body as ReadableStream<Uint8Array> | null)?.pipeThrough(
      limited(isStream, options),
    )
    const intake = options.large.intake(callerOf, init.signal ?? undefined)
    const body =
      bounded &&
      (isStream
        ? options.output.readBody(bounded).pipeThrough(markEventStream(intake))
        : bounded.pipeThrough(markJsonBody(intake)))
    return new Response(body, { status, statusText, headers: [...response.headers] })
  }
}

function unreachableError(error: unknown, { origin }: URL): SourceError {
  if (error instanceof ToolprismError) return new SourceError('unreachable', error.message, 'unsent')
  return wasSent(error)
    ? new SourceError('unreachable', `The connection to ${origin} broke: ${messageOf(error)}.`)
    : new SourceError('unreachable', `${origin} could not be reached: ${messageOf(error)}.`, 'unsent')
}

function statusError(
  status: number,
  { name, auth }: ServerTarget,
  hasSession: boolean,
): SourceError | undefined {
  const answered = `The server answered HTTP ${status}.`
  if (status === 401 || status === 403) {
    const isLacking = auth.state === 'withheld' || (auth.state === 'none' && status === 401)
    const cause = `${answered} ${credentialAdvice(name, auth)}`
    return new SourceError(isLacking ? 'needs_credential' : 'refused', cause, 'unsent')
  }
  // The specification says 404 for a session that is gone. Many servers say 400.
  if (hasSession && (status === 404 || status === 400))
    return new SourceError('unreachable', `${answered} It no longer knows the session.`, 'expired')
  return undefined
}

/** An event stream may run for days, so there the limit is on each event. */
function limited(
  isStream: boolean,
  { limit, onOversizedEvent }: FetchOptions,
): TransformStream<Uint8Array, Uint8Array> {
  let length = 0
  return new TransformStream({
    transform(chunk, controller) {
      length += chunk.length
      if (length > limit.bytes) {
        const failure = new SourceError('not_understood', tooLarge(limit).message)
        if (isStream) onOversizedEvent(failure)
        throw failure
      }
      const bytes = Buffer.from(chunk.buffer, chunk.byteOffset, chunk.length)
      if (isStream && (bytes.includes('\n\n') || bytes.includes('\n\r\n'))) length = 0
      controller.enqueue(chunk)
    },
  })
}
