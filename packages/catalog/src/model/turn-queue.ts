/**
 * Shares the event loop between users that could each fill it, such as keys and servers. Each turn of the loop
 * runs one long step or some short ones, and each step goes to the user that has had the least time.
 */

import { performance } from 'node:perf_hooks'
import { setImmediate as nextTurn } from 'node:timers/promises'

/** Shorter steps are added up, so that cheap ones follow each other without a rest. */
const MIN_REST_MS = 5
/** Under heavy I/O the loop turns slowly, and one step in each turn would not keep up with even a light user. */
const MAX_STEPS_PER_TURN = 32
const TURN_MS = 8
/** How much time a user can save up while it is idle. It lets a light user's burst go ahead of every busy one. */
const MAX_SAVED_MS = 50

interface User {
  share: number
  waiting: (() => void)[]
  usedMs: number
}

/** The users that have a step waiting. There is one event loop, so there is one such set. */
const ready = new Set<User>()
/** What the busy users have all had at least. It also grows while nobody waits, so that light users save up time. */
let leastUsedMs = 0
let waitingSteps = 0
/** Undefined while steps run. */
let idleSince: number | undefined = performance.now()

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
      waitingSteps++
      const wasIdle = endIdleTime()
      user.usedMs = Math.max(user.usedMs, leastUsedMs - MAX_SAVED_MS)
      ready.add(user)
      if (wasIdle) void runSteps()
    })
  }
}

function endIdleTime(): boolean {
  if (idleSince === undefined) return false
  leastUsedMs += Math.max(0, performance.now() - idleSince)
  idleSince = undefined
  return true
}

async function runSteps(): Promise<void> {
  let busyMs = 0
  while (ready.size > 0) {
    busyMs += await runNextTurn()
    if (busyMs < MIN_REST_MS) continue
    await giveWayToSockets(busyMs)
    busyMs = 0
  }
  idleSince = performance.now()
}

/**
 * Resolves with the steps' time. Between two immediates that were set together, only what the first starts can run.
 * So each immediate starts one step, and the next one charges its user.
 */
function runNextTurn(): Promise<number> {
  let busyMs = 0
  let running: { user: User; startedAt: number } | undefined
  const endStep = (): void => {
    if (!running) return
    const tookMs = performance.now() - running.startedAt
    running.user.usedMs += tookMs / running.user.share
    busyMs += tookMs
    running = undefined
  }
  const startStep = (): void => {
    endStep()
    if (busyMs < TURN_MS) running = { startedAt: performance.now(), user: startNextStep() }
  }
  for (let step = 0; step < Math.min(waitingSteps, MAX_STEPS_PER_TURN); step++) setImmediate(startStep)
  return new Promise((resolve) =>
    setImmediate(() => {
      endStep()
      resolve(busyMs)
    }),
  )
}

function startNextStep(): User {
  const user = [...ready].reduce((least, other) => (other.usedMs < least.usedMs ? other : least))
  leastUsedMs = Math.max(leastUsedMs, user.usedMs)
  waitingSteps--
  user.waiting.shift()?.()
  if (user.waiting.length === 0) ready.delete(user)
  return user
}

/** Until a turn has no I/O. One turn would not do: Node accepts only one new connection in each. */
async function giveWayToSockets(maxMs: number): Promise<void> {
  const until = performance.now() + maxMs
  let hasIo: boolean
  do hasIo = await hasIoDuring(nextTurn())
  while (hasIo && performance.now() < until)
}

/** Whether the event loop has other work from now until the pause ends. */
export async function isBusyDuring(pause: Promise<void>): Promise<boolean> {
  const hadSteps = waitingSteps > 0
  return (await hasIoDuring(pause)) || hadSteps || waitingSteps > 0
}

async function hasIoDuring(pause: Promise<void>): Promise<boolean> {
  const events = (): number => performance.nodeTiming.uvMetricsInfo.events
  const before = events()
  await pause
  return events() > before
}
