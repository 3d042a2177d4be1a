/** Whether the master key that a process has is the one that the database's values were encrypted under. */

import { type Clock, ToolprismError } from '@toolprism/catalog'
import type { Store } from '@toolprism/catalog/store'
import { decrypt, encrypt } from './encryption.ts'
import { KeyMismatchError, type MasterKey } from './master-key.ts'

/** One change may encrypt thousands of values, and one check serves them all. */
const CHECKED_MS = 1000
/** A value under the key that `serve` was last given. It stands in for the secrets while none is stored. */
const CHECK_VALUE = 'master key check'

/**
 * An error if the database has encrypted values, and the key is missing or opens none of them. One is enough, since
 * format 1 could hold values under two keys.
 */
export async function masterKeyProblem(store: Store, key: MasterKey): Promise<ToolprismError | undefined> {
  let firstProblem: ToolprismError | undefined
  for await (const sealed of encryptedValues(store)) {
    const problem = await problemOpening(sealed, key)
    if (!problem) return undefined
    firstProblem ??= problem
  }
  return firstProblem
}

export async function requireMasterKey(store: Store, key: MasterKey): Promise<void> {
  const problem = await masterKeyProblem(store, key)
  if (problem) throw problem
}

/** The same key, but it encrypts nothing, and is never made, beside values that it does not open. */
export function checkedBeforeSealing(key: MasterKey, store: () => Store, { monotonic }: Clock): MasterKey {
  let checkedAt = Number.NEGATIVE_INFINITY
  return async (use) => {
    if (use === 'seal' && monotonic.now() - checkedAt > CHECKED_MS) {
      await requireMasterKey(store(), key)
      await requireKeyOfGateway(store(), key)
      checkedAt = monotonic.now()
    }
    return key(use)
  }
}

async function requireKeyOfGateway(store: Store, key: MasterKey): Promise<void> {
  const sealed = await store.database.get(CHECK_VALUE)
  const problem = sealed && (await problemOpening(sealed, key))
  if (!problem) return
  if (!(problem instanceof KeyMismatchError)) throw problem
  const hasSecrets = !(await encryptedValues(store).next()).done
  if (hasSecrets) return
  const advice =
    'Set TOOLPRISM_MASTER_KEY to the same here. To change the key, first start "toolprism serve" with the new one, or with none.'
  throw new KeyMismatchError(
    'unavailable',
    `The gateway was started with a master key that this command does not have. ${advice}`,
  )
}

/** From now on, the first secret can only be stored under this key. One that cannot encrypt leaves no check value. */
export async function storeCheckValue(store: Store, key: MasterKey): Promise<void> {
  const stored = await store.database.get(CHECK_VALUE)
  if (stored && !(await problemOpening(stored, key))) return
  if (await problemLoading(key)) return removeCheckValue(store)
  await store.database.set(CHECK_VALUE, await encrypt({}, key))
}

export async function removeCheckValue({ database }: Store): Promise<void> {
  if (await database.get(CHECK_VALUE)) await database.delete(CHECK_VALUE)
}

export async function removeCheckValueOfOtherKey(store: Store, key: MasterKey): Promise<void> {
  const stored = await store.database.get(CHECK_VALUE)
  if (stored && (await problemOpening(stored, key))) await removeCheckValue(store)
}

/** Throws for a key that is there but cannot be tried. What was encrypted under it is not lost. */
export async function refuseUnusableKey(key: MasterKey): Promise<void> {
  const problem = await problemLoading(key)
  if (problem && !(problem instanceof KeyMismatchError)) throw problem
}

function problemLoading(key: MasterKey): Promise<ToolprismError | undefined> {
  return problemOf(key('open'))
}

/** Undefined if the key opens the value. */
export function problemOpening(sealed: string, key: MasterKey): Promise<ToolprismError | undefined> {
  return problemOf(decrypt(sealed, key))
}

async function problemOf(work: Promise<unknown>): Promise<ToolprismError | undefined> {
  try {
    await work
    return undefined
  } catch (error) {
    if (error instanceof ToolprismError) return error
    throw error
  }
}

/** Also those that only a rollback would bring back. */
async function* encryptedValues({ secrets, revisions }: Store): AsyncGenerator<string> {
  for (const sourceId of await secrets.sourceIds())
    for (const { sealed } of await secrets.find({ sourceId })) yield sealed
  for (const { id } of await revisions.history()) yield* Object.values(await revisions.sealedValues(id))
}
