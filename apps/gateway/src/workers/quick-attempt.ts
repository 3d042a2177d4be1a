/** Work whose cost a caller chooses gets a moment on the serving thread. Undefined says that it needs a worker. */

import { createContext, Script } from 'node:vm'
import { Budget, systemCodeOf } from '@toolprism/catalog/values'

class NotQuickError extends Error {}

/** Only for its timeout: the code that runs is ours. */
const timed = { script: new Script('work()'), context: createContext({ work: undefined }) }

/** A budget for `attempt`, which gives up when it is spent. */
export function quickBudget(amount: number): Budget {
  return new Budget(amount, () => new NotQuickError())
}

export function attempt<T>(work: () => T): T | undefined {
  try {
    return work()
  } catch (error) {
    if (error instanceof NotQuickError) return undefined
    throw error
  }
}

/** Also gives up after a time. That costs too much for a plain call. */
export function attemptWithin<T>(ms: number, work: () => T): T | undefined {
  timed.context.work = () => attempt(work)
  try {
    return timed.script.runInContext(timed.context, { timeout: ms })
  } catch (error) {
    if (systemCodeOf(error) === 'ERR_SCRIPT_EXECUTION_TIMEOUT') return undefined
    throw error
  } finally {
    timed.context.work = undefined
  }
}
