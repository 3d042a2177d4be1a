import { randomUUID } from 'node:crypto'
import { type Clock, digest } from '@toolprism/catalog'
import type { SecretAddress, Store } from '@toolprism/catalog/store'
import type { OAuthGrant } from './vault.ts'

const MEMO_PREFIX = 'renewing '
/** How often the holder shows that it is alive. */
export const HEARTBEAT_MS = 2000
/** The pause between two tries to take a lease. */
export const RETRY_MS = 100
const ABANDONED_MS = 20_000

interface Heartbeat {
  holder: string
  at: number
}

/**
 * The right to spend one refresh token, among all processes. It does not end at a set time, since a holder that cannot
 * write to the database may have the only copy of the next token. Another takes it over only after it has found the
 * same heartbeat for 20 s in which the database could be written.
 */
export class RenewalLease {
  private readonly holder = randomUUID()
  private seen = { heartbeat: '', times: 0 }
  private memo = ''

  constructor(
    private readonly address: SecretAddress,
    private readonly clock: Clock,
  ) {}

  /** This and the other methods take the store of a transaction. */
  async take({ database }: Store, { tokenUrl, refreshToken }: OAuthGrant): Promise<boolean> {
    const { sourceId, scheme, principalId } = this.address
    const subject = JSON.stringify([sourceId, scheme, principalId, tokenUrl, refreshToken])
    this.memo = MEMO_PREFIX + digest(subject, 32)
    const heartbeat = await database.get(this.memo)
    if (heartbeat !== undefined) {
      this.seen = { heartbeat, times: heartbeat === this.seen.heartbeat ? this.seen.times + 1 : 0 }
      if (this.seen.times * RETRY_MS < ABANDONED_MS) return false
    }
    await database.set(this.memo, this.heartbeat())
    return true
  }

  async extend(store: Store): Promise<void> {
    if (await this.isHeld(store)) await store.database.set(this.memo, this.heartbeat())
  }

  async release(store: Store): Promise<void> {
    if (await this.isHeld(store)) await store.database.delete(this.memo)
  }

  private heartbeat(): string {
    return JSON.stringify({ holder: this.holder, at: this.clock.now() } satisfies Heartbeat)
  }

  private async isHeld({ database }: Store): Promise<boolean> {
    const stored = await database.get(this.memo)
    return stored !== undefined && (JSON.parse(stored) as Heartbeat).holder === this.holder
  }
}

/** Whether some process is renewing a token now. */
export async function isAnyRenewing({ database }: Store, clock: Clock): Promise<boolean> {
  const heartbeats: Heartbeat[] = (await database.valuesUnder(MEMO_PREFIX)).map((text) => JSON.parse(text))
  return heartbeats.some(({ at }) => Math.abs(clock.now() - at) < ABANDONED_MS)
}
