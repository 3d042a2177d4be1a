import { cancelled, MAX_TIMER_MS, type Signal, Stopper } from '@toolprism/catalog'

export interface Deadline {
  ms: number
  /** The longest that `extend` can make the whole time. Without it, `extend` does nothing. */
  maxMs?: number
  /** Makes the error that is thrown when the time is up. `isAtMax` if only `maxMs` kept it from being extended. */
  error(isAtMax: boolean): Error
}

/** Lets work move its own deadline. Once the work has ended or its time is up, these do nothing. */
export interface DeadlineTimer {
  /** Gives the work its `ms` again from now, within `maxMs`. */
  extend(): void
  /** Until the returned function is called, time counts towards neither `ms` nor `maxMs`. Pauses may overlap. */
  pause(): () => void
}

/** Runs work under a signal that aborts after a time, or when `outer` does. */
export async function withDeadline<T>(
  deadline: Deadline,
  outer: Signal | undefined,
  work: (signal: Signal, timer: DeadlineTimer) => Promise<T>,
): Promise<T> {
  const stopper = new Stopper()
  const cancel = (): void => stopper.abort(cancelled())
  const timer = new Countdown(deadline, (isAtMax) => stopper.abort(deadline.error(isAtMax)))
  if (outer?.aborted) cancel()
  outer?.addEventListener('abort', cancel)
  try {
    stopper.throwIfAborted()
    return await work(stopper, timer)
  } catch (error) {
    throw stopper.aborted ? stopper.reason : error
  } finally {
    timer.stop()
    outer?.removeEventListener('abort', cancel)
  }
}

/** Its times are milliseconds of work, which leave out the pauses. */
class Countdown implements DeadlineTimer {
  private endsAt: number
  private startedAt = performance.now()
  private pausedAt = 0
  private pauses = 0
  private isAtMax = false
  private isStopped = false
  private timeout: NodeJS.Timeout | undefined

  constructor(
    private readonly deadline: Deadline,
    private readonly onEnd: (isAtMax: boolean) => void,
  ) {
    this.endsAt = deadline.ms
    this.schedule(deadline.ms)
  }

  extend(): void {
    const { ms, maxMs = ms } = this.deadline
    const elapsed = this.elapsed()
    const latest = Math.max(ms, maxMs)
    this.isAtMax = elapsed + ms > latest
    this.endsAt = Math.min(elapsed + ms, latest)
    this.schedule(this.endsAt - elapsed)
  }

  pause(): () => void {
    if (this.pauses++ === 0) this.pausedAt = performance.now()
    clearTimeout(this.timeout)
    let isResumed = false
    return () => {
      if (isResumed) return
      isResumed = true
      if (--this.pauses > 0) return
      this.startedAt += performance.now() - this.pausedAt
      this.schedule(this.endsAt - this.elapsed())
    }
  }

  stop(): void {
    this.isStopped = true
    clearTimeout(this.timeout)
  }

  private elapsed(): number {
    return (this.pauses > 0 ? this.pausedAt : performance.now()) - this.startedAt
  }

  private schedule(ms: number): void {
    clearTimeout(this.timeout)
    if (this.isStopped || this.pauses > 0) return
    const end = (): void => {
      this.stop()
      this.onEnd(this.isAtMax)
    }
    this.timeout = setTimeout(end, Math.min(Math.max(ms, 0), MAX_TIMER_MS))
  }
}

/** Stops waiting when the signal aborts. The work itself goes on, for others who share it. */
export function untilAborted<T>(work: Promise<T>, signal: Signal): Promise<T> {
  return new Promise((resolve, reject) => {
    const stopWaiting = (): void => reject(signal.reason)
    if (signal.aborted) stopWaiting()
    signal.addEventListener('abort', stopWaiting, { once: true })
    const stopListening = (): void => signal.removeEventListener('abort', stopWaiting)
    void work.then(resolve, reject).then(stopListening)
  })
}
