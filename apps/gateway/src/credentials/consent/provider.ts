/** What a consent needs to know of a source's OAuth provider, and how that is asked for. */
import { type HttpRequest, type Signal, type Source, ToolprismError } from '@toolprism/catalog'
import { isLoopback } from '../../upstream/address-guard.ts'
import { allowedPrivateHosts, alsoAllowing } from '../../upstream/private-hosts.ts'
import type { HttpResponse, Upstream } from '../../upstream/upstream.ts'
import { REPLY_LIMIT } from '../token-endpoint.ts'

export interface Provider {
  /** Clients and grants are bound to it. For a provider without metadata, it is the origin of `authorizationUrl`. */
  issuer: string
  authorizationUrl: string
  tokenUrl: string
  /** What to ask for, unless the operator says otherwise. */
  scopes: string[]
  /** What the token is for (RFC 8707), exactly as the server published it. */
  resource?: string | undefined
  metadata?: IssuerMetadata | undefined
}

export interface IssuerMetadata {
  registrationUrl: string | undefined
  revocationUrl: string | undefined
  authMethods: string[]
  offersOfflineAccess: boolean
  takesClientMetadata: boolean
  /** Whether it promises to name itself in the callback (RFC 9207). */
  sendsIssuer: boolean
}

export interface Discovery {
  source: Source
  /** Where the source's calls go. */
  address: URL
  upstream: Upstream
  signal: Signal
}

/** Through the address guard, with what the source may reach. By default it is a GET. */
export function askFor(
  url: URL,
  { source, address, upstream, signal }: Discovery,
  request: Partial<Pick<HttpRequest, 'method' | 'headers' | 'body'>> = {},
): Promise<HttpResponse> {
  const { method = 'GET', headers, body } = request
  const { oauthIssuer, ca } = source.settings
  const allowed = allowedPrivateHosts(source)
  const target = url.pathname + url.search
  return upstream.send(
    { method, origin: url.origin, target, headers: { accept: 'application/json', ...headers }, body },
    {
      privateHosts: oauthIssuer ? alsoAllowing(allowed, new URL(oauthIssuer)) : allowed,
      tls: url.origin === address.origin ? source.settings : { ca },
      isWrite: method !== 'GET',
      signal,
      limit: REPLY_LIMIT,
    },
  )
}

/** An address that a document or a server gave. It is opened in a browser or sent secrets, so it must be safe for that. */
export function providerUrl(written: string, what: string, address: URL, base?: string): URL {
  const url = URL.parse(written, base)
  if (!written || !url || !/^https?:$/.test(url.protocol) || url.username || url.password)
    throw new ToolprismError('upstream', `The ${what} is not a plain http or https URL.`)
  if (url.protocol === 'http:' && address.protocol === 'https:' && !isLoopback(url.hostname))
    throw new ToolprismError('upstream', `The ${what} is at ${url.origin}, which is not https.`)
  return url
}
