/** Asks an OAuth token endpoint for an access token. */

import { asObject, asString, type Clock, percentEncode, shorten, ToolprismError } from '@toolprism/catalog'
import { type AllowedPrivateHosts, alsoAllowing } from '../upstream/private-hosts.ts'
import type { HttpResponse, Upstream } from '../upstream/upstream.ts'
import { withDeadline } from '../workers/deadline.ts'
import type { OAuthGrant } from './vault.ts'

const CLIENT_CREDENTIALS_MS = 15_000
/** Much longer, since the answer may hold the only copy of the next refresh token. */
const REFRESH_TOKEN_MS = 120_000
const WARN_AFTER_MS = 20_000
const REPLY_LIMIT = { bytes: 2 ** 20, what: 'The token reply', flag: 'fixed' }
const DEFAULT_LIFE_SECONDS = 3600

export interface TokenRequest {
  source: string
  grant: OAuthGrant
  privateHosts: AllowedPrivateHosts
}

/** The grant with a new access token, and with the next refresh token if the provider rotates them. */
export function fetchToken(request: TokenRequest, upstream: Upstream, clock: Clock): Promise<OAuthGrant> {
  const ms = request.grant.refreshToken ? REFRESH_TOKEN_MS : CLIENT_CREDENTIALS_MS
  const error = (): Error =>
    new ToolprismError('upstream', `The OAuth token endpoint did not answer within ${ms / 1000} s.`)
  const cancelWarning = clock.schedule(WARN_AFTER_MS, () => {
    const problem = `The OAuth token endpoint of ${request.source} has not answered yet.`
    process.emitWarning(`${problem} This process waits for it before it ends, up to ${ms / 1000} s in all.`)
  })
  const exchanging = withDeadline({ ms, error }, undefined, (signal) =>
    exchange(request, upstream, clock, signal),
  )
  return exchanging.finally(cancelWarning)
}

async function exchange(
  { source, grant, privateHosts }: TokenRequest,
  upstream: Upstream,
  clock: Clock,
  signal: AbortSignal,
): Promise<OAuthGrant> {
  const url = new URL(grant.tokenUrl)
  const post = (inHeader: boolean): Promise<HttpResponse> =>
    upstream.send(
      {
        method: 'POST',
        origin: url.origin,
        target: url.pathname + url.search,
        ...headersAndBody(grant, inHeader),
      },
      {
        privateHosts: grant.isTyped ? alsoAllowing(privateHosts, url) : privateHosts,
        isWrite: true,
        signal,
        limit: REPLY_LIMIT,
      },
    )
  // RFC 6749 has servers accept the client's password in a header. Many want it in the body all the same.
  let reply = await post(grant.clientSecret !== undefined)
  const isClientRefused = [400, 401].includes(reply.status) && fieldsOf(reply).error !== 'invalid_grant'
  if (isClientRefused && grant.clientSecret) reply = await post(false)

  const fields = fieldsOf(reply)
  const value = asString(fields.access_token)
  if (reply.status >= 300 || !/^[!-~]+$/.test(value)) {
    const code = /^[a-z_]+$/.test(asString(fields.error)) ? `, ${shorten(asString(fields.error), 40)}` : ''
    throw new ToolprismError(
      'upstream',
      `Nothing was sent: ${url.origin} gave no OAuth token (HTTP ${reply.status}${code}). The operator can replace the credential with "toolprism secret set ${source}".`,
    )
  }
  const lifeMs = Number(fields.expires_in ?? DEFAULT_LIFE_SECONDS) * 1000 || 0
  const fetchedAt = clock.now()
  const token = { value, fetchedAt, expiresAt: fetchedAt + lifeMs - Math.min(60_000, lifeMs / 10) }
  const rotated = grant.refreshToken && asString(fields.refresh_token)
  return { ...grant, token, refreshToken: rotated || grant.refreshToken }
}

function headersAndBody(
  grant: OAuthGrant,
  inHeader: boolean,
): { headers: Record<string, string>; body: Buffer } {
  const { clientId, clientSecret, refreshToken, scope, audience } = grant
  const fields = {
    grant_type: refreshToken ? 'refresh_token' : 'client_credentials',
    refresh_token: refreshToken,
    scope,
    audience,
    ...(!inHeader && { client_id: clientId, client_secret: clientSecret }),
  }
  const form = Object.entries(fields).flatMap(([name, value]) =>
    value ? `${name}=${percentEncode(value)}` : [],
  )
  const basic = Buffer.from(`${percentEncode(clientId)}:${percentEncode(clientSecret ?? '')}`).toString(
    'base64',
  )
  return {
    headers: {
      accept: 'application/json',
      'content-type': 'application/x-www-form-urlencoded',
      ...(inHeader && { authorization: `Basic ${basic}` }),
    },
    body: Buffer.from(form.join('&')),
  }
}

function fieldsOf(reply: HttpResponse): Record<string, unknown> {
  try {
    return asObject(JSON.parse(reply.body.toString()))
  } catch {
    return {}
  }
}
