/** One connection to an MCP server. Only this module and those it imports load the SDK's client. */

import { setTimeout as sleep } from 'node:timers/promises'
import { Client, type ClientOptions, SseError, type Transport } from '@modelcontextprotocol/client'
import { VERSION } from '../config/package-files.ts'
import type { Settings } from '../config/settings.ts'
import { redactJson } from '../credentials/redact.ts'
import type { UpstreamAuth } from '../credentials/upstream-auth.ts'
import { SourceError } from '../upstream/source-error.ts'
import type { Upstream } from '../upstream/upstream.ts'
import type { Capacity } from '../workers/capacity.ts'
import { untilAborted } from '../workers/deadline.ts'
import { hasTasksOnlyIn2026 } from './call-tool.ts'
import { CommandTransport } from './command-transport.ts'
import { createTransport, type Handshake } from './create-transport.ts'
import { explainFailure, isServersAnswer } from './explain-failure.ts'
import { BROKEN } from './http-answer.ts'
import { HttpRefusal, isServerFailure } from './http-refusal.ts'
import { LargeMessages } from './large-messages.ts'
import type { ListSettings } from './list-content.ts'
import { type ConnectedServer, listResources, listServer } from './list-server.ts'
import { askForLog } from './log-level.ts'
import { OwnResources } from './own-resources.ts'
import { replaceRequestMaps } from './request-maps.ts'
import type { LargeResult } from './result-job.ts'
import { Roots } from './roots.ts'
import { type RunningCall, RunningCalls } from './running-calls.ts'
import { type CallOptions, callServer, NEVER_MS, redactedFailure } from './server-call.ts'
import { type LogPlace, ServerLog } from './server-log.ts'
import { ServerQuestions } from './server-questions.ts'
import type { ServerRequest, ServerResult } from './server-request.ts'
import { isPersonal, type ServerListing, type ServerTarget } from './server-target.ts'
import { checkSession } from './session-check.ts'
import { StreamableTransport } from './streamable-transport.ts'

const TERMINATE_SESSION_MS = 500

/** A gateway passes results on. Judging them against an output schema is left to the caller. */
const ACCEPT_ALL: ClientOptions['jsonSchemaValidator'] = {
  getValidator: () => (data) => ({ valid: true, data: data as never, errorMessage: undefined }),
}

export interface ConnectionOptions extends LogPlace {
  upstream: Upstream
  settings: Pick<Settings, 'maxReply' | 'sourceLogBurst'> & ListSettings
  /** A connection that only reads the server's tools needs none. */
  capacity?: Capacity
  /** Only then is a 2025 server's question put to a caller. */
  hasOneCaller?: boolean
  /** Without this, the server's changes are not listened for. */
  onListChanged?: (() => void) | undefined
}

export class McpConnection {
  /** Told when the connection is of no more use, unless `close` was the cause. */
  onLost: (failure: SourceError) => void = () => {}
  /** When the handshake ended, by `performance.now`. */
  openedAt = 0
  readonly ownResources = new OwnResources(() => listResources(this.parts))
  private readonly client: Client
  private readonly log: ServerLog
  private readonly transport: Transport
  private readonly large: LargeMessages
  private readonly roots: Roots
  private readonly questions: ServerQuestions
  private readonly calls = new RunningCalls()
  private failure: SourceError | undefined
  private earlierToken: string | undefined
  private closing: Promise<void> | undefined

  constructor(
    private readonly target: ServerTarget,
    handshake: Handshake,
    private readonly options: ConnectionOptions,
  ) {
    const { onListChanged: onChanged } = options
    const onChange = onChanged && { autoRefresh: false, debounceMs: 0, onChanged }
    const resources = onChange && { ...onChange, onChanged: () => this.onResourcesChanged() }
    this.client = new Client(
      { name: 'toolprism', version: VERSION },
      {
        versionNegotiation: { mode: handshake === 'either' ? 'auto' : 'legacy' },
        listChanged: onChange && { tools: onChange, prompts: onChange, resources },
        jsonSchemaValidator: ACCEPT_ALL,
        listMaxPages: 0,
      },
    )
    replaceRequestMaps(this.client)
    // The SDK listens only for the changes that a server has declared.
    this.client.fallbackNotificationHandler = async ({ method }) => {
      if (/^notifications\/(tools|prompts)\/list_changed$/.test(method)) onChanged?.()
    }
    this.roots = new Roots(this.client, target.settings)
    this.log = new ServerLog(target, options)
    this.client.setNotificationHandler('notifications/message', ({ params }) => this.log.addMessage(params))
    this.questions = new ServerQuestions(this.client, {
      isOn: target.settings.elicitation !== false,
      hasOneCaller: options.hasOneCaller === true,
      roots: this.roots,
      redact: (value) => redactJson(value, target.auth.secrets),
    })
    this.large = new LargeMessages(target.name, options.capacity, options.settings)
    this.transport = createTransport(target, handshake, {
      ...options,
      large: this.large,
      calls: this.calls,
      abort: (failure) => this.abort(failure),
      onStderr: (text) => this.log.addStderr(text),
    })
  }

  async open(signal: AbortSignal): Promise<void> {
    const { client } = this
    const connect = async (): Promise<void> => {
      await client.connect(this.transport, { signal, timeout: NEVER_MS })
      await this.roots.untilTaken()
    }
    await this.large
      .whileOpening(() => untilAborted(connect(), signal))
      .catch((error) => {
        throw signal.aborted ? error : this.explain(error)
      })
    this.openedAt = performance.now()
    // Before sessions are checked, so that a refusal is never taken for a lost session.
    askForLog(client)
    const { transport } = this
    const isStreamable = transport instanceof StreamableTransport
    const hasSessionId = (): boolean => isStreamable && transport.sessionId !== undefined
    // Also for a command, which may be a bridge to a server over HTTP.
    checkSession(client, {
      hasSession: () => !isStreamable || hasSessionId(),
      hasSessionId,
      clock: this.options.clock,
      canRenewToken: this.target.auth.token !== undefined,
      isWrite: (headers) => this.calls.isWrite(headers),
      lose: (failure) => this.lose(failure),
    })
    client.onclose = () => this.lose(this.transportFailure() ?? new SourceError('unreachable', BROKEN))
    // The older transport would reconnect by itself, into a session that was never initialised.
    client.onerror = (error) =>
      error instanceof SseError && this.abort(new SourceError('unreachable', BROKEN))
    client.autoOpenedSubscription?.closed.then(() =>
      this.lose(new SourceError('unreachable', 'The server ended its stream of changes.')),
    )
  }

  /** A process that has just started may do so without saying that it will. */
  get mayChangeTools(): boolean {
    if (this.transport instanceof CommandTransport) return true
    return this.client.getServerCapabilities()?.tools?.listChanged === true
  }

  get hasTasksOnlyIn2026(): boolean {
    return hasTasksOnlyIn2026(this.client)
  }

  list(signal: AbortSignal): Promise<ServerListing> {
    return listServer(this.parts, signal)
  }

  async call(
    request: ServerRequest,
    call: RunningCall,
    options: CallOptions,
  ): Promise<ServerResult | LargeResult> {
    const { client, target, large, calls, questions, explain, ownResources } = this
    const isToolCall = request.message.method === 'tools/call'
    if (isToolCall) ownResources.onToolCall(call.callerId)
    try {
      return await callServer({ client, target, large, calls, questions, explain }, request, call, options)
    } finally {
      if (isToolCall) ownResources.forget()
    }
  }

  /** Any answer will do, an error too. */
  responds(timeout: number): Promise<boolean> {
    const { client } = this
    const asking =
      client.getProtocolEra() === 'modern' ? client.discover({ timeout }) : client.ping({ timeout })
    return asking.then(
      () => true,
      (error) =>
        isServersAnswer(error) || (error instanceof HttpRefusal && !isServerFailure(error.facts.status)),
    )
  }

  /** A caller's own session goes on with a renewed OAuth token. Each request reads `auth` anew. */
  renewToken({ token, headers }: UpstreamAuth): void {
    const { auth } = this.target
    if (!token || !auth.token || auth.token === token) return
    // A reply may still repeat the token before this one, so only an older one is no longer redacted.
    if (this.earlierToken) auth.secrets.splice(auth.secrets.indexOf(this.earlierToken), 1)
    auth.secrets.unshift(token)
    this.earlierToken = auth.token
    Object.assign(auth, { token, headers })
  }

  /** For when it only waits for its running calls to end. */
  withdrawQuestions(): void {
    this.questions.withdraw()
  }

  /** What a command last wrote to stderr. */
  lastStderr(): string {
    return this.transport instanceof CommandTransport ? this.transport.lastStderr() : ''
  }

  /** Resolves when a command's process is gone. */
  close(): Promise<void> {
    const { transport } = this
    const end = async (): Promise<void> => {
      if (transport instanceof StreamableTransport && !this.failure) {
        const timeout = sleep(TERMINATE_SESSION_MS, undefined, { ref: false })
        await Promise.race([transport.terminateSession().catch(() => {}), timeout])
      }
      await transport.close()
      await this.log.end()
    }
    this.closing ??= Promise.resolve().then(end)
    return this.closing
  }

  private get parts(): ConnectedServer {
    const { client, target, large, explain, options, ownResources } = this
    return {
      client,
      target,
      large,
      explain,
      settings: options.settings,
      hasRunTools: () => ownResources.hasRunTools,
    }
  }

  /** It is news only if the list that everyone gets can be read again: here, or over HTTP in a session of its own. */
  private onResourcesChanged(): void {
    const { target, ownResources, options } = this
    ownResources.forget()
    const isUsedProcess = target.location.type === 'command' && ownResources.hasRunTools
    if (!isPersonal(target) && !isUsedProcess) options.onListChanged?.()
  }

  private lose(failure: SourceError): void {
    if (this.closing) return
    this.log.addFailure(failure)
    this.onLost(failure)
  }

  /** Ends the connection now, and fails its running calls with this cause. */
  private abort(failure: SourceError): void {
    this.failure ??= failure
    this.lose(failure)
    void this.close()
  }

  private transportFailure(): SourceError | undefined {
    return this.transport instanceof CommandTransport ? this.transport.failure : this.failure
  }

  private readonly explain = (error: unknown): SourceError => {
    return this.transportFailure() ?? explainFailure(error, (text) => redactedFailure(text, this.target))
  }
}
