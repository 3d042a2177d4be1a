import { type Clock, ToolprismError } from '@toolprism/catalog'
import type { KeyRecord, Store } from '@toolprism/catalog/store'
import type { LRUCache } from 'lru-cache'
import { keyStatus } from './key-status.ts'
import { type Caller, keyPrincipal } from './principal.ts'
import {
  EndedTokenError,
  hashToken,
  RevokedTokenError,
  type TokenVerifier,
  tokenCache,
} from './token-verifier.ts'

export const KEY_PREFIX = 'tp_'

export function unknownKeyError(): ToolprismError {
  return new ToolprismError('unauthorized', 'The key is not known here.')
}

/** The keys that "toolprism key create" makes. */
export class ApiKeyVerifier implements TokenVerifier {
  private readonly byHash: LRUCache<string, KeyRecord>

  constructor(
    keys: Store['keys'],
    private readonly clock: Clock,
  ) {
    this.byHash = tokenCache(clock, (hash) => keys.byHash(hash))
  }

  recognises(token: string): boolean {
    return token.startsWith(KEY_PREFIX)
  }

  async verify(token: string): Promise<Caller> {
    const hash = hashToken(token)
    const key = this.byHash.get(hash) ?? (await this.byHash.fetch(hash))
    if (!key) throw unknownKeyError()
    return callerOfKey(key, this.clock.now())
  }
}

/** Throws if the key has ended. */
export function callerOfKey(key: KeyRecord, now: number): Caller {
  const status = keyStatus(key, now)
  if (status === 'revoked') throw new RevokedTokenError('unauthorized', 'The key is revoked.')
  if (status === 'expired') throw new EndedTokenError('unauthorized', 'The key is expired.')
  const { admin, scope, view, rate } = key
  return { principal: keyPrincipal(key), admin, scope, view, rate }
}

/** The admin key of this gateway that a text holds, unless it is revoked. */
export async function adminKeyIn(keys: Store['keys'], text: string): Promise<KeyRecord | undefined> {
  for (const [token] of text.matchAll(new RegExp(`${KEY_PREFIX}[\\w-]{43}`, 'g'))) {
    const key = await keys.byHash(hashToken(token))
    if (key?.admin && key.revokedAt === null) return key
  }
  return undefined
}
