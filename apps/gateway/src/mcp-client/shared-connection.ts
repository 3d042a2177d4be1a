import { setTimeout as sleep } from 'node:timers/promises'
import { untilAborted } from '../upstream/deadline.ts'
import { SourceError } from '../upstream/source-error.ts'
import type { McpConnection } from './connection.ts'

const FIRST_DELAY_MS = 100
const MAX_DELAY_MS = 30_000
/** A call waits this long for the next attempt. If that is further off, the call fails at once. */
const MAX_WAIT_MS = 1000
/** A connection that lasted this long was not part of a crash loop. */
const STEADY_MS = 10_000
const PROBE_MS = 3000
/** A command or another replica may have noted a failure since, which a call that works must correct. */
const REPORT_MS = 5000

export type Purpose = 'call' | 'list'

export interface PoolOptions {
  open(signal: AbortSignal): Promise<McpConnection>
  idleMs: number
  /** Starting a process is dear. A request is not, so a call may always try an HTTP server again soon. */
  isCommand: boolean
  /** Told when the server stops answering, and now and then while it answers. */
  onState(failure: SourceError | undefined): void
  /** Told when the server is back, and so may have other tools. */
  onReturn(): void
}

interface Held {
  connection: McpConnection
  openedAt: number
  running: Set<Promise<unknown>>
}

/** The connection that all calls to a source share: opened at first use, closed when idle, reopened when lost. */
export class SharedConnection {
  private held: Held | undefined
  private opening: Promise<Held> | undefined
  private failure: { failure: SourceError; count: number; at: number } | undefined
  /** When a success is next worth reporting. */
  private reportAt = 0
  private users = 0
  private idleTimer: NodeJS.Timeout | undefined
  private retryTimer: NodeJS.Timeout | undefined
  private readonly stopping = new AbortController()

  /** Nothing opens until `ending`, the close of the connection before, is done: a source is one process. */
  constructor(
    private readonly keeping: PoolOptions,
    private ending: Promise<unknown> = Promise.resolve(),
  ) {}

  /**
   * Only a call shows that the server is wanted and well. If the list that is read after each restart did,
   * a server that keeps crashing would be restarted for ever, without backoff.
   */
  async use<T>(
    purpose: Purpose,
    signal: AbortSignal,
    work: (connection: McpConnection) => Promise<T>,
  ): Promise<T> {
    this.users++
    try {
      const answer = await this.attempt(signal, work).catch((error) => {
        if (error instanceof SourceError && error.delivery === 'expired') return this.attempt(signal, work)
        throw error
      })
      if (purpose === 'call' && this.held) this.failure = undefined
      return answer
    } finally {
      this.users--
      if (purpose === 'call') this.idleTimer?.refresh()
      this.idleTimer ??= setTimeout(() => this.onIdle(), Math.min(this.keeping.idleMs, 2 ** 31 - 1)).unref()
    }
  }

  /** After a timeout: a server that answers nothing at all is replaced. */
  async probe(): Promise<void> {
    const { held } = this
    if (held && !(await held.connection.responds(PROBE_MS)))
      this.lose(
        held,
        new SourceError('unreachable', `The server stopped answering.${held.connection.stderrNote()}`),
      )
  }

  /** Lets running calls finish. */
  async close(): Promise<void> {
    this.stopping.abort()
    clearTimeout(this.idleTimer)
    await this.opening?.catch(() => {})
    this.rest()
    await this.ending
  }

  private async attempt<T>(signal: AbortSignal, work: (connection: McpConnection) => Promise<T>): Promise<T> {
    const held = this.held ?? (await this.reopened(signal))
    const running = work(held.connection)
    held.running.add(running)
    try {
      const answer = await running
      if (held === this.held && Date.now() >= this.reportAt) this.report(undefined)
      return answer
    } catch (error) {
      if (error instanceof SourceError && error.state === 'unreachable') this.lose(held, error)
      else if (error instanceof SourceError) this.report(error)
      throw error
    } finally {
      held.running.delete(running)
    }
  }

  private async reopened(signal: AbortSignal): Promise<Held> {
    const { failure, keeping } = this
    if (failure && !this.opening) {
      const delay = keeping.isCommand ? this.delay() : Math.min(this.delay(), MAX_WAIT_MS)
      const wait = failure.at + delay - Date.now()
      if (wait <= MAX_WAIT_MS) await sleep(Math.max(0, wait), undefined, { signal })
      // Another attempt may have failed during the wait.
      const latest = this.failure ?? failure
      if (wait > MAX_WAIT_MS || (latest !== failure && !this.held && !this.opening)) {
        const next = wait > MAX_WAIT_MS ? ` It is started again in ${Math.ceil(wait / 1000)} s.` : ''
        throw new SourceError(latest.failure.state, latest.failure.message + next, 'unsent')
      }
    }
    return this.held ?? untilAborted(this.open(), signal)
  }

  private open(): Promise<Held> {
    const opened = async (): Promise<Held> => {
      clearTimeout(this.retryTimer)
      if (this.keeping.isCommand) await this.ending
      const connection = await this.keeping.open(this.stopping.signal).catch((error) => {
        if (error instanceof SourceError) this.fail(error)
        throw error
      })
      const held = { connection, openedAt: Date.now(), running: new Set<Promise<unknown>>() }
      connection.onLost = (failure) => this.lose(held, failure)
      this.held = held
      this.report(undefined)
      if (this.failure) this.keeping.onReturn()
      return held
    }
    this.opening ??= opened().finally(() => {
      this.opening = undefined
      if (this.users === 0 && this.idleTimer === undefined) this.rest()
    })
    return this.opening
  }

  private lose(held: Held, failure: SourceError): void {
    if (held !== this.held) return
    if (Date.now() - held.openedAt > STEADY_MS) this.failure = undefined
    this.release()
    this.fail(failure)
  }

  private fail(failure: SourceError): void {
    if (this.stopping.signal.aborted) return
    this.failure = { failure, count: (this.failure?.count ?? 0) + 1, at: Date.now() }
    this.report(failure)
    const isWanted = this.users > 0 || this.idleTimer !== undefined
    if (isWanted && !failure.isAboutCredential)
      this.retryTimer = setTimeout(() => this.open().catch(() => {}), this.delay()).unref()
  }

  private delay(): number {
    const count = this.failure?.count ?? 0
    return count <= 1 ? FIRST_DELAY_MS : Math.min(MAX_DELAY_MS, 250 * 2 ** (count - 1))
  }

  private report(failure: SourceError | undefined): void {
    this.reportAt = failure ? 0 : Date.now() + REPORT_MS
    this.keeping.onState(failure)
  }

  private onIdle(): void {
    this.idleTimer = undefined
    if (this.users === 0) this.rest()
  }

  private rest(): void {
    clearTimeout(this.retryTimer)
    this.release()
  }

  private release(): void {
    const { held } = this
    this.held = undefined
    if (!held) return
    const closed = Promise.allSettled(held.running).then(() => held.connection.close())
    this.ending = Promise.allSettled([this.ending, closed]).then(() => {})
  }
}
