/** Whether the master key that a process has is the one that the database's values were encrypted under. */

import { type Clock, ToolprismError } from '@toolprism/catalog'
import type { Store } from '@toolprism/catalog/store'
import { decrypt } from './encryption.ts'
import type { MasterKey } from './master-key.ts'

/** One change may encrypt thousands of values, and one check serves them all. */
const CHECKED_MS = 1000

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
      checkedAt = monotonic.now()
    }
    return key(use)
  }
}

/** Undefined if the key opens the value. */
export async function problemOpening(sealed: string, key: MasterKey): Promise<ToolprismError | undefined> {
  try {
    await decrypt(sealed, key)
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
