import { setTimeout as sleep } from 'node:timers/promises'
import { MAX_TIMER_MS } from '@toolprism/catalog'

/** A clock that runs like the real one, and that a test can also move forward. */
export function testClock() {
  let skipped = 0
  const timers = new Set()
  const now = () => Date.now() + skipped

  function start(ms, action, keepsAlive) {
    const timer = {
      dueAt: now() + ms,
      arm() {
        clearTimeout(timer.handle)
        timer.handle = setTimeout(fire, Math.min(MAX_TIMER_MS, Math.max(0, timer.dueAt - now())))
        if (!keepsAlive) timer.handle.unref()
      },
    }
    const cancel = () => {
      clearTimeout(timer.handle)
      timers.delete(timer)
    }
    const fire = () => {
      cancel()
      action()
    }
    timers.add(timer)
    timer.arm()
    return cancel
  }

  return {
    now,
    monotonic: { now: () => performance.now() + skipped },
    schedule: (ms, action) => start(ms, action, false),
    sleep: (ms, signal) =>
      new Promise((resolve, reject) => {
        signal?.throwIfAborted()
        const onAbort = () => {
          cancel()
          reject(signal.reason)
        }
        const wake = () => {
          signal?.removeEventListener('abort', onAbort)
          resolve()
        }
        const cancel = start(ms, wake, true)
        signal?.addEventListener('abort', onAbort)
      }),

    /** Starts whatever falls due, once. It does not wait for that work to end. */
    async advance(ms) {
      skipped += ms
      for (const timer of [...timers].sort((a, b) => a.dueAt - b.dueAt)) timer.arm()
      // The caches read the clock at most once in a real millisecond.
      await sleep(2)
    },
  }
}
