import {
  type Progress,
  ProtocolError,
  ProtocolErrorCode,
  Server,
  type Tool,
} from '@modelcontextprotocol/server'
import { type JsonObject, parseExact, ToolprismError } from '@toolprism/catalog'
import type { View } from '@toolprism/views'
import { VERSION } from '../config/package-files.ts'
import type { Gateway } from '../gateway.ts'
import type { ServingThread } from '../workers/serving-thread.ts'

/** The first of the codes that JSON-RPC leaves to the server. */
const SERVER_ERROR = -32000

export interface ServerOptions {
  info: { name: string; version: string }
  cache: { ttlMs: number; cacheScope: 'private' | 'public' }
  /** Told of an error that is not a `ToolprismError`. The client learns only that there was one. */
  onError(error: unknown): void
  thread: ServingThread
}

export function serverOptionsOf({ workspace: { settings }, log, capacity }: Gateway): ServerOptions {
  return {
    info: { name: 'toolprism', version: VERSION },
    cache: { ttlMs: settings.listTtl, cacheScope: settings.noAuth ? 'public' : 'private' },
    onError: (error) => log.error({ err: error }, 'a request failed'),
    thread: capacity.thread,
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

/**
 * The SDK's server over a view. `currentView` is asked for each request, so a connection that outlives a
 * revision follows the catalog. `signal` cancels calls from outside the SDK's own exchange.
 */
export function createSdkServer(
  instructions: string,
  currentView: () => Promise<View>,
  options: ServerOptions,
  signal?: AbortSignal,
): Server {
  const server = new Server(options.info, {
    capabilities: { tools: { listChanged: true } },
    instructions,
    cacheHints: { 'tools/list': options.cache, 'server/discover': options.cache },
  })
  const answering = async <T>(work: () => Promise<T>): Promise<T> => {
    try {
      return await work()
    } catch (error) {
      throw protocolError(error, options)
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
  server.setRequestHandler('tools/call', ({ params }, { mcpReq }) =>
    answering(async () => {
      const progressToken = mcpReq._meta?.progressToken
      const onProgress = (progress: Progress): void => {
        if (progressToken === undefined) return
        mcpReq
          .notify({ method: 'notifications/progress', params: { ...progress, progressToken } })
          .catch(() => {})
      }
      const view = await currentView()
      const result = await view.call(params.name, (params.arguments ?? {}) as JsonObject, {
        signal: signal ? AbortSignal.any([signal, mcpReq.signal]) : mcpReq.signal,
        onProgress: progressToken === undefined ? undefined : onProgress,
        announceChange: () => mcpReq.notify({ method: 'notifications/tools/list_changed' }),
      })
      return server.projectCallToolResult(result, undefined)
    }),
  )
  return server
}
