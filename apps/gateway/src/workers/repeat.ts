import type { Clock } from '@toolprism/catalog'

/**
 * Runs work again and again, never overlapping, and reports only the first of a run of failures.
 * Returns a function that stops it and waits for the last run.
 */
export function repeat(
  clock: Clock,
  everyMs: number,
  work: () => unknown,
  onError: (error: unknown) => void,
): () => Promise<void> {
  let running: Promise<void> | undefined
  let isFailing = false
  let cancel = clock.schedule(everyMs, tick)

  function tick(): void {
    cancel = clock.schedule(everyMs, tick)
    running ??= attempt().finally(() => {
      running = undefined
    })
  }

  async function attempt(): Promise<void> {
    try {
      await work()
      isFailing = false
    } catch (error) {
      if (!isFailing) onError(error)
      isFailing = true
    }
  }

  return async () => {
    cancel()
    await running
  }
}
