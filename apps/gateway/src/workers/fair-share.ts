/** Something of which there is only so much, such as turns or bytes, shared between callers. */

import { MAX_TIMER_MS, ToolprismError } from '@toolprism/catalog'

export interface ShareLimit {
  total: number
  /** The fraction of the total that one caller must leave for the others. */
  reservedPart: number
  /** So much a caller may always hold, even when all is taken. */
  allowance?: number
  /** How many of one caller's rooms may wait. */
  maxWaiting: number
  /** What is waited for, with its flag: `one of 2 workers (--workers)`. */
  name: string
}

interface Waiter {
  amount: number
  admit(): void
}

/**
 * A caller must leave as much free as it holds already, up to the reserve. So whoever holds little finds room at
 * once. What is given back goes to the waiting caller who holds least.
 */
export class FairShare {
  private readonly held = new Map<string, number>()
  /** In the order in which callers that hold the same amount are served. */
  private readonly waiting = new Map<string, Set<Waiter>>()

  constructor(public limit: ShareLimit) {}

  /** A room that holds nothing yet. */
  roomFor(callerId: string): Room {
    return new Room(this, callerId)
  }

  /** A caller's new work does not pass its own work that waits. */
  hasRoomFor(callerId: string, amount: number): boolean {
    return !this.waiting.has(callerId) && this.fits(callerId, amount)
  }

  /** Counts more or less for a caller, whether it fits or not. */
  change(callerId: string, amount: number): void {
    const held = this.heldBy(callerId) + amount
    if (held > 0) this.held.set(callerId, held)
    else this.held.delete(callerId)
    if (amount >= 0 || this.waiting.size === 0) return
    this.moveToEnd(callerId)
    this.admitWaiters()
  }

  enqueue(callerId: string, waiter: Waiter): void {
    const { maxWaiting, name } = this.limit
    const line = this.waiting.get(callerId) ?? new Set()
    if (line.size >= maxWaiting)
      throw busy(`This key has ${maxWaiting} requests (--max-waiting) that wait for ${name}.`)
    this.waiting.set(callerId, line.add(waiter))
  }

  /** For a waiter that gives up. A smaller one behind it may fit. */
  withdraw(callerId: string, waiter: Waiter): void {
    this.dequeue(callerId, waiter)
    this.admitWaiters()
  }

  /** An amount over half of the total counts as half, so that it can have a turn at all. */
  private fits(callerId: string, amount: number): boolean {
    const { total, reservedPart, allowance = 0 } = this.limit
    const own = this.heldBy(callerId)
    if (own + amount <= allowance) return true
    const reserve = Math.floor(total * reservedPart)
    const wanted = Math.min(amount, Math.ceil(total / 2))
    if (own + wanted > total - reserve) return false
    let used = own
    // A caller that holds more than it could have taken holds up only itself.
    for (const [other, held] of this.held) if (other !== callerId) used += Math.min(held, total - reserve)
    return used + wanted + Math.min(own, reserve) <= total
  }

  private admitWaiters(): void {
    for (let next = this.nextInLine(); next; next = this.nextInLine()) {
      this.dequeue(next.callerId, next.waiter)
      this.moveToEnd(next.callerId)
      next.waiter.admit()
    }
  }

  private nextInLine(): { callerId: string; waiter: Waiter } | undefined {
    let next: { callerId: string; waiter: Waiter } | undefined
    for (const [callerId, [waiter]] of this.waiting) {
      if (!waiter || !this.fits(callerId, waiter.amount)) continue
      if (!next || this.heldBy(callerId) < this.heldBy(next.callerId)) next = { callerId, waiter }
    }
    return next
  }

  private dequeue(callerId: string, waiter: Waiter): void {
    const line = this.waiting.get(callerId)
    if (line?.delete(waiter) && line.size === 0) this.waiting.delete(callerId)
  }

  private moveToEnd(callerId: string): void {
    const line = this.waiting.get(callerId)
    if (line && this.waiting.delete(callerId)) this.waiting.set(callerId, line)
  }

  private heldBy(callerId: string): number {
    return this.held.get(callerId) ?? 0
  }
}

/** What one request, call or job holds of a share. Once it is closed, it holds nothing for good. */
export class Room {
  private amount = 0
  private isClosed = false
  private stopWaiting: ((reason: unknown) => void) | undefined

  constructor(
    private readonly share: FairShare,
    private readonly callerId: string,
  ) {}

  get size(): number {
    return this.amount
  }

  get isWaiting(): boolean {
    return this.stopWaiting !== undefined
  }

  /** Gives back what it held, and takes this amount if that fits now. */
  tryTake(amount: number): boolean {
    this.resize(0)
    const fits = !this.isClosed && this.share.hasRoomFor(this.callerId, amount)
    if (fits) this.resize(amount)
    return fits
  }

  /**
   * The same, but waits until it fits, the signal aborts, or `timeoutMs` is up. It holds nothing meanwhile, so the
   * rooms of one share never wait for each other in a circle.
   */
  async take(amount: number, signal?: AbortSignal, timeoutMs = MAX_TIMER_MS): Promise<void> {
    if (this.tryTake(amount)) return
    if (this.isClosed || signal?.aborted) throw cancelled()
    const { share, callerId } = this
    await new Promise<void>((resolve, reject) => {
      const admit = (): void => {
        endWait()
        this.resize(amount)
        resolve()
      }
      const waiter = { amount, admit }
      share.enqueue(callerId, waiter)

      const giveUp = (reason: unknown): void => {
        endWait()
        share.withdraw(callerId, waiter)
        reject(reason)
      }
      const onAbort = (): void => giveUp(cancelled())
      const onTimeout = (): void =>
        giveUp(
          busy(`This waited ${timeoutMs / 1000} s for ${share.limit.name}, as long as --timeout allows.`),
        )
      const timer = setTimeout(onTimeout, Math.min(timeoutMs, MAX_TIMER_MS))
      const endWait = (): void => {
        clearTimeout(timer)
        signal?.removeEventListener('abort', onAbort)
        this.stopWaiting = undefined
      }
      signal?.addEventListener('abort', onAbort)
      this.stopWaiting = giveUp
    })
  }

  /** For when the true size is known. It never waits: more than fits makes the caller's later work wait. */
  resize(amount: number): void {
    if (this.isClosed || amount === this.amount) return
    const difference = amount - this.amount
    this.amount = amount
    this.share.change(this.callerId, difference)
  }

  /** Gives back what it holds, and leaves the line if it waits. */
  empty(): void {
    this.stopWaiting?.(cancelled())
    this.resize(0)
  }

  close(): void {
    this.empty()
    this.isClosed = true
  }
}

export function busy(reason: string): ToolprismError {
  return new ToolprismError('rate_limited', `${reason} Send fewer at once.`, { retryAfterSeconds: 1 })
}

export function cancelled(): ToolprismError {
  return new ToolprismError('invalid', 'The request was cancelled.')
}
