/** Finds the connections whose key or person no longer has access. */

import { keyStatus } from '../auth/key-status.ts'
import type { Principal } from '../auth/principal.ts'
import type { Workspace } from '../workspace.ts'

export const KEY_ENDED = 'the key that had the last one has ended'
const PERSON_ENDED = 'the sign-in that had the last one has ended'

interface Owned {
  owner: Principal | undefined
  createdAt: number
}

type Stored = Pick<Workspace, 'store' | 'clock'>

/** Each comes with the reason that the next caller of its id is told. */
export async function withEndedOwners<T extends Owned>(workspace: Stored, all: T[]): Promise<[T, string][]> {
  const ownedBy = (kind: Principal['kind']): T[] => all.filter(({ owner }) => owner?.kind === kind)
  const ofKeys = await ofEndedKeys(workspace, ownedBy('key'))
  const ofPeople = await ofEndedPeople(workspace, ownedBy('person'))
  return [
    ...ofKeys.map((connection): [T, string] => [connection, KEY_ENDED]),
    ...ofPeople.map((connection): [T, string] => [connection, PERSON_ENDED]),
  ]
}

async function ofEndedKeys<T extends Owned>({ store, clock }: Stored, owned: T[]): Promise<T[]> {
  if (owned.length === 0) return []
  const active = (await store.keys.all()).filter((key) => keyStatus(key, clock.now()) === 'active')
  const activeIds = new Set(active.map(({ id }) => id))
  return owned.filter(({ owner }) => !activeIds.has(owner?.id ?? ''))
}

/** Also if the person has signed in again since. */
async function ofEndedPeople<T extends Owned>({ store }: Stored, owned: T[]): Promise<T[]> {
  if (owned.length === 0) return []
  const ends = await store.people.endedAfter(Math.min(...owned.map(({ createdAt }) => createdAt)))
  return owned.filter(({ owner, createdAt }) => createdAt < (ends.get(owner?.id ?? '') ?? 0))
}
