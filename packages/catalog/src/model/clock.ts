import { setTimeout as sleep } from 'node:timers/promises'

/** The longest delay that Node's timers take. */
export const MAX_TIMER_MS = 2 ** 31 - 1

/**
 * The time for everything that expires, repeats or backs off. Tests give a clock that they can move forward.
 * Timeouts on sockets and child processes use Node's timers instead, because they wait for real work.
 */
export interface Clock {
  /** Milliseconds since 1970. */
  now(): number
  /** For durations, and the age of cache entries. Unlike `now`, it never goes back when the machine's time is set. */
  monotonic: { now(): number }
  /** Rejects when the signal aborts. */
  sleep(ms: number, signal?: AbortSignal): Promise<void>
  /** Runs an action later, without keeping the process alive. Returns a function that cancels it. */
  schedule(ms: number, action: () => void): () => void
}

export const systemClock: Clock = {
  now: () => Date.now(),
  monotonic: performance,
  sleep: (ms, signal) => sleep(ms, undefined, { signal }),
  schedule(ms, action) {
    const timer = setTimeout(action, Math.min(ms, MAX_TIMER_MS)).unref()
    return () => clearTimeout(timer)
  },
}
