/**
 * Shares the event loop between users that could each fill it, such as keys and servers. Each turn of the loop
 * goes to the user that has had the least time, for one step of work or a few short ones.
 */

import { performance } from 'node:perf_hooks'
import { setImmediate as nextTurn } from 'node:timers/promises'

/** Shorter steps are added up, so that cheap ones follow each other without a rest. */
const MIN_REST_MS = 5
/** Under heavy I/O the loop turns slowly, and one step in each turn would not keep up with even a light user. */
const MAX_STEPS_PER_TURN = 4
const TURN_MS = 8
/** How much time a user can save up while it is idle. It lets a light user's burst go ahead of every busy one. */
const MAX_SAVED_MS = 50

interface User {
  share: number
  waiting: (() => void)[]
  usedMs: number
  /** How long its last steps took, each. */
  stepMs: number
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
    this.user = { share, waiting: [], usedMs: -Infinity, stepMs: TURN_MS }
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
    busyMs += await runNextTurn()
    if (busyMs < MIN_REST_MS) continue
    await giveWayToSockets(busyMs)
    busyMs = 0
  }
  isRunning = false
}

/** Resolves with the steps' time. Between two immediates that were set together, only what the first starts can run. */
function runNextTurn(): Promise<number> {
  return new Promise((resolve) => {
    let user: User
    let steps: (() => void)[]
    let startedAt: number
    setImmediate(() => {
      user = [...ready].reduce((least, other) => (other.usedMs < least.usedMs ? other : least))
      leastUsedMs = Math.max(leastUsedMs, user.usedMs)
      startedAt = performance.now()
      steps = user.waiting.splice(0, Math.max(1, Math.min(MAX_STEPS_PER_TURN, TURN_MS / user.stepMs)))
      for (const start of steps) start()
      if (user.waiting.length === 0) ready.delete(user)
    })
    setImmediate(() => {
      const tookMs = performance.now() - startedAt
      user.usedMs += tookMs / user.share
      user.stepMs = tookMs / steps.length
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
