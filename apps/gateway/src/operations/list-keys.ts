/** Keys as they are shown. Apart from the changes in `keys.ts`, which need the catalog. */

import type { KeyRecord } from '@toolprism/catalog/store'
import { type KeyStatus, keyStatus } from '../auth/key-status.ts'
import type { Storage } from '../storage.ts'

export interface KeySummary {
  /** A later key of the same name has another. It is no secret. */
  id: string
  name: string
  status: KeyStatus
  admin: boolean
  families: string[]
  view: string | null
  readOnly: boolean
  rate: string | null
  createdAt: string
  expiresAt: string | null
  revokedAt: string | null
}

export function keySummary(key: KeyRecord, now: number): KeySummary {
  const time = (at: number | null): string | null => (at === null ? null : new Date(at).toISOString())
  return {
    id: key.id,
    name: key.name,
    status: keyStatus(key, now),
    admin: key.admin,
    families: [...(key.scope.families ?? []), ...(key.scope.groups ?? [])],
    view: key.view ?? null,
    readOnly: key.scope.readOnly === true,
    rate: key.rate ?? null,
    createdAt: new Date(key.createdAt).toISOString(),
    expiresAt: time(key.expiresAt),
    revokedAt: time(key.revokedAt),
  }
}

export async function listKeys({ store, clock }: Storage): Promise<KeySummary[]> {
  return (await store.keys.all()).map((key) => keySummary(key, clock.now()))
}
