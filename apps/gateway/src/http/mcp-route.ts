/** Every route under `/mcp`, for both eras of the protocol. */

import { RESPONSE_ALREADY_SENT } from '@hono/node-server/utils/response'
import { createMcpHandler, ProtocolErrorCode } from '@modelcontextprotocol/server'
import { asObject, asString, type Stopper } from '@toolprism/catalog'
import type { View } from '@toolprism/views'
import type { Gateway } from '../gateway.ts'
import { CALL_METHODS, VIEW_METHODS } from '../mcp-server/content-handlers.ts'
import { withExactNumbers } from '../mcp-server/exact-response.ts'
import { answererOf, isFormAnswer, modesIn } from '../mcp-server/forms/form-call.ts'
import type { Forms } from '../mcp-server/forms/forms.ts'
import {
  checkMessageSize,
  describeMessage,
  EXACT_PARTS,
  type McpMessage,
  messagesIn,
  PROGRESSIVE_REFUSAL,
} from '../mcp-server/message.ts'
import {
  createSdkServer,
  type Exchange,
  type ServerOptions,
  serverOptionsOf,
} from '../mcp-server/sdk-server.ts'
import { type ClientSession, Sessions } from '../mcp-server/sessions.ts'
import { answerPlainly, MODERN_PROTOCOL_VERSION, plainRequest } from '../mcp-server/short-path.ts'
import { answerStreamedCall } from '../mcp-server/streamed-call.ts'
import type { List, Stream, Streams } from '../mcp-server/streams.ts'
import { SwitchLog } from '../mcp-server/switch-log.ts'
import type { RequestContext } from '../request-context.ts'
import { InFlight } from '../workers/in-flight.ts'
import { AnswerStream, openEventStream, sendEvent } from './answer-stream.ts'
import { baseUrl, clientAbort, type HttpContext, header, traceparentOf, viewPath } from './context.ts'
import { UnreadAnswer } from './held-memory.ts'
import type { OpenRequests } from './open-requests.ts'
import { isLargeRequest, readJson } from './read-json.ts'
import { whenClosed } from './when-closed.ts'

/** The room that a page of tools waits for before it is built. Most are smaller. */
const PAGE_BYTES = 2 ** 20

type McpHandler = ReturnType<typeof createMcpHandler>

/** A client that opens a stream. */
interface Listener {
  context: RequestContext
  session: ClientSession | undefined
  /** No closure may hold it: that would keep its revision in memory for as long as the stream is open. */
  view: View
}

export class McpRoute {
  /** Calls of 2025 sessions, which a later request may cancel. */
  private readonly running = new InFlight<string, Stopper>()
  private readonly switches: SwitchLog
  private readonly sessions: Sessions
  private readonly serverOptions: ServerOptions

  constructor(
    private readonly gateway: Gateway,
    private readonly openRequests: OpenRequests,
    private readonly streams: Streams,
    forms: Forms,
  ) {
    const { store, clock } = gateway.workspace
    this.switches = new SwitchLog(gateway.log, clock)
    this.sessions = new Sessions(gateway.signer, store.sessions, clock)
    this.serverOptions = serverOptionsOf(gateway, forms)
  }

  async post(c: HttpContext): Promise<Response> {
    const { gateway } = this
    // Only a call can be large.
    if (isLargeRequest(c)) gateway.limits.requireCallsLeft(c.get('caller'))
    const { body, values } = await readJson(c, gateway, EXACT_PARTS)
    checkMessageSize(body, values, gateway.workspace.settings)
    const message = describeMessage(body)
    const session = message.isModern || message.method === 'initialize' ? undefined : await this.sessionOf(c)
    const context = this.contextOf(c, session, message)
    if (isFormAnswer(body)) {
      gateway.limits.admitDiscovery(context.caller)
      const from = answererOf(context.caller.principal.id, () => gateway.view(context))
      await this.serverOptions.forms.receive(body, from)
      return c.body(null, 202)
    }
    const view = await gateway.view(context)
    this.switches.note(context, view.plan, message.method)
    if (message.body === undefined)
      return rpcError(c, null, {
        code: ProtocolErrorCode.ParseError,
        message: 'Parse error: the body is not JSON.',
      })
    if (message.isModern && view.plan.mode === 'progressive')
      return rpcError(c, message.id, PROGRESSIVE_REFUSAL)

    const stopper = this.cancellable(c, session, message)
    const unread = new UnreadAnswer(c, gateway)
    const pages = view.plan.mode === 'list' ? countLists(body) : 0
    if (pages > 0) await unread.reserve(pages * PAGE_BYTES, stopper)
    const plain = plainRequest(message.body, (name) => header(c, name), view)
    const reopen = (): Promise<View> => gateway.view(context)
    if (plain?.method === 'tools/call' && plain.needsStream) {
      const stream = new AnswerStream(c, unread, plain)
      const exchange = { signal: stopper, reopen, sessionModes: session?.modes ?? [], stream }
      stream.end(await answerStreamedCall(plain, view, this.serverOptions, exchange))
      return RESPONSE_ALREADY_SENT
    }
    const answer = plain && (await answerPlainly(plain, view, this.serverOptions, stopper))
    if (Array.isArray(answer)) return sendPieces(c, answer, unread)

    for (const { id, method } of messagesIn(body).map(describeMessage))
      if (id !== null && !VIEW_METHODS.test(method)) gateway.limits.admitDiscovery(context.caller)
    const signal = stopper.abortSignal
    const handler =
      message.method === 'subscriptions/listen'
        ? this.listeningHandler(c, { context, session, view }, signal)
        : this.handlerFor(view, {
            signal,
            reopen,
            sessionModes: session?.modes,
            firstResult: answer,
          })
    const request = new Request(c.req.url, { method: 'POST', headers: c.req.raw.headers, signal })
    const response = await handler.fetch(request, { parsedBody: message.body })
    if (message.method === 'initialize' && message.client && response.ok) {
      c.env.outgoing.setHeader(
        'mcp-session-id',
        await this.sessions.start(
          context.caller.principal.id,
          message.client,
          modesIn(message.params.capabilities),
        ),
      )
    }
    const mayHoldData = Array.isArray(message.body) || VIEW_METHODS.test(message.method)
    return mayHoldData ? withExactNumbers(response, (bytes) => unread.add(bytes)) : response
  }

  /** The stream on which a 2025 session hears of changes. Only the SDK's stateful transport has one of its own. */
  async get(c: HttpContext): Promise<Response> {
    const session = await this.sessionOf(c)
    const context = this.contextOf(c, session)
    const view = await this.gateway.view(context)
    if (!session || c.req.method !== 'GET' || !header(c, 'accept')?.includes('text/event-stream'))
      return notAllowed(c)

    this.watch(
      c,
      { context, session, view },
      { announce: (list) => sendEvent(c, listChangedMessage(list)), end: () => c.env.outgoing.end() },
    )
    openEventStream(c)
    return RESPONSE_ALREADY_SENT
  }

  async delete(c: HttpContext): Promise<Response> {
    const session = await this.sessionOf(c)
    if (!session) return notAllowed(c)
    await this.sessions.end(header(c, 'mcp-session-id') ?? '', session)
    return c.body(null, 200)
  }

  private sessionOf(c: HttpContext): Promise<ClientSession> | undefined {
    const token =
      header(c, 'mcp-protocol-version') === MODERN_PROTOCOL_VERSION ? undefined : header(c, 'mcp-session-id')
    return token ? this.sessions.resume(token, c.get('caller').principal.id) : undefined
  }

  private contextOf(
    c: HttpContext,
    session: ClientSession | undefined,
    message?: McpMessage,
  ): RequestContext {
    const client = message?.client ?? session?.client ?? { name: '', version: '' }
    const path = viewPath(c.req.path)
    const hasQuery = c.req.url.includes('?')
    return {
      caller: c.get('caller'),
      hasApprovalToken: c.get('hasApprovalToken'),
      address: hasQuery
        ? { path, mode: c.req.query('mode'), family: c.req.queries('family')?.join() }
        : { path },
      client: { name: client.name, version: client.version, userAgent: header(c, 'user-agent') ?? '' },
      sessionId: session?.id,
      requestId: c.get('requestId'),
      traceparent: traceparentOf(message?.meta.traceparent) ?? traceparentOf(header(c, 'traceparent')),
      baseUrl: baseUrl(c, this.gateway.workspace.settings),
    }
  }

  /** A 2026 client cancels by leaving. A 2025 client may also say so in another request of its session. */
  private cancellable(
    c: HttpContext,
    session: ClientSession | undefined,
    { method, id, params }: McpMessage,
  ): Stopper {
    const stopper = clientAbort(c)
    if (session && method === 'notifications/cancelled')
      this.running.get(`${session.id} ${asString(params.requestId)}`)?.abort()
    if (session && CALL_METHODS.includes(method)) {
      const name = `${session.id} ${id}`
      this.running.set(name, stopper)
      whenClosed(c.env.outgoing, () => this.running.delete(name))
    }
    return stopper
  }

  private handlerFor(view: View, exchange: Exchange): McpHandler {
    return createMcpHandler(() =>
      createSdkServer(view.introduction, async () => view, this.serverOptions, exchange),
    )
  }

  private listeningHandler(c: HttpContext, listener: Listener, signal: AbortSignal): McpHandler {
    const {
      context,
      view: { introduction },
    } = listener
    const currentView = (): Promise<View> => this.gateway.view(context)
    const handler = createMcpHandler(() =>
      createSdkServer(introduction, currentView, this.serverOptions, { signal }),
    )
    this.watch(c, listener, {
      announce: (list) => handler.notify[`${list}Changed`](),
      end: () => void handler.close(),
    })
    return handler
  }

  private watch(
    c: HttpContext,
    { context, session, view }: Listener,
    { announce, end }: Pick<Stream, 'announce' | 'end'>,
  ): void {
    const { outgoing } = c.env
    const leave = this.streams.add(
      {
        principalId: context.caller.principal.id,
        session,
        reopen: () => this.gateway.view(context),
        // A client that has left the socket's buffers full is not listening.
        announce: (list) => (outgoing.writableNeedDrain ? outgoing.destroy() : announce(list)),
        end,
      },
      view,
    )
    whenClosed(outgoing, leave)
    this.openRequests.markAsStream(outgoing, end)
  }
}

function listChangedMessage(list: List): string {
  return `{"jsonrpc":"2.0","method":"notifications/${list}/list_changed"}`
}

function countLists(body: unknown): number {
  return messagesIn(body).filter((message) => asObject(message).method === 'tools/list').length
}

function sendPieces(
  { env: { outgoing } }: HttpContext,
  pieces: (string | Buffer)[],
  unread: UnreadAnswer,
): Response {
  const length = pieces.reduce((sum, piece) => sum + Buffer.byteLength(piece), 0)
  unread.add(length)
  outgoing.writeHead(200, { 'content-type': 'application/json', 'content-length': length })
  for (const piece of pieces.slice(0, -1)) outgoing.write(piece)
  outgoing.end(pieces.at(-1))
  return RESPONSE_ALREADY_SENT
}

function rpcError(c: HttpContext, id: McpMessage['id'], error: { code: number; message: string }): Response {
  return c.json({ jsonrpc: '2.0', id, error }, 400)
}

function notAllowed(c: HttpContext): Response {
  const error = { code: -32000, message: 'Method not allowed. MCP requests are sent with POST.' }
  return c.json({ jsonrpc: '2.0', id: null, error }, 405, { allow: 'POST' })
}
