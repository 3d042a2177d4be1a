import { type Catalog, getOwn, type ServerLocation, type Source } from '@toolprism/catalog'
import PQueue from 'p-queue'
import type { McpConnections } from '../../mcp-client/connections.ts'
import type { Restarts } from '../../mcp-client/restarts.ts'
import { hashOfListing, type ServerListing } from '../../mcp-client/server-target.ts'
import { SourceError } from '../../upstream/source-error.ts'
import type { Capacity } from '../../workers/capacity.ts'
import type { Workspace } from '../../workspace.ts'
import { type ChangeReport, reportChange } from '../changes/change-report.ts'
import { listApart } from '../kinds/server-kinds.ts'
import type { RefreshOptions } from '../refresh.ts'
import { refreshableSource } from '../refreshable-source.ts'
import { ImportJobs, type JobRunner } from './import-jobs.ts'

export interface ServerParts {
  connections: McpConnections
  restarts: Restarts
  capacity: Capacity
}

/** A running gateway's refreshes of MCP servers. They use its own connection, so that a command stays one process. */
export class ServerRefreshes {
  private readonly jobs: ImportJobs
  /** By source. What a restarted server announces must not overtake the refresh that restarted it. */
  private readonly queues = new Map<string, PQueue>()
  /** Each server's last list beside what came of it. The same again needs no import. */
  private readonly imported = new Map<string, string>()

  constructor(
    private readonly workspace: Workspace,
    private readonly parts: ServerParts,
    private readonly stopping: AbortSignal,
    runJob: JobRunner,
  ) {
    this.jobs = new ImportJobs(runJob)
  }

  refresh(name: string, actor: string, options: RefreshOptions): Promise<ChangeReport> {
    const queue = this.queues.get(name) ?? new PQueue({ concurrency: 1 })
    this.queues.set(name, queue)
    return queue.add(() => this.refreshNow(name, actor, options))
  }

  /** A change that waits may be from another replica's newer process. The list of this one would make it disappear. */
  mayRunOlderRelease({ name, location, waiting }: Source): boolean {
    return waiting !== undefined && location.type === 'command' && this.parts.connections.isOpen(name)
  }

  close(): Promise<void> {
    return this.jobs.close()
  }

  private async refreshNow(name: string, actor: string, options: RefreshOptions): Promise<ChangeReport> {
    const { dryRun, recordState, isAutomatic } = options
    const { reader, settings, store } = this.workspace
    const { restarts } = this.parts
    const catalog = await reader.latest()
    const source = refreshableSource(catalog, name)
    await restarts.follow(catalog)
    const mayBeOlder = options.mayBeOlder && this.mayRunOlderRelease(source) && !this.hasReadWaiting(source)
    const generation = dryRun || isAutomatic ? undefined : restarts.restartHere(name)

    let read: { listing: ServerListing; warning?: string }
    try {
      read = dryRun
        ? await this.listNewProcess(source)
        : { listing: await this.listRunning(source, { mayStartSecond: !isAutomatic }) }
    } catch (error) {
      if (!(error instanceof SourceError)) throw error
      if (!dryRun || recordState) await store.sourceStates.set(name, error.state, error.message)
      return { ...(await this.unchanged(catalog, name)), failures: [{ input: name, reason: error.message }] }
    }
    const { listing, warning } = read
    const hash = hashOfListing(listing)
    if (isAutomatic && this.imported.get(name) === outcomeOf(hash, source)) {
      await store.sourceStates.set(name, 'has_tools')
      return this.unchanged(catalog, name)
    }
    const refresh = { name, listed: { record: getOwn(catalog.manifest.sources, name), listing } }
    const report = await this.jobs.run({ settings, actor, ...options, generation, mayBeOlder, refresh })
    if (warning) report.sources[0]?.warnings.unshift(warning)
    if (!dryRun && !mayBeOlder && report.failures.length === 0)
      this.imported.set(name, outcomeOf(hash, (await reader.latest()).sources.get(name)))
    return report
  }

  /** Whether the change that waits is what this replica read last. */
  private hasReadWaiting({ name, waiting }: Source): boolean {
    return waiting !== undefined && (this.imported.get(name)?.includes(waiting.editionId) ?? false)
  }

  /** A connection that has run tools does not give its resources, so a new one is asked. For a command, that is a second process. */
  private async listRunning(source: Source, { mayStartSecond = false } = {}): Promise<ServerListing> {
    const listing = await this.parts.connections.list(source, this.stopping)
    const { location } = source
    const mayConnect = location.type === 'mcp' || (location.type === 'command' && mayStartSecond)
    if (!listing.content.areResourcesWithheld || !mayConnect) return listing
    return this.listApart(source, location).catch((error) => {
      if (error instanceof SourceError) return listing
      throw error
    })
  }

  private listApart(source: Source, location: ServerLocation): Promise<ServerListing> {
    const { workspace, stopping: signal, parts } = this
    const { name, settings } = source
    const pending = { name, label: name, location, settings, secrets: {} }
    return listApart(pending, { workspace, existing: source }, { capacity: parts.capacity, signal })
  }

  /** A dry run must see what a restart would bring, and leave the running process alone. */
  private async listNewProcess(source: Source): Promise<{ listing: ServerListing; warning?: string }> {
    const { location } = source
    if (location.type !== 'command') return { listing: await this.listRunning(source) }
    try {
      return { listing: await this.listApart(source, location) }
    } catch (error) {
      // Some servers cannot run twice.
      if (!(error instanceof SourceError)) throw error
      const warning = `This shows the running process, which a refresh ends. A second one failed: ${error.message}`
      return { listing: await this.listRunning(source), warning }
    }
  }

  private unchanged(catalog: Catalog, name: string): Promise<ChangeReport> {
    return reportChange(this.workspace, catalog, { catalog, published: false, tools: [], warnings: [] }, [
      name,
    ])
  }
}

function outcomeOf(listingHash: string, source: Source | undefined): string {
  return `${listingHash} ${source?.editionId} ${source?.waiting?.editionId} ${source?.settings.review}`
}
