import {
  type CallToolResult,
  CLIENT_CAPABILITIES_META_KEY,
  isInputRequiredResult,
  ProtocolError,
  ProtocolErrorCode,
  Server,
  type ServerCapabilities,
  type ServerContext,
  type Tool,
} from '@modelcontextprotocol/server'
import { asObject, type JsonObject, parseExact, ToolprismError } from '@toolprism/catalog'
import type { Introduction, QuestionMode, View } from '@toolprism/views'
import { VERSION } from '../config/package-files.ts'
import type { Settings } from '../config/settings.ts'
import type { Gateway } from '../gateway.ts'
import type { ServingThread } from '../workers/serving-thread.ts'
import { callForClient } from './client-call.ts'
import { type Handling, handleContent } from './content-handlers.ts'
import { type ClientRequest, modesIn } from './forms/form-call.ts'
import type { Forms } from './forms/forms.ts'

/** The first of the codes that JSON-RPC leaves to the server. */
const SERVER_ERROR = -32000
const CAPABILITIES = {
  tools: { listChanged: true },
  prompts: { listChanged: true },
  resources: { listChanged: true },
  completions: {},
} satisfies ServerCapabilities
/** A resource may differ with each read, and for each caller. */
const NEVER_CACHED = { ttlMs: 0, cacheScope: 'private' } as const

export interface ServerOptions {
  info: { name: string; version: string }
  cache: { ttlMs: number; cacheScope: 'private' | 'public' }
  /** Told of an error that is not a `ToolprismError`. The client learns only that there was one. */
  onError(error: unknown): void
  thread: ServingThread
  forms: Forms
}

/** What the gateway knows of one HTTP request, and the SDK does not. */
export interface Exchange {
  /** Cancels calls from outside the SDK's own exchange. */
  signal?: AbortSignal
  /** The view as it is now, where `currentView` gives that of the request's start. */
  reopen?: () => Promise<View>
  sessionModes?: QuestionMode[] | undefined
  /** The short path has made the call already, and found that it waits for approval or for a grant. */
  firstResult?: CallToolResult | undefined
}

export function cacheOf({ listTtl, noAuth }: Settings): ServerOptions['cache'] {
  return { ttlMs: listTtl, cacheScope: noAuth ? 'public' : 'private' }
}

export function serverOptionsOf({ workspace, log, capacity }: Gateway, forms: Forms): ServerOptions {
  return {
    info: { name: 'toolprism', version: VERSION },
    cache: cacheOf(workspace.settings),
    onError: (error) => log.error({ err: error }, 'a request failed'),
    thread: capacity.thread,
    forms,
  }
}

export function protocolError(error: unknown, { onError }: ServerOptions): ProtocolError {
  if (!(error instanceof ToolprismError)) {
    onError(error)
    return new ProtocolError(ProtocolErrorCode.InternalError, 'Internal error')
  }
  const { code, message, retryAfterSeconds } = error
  if (code === 'invalid' || code === 'not_found')
    return new ProtocolError(ProtocolErrorCode.InvalidParams, message)
  return new ProtocolError(SERVER_ERROR, message, retryAfterSeconds ? { retryAfterSeconds } : undefined)
}

/** It declares only what its view has, but answers every method: the view may change while a client stays. */
class ViewServer extends Server {
  constructor(
    private readonly introduction: Introduction,
    { info, cache }: ServerOptions,
  ) {
    super(info, {
      capabilities: CAPABILITIES,
      instructions: introduction.instructions,
      cacheHints: {
        'server/discover': cache,
        'tools/list': cache,
        'prompts/list': cache,
        'resources/list': cache,
        'resources/templates/list': cache,
        'resources/read': NEVER_CACHED,
      },
    })
  }

  override getCapabilities(): ServerCapabilities {
    const { tools, prompts, resources, completions } = CAPABILITIES
    const { offer } = this.introduction
    return {
      tools,
      ...(offer.prompts && { prompts }),
      ...(offer.resources && { resources }),
      ...(offer.completions && { completions }),
    }
  }
}

/**
 * The SDK's server over a view. `currentView` is asked for each request, so a connection that outlives a
 * revision follows the catalog.
 */
export function createSdkServer(
  introduction: Introduction,
  currentView: () => Promise<View>,
  options: ServerOptions,
  exchange: Exchange = {},
): Server {
  const server = new ViewServer(introduction, options)
  const answering = async <T>(work: () => Promise<T>): Promise<T> => {
    try {
      return await work()
    } catch (error) {
      throw error instanceof ProtocolError ? error : protocolError(error, options)
    }
  }

  server.setRequestHandler('tools/list', ({ params }) =>
    answering(async () => {
      const view = await currentView()
      const { tools: page, nextCursor } = await view.list(params?.cursor)
      const tools = await options.thread.run(view.host.principalId, () => parseExact<Tool[]>(page.toString()))
      return { tools, ...(nextCursor && { nextCursor }) }
    }),
  )
  const calling: Handling['calling'] = async (mcpReq, subject, run) => {
    const view = await currentView()
    const signal = exchange.signal ? AbortSignal.any([exchange.signal, mcpReq.signal]) : mcpReq.signal
    const { reopen = currentView, sessionModes = [], firstResult } = exchange
    const request = clientRequestOf(server, mcpReq, sessionModes)
    const call = { request, meta: mcpReq._meta, subject, signal, view, reopen, firstResult }
    return callForClient(call, options.forms, run)
  }
  server.setRequestHandler('tools/call', ({ params }, { mcpReq }) =>
    answering(async () => {
      const given = (params.arguments ?? {}) as JsonObject
      const result = await calling(mcpReq, [params.name, given], (view, callOptions) =>
        view.call(params.name, given, callOptions),
      )
      return isInputRequiredResult(result) ? result : server.projectCallToolResult(result, undefined)
    }),
  )
  handleContent(server, { currentView, answering, calling })
  return server
}

function clientRequestOf(
  server: Server,
  mcpReq: ServerContext['mcpReq'],
  sessionModes: QuestionMode[],
): ClientRequest {
  const envelope = asObject(mcpReq.envelope)
  const isInRounds = CLIENT_CAPABILITIES_META_KEY in envelope
  const declared = isInRounds ? envelope[CLIENT_CAPABILITIES_META_KEY] : server.getClientCapabilities()
  return {
    isInRounds,
    modes: !isInRounds && sessionModes.length > 0 ? sessionModes : modesIn(declared),
    requestState: mcpReq.requestState(),
    inputResponses: mcpReq.inputResponses,
    // The SDK would expect the answer to a request on this replica, so it is not told of one.
    send: async ({ id, ...message }) =>
      id === undefined
        ? mcpReq.notify(message)
        : server.transport?.send({ jsonrpc: '2.0', id, ...message }, { relatedRequestId: mcpReq.id }),
  }
}
