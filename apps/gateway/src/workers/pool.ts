import { once } from 'node:events'
import { Worker } from 'node:worker_threads'
import { asAbortSignal, type Signal, systemCodeOf, ToolprismError } from '@toolprism/catalog'
import type { Settings } from '../config/settings.ts'
import { copyInTurns, replaceLargeBytes } from './copy-bytes.ts'
import { withDeadline } from './deadline.ts'
import { busy, FairShare, type Room } from './fair-share.ts'
import { buffersIn, type Job, type JobAnswer, type JobMessage, outOfMemory, resultOf } from './job.ts'
import type { ServingThread } from './serving-thread.ts'

/** An idle worker keeps the heap of its largest job, so it is ended soon. */
const IDLE_MS = 20_000
/** How deep in a job's input its large bytes may lie, as in `reply.body.text`. */
const INPUT_DEPTH = 3

export interface JobOptions {
  callerId: string
  signal: Signal
  /** What the job does, to start a sentence: `Checking the arguments`. */
  subject: string
  /** `--worker-time` is for work whose cost a caller chooses. Work that a size limit bounds has `--timeout`. */
  timeLimit: 'workerTime' | 'timeout'
  /** The signal aborts at a call's deadline, so the job waits for a worker until then. */
  hasDeadline?: boolean
  /** Large bytes of the input that need no copy. Their whole block is empty here afterwards. */
  handOver?: Uint8Array
}

type PoolSettings = Pick<Settings, 'workers' | 'workerTime' | 'workerMemory' | 'timeout' | 'maxWaiting'>

/** A few threads for long work. They start when needed, and one caller always leaves half of them to the others. */
export class WorkerPool {
  private readonly turns: FairShare
  /** A costly job passes here before it joins the line for a turn, so a reply never waits behind many of them. */
  private readonly costlyTurns: FairShare
  /** By a job's turn: the end of the thread that the job gave up. */
  private readonly stopping = new WeakMap<Room, Promise<void>>()
  private readonly idle = new Map<Worker, NodeJS.Timeout>()
  private readonly running = new Set<Worker>()

  /** For `run`, `file` is a module that calls `serveJobs`. */
  constructor(
    private readonly file: string,
    private readonly settings: PoolSettings,
    private readonly thread: ServingThread,
    { total, flag } = { total: settings.workers, flag: '--workers' },
  ) {
    const name = `one of ${total} workers (${flag})`
    const limit = { total, reservedPart: 1 / 2, maxWaiting: settings.maxWaiting, name }
    this.turns = new FairShare(limit)
    this.costlyTurns = new FairShare(limit)
  }

  /** The worker is ended when the signal aborts or the time is up. */
  async run<Input, Result>(
    job: Job<Input, Result>,
    input: Input,
    options: JobOptions,
  ): Promise<Awaited<Result>> {
    const turn = this.turns.roomFor(options.callerId)
    const rooms =
      options.timeLimit === 'workerTime' ? [this.costlyTurns.roomFor(options.callerId), turn] : [turn]
    const release = (): void => {
      for (const room of rooms) room.close()
    }
    try {
      await this.waitFor(rooms, options)
      const movable = await this.withMovableBytes(input, options)
      return resultOf(await this.ask<Awaited<Result>>(job.name, movable, options, turn))
    } finally {
      // A thread inside `JSON.parse` is slow to stop. Its turn waits for that, so there are never more threads than turns.
      const stopping = this.stopping.get(turn)
      if (stopping) void stopping.then(release, release)
      else release()
    }
  }

  /** For work that talks with its worker, and keeps to its own limits. A worker that is not reusable is ended. */
  async lend<Result extends { isWorkerReusable: boolean }>(
    options: Pick<JobOptions, 'callerId' | 'signal'>,
    work: (worker: Worker) => Promise<Result>,
  ): Promise<Result> {
    const turn = this.turns.roomFor(options.callerId)
    let worker: Worker | undefined
    let result: Result | undefined
    try {
      await this.waitFor([turn], { ...options, timeLimit: 'workerTime' })
      worker = this.takeWorker()
      result = await work(worker)
      return result
    } finally {
      if (worker && result?.isWorkerReusable) this.makeIdle(worker)
      else if (worker) await this.end(worker)
      turn.close()
    }
  }

  async close(): Promise<void> {
    await Promise.all([...this.idle.keys(), ...this.running].map((worker) => this.end(worker)))
  }

  private waitFor(
    rooms: Room[],
    { signal, timeLimit, hasDeadline }: Omit<JobOptions, 'subject'>,
  ): Promise<void> {
    const takeAll = async (until: Signal): Promise<void> => {
      for (const room of rooms) await room.take(1, until)
    }
    if (hasDeadline) return takeAll(signal)
    const { timeout } = this.settings
    const [ms, limit] = timeLimit === 'timeout' ? [timeout, '--timeout'] : [timeout / 2, 'half of --timeout']
    const error = (): Error => busy(`This waited ${ms / 1000} s (${limit}) for ${this.turns.limit.name}.`)
    return withDeadline({ ms, error }, signal, takeAll)
  }

  /** Large bytes move to the worker, because sending them would copy them in one step. */
  private withMovableBytes(input: unknown, { callerId, handOver }: JobOptions): Promise<unknown> {
    return replaceLargeBytes(input, INPUT_DEPTH, async (bytes) =>
      bytes === handOver ? bytes : copyInTurns(bytes, this.thread.turnsOf(callerId)),
    )
  }

  private async ask<Result>(
    name: string,
    input: unknown,
    options: JobOptions,
    turn: Room,
  ): Promise<JobAnswer<Result>> {
    const { signal, subject, timeLimit } = options
    const { workerMemory, [timeLimit]: ms } = this.settings
    const flag = timeLimit === 'timeout' ? '--timeout' : '--worker-time'
    const error = (): Error =>
      new ToolprismError('too_large', `${subject} did not end within ${ms / 1000} s (${flag}).`)
    return withDeadline({ ms, error }, signal, async (deadline) => {
      const worker = this.takeWorker()
      try {
        worker.postMessage(
          { name, input, subject, workerMemory } satisfies JobMessage,
          buffersIn(input, INPUT_DEPTH),
        )
        const [answer] = await once(worker, 'message', { signal: asAbortSignal(deadline) })
        this.makeIdle(worker)
        return answer
      } catch (failure) {
        this.stopping.set(turn, this.end(worker))
        throw systemCodeOf(failure) === 'ERR_WORKER_OUT_OF_MEMORY'
          ? outOfMemory(subject, workerMemory)
          : failure
      }
    })
  }

  private takeWorker(): Worker {
    const [worker = this.startWorker()] = this.idle.keys()
    this.stopIdling(worker)
    this.running.add(worker)
    worker.ref()
    return worker
  }

  /**
   * Jobs count what they build against `--worker-memory`, because Node's `--max-old-space-size` overrides the limit
   * that is set here. This one is higher, so that their own count stops them first: a thread that
   * runs out of memory inside `JSON.parse` ends the whole process.
   */
  private startWorker(): Worker {
    const maxOldGenerationSizeMb = 64 + 2 * Math.ceil(this.settings.workerMemory / 2 ** 20)
    const worker = new Worker(this.file, { resourceLimits: { maxOldGenerationSizeMb } })
    return worker.on('error', () => void this.end(worker))
  }

  private makeIdle(worker: Worker): void {
    this.running.delete(worker)
    this.idle.set(worker, setTimeout(() => void this.end(worker), IDLE_MS).unref())
    worker.unref()
  }

  private stopIdling(worker: Worker): void {
    clearTimeout(this.idle.get(worker))
    this.idle.delete(worker)
  }

  private async end(worker: Worker): Promise<void> {
    this.stopIdling(worker)
    this.running.delete(worker)
    await worker.terminate()
  }
}
