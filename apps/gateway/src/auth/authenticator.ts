import { ToolprismError } from '@toolprism/catalog'
import type { Grants, KeyRecord, Store } from '@toolprism/catalog/store'
import { LRUCache } from 'lru-cache'
import type { Settings } from '../config/settings.ts'
import { hashKey, KEY_PREFIX, keyStatus } from '../operations/keys.ts'
import { OidcIssuer, type OidcSettings } from './oidc.ts'

/** How long a revocation may take to reach a running gateway. */
const FRESH_MS = 750

/** Who is asking, and what they may do. */
export interface Caller extends Grants {
  id: string
  name: string
}

export function unrestricted(name: string): Caller {
  return { id: name, name, admin: true, scope: {} }
}

export class Authenticator {
  private readonly known = new LRUCache<string, KeyRecord>({
    max: 10_000,
    ttl: FRESH_MS,
    ignoreFetchAbort: true,
    fetchMethod: (hash) => this.keys.byHash(hash),
  })
  private readonly verified = new LRUCache<string, Caller>({ max: 10_000, ttl: FRESH_MS })
  private readonly issuer: OidcIssuer | undefined

  constructor(
    private readonly keys: Store['keys'],
    private readonly settings: Pick<Settings, 'noAuth'> & OidcSettings,
  ) {
    this.issuer = settings.oidcIssuer ? new OidcIssuer(settings.oidcIssuer, settings) : undefined
  }

  /** Takes the value of an Authorization header. */
  async authenticate(authorization: string | undefined): Promise<Caller> {
    if (this.settings.noAuth) return unrestricted('anonymous')
    const token = bearerOf(authorization)
    if (!token) {
      const advice =
        'Send "Authorization: Bearer <key>". The operator makes keys with "toolprism key create".'
      throw new ToolprismError('unauthorized', `A key is needed. ${advice}`)
    }
    if (this.issuer && !token.startsWith(KEY_PREFIX)) return this.callerOfJwt(this.issuer, token)
    const key = await this.keyOf(token)
    if (!key) throw new ToolprismError('unauthorized', 'The key is not known here.')
    const status = keyStatus(key)
    if (status !== 'active') throw new ToolprismError('unauthorized', `The key is ${status}.`)
    return key
  }

  /** A database that is away says nothing about a key. */
  async isRevoked(authorization: string | undefined): Promise<boolean> {
    const token = bearerOf(authorization)
    const key = token.startsWith(KEY_PREFIX) ? await this.keyOf(token).catch(() => undefined) : undefined
    return key !== undefined && keyStatus(key) === 'revoked'
  }

  private async keyOf(token: string): Promise<KeyRecord | undefined> {
    const hash = hashKey(token)
    return this.known.get(hash) ?? this.known.fetch(hash)
  }

  private async callerOfJwt(issuer: OidcIssuer, token: string): Promise<Caller> {
    const hash = hashKey(token)
    let caller = this.verified.get(hash)
    if (!caller) {
      caller = await issuer.verify(token)
      this.verified.set(hash, caller)
    }
    return caller
  }
}

/** Empty if the header holds no bearer token. */
export function bearerOf(authorization = ''): string {
  return /^Bearer +(\S+) *$/i.exec(authorization)?.[1] ?? ''
}
