import { cancelled, MAX_TIMER_MS } from '@toolprism/catalog'

export interface Deadline {
  ms: number
  /** Makes the error that is thrown when the time is up. */
  error(): Error
}

/** Runs work under a signal that aborts after a time, or when `outer` does. */
export async function withDeadline<T>(
  deadline: Deadline,
  outer: AbortSignal | undefined,
  work: (signal: AbortSignal) => Promise<T>,
): Promise<T> {
  const controller = new AbortController()
  const cancel = (): void => controller.abort(cancelled())
  const timer = setTimeout(() => controller.abort(deadline.error()), Math.min(deadline.ms, MAX_TIMER_MS))
  if (outer?.aborted) cancel()
  outer?.addEventListener('abort', cancel)
  try {
    controller.signal.throwIfAborted()
    return await work(controller.signal)
  } catch (error) {
    throw controller.signal.aborted ? controller.signal.reason : error
  } finally {
    clearTimeout(timer)
    outer?.removeEventListener('abort', cancel)
  }
}

/** Stops waiting when the signal aborts. The work itself goes on, for others who share it. */
export function untilAborted<T>(work: Promise<T>, signal: AbortSignal): Promise<T> {
  return new Promise((resolve, reject) => {
    const stopWaiting = (): void => reject(signal.reason)
    if (signal.aborted) stopWaiting()
    signal.addEventListener('abort', stopWaiting, { once: true })
    work.then(resolve, reject).finally(() => signal.removeEventListener('abort', stopWaiting))
  })
}
