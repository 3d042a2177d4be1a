/** A transaction that its caller ends, for two that overlap without one being inside the other. */

import type { Store } from '@toolprism/catalog/store'

interface OpenTransaction {
  store: Store
  commit(): Promise<void>
  /** Does nothing after a commit. */
  rollBack(): Promise<void>
}

export function beginTransaction(outer: Store): Promise<OpenTransaction> {
  return new Promise((begun, failedToBegin) => {
    const ended: Promise<void> = outer.transaction(
      (store) =>
        new Promise<void>((finishWork, failWork) => {
          const commit = (): Promise<void> => {
            finishWork()
            return ended
          }
          const rollBack = (): Promise<void> => {
            failWork(new Error('rolled back'))
            return ended.catch(() => {})
          }
          begun({ store, commit, rollBack })
        }),
    )
    ended.catch(failedToBegin)
  })
}
