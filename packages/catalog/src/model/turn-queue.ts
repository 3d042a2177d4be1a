/**
 * Shares the event loop between users that could each fill it, such as keys and servers. One step of work runs in
 * each turn of the loop, and it is a step of the user that has had the least time.
 */

import { performance } from 'node:perf_hooks'
import { setImmediate as nextTurn } from 'node:timers/promises'

/** Shorter steps are added up, so that cheap ones follow each other without a rest. */
const MIN_REST_MS = 1
/** How much time a user can save up while it is idle. It lets a light user's burst go ahead of every busy one. */
const MAX_SAVED_MS = 50

interface User {
  share: number
  waiting: (() => void)[]
  usedMs: number
}

/** The users that have a step waiting. There is one event loop, so there is one such set. */
const ready = new Set<User>()
/** What the busy users have all had at least. */
let leastUsedMs = 0
let isRunning = false

/** The line in which one user's steps wait. */
export class TurnQueue {
  private readonly user: User

  /** With a `share` of 0.1, it gets a tenth of the time of another busy user. */
  constructor(share = 1) {
    this.user = { share, waiting: [], usedMs: -Infinity }
  }

  /** Await this before each step. A step is all that runs from there until the caller waits for I/O or a timer. */
  wait(): Promise<void> {
    const { user } = this
    return new Promise((resolve) => {
      user.waiting.push(resolve)
      user.usedMs = Math.max(user.usedMs, leastUsedMs - MAX_SAVED_MS)
      ready.add(user)
      if (!isRunning) void runSteps()
    })
  }
}

async function runSteps(): Promise<void> {
  isRunning = true
  let busyMs = 0
  while (ready.size > 0) {
    busyMs += await runNextStep()
    if (busyMs < MIN_REST_MS) continue
    await giveWayToSockets(busyMs)
    busyMs = 0
  }
  isRunning = false
}

/** Resolves with the step's time. Between two immediates that were set together, only what the first starts can run. */
function runNextStep(): Promise<number> {
  return new Promise((resolve) => {
    let user: User
    let startedAt: number
    setImmediate(() => {
      user = [...ready].reduce((least, other) => (other.usedMs < least.usedMs ? other : least))
      leastUsedMs = Math.max(leastUsedMs, user.usedMs)
      startedAt = performance.now()
      user.waiting.shift()?.()
      if (user.waiting.length === 0) ready.delete(user)
    })
    setImmediate(() => {
      const tookMs = performance.now() - startedAt
      user.usedMs += tookMs / user.share
      resolve(tookMs)
    })
  })
}

/** Until a turn has no I/O. One turn would not do: Node accepts only one new connection in each. */
async function giveWayToSockets(maxMs: number): Promise<void> {
  const until = performance.now() + maxMs
  const events = (): number => performance.nodeTiming.uvMetricsInfo.events
  let before: number
  do {
    before = events()
    await nextTurn()
  } while (events() > before && performance.now() < until)
}
