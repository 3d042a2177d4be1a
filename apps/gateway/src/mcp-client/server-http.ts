/** The requests of the SDK's HTTP transports: behind the address guard, and with the source's credential. */

import type { FetchLike } from '@modelcontextprotocol/client'
import { cancelled, messageOf, unmarkNumbers } from '@toolprism/catalog'
import type { Dispatcher } from 'undici'
import { redactText } from '../credentials/redact.ts'
import { beforeSending } from '../upstream/interceptors.ts'
import { NetworkError, networkError } from '../upstream/network-error.ts'
import { allowedPrivateHosts } from '../upstream/private-hosts.ts'
import { SourceError } from '../upstream/source-error.ts'
import type { Upstream } from '../upstream/upstream.ts'
import { CookieJar } from './cookie-jar.ts'
import type { Answering } from './exact-replies.ts'
import { HttpAnswer, type ReadingOptions } from './http-answer.ts'
import { readRefusal } from './http-refusal.ts'
import type { LargeMessages } from './large-messages.ts'
import { type CallOfRequest, OWN_HEADERS, type RunningCalls } from './running-calls.ts'
import { type ServerTarget, textsToHide } from './server-target.ts'

export interface HttpOptions extends ReadingOptions {
  upstream: Upstream
  large: LargeMessages
  calls: RunningCalls
}

const SPEAKS_SSE = 'It answers with the event stream of the older SSE transport.'

/** One for each connection. It does not use `fetch`, whose web streams would cost more than all the rest of a call. */
export class ServerHttp {
  private readonly jar: CookieJar

  constructor(
    private readonly target: ServerTarget,
    private readonly home: URL,
    private readonly options: HttpOptions,
  ) {
    this.jar = new CookieJar(target.auth.secrets)
  }

  /** For the SDK. */
  readonly fetch: FetchLike = async (address, init = {}) => (await this.send(address, init)).toResponse()

  /** Resolves when the headers have come. It follows no redirect, and throws an `HttpRefusal` for an error status. */
  async send(address: string | URL, init: RequestInit): Promise<HttpAnswer> {
    const { target, options } = this
    const url = new URL(address)
    const sdkHeaders = init.headers instanceof Headers ? init.headers : new Headers(init.headers)
    const callOf = options.calls.callOf(sdkHeaders, init.body)
    const response = await this.dispatch(url, sdkHeaders, init, callOf)
    if (url.origin === this.home.origin) this.jar.take([response.headers['set-cookie'] ?? []].flat())

    const isPost = init.method === 'POST'
    const intake = options.large.intake(() => callOf?.()?.callerId, init.signal ?? undefined)
    const answering: Answering | undefined = isPost
      ? {
          requestId: () => JSON.parse(String(init.body)).id,
          onEndpoint: () => options.abort(new SourceError('not_understood', SPEAKS_SSE)),
        }
      : undefined
    const answer = new HttpAnswer(response, { intake, answering, signal: init.signal }, options)
    // With a 405, a server says that it has no stream of its own, or that its sessions cannot be ended.
    if (answer.status >= 400 && (isPost || answer.status !== 405)) throw await readRefusal(answer, target)
    return answer
  }

  private async dispatch(
    url: URL,
    sdkHeaders: Headers,
    { method = 'GET', body, signal }: RequestInit,
    callOf: CallOfRequest | undefined,
  ): Promise<Dispatcher.ResponseData> {
    const { target } = this
    const { origin, pathname, search } = url
    const isHome = origin === this.home.origin
    const query = [search.slice(1), ...(isHome ? target.auth.query : [])].filter(Boolean).join('&')
    let wasWritten = false
    const noteSending = beforeSending(() => {
      const call = callOf?.()
      // Its caller has been told that nothing was sent.
      if (callOf && !call) throw cancelled()
      if (call) call.progress.isSent = true
      wasWritten = true
    })
    try {
      const tls = isHome ? target.settings : { ca: target.settings.ca }
      const dispatcher = await this.options.upstream.dispatcherFor(origin, allowedPrivateHosts(target), tls)
      return await dispatcher.compose(noteSending).request({
        origin,
        path: query ? `${pathname}?${query}` : pathname,
        method,
        headers: this.headersFor(isHome, sdkHeaders),
        // The SDK wrote the body without knowing which strings stand for exact numbers.
        body: typeof body === 'string' ? unmarkNumbers(body) : undefined,
        signal,
      })
    } catch (error) {
      throw signal?.aborted ? error : unreachableError(error, wasWritten, url, target)
    }
  }

  /** The source's headers and cookies go only to its own origin. */
  private headersFor(isHome: boolean, sdkHeaders: Headers): Record<string, string> {
    const { settings, auth } = this.target
    const headers = new Map([
      ['user-agent', this.options.upstream.userAgent],
      ['accept', '*/*'],
      ['accept-encoding', 'gzip, br'],
    ])
    const ofSource = isHome
      ? [...Object.entries(settings.headers ?? {}), ...Object.entries(auth.headers)]
      : []
    for (const [name, value] of ofSource) headers.set(name.toLowerCase(), value.trim())
    for (const [name, value] of sdkHeaders) if (!OWN_HEADERS.includes(name)) headers.set(name, value)
    // The address decides it, as it does for the address guard.
    headers.delete('host')
    const cookie =
      isHome && this.jar.header([headers.get('cookie'), ...auth.cookies].filter(Boolean).join('; '))
    if (cookie) headers.set('cookie', cookie)
    return Object.fromEntries(headers)
  }
}

function unreachableError(
  cause: unknown,
  wasWritten: boolean,
  { origin, pathname }: URL,
  target: ServerTarget,
): SourceError {
  const error = networkError(cause, origin, wasWritten)
  const network = error instanceof NetworkError ? error : undefined
  const problem = (network?.problem ?? messageOf(error)).replace(origin, () => origin + pathname)
  const summary = redactText(problem, textsToHide(target))
  const delivery = (network?.wasSent ?? wasWritten) ? 'unknown' : 'unsent'
  return new SourceError('unreachable', summary, delivery, { isLasting: !network?.isTemporary })
}
