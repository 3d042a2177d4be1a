/** Long work that is written once, as a generator, and can be run with or without pauses. */

import { pace } from './pace.ts'

/** It yields wherever it may be paused. */
export type Steps<Result = void> = Generator<void, Result>

/** Awaited before each slice of long work. */
export type Turn = () => Promise<void>

const SLICE_MS = 4

export function runAtOnce<Result>(steps: Steps<Result>): Result {
  for (;;) {
    const { done, value } = steps.next()
    if (done) return value
  }
}

/** Work that ends within the first slice waits for no turn. */
export async function runInTurns<Result>(steps: Steps<Result>, turn: Turn = pace()): Promise<Result> {
  for (;;) {
    const until = performance.now() + SLICE_MS
    do {
      const { done, value } = steps.next()
      if (done) return value
    } while (performance.now() < until)
    await turn()
  }
}
