import {
  type Catalog,
  describeError,
  offersAnything,
  type Resource,
  type Signal,
  type Source,
} from '@toolprism/catalog'
import type { Principal } from '../auth/principal.ts'
import type { Log } from '../config/log.ts'
import { ConsentNeededError } from '../credentials/consent-needed.ts'
import type { Credentials } from '../credentials/credentials.ts'
import { readRefusal } from '../credentials/refusal.ts'
import { SHARED } from '../credentials/vault.ts'
import { SourceError } from '../upstream/source-error.ts'
import type { Capacity } from '../workers/capacity.ts'
import { untilAborted } from '../workers/deadline.ts'
import type { Workspace } from '../workspace.ts'
import { requireArgumentSecrets } from './argument-secrets.ts'
import { callerLimitFlag, connectionToEvict } from './caller-limits.ts'
import { CallerResets } from './caller-resets.ts'
import { connectToServer } from './connect.ts'
import type { McpConnection } from './connection.ts'
import { configurationOf, credentialOf } from './connection-identity.ts'
import { KEY_ENDED, withEndedOwners } from './ended-owners.ts'
import { listingAccount } from './listing-account.ts'
import { callerIdOf, isPerCaller } from './per-caller.ts'
import { ReleaseChecks, UncheckedError } from './release-checks.ts'
import {
  isServer,
  type ServerListing,
  type ServerTarget,
  serverOrigin,
  startTimeoutMs,
} from './server-target.ts'
import { listSettled } from './settled-list.ts'
import { ClosedBeforeUseError, type ConnectionPurpose, SharedConnection } from './shared-connection.ts'

/** Owns the connection that reads a server's tools with some caller's grant. */
const LISTER: Principal = { kind: 'local', id: 'listing', name: 'listing' }

interface Entry {
  key: string
  source: string
  /** Whose it is, if it is not shared. */
  owner: Principal | undefined
  createdAt: number
  target: ServerTarget
  /** What the connection was made from. When either changes, it is replaced. */
  configuration: string
  credential: string
  shared: SharedConnection
}

export interface ConnectionRequest {
  purpose: ConnectionPurpose
  source: Source
  /** Nobody asks for a list. */
  principal?: Principal
  signal: Signal
  /** Given what the caller must be told with its result. Without it, the note waits for a later request. */
  onNote?: ((note: string) => void) | undefined
}

/**
 * A gateway's connections to MCP sources: one a source, and one more for each principal with a credential of its own.
 * Each caller of a per-caller source has its own, and there the source's only reads lists.
 */
export class McpConnections {
  /** Told of a source whose tools may have changed. Until it is set, nobody listens for that. */
  onListChanged: ((source: string) => void) | undefined
  /** Set by a process that serves one client, where even a source's own connection is that caller's. */
  hasOneCaller = false
  readonly releaseChecks = new ReleaseChecks()
  private readonly entries = new Map<string, Entry>()
  private readonly endings = new Map<string, Promise<void>>()
  private readonly resets: CallerResets
  private writing: Promise<unknown> = Promise.resolve()
  private catalog: Catalog | undefined
  private isClosed = false

  constructor(
    private readonly workspace: Pick<Workspace, 'settings' | 'store' | 'vault' | 'upstream' | 'clock'>,
    private readonly credentials: Credentials,
    private readonly capacity: Capacity,
    private readonly log: Log,
  ) {
    this.resets = new CallerResets(workspace.store.counters)
  }

  /** A request that was turned away for its OAuth token is sent again with a new one. */
  async use<T>(
    request: ConnectionRequest,
    work: (connection: McpConnection, shared: SharedConnection) => Promise<T>,
  ): Promise<T> {
    const { source, principal, signal, onNote } = request
    const principalId = principal?.id ?? (await listingAccount(this.workspace, source))
    const isLocal = principal?.kind === 'local'
    const { name, location, settings } = source
    if (!isServer(location)) throw new Error(`${name} is not an MCP source`)
    const origin = serverOrigin(location)
    let refusedToken: string | undefined
    let needsCheck = settings.review === true && request.purpose === 'call'
    for (;;) {
      const auth = await untilAborted(
        this.credentials.resolve({ source, principalId, isLocal, origin, refusedToken }),
        signal,
      )
      const target: ServerTarget = { name, location, settings, auth }
      if (request.purpose !== 'list') requireArgumentSecrets(target)
      if (principal && isPerCaller(target)) target.callerId = callerIdOf(principal)
      const { key, shared } = this.entryFor(
        source,
        target,
        target.callerId || auth.isPersonal ? (principal ?? LISTER) : undefined,
      )
      try {
        const result = await shared.use(request.purpose, signal, async (connection) => {
          connection.renewToken(auth)
          if (needsCheck) this.releaseChecks.require(name, connection)
          if (principal && target.callerId && onNote)
            await this.resets.tell({ key, source, principal, connection, signal, onNote })
          return work(connection, shared)
        })
        await this.credentials.noteAccepted(auth)
        return result
      } catch (error) {
        if (error instanceof ClosedBeforeUseError) continue
        if (error instanceof UncheckedError) {
          await untilAborted(error.checking, signal)
          needsCheck = false
          continue
        }
        if (!(error instanceof SourceError) || !error.isAboutCredential) throw error
        const refusal = readRefusal(error.details.httpStatus, error.details.challenge, auth)
        if (refusal) await this.credentials.requireConsent(source, auth, refusal)
        // A 403 is about what the account may do. Its grant is still good.
        if (auth.consented && !refusal?.isOfToken) throw error
        if (error.state !== 'refused' || !auth.token || refusedToken) throw error
        refusedToken = auth.token
      }
    }
  }

  list(source: Source, signal: AbortSignal): Promise<ServerListing> {
    const ms = startTimeoutMs(source.settings, this.workspace.settings)
    return this.use({ purpose: 'list', source, signal }, (connection) =>
      listSettled(connection, { ms, signal }, this.workspace.settings.mcpSettle, source),
    ).catch((error) => {
      throw error instanceof ConsentNeededError ? new SourceError('refused', error.message) : error
    })
  }

  /** The resources of an open connection that only this caller has used. It opens none. */
  async ownResources({ name }: Source, principalId: string): Promise<Resource[] | undefined> {
    for (const { source, owner, shared } of this.entries.values()) {
      if (source !== name) continue
      const resources = await shared.current?.ownResources.of(principalId, owner?.id)
      if (resources) return resources
    }
    return undefined
  }

  /** Loading the MCP client holds up every caller for a moment, so a gateway that will need it does so before it listens. */
  async loadClient(): Promise<void> {
    const sources = [...(this.catalog?.sources.values() ?? [])]
    if (sources.some(({ location }) => isServer(location))) await import('./connection.ts')
  }

  /** Closes the connections of sources that were removed or moved. */
  follow(catalog: Catalog): void {
    this.catalog = catalog
    for (const [key, entry] of this.entries) if (!this.isCurrent(entry)) this.end(key)
  }

  /** A key or person whose access has ended keeps no process and no session. */
  async endThoseOfEndedOwners(): Promise<void> {
    for (const [entry, reason] of await withEndedOwners(this.workspace, [...this.entries.values()]))
      if (this.entries.get(entry.key) === entry) this.end(entry.key, reason)
  }

  /** A source as it is served now. A call that has waited began with an earlier revision. */
  latest(source: Source): Source {
    return this.catalog?.sources.get(source.name) ?? source
  }

  /** Whether the source's own process or session is running. */
  isOpen(source: string): boolean {
    return this.entries.get(`${source} ${SHARED}`)?.shared.isOpen ?? false
  }

  /** Running calls finish first. The next use starts a new process, or a new session. */
  restart(source: string): void {
    for (const [key, entry] of this.entries) if (entry.source === source) this.end(key)
  }

  async close(): Promise<void> {
    this.isClosed = true
    for (const key of this.entries.keys()) this.end(key)
    await Promise.all(this.endings.values())
    await this.writing
  }

  private isCurrent({ source: name, configuration }: Pick<Entry, 'source' | 'configuration'>): boolean {
    const source = this.catalog?.sources.get(name)
    return !this.isClosed && source !== undefined && configurationOf(source) === configuration
  }

  private entryFor(source: Source, target: ServerTarget, owner: Principal | undefined): Entry {
    const key = `${target.name} ${target.callerId ? `caller ${target.callerId}` : (owner?.id ?? SHARED)}`
    const credential = credentialOf(target)
    const wanted = { source: target.name, configuration: configurationOf(source), credential }
    // A call that began under an earlier revision must not start what was removed since.
    if (!this.isCurrent(wanted))
      throw new SourceError('unreachable', 'It was changed or removed just now.', 'unsent')
    const existing = this.entries.get(key)
    const isSameOwner = existing?.owner?.id === owner?.id
    if (existing?.credential === credential && isSameOwner) {
      // If the connection has to be opened again, it needs the newest token.
      existing.target.auth = target.auth
      return existing
    }
    this.end(key, isSameOwner ? 'its credential changed' : KEY_ENDED)
    const roomMade = target.callerId ? this.makeRoomFor(target) : undefined

    const { settings, store, upstream, clock } = this.workspace
    const changed = this.onListChanged && (() => this.onListChanged?.(target.name))
    const hasOneCaller = this.hasOneCaller || owner !== undefined
    const options = {
      upstream,
      settings,
      store,
      clock,
      capacity: this.capacity,
      hasOneCaller,
      onListChanged: changed,
    }
    const shared = new SharedConnection(
      {
        open: (signal) =>
          connectToServer(target, options, { ms: startTimeoutMs(target.settings, settings), signal }),
        clock,
        idleMs: target.callerId ? settings.callerIdle : settings.mcpIdle,
        drainMs: settings.mcpDrain,
        isCommand: target.location.type === 'command',
        // What one caller's credential meets says nothing of the source.
        onState: (failure) => {
          if (!owner && !target.auth.mayConnect && this.isCurrent(wanted)) this.record(target.name, failure)
        },
        onRecovered: () => changed?.(),
        onLost: (failure) =>
          this.resets.onEnded(key, `the last one ended (${failure.summary.replace(/\.$/, '')})`),
        onIdle: () =>
          target.callerId && this.end(key, 'the last one was unused for too long (--caller-idle)'),
      },
      Promise.all([this.endings.get(key), roomMade]),
    )
    const entry = { ...wanted, key, owner, createdAt: clock.now(), target, shared }
    this.entries.set(key, entry)
    return entry
  }

  /** Throws if there is none to be made. Resolves when the process that gave way is gone. */
  private makeRoomFor(target: ServerTarget): Promise<void> | undefined {
    const others = [...this.entries.values()].filter(
      (entry) => entry.source === target.name && entry.target.callerId,
    )
    const evicted = connectionToEvict(others, target, this.workspace.settings)
    if (!evicted) return undefined
    this.end(
      evicted.key,
      `the last one was unused, and gave way to another caller (${callerLimitFlag(target)})`,
    )
    return this.endings.get(evicted.key)
  }

  /** `reason` is told to a caller whose own connection it was. */
  private end(key: string, reason = 'the source was refreshed or changed'): void {
    const ending = this.entries.get(key)?.shared.close()
    if (!ending) return
    this.resets.onEnded(key, reason)
    this.entries.delete(key)
    this.endings.set(key, ending)
    void ending.then(() => this.endings.get(key) === ending && this.endings.delete(key))
  }

  private record(source: string, failure: SourceError | undefined): void {
    if (failure) this.log.warn({ source, cause: failure.message }, 'an MCP source failed')
    // That it answers says nothing of its list. The refresh that is under way will tell.
    else if (!offersAnything(this.catalog?.sources.get(source))) return
    this.writing = this.writing
      .then(() =>
        this.workspace.store.sourceStates.set(source, failure?.state ?? 'has_tools', failure?.message),
      )
      .catch((error) => this.log.warn({ cause: describeError(error) }, "a source's state cannot be written"))
  }
}
