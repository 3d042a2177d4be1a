import { untilAborted } from './deadline.ts'

interface Queue {
  running: number
  waiting: Set<() => void>
}

/** Caps the calls that run at once for each source. The rest wait in order. */
export class Slots {
  private readonly queues = new Map<string, Queue>()

  async run<T>(source: string, most: number, signal: AbortSignal, work: () => Promise<T>): Promise<T> {
    const queue = this.queues.get(source) ?? { running: 0, waiting: new Set() }
    this.queues.set(source, queue)
    if (queue.running < most) queue.running++
    else await this.wait(source, queue, signal)
    try {
      return await work()
    } finally {
      this.release(source, queue)
    }
  }

  private async wait(source: string, queue: Queue, signal: AbortSignal): Promise<void> {
    let wake = (): void => {}
    const turn = new Promise<void>((resolve) => {
      wake = resolve
    })
    queue.waiting.add(wake)
    try {
      await untilAborted(turn, signal)
    } catch (error) {
      if (!queue.waiting.delete(wake)) this.release(source, queue)
      throw error
    }
  }

  /** Hands the slot to the next in line, if there is one. */
  private release(source: string, queue: Queue): void {
    const [next] = queue.waiting
    if (next) {
      queue.waiting.delete(next)
      next()
    } else if (--queue.running === 0) this.queues.delete(source)
  }
}
