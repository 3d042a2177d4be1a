import { setImmediate as nextTurn, setTimeout as sleep } from 'node:timers/promises'
import { cancelled } from './errors.ts'
import { isBusyDuring } from './turn-queue.ts'

const MAX_SLICE_MS = 20
/** A server that has had no other work for this long is quiet. */
const QUIET_MS = 2

/**
 * For long work between requests. Await the returned function after each small step. It throws once `signal` has aborted.
 *
 * On a quiet server, the work goes on at once. On a busy one, the work and the requests take turns, of up to 20 ms each.
 * A request needs many turns of the event loop, so after a long step the work rests until the server is quiet, or for
 * as long as the step took.
 */
export function pace(signal?: AbortSignal): () => Promise<void> {
  let resumedAt = performance.now()
  let workUntil = 0
  return async () => {
    if (signal?.aborted) throw cancelled()
    const pausedAt = performance.now()
    if (pausedAt < workUntil) return
    const restUntil = pausedAt + Math.min(MAX_SLICE_MS, pausedAt - resumedAt)
    let isBusy = await isBusyDuring(nextTurn())
    while (isBusy && performance.now() + QUIET_MS < restUntil) isBusy = await isBusyDuring(sleep(QUIET_MS))
    resumedAt = performance.now()
    workUntil = resumedAt + Math.min(MAX_SLICE_MS, resumedAt - pausedAt)
  }
}

export function inBatches<T>(items: readonly T[], size: number): T[][] {
  return Array.from({ length: Math.ceil(items.length / size) }, (_, at) =>
    items.slice(at * size, (at + 1) * size),
  )
}
