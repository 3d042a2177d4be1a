import type { Signal } from '@toolprism/catalog'
import type { Capacity } from '../../workers/capacity.ts'
import { type Job, LARGE_BYTES } from '../../workers/job.ts'
import { attempt, attemptWithin, quickBudget } from '../../workers/quick-attempt.ts'

const QUICK_SELECT_MS = 10
/** Enough to parse any reply that is not large. */
const QUICK_MEMORY = 12 * 2 ** 20

export interface ShapingWork {
  callerId: string
  signal: Signal
  select: string | undefined
  /** The size of the reply. */
  bytes: number
}

/** A small reply is shaped on the serving thread. A large one, or a `select` that proves costly, goes to a worker. */
export async function runShaping<Input, Result>(
  job: Job<Input, Result>,
  input: Input,
  { callerId, signal, select, bytes }: ShapingWork,
  { thread, workers }: Capacity,
): Promise<Result> {
  if (bytes <= LARGE_BYTES) {
    const work = (): Result => job.run(input, quickBudget(QUICK_MEMORY))
    const quick = await thread.run(callerId, () =>
      select ? attemptWithin(QUICK_SELECT_MS, work) : attempt(work),
    )
    if (quick) return quick
  }
  const subject = select ? 'select' : 'Cutting the reply'
  return workers.run(job, input, { callerId, signal, subject, timeLimit: select ? 'workerTime' : 'timeout' })
}
