import { asAbortSignal, type Clock, type Signal } from '@toolprism/catalog'
import { SourceError } from '../upstream/source-error.ts'
import { untilAborted } from '../workers/deadline.ts'
import { InFlight } from '../workers/in-flight.ts'
import { Backoff } from './backoff.ts'
import type { McpConnection } from './connection.ts'
import { HttpRefusal } from './http-refusal.ts'
import { IdleTimer } from './idle-timer.ts'

/** A call waits this long for the next attempt. If that is further off, the call fails at once. */
const MAX_WAIT_MS = 1000
/** A connection that lasted this long was not part of a crash loop. */
const STEADY_MS = 10_000
const PROBE_MS = 3000
/** A command or another replica may have noted a failure since, which a call that works must correct. */
const REPORT_MS = 5000

export type ConnectionPurpose = 'call' | 'list'

/** The connection was closed for good while a request waited for it to open. Nothing was sent. */
export class ClosedBeforeUseError extends Error {}

export interface PoolOptions {
  open(signal: AbortSignal): Promise<McpConnection>
  clock: Clock
  idleMs: number
  /** One long call on the process before must not hold up every other. After this, the next one starts beside it. */
  drainMs: number
  /** Starting a process is costly. A request is not, so a call may always try an HTTP server again soon. */
  isCommand: boolean
  /** Told when the server stops answering, and now and then while it answers. */
  onState(failure: SourceError | undefined): void
  /** Told when the server is back, and so may have other tools. */
  onRecovered(): void
  /** Told when an open connection is lost. */
  onLost?(failure: SourceError): void
  /** Told when it has been unused for `idleMs`. */
  onIdle?(): void
}

interface OpenState {
  name: 'open'
  connection: McpConnection
  openedAt: number
  running: InFlight<Promise<unknown>, Promise<unknown>>
}

/**
 * closed -> opening   at a use, or at the retry after a failure
 * opening -> open     or back to closed, if the server does not answer
 * open -> closed      when the connection is lost, idle or no longer needed
 */
type State = { name: 'closed' } | { name: 'opening'; opened: Promise<OpenState> } | OpenState

/** The connection that all calls to a source share: opened at first use, closed when idle, reopened when lost. */
export class SharedConnection {
  private state: State = { name: 'closed' }
  private readonly backoff: Backoff
  private readonly idleTimer: IdleTimer
  private readonly stopping = new AbortController()
  private cancelRetry: (() => void) | undefined
  /** When a success is next worth reporting. */
  private nextReportAt = 0

  /** A command waits for `closing`, the end of the connection before: a source is one process. */
  constructor(
    private readonly options: PoolOptions,
    private closing: Promise<unknown> = Promise.resolve(),
  ) {
    this.backoff = new Backoff(options.clock)
    this.idleTimer = new IdleTimer(options.clock, options.idleMs, () => {
      this.disconnect()
      options.onIdle?.()
    })
  }

  get isOpen(): boolean {
    return this.state.name === 'open'
  }

  /** Undefined unless it is open now. */
  get current(): McpConnection | undefined {
    return this.state.name === 'open' ? this.state.connection : undefined
  }

  get unusedMs(): number {
    return this.idleTimer.unusedMs
  }

  /**
   * Only a call shows that the server is wanted and healthy. If the list that is read after each restart did,
   * a server that keeps crashing would be restarted for ever, without backoff.
   */
  async use<T>(
    purpose: ConnectionPurpose,
    signal: Signal,
    work: (connection: McpConnection) => Promise<T>,
  ): Promise<T> {
    const isCall = purpose === 'call'
    this.idleTimer.enter()
    try {
      const answer = await this.attempt(signal, work).catch((error) => {
        if (error instanceof SourceError && error.delivery === 'expired') return this.attempt(signal, work)
        throw error
      })
      if (isCall && this.state.name === 'open') this.backoff.reset()
      return answer
    } finally {
      this.idleTimer.leave({ restart: isCall })
    }
  }

  /** After a timeout: a server that answers nothing at all is replaced. */
  async probe(): Promise<void> {
    const { state } = this
    if (state.name !== 'open' || (await state.connection.responds(PROBE_MS))) return
    const stderr = state.connection.lastStderr()
    this.onLost(state, new SourceError('unreachable', 'The server stopped answering.', 'unknown', { stderr }))
  }

  /** Lets running calls finish. */
  async close(): Promise<void> {
    this.stopping.abort()
    this.idleTimer.stop()
    if (this.state.name === 'opening') await this.state.opened.catch(() => {})
    this.disconnect()
    await this.closing
  }

  private async attempt<T>(signal: Signal, work: (connection: McpConnection) => Promise<T>): Promise<T> {
    if (this.state.name === 'closed') await this.waitForBackoff(asAbortSignal(signal))
    const open = this.state.name === 'open' ? this.state : await untilAborted(this.open(), signal)
    const running = work(open.connection)
    open.running.set(running, running)
    try {
      const answer = await running
      if (open === this.state && this.options.clock.monotonic.now() >= this.nextReportAt)
        this.report(undefined)
      return answer
    } catch (error) {
      // After a refusal, the connection itself finds out whether it is lost.
      const isLost = error instanceof SourceError && error.state === 'unreachable'
      if (isLost && !(error instanceof HttpRefusal)) this.onLost(open, error)
      else if (error instanceof SourceError) this.report(error)
      throw error
    } finally {
      open.running.delete(running)
    }
  }

  /** Returns when the next attempt is due. Throws the last failure if that is too far off. */
  private async waitForBackoff(signal: AbortSignal): Promise<void> {
    const { clock, isCommand } = this.options
    const { last, delayMs } = this.backoff
    if (!last) return
    const dueAt = last.at + (isCommand ? delayMs : Math.min(delayMs, MAX_WAIT_MS))
    const waitMs = Math.max(0, dueAt - clock.monotonic.now())
    if (waitMs > MAX_WAIT_MS)
      throw last.error.asUnsent(`It is started again in ${Math.ceil(waitMs / 1000)} s.`)
    await clock.sleep(waitMs, signal)
    const newer = this.backoff.last
    const hasFailedAgain = newer && newer !== last && this.state.name === 'closed'
    if (hasFailedAgain) throw newer.error.asUnsent()
  }

  private open(): Promise<OpenState> {
    if (this.state.name === 'open') return Promise.resolve(this.state)
    if (this.state.name === 'closed') this.state = { name: 'opening', opened: this.connect() }
    return this.state.opened
  }

  private async connect(): Promise<OpenState> {
    const { options } = this
    this.cancelRetry?.()
    await (options.isCommand ? this.processBeforeGone() : undefined)
    let connection: McpConnection
    try {
      connection = await options.open(this.stopping.signal)
    } catch (error) {
      this.state = { name: 'closed' }
      if (this.stopping.signal.aborted) throw new ClosedBeforeUseError()
      if (error instanceof SourceError) this.onFailure(error)
      throw error
    }
    const open: OpenState = {
      name: 'open',
      connection,
      openedAt: options.clock.monotonic.now(),
      running: new InFlight(),
    }
    connection.onLost = (error) => this.onLost(open, error)
    this.state = open
    this.report(undefined)
    if (this.backoff.last) options.onRecovered()
    // It was opened by a retry, or for a caller who has left.
    if (this.idleTimer.isIdle) this.disconnect()
    return open
  }

  private processBeforeGone(): Promise<void> {
    return new Promise((resolve) => {
      const cancel = this.options.clock.schedule(this.options.drainMs, resolve)
      void this.closing.then(cancel).then(resolve)
    })
  }

  private onLost(open: OpenState, error: SourceError): void {
    if (open !== this.state) return
    if (this.options.clock.monotonic.now() - open.openedAt > STEADY_MS) this.backoff.reset()
    this.disconnect()
    this.options.onLost?.(error)
    this.onFailure(error)
  }

  private onFailure(error: SourceError): void {
    if (this.stopping.signal.aborted) return
    this.backoff.record(error)
    this.report(error)
    if (this.idleTimer.isIdle || error.isAboutCredential) return
    this.cancelRetry = this.options.clock.schedule(this.backoff.delayMs, () => this.open().catch(() => {}))
  }

  private report(failure: SourceError | undefined): void {
    this.nextReportAt = failure ? 0 : this.options.clock.monotonic.now() + REPORT_MS
    this.options.onState(failure)
  }

  /** The connection ends once its running calls have. */
  private disconnect(): void {
    this.cancelRetry?.()
    if (this.state.name !== 'open') return
    const { connection, running } = this.state
    this.state = { name: 'closed' }
    connection.withdrawQuestions()
    const closed = Promise.allSettled(running.values()).then(() => connection.close())
    this.closing = Promise.allSettled([this.closing, closed]).then(() => {})
  }
}
