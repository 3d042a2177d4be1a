/** Something of which there is only so much, such as turns or bytes, shared between callers. */

import { cancelled, MAX_TIMER_MS, type Signal, ToolprismError } from '@toolprism/catalog'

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

/** What to hold now, for a body that may need up to `maximum` before it ends. */
export interface Step {
  amount: number
  maximum: number
}

interface Claim extends Step {
  /** What the room holds already. It is part of `amount`. */
  held: number
}

interface RoomOptions {
  /** It may wait beyond `maxWaiting`. For work that has begun, and whose number another limit bounds. */
  isNeverRefused?: boolean
}

interface Waiter extends Claim, RoomOptions {
  admit(): void
}

/**
 * A caller must leave as much free as it holds already, up to the reserve. So whoever holds little finds room at
 * once. What is given back goes to the waiting caller who holds least.
 *
 * A step is granted only while its maximum would fit too. So the room that grew last can always grow to its end, and
 * rooms that all want to grow do not wait for each other in a circle.
 */
export class FairShare {
  private readonly held = new Map<string, number>()
  /** In the order in which callers that hold the same amount are served. */
  private readonly waiting = new Map<string, Set<Waiter>>()

  constructor(public limit: ShareLimit) {}

  /** A room that holds nothing yet. */
  roomFor(callerId: string, options: RoomOptions = {}): Room {
    return new Room(this, callerId, options)
  }

  hasRoomFor(callerId: string, claim: Claim): boolean {
    return (!this.waiting.has(callerId) || this.mayPass(claim)) && this.fits(callerId, claim)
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
    if (line.size >= maxWaiting && !waiter.isNeverRefused)
      throw busy(`This key has ${maxWaiting} requests (--max-waiting) that wait for ${name}.`)
    this.waiting.set(callerId, line.add(waiter))
    if (waiter.held > 0) this.admitWaiters()
  }

  /** For a waiter that gives up. A smaller one behind it may fit. */
  withdraw(callerId: string, waiter: Waiter): void {
    this.dequeue(callerId, waiter)
    this.admitWaiters()
  }

  /** Only a small amount, or a room that grows, passes the waiting work of its own caller. */
  private mayPass({ amount, held }: Claim): boolean {
    return held > 0 || amount <= (this.limit.allowance ?? 0)
  }

  private fits(callerId: string, claim: Claim): boolean {
    const { total, reservedPart, allowance = 0 } = this.limit
    const inOtherRooms = this.heldBy(callerId) - claim.held
    if (inOtherRooms + claim.amount <= allowance) return true

    // An amount over half of the total counts as half, so that it can have a turn at all.
    const wanted = Math.min(claim.maximum, Math.ceil(total / 2))
    const reserve = Math.floor(total * reservedPart)
    const mostForOneCaller = total - reserve
    if (inOtherRooms + wanted > mostForOneCaller) return false

    const free = total - inOtherRooms - this.heldByOthers(callerId, mostForOneCaller)
    const mustStayFree = Math.min(inOtherRooms, reserve)
    return wanted <= free - mustStayFree
  }

  /** Each counts for `mostForOneCaller` at most, so a caller that holds more holds up only itself. */
  private heldByOthers(callerId: string, mostForOneCaller: number): number {
    let sum = 0
    for (const [other, held] of this.held) if (other !== callerId) sum += Math.min(held, mostForOneCaller)
    return sum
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
    for (const [callerId, line] of this.waiting) {
      const waiter = this.nextOf(callerId, line)
      if (!waiter) continue
      if (!next || this.heldBy(callerId) < this.heldBy(next.callerId)) next = { callerId, waiter }
    }
    return next ?? this.deadlocked()
  }

  /** Of the waiters that may go now, the one that needs least to finish. */
  private nextOf(callerId: string, line: Set<Waiter>): Waiter | undefined {
    const [first] = line
    let next: Waiter | undefined
    for (const waiter of line) {
      if (waiter !== first && !this.mayPass(waiter)) continue
      if (next && stillNeeded(next) <= stillNeeded(waiter)) continue
      if (this.fits(callerId, waiter)) next = waiter
    }
    return next
  }

  /** Allowances can take what a room needed to grow. If every holder waits, the largest goes on over the total. */
  private deadlocked(): { callerId: string; waiter: Waiter } | undefined {
    let largest: { callerId: string; waiter: Waiter } | undefined
    for (const [callerId, held] of this.held) {
      let heldByWaiters = 0
      for (const waiter of this.waiting.get(callerId) ?? []) {
        heldByWaiters += waiter.held
        if (waiter.held > (largest?.waiter.held ?? 0)) largest = { callerId, waiter }
      }
      if (heldByWaiters < held) return undefined
    }
    return largest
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

function stillNeeded({ maximum, held }: Claim): number {
  return maximum - held
}

/** What one request, call or job holds of a share. Once it is closed, it holds nothing for good. */
export class Room {
  private amount = 0
  private isClosed = false
  private stopWaiting: ((reason: unknown) => void) | undefined

  constructor(
    private readonly share: FairShare,
    private readonly callerId: string,
    private readonly options: RoomOptions,
  ) {}

  get size(): number {
    return this.amount
  }

  get isWaiting(): boolean {
    return this.stopWaiting !== undefined
  }

  /** Holds this much in all, if that fits now. If not, it keeps what it had. */
  tryTake(wanted: number | Step): boolean {
    const claim = this.claimFor(wanted)
    const fits = !this.isClosed && this.share.hasRoomFor(this.callerId, claim)
    if (fits) this.resize(claim.amount)
    return fits
  }

  /** The same, but waits until it fits, the signal aborts, or `timeoutMs` is up. */
  async take(wanted: number | Step, signal?: Signal, timeoutMs = MAX_TIMER_MS): Promise<void> {
    if (this.tryTake(wanted)) return
    if (this.isClosed || signal?.aborted) throw cancelled()
    const { share, callerId } = this
    await new Promise<void>((resolve, reject) => {
      const admit = (): void => {
        endWait()
        this.resize(waiter.amount)
        resolve()
      }
      const waiter = { ...this.claimFor(wanted), ...this.options, admit }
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
      try {
        share.enqueue(callerId, waiter)
      } catch (error) {
        giveUp(error)
      }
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

  private claimFor(wanted: number | Step): Claim {
    const { amount, maximum } = typeof wanted === 'number' ? { amount: wanted, maximum: wanted } : wanted
    return { amount, maximum, held: this.amount }
  }
}

/** For a body of unknown length that has outgrown its room: the next power of two. */
export function stepFor(length: number, maximum: number): Step {
  return { amount: Math.min(2 ** Math.ceil(Math.log2(length)), maximum), maximum }
}

export function busy(reason: string): ToolprismError {
  return new ToolprismError('rate_limited', `${reason} Send fewer at once.`, { retryAfterSeconds: 1 })
}
