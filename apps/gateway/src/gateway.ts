/** The composition root: what serves views, for HTTP, stdio and the command line alike. */

import { type Catalog, CatalogSearch, messageOf, parseDuration } from '@toolprism/catalog'
import type { CallRecord } from '@toolprism/catalog/store'
import { Pages, type PlanSettings, planView, selectionFor, View, type ViewServices } from '@toolprism/views'
import { Learner } from './activity/learner.ts'
import { Recorder } from './activity/recorder.ts'
import { RateLimits } from './auth/rate-limits.ts'
import { Signer } from './auth/signer.ts'
import { CallRunner } from './calls/call-runner.ts'
import { HttpCalls } from './calls/http/http-call.ts'
import { McpCalls } from './calls/mcp-call.ts'
import { ResultStore } from './calls/results/result-store.ts'
import { loadProfiles } from './config/load-profiles.ts'
import type { Log } from './config/log.ts'
import { packageVersion } from './config/package-files.ts'
import { Credentials } from './credentials/credentials.ts'
import { OAuthTokens } from './credentials/oauth-tokens.ts'
import { McpConnections } from './mcp-client/connections.ts'
import type { ServerOptions } from './mcp-server/sdk-server.ts'
import { repeat } from './repeat.ts'
import type { CallContext, RequestContext } from './request-context.ts'
import { Refresher } from './sources/background/refresher.ts'
import type { Workspace } from './workspace.ts'

const FOLLOW_MS = 250
const FLUSH_MS = 200
const LESSONS_MS = 1000
const REFRESH_MS = 500
const PRUNE_MS = 60_000
const SEARCHES_KEPT_MS = 7 * 86_400_000

export interface Gateway {
  workspace: Workspace
  log: Log
  limits: RateLimits
  signer: Signer
  results: ResultStore
  search: CatalogSearch
  refresher: Refresher
  planSettings: PlanSettings
  serverOptions: ServerOptions
  /** The revision being served. */
  catalog(): Catalog
  /** Serves the newest revision now, without waiting to notice it. */
  catchUp(): Promise<void>
  view(context: RequestContext): View
  /** The longest that any call may run. */
  longestCallMs(): number
  /** Starts following the store and writing to it in the background. A single command needs neither. */
  run(): void
  close(): Promise<void>
}

export interface GatewayOptions {
  /** False for the operator's own trials, which use what search has learned and add nothing to it. */
  teaches?: boolean
  onCall?: (call: CallRecord) => void
}

export async function openGateway(
  workspace: Workspace,
  log: Log,
  { teaches = true, onCall = () => {} }: GatewayOptions = {},
): Promise<Gateway> {
  const { settings, store, reader, vault, upstream } = workspace
  const search = new CatalogSearch()
  const limits = new RateLimits(store, settings)
  const signer = new Signer(store.database)
  const results = new ResultStore(store.results, signer, settings)
  const tokens = new OAuthTokens(vault, store.counters, upstream)
  const credentials = new Credentials(vault, tokens)
  const connections = new McpConnections(workspace, credentials, log)
  const refresher = new Refresher(workspace, connections, log)
  const learner = settings.noLearning ? undefined : new Learner(store.learning, search)
  const pupil = teaches ? learner : undefined
  const recorder = new Recorder(store.activity, pupil, settings, onCall)
  const runner = new CallRunner(
    new HttpCalls(upstream, credentials, results, settings),
    new McpCalls(connections, results),
    limits,
    recorder,
    settings,
  )
  const services: ViewServices = {
    pages: new Pages(settings.pageCache),
    search,
    sessions: store.sessions,
    longestQuery: settings.maxQuery,
  }
  const planSettings = {
    profiles: await loadProfiles(settings.clientProfiles),
    autoMode: !settings.noAutoMode,
    resultLimit: settings.maxResult,
  }
  const stops: (() => Promise<void>)[] = []
  let catalog = await reader.latest()
  connections.follow(catalog)
  await learner?.load()

  const warn = (what: string) => (error: unknown) => log.warn({ cause: messageOf(error) }, what)
  const index = (): void => {
    const { revision, tools } = catalog
    search
      .follow(catalog)
      .then(() => log.info({ revision, tools: tools.length }, 'search index ready'))
      .catch(warn('the search index is behind'))
  }
  const catchUp = async (): Promise<void> => {
    const latest = await reader.latest()
    if (latest.revision <= catalog.revision) return
    catalog = latest
    connections.follow(catalog)
    log.info({ revision: catalog.revision, tools: catalog.tools.length }, 'catalog changed')
    index()
  }
  const flush = async (isLast = false): Promise<void> => {
    const lost = await recorder.flush(isLast)
    if (lost > 0) log.error({ lost }, 'calls are missing from the call log')
  }
  const prune = async (): Promise<void> => {
    await store.activity.prune(Date.now() - settings.retention)
    await store.learning.pruneSearches(Date.now() - Math.min(settings.retention, SEARCHES_KEPT_MS))
    for (const expiring of [store.results, store.sessions, store.counters]) await expiring.prune()
  }

  return {
    workspace,
    log,
    limits,
    signer,
    results,
    search,
    refresher,
    planSettings,
    serverOptions: {
      info: { name: 'toolprism', version: packageVersion() },
      cache: { ttlMs: settings.listTtl, cacheScope: settings.noAuth ? 'public' : 'private' },
      onError: (error) => log.error({ err: error }, 'a request failed'),
    },
    catalog: () => catalog,
    catchUp,
    longestCallMs: () =>
      Math.max(
        settings.timeout,
        ...[...catalog.sources.values()].map((source) => parseDuration(source.settings.timeout ?? '') ?? 0),
      ),

    view(context) {
      const { caller, address, client, session } = context
      const plan = planView(selectionFor(catalog, caller), address, client, planSettings)
      const callContext: CallContext = { plan, ...context }
      return new View(
        plan,
        services,
        {
          run: (call) => runner.run(call, callContext),
          readResult: (request) => results.read(request, callContext),
          admitDiscovery: () => limits.admitDiscovery(caller),
          searched: (query, results) => pupil?.searched(caller.id, query, results),
          listed: (page) => recorder.listed(context, page === 'later'),
          missed: (name) =>
            recorder.called(context, {
              name,
              family: '',
              given: {},
              startedAt: Date.now(),
              outcome: 'unknown_tool',
              bytes: 0,
            }),
        },
        session,
      )
    },

    run() {
      index()
      prune().catch(warn('old records cannot be pruned'))
      connections.onListChanged = (source) => refresher.request(source)
      stops.push(
        repeat(REFRESH_MS, () => refresher.requestDue(catalog), warn('refreshes cannot be scheduled')),
        repeat(FOLLOW_MS, catchUp, warn('the catalog cannot be read')),
        repeat(FLUSH_MS, flush, warn('the call log cannot be written')),
        repeat(LESSONS_MS, async () => learner?.load(), warn('what search learned cannot be read')),
        repeat(Math.min(PRUNE_MS, settings.retention), prune, warn('old records cannot be pruned')),
      )
    },

    async close() {
      await Promise.all([
        ...stops.map((stop) => stop()),
        search.close(),
        refresher.close(),
        connections.close(),
      ])
      await tokens.close()
      await flush(true).catch(warn('the call log cannot be written'))
    },
  }
}
