import { setImmediate as nextTurn } from 'node:timers/promises'

/**
 * Gives one user of the event loop, such as a key or a server, one short slice of each turn of the loop. Unlike
 * `pace`, the slice does not grow when others are busy, and all the work that shares it waits in one line.
 */
export class TimeSlices {
  /** Undefined until the slice of this turn has begun. */
  private endsAt: number | undefined

  constructor(
    private readonly sliceMs: number,
    private readonly timer: { now(): number } = performance,
  ) {}

  /** Await this before each small step. It resolves at once while the slice lasts. */
  async wait(): Promise<void> {
    while (this.endsAt !== undefined && this.timer.now() >= this.endsAt) await nextTurn()
    if (this.endsAt !== undefined) return
    this.endsAt = this.timer.now() + this.sliceMs
    setImmediate(() => {
      this.endsAt = undefined
    })
  }
}
