import { type Catalog, describeError, hasCode, offersAnything, type Source } from '@toolprism/catalog'
import type { Log } from '../../config/log.ts'
import { isServer } from '../../mcp-client/server-target.ts'
import type { Workspace } from '../../workspace.ts'
import { type ChangeReport, logLostLimits } from '../changes/change-report.ts'
import { takeRefreshTurn } from '../changes/source-states.ts'
import { canRefresh } from '../kinds/source-kinds.ts'
import type { RefreshOptions } from '../refresh.ts'
import { refreshableSource } from '../refreshable-source.ts'
import { ImportJobs, type JobRunner } from './import-jobs.ts'
import { type ServerParts, ServerRefreshes } from './server-refreshes.ts'

/** Servers announce each tool of a batch by itself. */
const SETTLE_MS = 200
/** The least time between two refreshes that a server asks for. */
const PAUSE_MS = 1000
const FIRST_RETRY_MS = 2000
const MAX_RETRY_MS = 300_000

/** A running gateway's refreshes: on request, on a schedule, when a server says so, and until a source has answered once. */
export class Refresher {
  /** Apart, so that a download that hangs does not hold up a server's new tools. */
  private readonly downloads: ImportJobs
  private readonly servers: ServerRefreshes
  private readonly running = new Map<string, Promise<void>>()
  private readonly wanted = new Set<string>()
  /** By source and interval: when its turn is next worth asking for, on the monotonic clock. */
  private readonly turns = new Map<string, number>()
  private readonly retries = new Map<string, { count: number; at: number }>()
  private readonly stopping = new AbortController()

  constructor(
    private readonly workspace: Workspace,
    parts: ServerParts,
    private readonly log: Log,
    runJob: JobRunner,
  ) {
    this.downloads = new ImportJobs(runJob)
    this.servers = new ServerRefreshes(workspace, parts, this.stopping.signal, runJob)
  }

  async refresh(
    name: string,
    actor: string,
    options: RefreshOptions = {},
    callerLeft?: AbortSignal,
  ): Promise<ChangeReport> {
    const { reader, settings } = this.workspace
    const source = refreshableSource(await reader.latest(), name)
    if (isServer(source.location)) return this.servers.refresh(name, actor, options)
    return this.downloads.run({ settings, actor, ...options, refresh: { name } }, callerLeft)
  }

  /** Refreshes in the background. Requests that come meanwhile lead to one more. */
  request(name: string): void {
    if (this.stopping.signal.aborted) return
    this.wanted.add(name)
    if (!this.running.has(name)) this.running.set(name, this.refreshWhileWanted(name))
  }

  /** Refreshes now. Nobody reads the report, so what went wrong is logged. */
  async refreshUnasked(name: string, options: Pick<RefreshOptions, 'mayBeOlder'> = {}): Promise<void> {
    try {
      const report = await this.refresh(name, 'refresh', { ...options, isAutomatic: true })
      logLostLimits(report, this.log)
      for (const { reason } of report.failures)
        this.log.warn({ source: name, cause: reason }, 'a refresh failed')
    } catch (error) {
      // Another replica, or an admin, was first. What was read here may still be newer.
      if (hasCode(error, 'conflict')) this.request(name)
      else if (!hasCode(error, 'not_found') && !this.stopping.signal.aborted)
        this.log.warn({ source: name, cause: describeError(error) }, 'a refresh failed')
    }
  }

  async requestDue(catalog: Catalog): Promise<void> {
    const { store, clock } = this.workspace
    const remote = [...catalog.sources.values()].filter(canRefresh)
    const states = remote.every(offersAnything) ? undefined : await store.sourceStates.all()
    for (const source of remote) {
      const { name, settings } = source
      const key = `${name} ${settings.refresh}`
      const isDue = settings.refresh && (this.turns.get(key) ?? 0) <= clock.monotonic.now()
      if (isDue && !this.servers.mayRunOlderRelease(source)) {
        const turn = await takeRefreshTurn(store, source)
        this.turns.set(key, clock.monotonic.now() + (turn?.expiresAt ?? 0) - clock.now())
        if (turn?.admitted) this.request(name)
      }
      const hasAnswered =
        offersAnything(source) || ['has_tools', 'has_none'].includes(states?.get(name)?.state ?? '')
      if (hasAnswered) this.retries.delete(name)
      else if (await this.isRetryDue(source)) this.request(name)
    }
  }

  async close(): Promise<void> {
    this.stopping.abort()
    await Promise.all([...this.running.values(), this.downloads.close(), this.servers.close()])
  }

  /** With backoff, which a new credential cuts short. The first try after one may still send the cached one. */
  private async isRetryDue({ id, name }: Source): Promise<boolean> {
    const now = this.workspace.clock.now()
    const { count, at } = this.retries.get(name) ?? { count: 0, at: now }
    this.retries.set(name, { count, at })
    if (this.running.has(name)) return false
    const { secrets, counters } = this.workspace.store
    // The clock may also have gone back.
    const isDue = Math.abs(now - at) >= Math.min(MAX_RETRY_MS, FIRST_RETRY_MS * 2 ** count)
    if (!isDue && !(await secrets.find({ sourceId: id })).some(({ updatedAt }) => updatedAt > at - PAUSE_MS))
      return false
    const { admitted } = await counters.take(`retry ${name}`, 1, PAUSE_MS)
    if (admitted) this.retries.set(name, { count: count + 1, at: now })
    return admitted
  }

  private async refreshWhileWanted(name: string): Promise<void> {
    const { signal } = this.stopping
    for (let ms = SETTLE_MS; this.wanted.has(name); ms = PAUSE_MS) {
      await this.workspace.clock.sleep(ms, signal).catch(() => {})
      if (signal.aborted) break
      this.wanted.delete(name)
      await this.refreshUnasked(name, { mayBeOlder: true })
    }
    this.running.delete(name)
  }
}
