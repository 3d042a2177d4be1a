import type { KeyRecord } from '@toolprism/catalog/store'

export type KeyStatus = 'active' | 'expired' | 'revoked'

export function keyStatus({ revokedAt, expiresAt }: KeyRecord, now: number): KeyStatus {
  if (revokedAt !== null) return 'revoked'
  return expiresAt !== null && expiresAt <= now ? 'expired' : 'active'
}
