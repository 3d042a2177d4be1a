/** The only way out to other hosts: every connection passes the address guard. */

import { setMaxListeners } from 'node:events'
import { setTimeout as sleep } from 'node:timers/promises'
import { asAbortSignal, type HttpRequest, ToolprismError } from '@toolprism/catalog'
import { LRUCache } from 'lru-cache'
import type { Dispatcher } from 'undici'
import { addressesOf } from './address-guard.ts'
import { askDns } from './ask-dns.ts'
import { type ExchangeOptions, exchange, type Reply } from './exchange.ts'
import { guardedAgent, type SourceTls } from './guarded-agent.ts'
import { isBrokenConnection } from './network-error.ts'
import { type AllowedPrivateHosts, allowedAfterRedirect } from './private-hosts.ts'
import { type ProxyServer, ProxySettings } from './proxy-settings.ts'

export type { SourceTls }

const MAX_REDIRECTS = 5
const RETRY_DELAYS_MS = [100, 300]
const HARMLESS_HEADERS = ['accept', 'user-agent', 'traceparent']
/** There is one for each set of TLS settings in use. One that is dropped finishes its requests, and its sockets expire. */
const MAX_AGENTS = 64
const MAX_ROUTES = 1000

/** With its body decompressed. */
export interface HttpResponse extends Reply {
  /** Where the reply came from, after redirects. */
  url: string
}

export interface SendOptions extends ExchangeOptions {
  privateHosts: AllowedPrivateHosts
  /** The client certificate goes only to the origin of the request, not to another that it redirects to. */
  tls?: SourceTls
  /** Whether the request changes something. Some APIs do that by GET. */
  isWrite: boolean
  /** Finds what must not be in the address of a redirect to another origin. */
  holdsSecret?: (text: string) => boolean
  /** Whether a redirect to another origin is the end. */
  staysOnOrigin?: boolean
  /** Whether someone who has no key gave the address. */
  isChosenByStranger?: boolean
}

interface Route {
  hostname: string
  proxy: ProxyServer | undefined
}

export class Upstream {
  private readonly agents = new LRUCache<string, Promise<Dispatcher>>({ max: MAX_AGENTS })
  /** By origin. */
  private readonly routes: LRUCache<string, Route>
  private readonly closing = new AbortController()

  /** `env` may name proxies. */
  constructor(
    readonly userAgent: string,
    readonly env: NodeJS.ProcessEnv = {},
  ) {
    const proxies = new ProxySettings(env)
    this.routes = new LRUCache({
      max: MAX_ROUTES,
      memoMethod: (origin) => {
        const url = new URL(origin)
        return { hostname: url.hostname, proxy: proxies.proxyFor(url) }
      },
    })
    setMaxListeners(0, this.closing.signal)
  }

  /** For a library that makes its own requests. It serves this origin only, so it must not follow redirects. */
  async dispatcherFor(
    origin: string,
    privateHosts: AllowedPrivateHosts,
    given: SourceTls = {},
    isChosenByStranger = false,
  ): Promise<Dispatcher> {
    const { hostname, proxy } = this.routes.memo(origin)
    const mayBePrivate = privateHosts === 'any' || privateHosts.hostnames.includes(hostname)
    const tls = origin.startsWith('https:') ? given : {}
    // A host that may be private was named by the operator.
    const asksDns = isChosenByStranger && !mayBePrivate
    const key = [mayBePrivate, asksDns, proxy?.label, tls.ca, tls.clientCert, tls.clientKey].join('\0')
    let agent = this.agents.get(key)
    if (!agent) {
      const extraRootsFile = this.env.NODE_EXTRA_CA_CERTS
      const lookUp = asksDns ? askDns : addressesOf
      agent = guardedAgent({ mayBePrivate, lookUp, proxy, tls, extraRootsFile, closing: this.closing.signal })
      this.agents.set(key, agent)
    }
    return agent
  }

  proxyFor(origin: string): ProxyServer | undefined {
    return this.routes.memo(origin).proxy
  }

  /** Follows redirects, and retries a read briefly. A write is sent exactly once. */
  async send(request: HttpRequest, options: SendOptions): Promise<HttpResponse> {
    const reply = await this.sendWithRetries(request, options)
    if (!reply.headers.location) return reply
    const following = this.followRedirects(request, reply, options)
    if (!options.isWrite) return following
    // The write is done. A failure to fetch its outcome must not read as a reason to repeat it.
    const outcome = await following.catch(() => reply)
    return outcome.status < 300 ? outcome : reply
  }

  private async followRedirects(
    first: HttpRequest,
    firstReply: HttpResponse,
    options: SendOptions,
  ): Promise<HttpResponse> {
    let request = first
    let reply = firstReply
    let { tls } = options
    for (let hops = 0; ; hops++) {
      const next = redirected(request, reply, { ...options, isWrite: options.isWrite && hops === 0 })
      if (!next || (options.staysOnOrigin && next.origin !== request.origin)) return reply
      if (hops === MAX_REDIRECTS) {
        const problem = `redirected more than ${MAX_REDIRECTS} times, probably in a loop.`
        throw new ToolprismError('upstream', `${request.origin} ${problem}`)
      }
      const privateHosts = allowedAfterRedirect(
        options.privateHosts,
        new URL(first.origin),
        new URL(next.origin),
      )
      if (next.origin !== first.origin) tls = { ca: tls?.ca }
      request = next
      reply = await this.sendWithRetries(request, { ...options, privateHosts, tls, isWrite: false })
    }
  }

  async close(): Promise<void> {
    const agents = [...this.agents.values()]
    await Promise.allSettled(agents.map(async (agent) => (await agent).destroy()))
    this.closing.abort()
  }

  private async sendWithRetries(request: HttpRequest, options: SendOptions): Promise<HttpResponse> {
    for (let attempt = 0; ; attempt++) {
      const delay = options.isWrite ? undefined : RETRY_DELAYS_MS[attempt]
      try {
        const reply = await this.sendOnce(request, options)
        const isTemporary = reply.status >= 502 && reply.status <= 504 && !reply.headers['retry-after']
        if (!isTemporary || !delay) return reply
      } catch (error) {
        if (!delay || !isBrokenConnection(error)) throw error
      }
      await sleep(delay, undefined, { signal: asAbortSignal(options.signal) })
    }
  }

  /** With no retry. A redirect is the reply. */
  async sendOnce(request: HttpRequest, options: SendOptions): Promise<HttpResponse> {
    const { method, origin, target } = request
    const sent = { 'user-agent': this.userAgent, ...request.headers, 'accept-encoding': 'gzip, br' }
    const outgoing = { origin, path: target, method, headers: sent, body: request.body }
    const dispatcher = await this.dispatcherFor(
      origin,
      options.privateHosts,
      options.tls,
      options.isChosenByStranger,
    )
    const reply = await exchange(dispatcher, outgoing, options)
    return Object.assign(reply, { url: origin + target })
  }
}

function redirected(
  request: HttpRequest,
  reply: HttpResponse,
  { isWrite, holdsSecret = () => false }: SendOptions,
): HttpRequest | undefined {
  const { status, headers } = reply

  // Only 303 says that a write was done. Following another redirect would send it twice or lose it.
  const follows = isWrite ? status === 303 : [301, 302, 303, 307, 308].includes(status)
  if (!follows || !headers.location || !URL.canParse(headers.location, reply.url)) return undefined
  const url = new URL(headers.location, reply.url)
  if (!/^https?:$/.test(url.protocol)) return undefined

  const method = status === 303 && request.method !== 'HEAD' ? 'GET' : request.method
  // A read's body is its question. It may hold a fixed credential, so it goes to no other origin.
  const body = status === 303 ? undefined : request.body
  if (body && url.origin !== request.origin) return undefined
  const kept = Object.entries(request.headers).filter(([name]) =>
    url.origin === request.origin ? body || name !== 'content-type' : HARMLESS_HEADERS.includes(name),
  )
  if (url.origin !== request.origin) {
    if (holdsSecret(url.origin + url.pathname)) return undefined
    url.search = url.search
      .slice(1)
      .split('&')
      .filter((pair) => !holdsSecret(pair))
      .join('&')
  }
  return {
    method,
    origin: url.origin,
    target: url.pathname + url.search,
    headers: Object.fromEntries(kept),
    body,
  }
}
