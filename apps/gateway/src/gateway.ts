/** The composition root: what serves views, for HTTP, stdio and the command line alike. */

import { CallerRules, type Catalog, CatalogSearch, describeError, parseDuration } from '@toolprism/catalog'
import type { CallRecord } from '@toolprism/catalog/store'
import {
  matchRoute,
  Pages,
  type PlanSettings,
  planView,
  type Selection,
  selectionFor,
  View,
} from '@toolprism/views'
import { Learner } from './activity/learner.ts'
import { Pruner } from './activity/pruner.ts'
import { Recorder } from './activity/recorder.ts'
import { GrantHolders } from './auth/grants/grant-holders.ts'
import { People } from './auth/people.ts'
import { RateLimits } from './auth/rate-limits.ts'
import { ruleNamesOf } from './auth/rule-names.ts'
import { Signer } from './auth/signer.ts'
import { Approvals } from './calls/approvals/approvals.ts'
import type { CallServices } from './calls/call.ts'
import { CallRunner } from './calls/call-runner.ts'
import { ConnectLinks } from './calls/consent/connect-links.ts'
import { ContentRequests } from './calls/content/content-requests.ts'
import { ResourceLinks } from './calls/content/resource-links.ts'
import { prepareContentCall } from './calls/mcp-call.ts'
import { ResultLinks } from './calls/results/result-links.ts'
import { ResultStore } from './calls/results/result-store.ts'
import { loadProfiles } from './config/load-profiles.ts'
import type { Log } from './config/log.ts'
import { packageFile } from './config/package-files.ts'
import { CredentialArguments } from './credentials/credential-arguments.ts'
import { Credentials } from './credentials/credentials.ts'
import { McpConnections } from './mcp-client/connections.ts'
import { Restarts } from './mcp-client/restarts.ts'
import { ProgressiveSessions } from './progressive-session.ts'
import type { RequestContext } from './request-context.ts'
import { ImportJobs, type JobRunner } from './sources/background/import-jobs.ts'
import { Refresher } from './sources/background/refresher.ts'
import { kindOf } from './sources/kinds/source-kinds.ts'
import { ViewHosts } from './view-hosts.ts'
import { Capacity } from './workers/capacity.ts'
import { repeat } from './workers/repeat.ts'
import type { Workspace } from './workspace.ts'

const FOLLOW_MS = 250
const FLUSH_MS = 200
const LESSONS_MS = 1000
const REFRESH_MS = 500
const KEYS_MS = 2000
const MOVED_MS = 5000
const PRUNE_MS = 60_000

export interface GatewayOptions {
  log: Log
  runJob: JobRunner
  onCall?: (call: CallRecord) => void
}

export class Gateway {
  readonly log: Log
  readonly search: CatalogSearch
  readonly limits: RateLimits
  readonly signer: Signer
  readonly grantHolders: GrantHolders
  readonly people: People
  readonly resultLinks: ResultLinks
  readonly connectLinks: ConnectLinks
  readonly imports: ImportJobs
  readonly refresher: Refresher
  readonly results: ResultStore
  readonly capacity: Capacity
  readonly credentialArguments: CredentialArguments
  readonly connections: McpConnections
  private readonly restarts: Restarts
  private readonly learner: Learner | undefined
  private readonly recorder: Recorder
  private readonly approvals: Approvals
  private readonly hosts: ViewHosts
  /** What a local caller may use of the revision being served, once `prepareLocal` has asked for it. */
  private local: Selection | undefined
  private readonly stops: (() => Promise<void>)[] = []

  private constructor(
    readonly workspace: Workspace,
    readonly planSettings: PlanSettings,
    private current: Catalog,
    { log, runJob, onCall = () => {} }: GatewayOptions,
  ) {
    const { settings, store, vault, upstream, clock } = workspace
    this.log = log
    this.search = new CatalogSearch(store.segments)
    this.limits = new RateLimits(store, settings, clock)
    this.signer = new Signer(store.database, clock)
    this.people = new People(workspace, log)
    this.grantHolders = new GrantHolders(workspace, this.people)
    this.resultLinks = new ResultLinks(store, this.signer, this.people, settings, clock)
    this.connectLinks = new ConnectLinks(this.signer, settings, clock)
    this.capacity = new Capacity(
      { calls: packageFile('dist/call-worker.js'), scripts: packageFile('dist/script-worker.mjs') },
      settings,
    )
    this.results = new ResultStore(store.results, this.resultLinks, this.capacity, settings, clock)
    const credentials = new Credentials(vault, workspace.tokens, clock)
    this.credentialArguments = new CredentialArguments(workspace, () => credentials.forget())
    this.connections = new McpConnections(workspace, credentials, this.capacity, log)
    this.connections.follow(current)
    this.imports = new ImportJobs(runJob)
    this.restarts = new Restarts(store.sourceStates, this.connections)
    this.learner = settings.noLearning ? undefined : new Learner(store.learning, this.search, clock)
    this.recorder = new Recorder(store.activity, this.learner, settings, clock, onCall)
    const { connections, restarts, capacity, results, limits, recorder } = this
    this.refresher = new Refresher(workspace, { connections, restarts, capacity }, log, runJob)
    connections.releaseChecks.check = (source) =>
      this.refresher.refreshUnasked(source).then(() => this.catchUp())
    const links = new ResourceLinks(this.signer, clock, settings.linkTime)
    const services: CallServices = { upstream, credentials, connections, links, capacity, settings }
    this.approvals = new Approvals(workspace, capacity.thread, log)
    const runner = new CallRunner({
      prepare: (call) => kindOf(call.source).prepare(call, services),
      prepareContent: (call, message) => prepareContentCall(call, message, services),
      viewOf: (request) => this.view(request),
      limits: this.limits,
      approvals: this.approvals,
      connectLinks: this.connectLinks,
      recorder: this.recorder,
      onError: (error) => log.error({ err: error }, 'a reply could not be read'),
      capacity,
      settings,
    })
    this.hosts = new ViewHosts({
      viewOf: (request) => this.view(request),
      pages: new Pages(settings.pageCache),
      search: this.search,
      progressive: new ProgressiveSessions(workspace),
      runner,
      approvals: this.approvals,
      results: this.results,
      content: new ContentRequests({ runner, links, limits, recorder, results, capacity, settings }),
      editions: store.editions,
      connections: this.connections,
      limits: this.limits,
      learner: this.learner,
      recorder: this.recorder,
      capacity,
      settings,
      log,
    })
  }

  static async open(workspace: Workspace, options: GatewayOptions): Promise<Gateway> {
    const { clientProfiles, noAutoMode, maxResult, noScripts, scriptTime, scriptCalls } = workspace.settings
    const planSettings = {
      profiles: await loadProfiles(clientProfiles),
      autoMode: !noAutoMode,
      resultLimit: maxResult,
      maxServerText: workspace.settings.maxServerText,
      ask: workspace.settings.ask,
      scripts: noScripts ? undefined : { ms: scriptTime, calls: scriptCalls },
    }
    const gateway = new Gateway(workspace, planSettings, await workspace.reader.latest(), options)
    await gateway.credentialArguments.follow(gateway.catalog)
    await gateway.restarts.follow(gateway.catalog)
    await gateway.learner?.load()
    return gateway
  }

  /** The revision being served. */
  get catalog(): Catalog {
    return this.current
  }

  /** Serves the newest revision and credentials now, without waiting to notice them. */
  async catchUp(): Promise<void> {
    const latest = await this.workspace.reader.latest()
    await this.credentialArguments.follow(latest)
    await this.restarts.follow(latest)
    if (latest.sequence <= this.current.sequence) return
    const local = this.local && (await localSelection(latest))
    if (latest.sequence <= this.current.sequence) return
    this.local = local
    this.current = latest
    this.connections.follow(latest)
    this.log.info({ revision: latest.revision, tools: latest.tools.length }, 'catalog changed')
    this.updateIndex()
  }

  /** The view of the revision that is served now. Its scopes are matched in the caller's turns. */
  async view(request: RequestContext): Promise<View> {
    const { caller, address } = request
    const turn = this.capacity.thread.turnsOf(caller.principal.id)
    const permitted = await selectionFor(this.catalogFor(request), caller, ruleNamesOf(caller), turn)
    await matchRoute(permitted, address.path, turn)
    return this.viewWithin(permitted, request)
  }

  /** From now on, each revision is ready for `localView` before it is served. Call it before `start`. */
  async prepareLocal(): Promise<void> {
    this.local = await localSelection(this.current)
    this.connections.hasOneCaller = true
  }

  /** For a process with one local client, whose messages must be handled in order. */
  localView(request: RequestContext): View {
    if (!this.local) throw new Error('prepareLocal must come first')
    return this.viewWithin(this.local.in(this.catalogFor(request)), request)
  }

  /** The longest that any call or script may run. */
  maxCallMs(): number {
    const timeouts = [...this.current.sources.values()].map(
      ({ settings }) => parseDuration(settings.timeout ?? '') ?? 0,
    )
    return Math.max(this.workspace.settings.timeout, this.planSettings.scripts?.ms ?? 0, ...timeouts)
  }

  /** Starts following the store and writing to it in the background. A single command needs neither. */
  start(): void {
    const { clock, settings, store } = this.workspace
    const every = (ms: number, work: () => unknown, problem: string): void => {
      this.stops.push(repeat(clock, ms, work, this.warning(problem)))
    }
    this.updateIndex()
    const pruner = new Pruner(store, clock)
    const firstPrune = pruner.prune().catch(this.warning('old records cannot be pruned'))
    const signingKey = this.signer.prepare().catch(this.warning('the signing key cannot be stored'))
    this.stops.push(
      () => firstPrune,
      () => signingKey,
    )
    this.connections.onListChanged = (source) => this.refresher.request(source)
    every(REFRESH_MS, () => this.refresher.requestDue(this.current), 'refreshes cannot be scheduled')
    every(FOLLOW_MS, () => this.catchUp(), 'the catalog cannot be read')
    every(FLUSH_MS, () => this.flush(false), 'the call log cannot be written')
    every(LESSONS_MS, () => this.learner?.load(), 'what search learned cannot be read')
    every(KEYS_MS, () => this.connections.endThoseOfEndedOwners(), 'the keys or people cannot be read')
    every(MOVED_MS, () => store.database.refuseIfMoved(), 'this gateway may be out of date')
    every(Math.min(PRUNE_MS, settings.retention), () => pruner.prune(), 'old records cannot be pruned')
  }

  async close(): Promise<void> {
    await Promise.all([
      ...this.stops.map((stop) => stop()),
      this.imports.close(),
      this.search.close(),
      this.approvals.close(),
      this.refresher.close(),
      this.connections.close(),
      this.capacity.workers.close(),
      this.capacity.scripts.close(),
    ])
    await this.flush(true).catch(this.warning('the call log cannot be written'))
  }

  private catalogFor({ caller }: RequestContext): Catalog {
    return this.credentialArguments.catalogFor(this.current, caller.principal.id)
  }

  private viewWithin(permitted: Selection, request: RequestContext): View {
    const rules = CallerRules.of(permitted.catalog, ruleNamesOf(request.caller))
    const settings = { rules, hasResultLinks: this.resultLinks.areGivenTo(request), ...this.planSettings }
    const plan = planView(permitted, request.address, request.client, settings)
    return new View(plan, this.hosts.hostFor(Object.assign({}, request, { plan })))
  }

  private updateIndex(): void {
    const { revision, tools } = this.current
    this.search
      .follow(this.current)
      .then(() => this.log.info({ revision, tools: tools.length }, 'search index ready'))
      .catch(this.warning('the search index is behind'))
  }

  private async flush(isLast: boolean): Promise<void> {
    const lost = await this.recorder.flush(isLast)
    if (lost > 0) this.log.error({ lost }, 'calls are missing from the call log')
  }

  private warning(problem: string): (error: unknown) => void {
    return (error) => this.log.warn({ cause: describeError(error) }, problem)
  }
}

function localSelection(catalog: Catalog): Promise<Selection> {
  return selectionFor(catalog, { scope: {} }, [])
}
