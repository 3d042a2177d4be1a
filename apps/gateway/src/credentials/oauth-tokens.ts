import {
  asObject,
  asString,
  type Clock,
  percentEncode,
  shorten,
  sourceNameOf,
  ToolprismError,
} from '@toolprism/catalog'
import type { Store } from '@toolprism/catalog/store'
import { type Deadline, withDeadline } from '../upstream/deadline.ts'
import type { AllowedPrivateHosts } from '../upstream/private-hosts.ts'
import { alsoAllowing } from '../upstream/private-hosts.ts'
import type { HttpResponse, Upstream } from '../upstream/upstream.ts'
import type { OAuthGrant, OpenSecret, Vault } from './vault.ts'

const REQUEST_DEADLINE: Deadline = {
  ms: 15_000,
  error: () => new ToolprismError('upstream', 'The OAuth token endpoint did not answer within 15 s.'),
}
const REPLY_LIMIT = { bytes: 2 ** 20, what: 'The token reply', flag: 'fixed' }
const LEASE_MS = REQUEST_DEADLINE.ms + 5000
const DEFAULT_LIFE_SECONDS = 3600

/**
 * Access tokens for OAuth grants. A token is saved with its secret, and renewed under a lease in the
 * store, so that a rotating refresh token is used once however many calls and replicas need it.
 */
export class OAuthTokens {
  private readonly renewing = new Map<string, Promise<OAuthGrant>>()

  constructor(
    private readonly vault: Vault,
    private readonly counters: Store['counters'],
    private readonly upstream: Upstream,
    private readonly clock: Clock,
  ) {}

  /** The grant with a live token. `refused` is a token that the API would not take. */
  async live(secret: OpenSecret, privateHosts: AllowedPrivateHosts, refused?: string): Promise<OAuthGrant> {
    if (this.isLive(secret.grant, refused)) return secret.grant
    const name = `oauth ${JSON.stringify([secret.sourceId, secret.scheme, secret.principalId])}`
    const renewal =
      this.renewing.get(name) ??
      this.renew(name, secret, privateHosts, refused).finally(() => this.renewing.delete(name))
    this.renewing.set(name, renewal)
    secret.grant = await renewal
    return secret.grant
  }

  /** Lets renewals finish: a rotated refresh token that is not saved is lost. */
  async close(): Promise<void> {
    await Promise.allSettled(this.renewing.values())
  }

  private async renew(
    name: string,
    { sourceId, scheme, principalId }: OpenSecret,
    privateHosts: AllowedPrivateHosts,
    refused?: string,
  ): Promise<OAuthGrant> {
    const source = sourceNameOf(sourceId)
    for (;;) {
      const lease = await this.counters.take(name, 1, LEASE_MS)
      try {
        const [stored] = await this.vault.open({ sourceId, scheme, principalId })
        const grant = stored?.grant
        if (!stored || !grant)
          throw new ToolprismError('upstream', `The credential of ${source} has just changed. Try again.`)
        if (this.isLive(stored.grant, refused)) return grant
        if (lease.admitted) {
          const renewed = await withDeadline(REQUEST_DEADLINE, undefined, (signal) =>
            this.exchange(source, grant, privateHosts, signal),
          )
          await this.vault.update(stored, { grant: renewed })
          return renewed
        }
      } finally {
        if (lease.admitted) await this.counters.giveBack(name, lease)
      }
      await this.clock.sleep(50)
    }
  }

  private async exchange(
    source: string,
    grant: OAuthGrant,
    privateHosts: AllowedPrivateHosts,
    signal: AbortSignal,
  ): Promise<OAuthGrant> {
    const url = new URL(grant.tokenUrl)
    const post = (inHeader: boolean): Promise<HttpResponse> =>
      this.upstream.send(
        {
          method: 'POST',
          origin: url.origin,
          target: url.pathname + url.search,
          ...tokenRequest(grant, inHeader),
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
    const token = { value, expiresAt: this.clock.now() + lifeMs - Math.min(60_000, lifeMs / 10) }
    const rotated = grant.refreshToken && asString(fields.refresh_token)
    return { ...grant, token, refreshToken: rotated || grant.refreshToken }
  }

  private isLive(grant: OAuthGrant | undefined, refused: string | undefined): grant is OAuthGrant {
    const token = grant?.token
    return token !== undefined && token.value !== refused && token.expiresAt > this.clock.now()
  }
}

function tokenRequest(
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
