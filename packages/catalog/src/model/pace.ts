import { setImmediate as nextTurn } from 'node:timers/promises'
import { cancelled } from './errors.ts'

const MAX_SLICE_MS = 20

/**
 * For long work between requests. Await the returned function after each small step: it yields at once
 * on a quiet server, and on a busy one claims about as much time as the requests took, so the work still ends.
 * It throws once `signal` has aborted.
 */
export function pace(signal?: AbortSignal): () => Promise<void> {
  let workUntil = 0
  return async () => {
    if (signal?.aborted) throw cancelled()
    const pausedAt = performance.now()
    if (pausedAt < workUntil) return
    await nextTurn()
    const resumedAt = performance.now()
    workUntil = resumedAt + Math.min(MAX_SLICE_MS, resumedAt - pausedAt)
  }
}

export function inBatches<T>(items: readonly T[], size: number): T[][] {
  return Array.from({ length: Math.ceil(items.length / size) }, (_, at) =>
    items.slice(at * size, (at + 1) * size),
  )
}
