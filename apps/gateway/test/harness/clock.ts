import { setTimeout as sleep } from 'node:timers/promises'
import { MAX_TIMER_MS } from '@toolprism/catalog'
import { onTestFinished } from 'vitest'

const STEP_MS = 50

/** A clock that runs like the real one, and that a test can also pause and move forward. */
export function testClock() {
  let skipped = 0
  let jumped = 0
  let pausedAt
  const timers = new Set()
  const now = () => (pausedAt ?? Date.now()) + skipped

  function armAll() {
    for (const timer of [...timers].sort((a, b) => a.dueAt - b.dueAt)) timer.arm()
  }

  /** Starts whatever falls due, once. It does not wait for that work to end. */
  async function advance(ms) {
    skipped += ms
    armAll()
    // The caches read the clock at most once in a real millisecond.
    await sleep(2)
  }

  function start(ms, action, keepsAlive) {
    const timer = {
      dueAt: now() + ms,
      arm() {
        clearTimeout(timer.handle)
        const leftMs = Math.max(0, timer.dueAt - now())
        if (pausedAt && leftMs > 0) return
        timer.handle = setTimeout(fire, Math.min(MAX_TIMER_MS, leftMs))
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
    now: () => now() + jumped,
    monotonic: { now },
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

    advance,

    /** Sets the machine's time forward or back, though no time passes. */
    jump(ms) {
      jumped += ms
    },

    /** Until the test ends, time passes only when the test moves it. So a test can prove a bound on any machine. */
    pause() {
      pausedAt = Date.now()
      armAll()
      onTestFinished(() => {
        skipped -= Date.now() - pausedAt
        pausedAt = undefined
        armAll()
      })
    },

    /** Moves forward in small steps until `work` ends, but by `maxMs` at most. Returns the result of `work`. */
    async advanceUntil(work, maxMs = Number.POSITIVE_INFINITY) {
      let hasEnded = false
      const result = Promise.resolve(work)
      Promise.allSettled([result]).then(() => {
        hasEnded = true
      })
      for (let leftMs = maxMs; !hasEnded && leftMs > 0; leftMs -= STEP_MS)
        await advance(Math.min(STEP_MS, leftMs))
      return result
    },
  }
}
