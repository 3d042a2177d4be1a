/** Turns endpoints into routes, for `/api` and the console alike. */

import { Readable } from 'node:stream'
import { stringifyExact, ToolprismError } from '@toolprism/catalog'
import { Hono } from 'hono'
import { z } from 'zod'
import { actorOf, type Caller } from '../../auth/principal.ts'
import { parseInput } from '../../config/parse-input.ts'
import type { Settings } from '../../config/settings.ts'
import type { Gateway } from '../../gateway.ts'
import { LogExport } from '../../operations/log-export.ts'
import type { RequestContext } from '../../request-context.ts'
import { baseUrl, clientAbort, type Env, type HttpContext, header, traceparentOf } from '../context.ts'
import { dropIfUnread, UnreadAnswer } from '../held-memory.ts'
import { readJson } from '../read-json.ts'
import { type Endpoint, readsQuery } from './endpoint.ts'
import { refuseRepeat } from './run-once.ts'

const NO_INPUT = z.strictObject({})
/** The numbers of a tool's arguments and of an uploaded document keep their digits. */
const EXACT_PARTS = [['arguments'], ['document']]

/** `admit` may refuse a request before anything is stored for it. */
export function routesOf(
  endpoints: readonly Endpoint[],
  gateway: Gateway,
  admit?: (caller: Caller, endpoint: Endpoint) => void,
): Hono<Env> {
  const { settings, store } = gateway.workspace
  const routes = new Hono<Env>()
  for (const endpoint of endpoints) {
    routes.on(endpoint.method, endpoint.path.replace('{name}', ':name'), async (c) => {
      const given = readsQuery(endpoint) ? c.req.query() : await readInput(c, gateway)
      admit?.(c.var.caller, endpoint)
      await refuseRepeat(c, store)
      const answer = await endpoint.run({
        input: parseInput(endpoint.input ?? NO_INPUT, given),
        name: c.req.param('name') ?? '',
        workspace: { ...gateway.workspace, actor: actorOf(c.var.caller) },
        gateway,

        context: contextOf(c, settings),
        signal: clientAbort(c).abortSignal,
        http: c,
      })
      if (answer instanceof LogExport) return download(c, answer, settings)
      // Whoever changed the catalog sees the change in their next request.
      if (endpoint.method !== 'GET') await gateway.catchUp()
      const text = await gateway.capacity.thread.run(c.var.caller.principal.id, () => stringifyExact(answer))
      new UnreadAnswer(c, gateway).add(text.length)
      return c.body(text, 200, {
        'content-type': 'application/json',
        'cache-control': 'no-store',
      })
    })
  }
  return routes
}

/** A piece is made only when the client has read the last. A failure on the way breaks the connection. */
function download(c: HttpContext, { pieces, mediaType, fileName }: LogExport, settings: Settings): Response {
  dropIfUnread(c, settings)
  const body = Readable.toWeb(Readable.from(pieces, { objectMode: false }), {
    strategy: { highWaterMark: 1 },
  })
  return c.body(body as ReadableStream, 200, {
    'content-type': mediaType,
    'content-disposition': `attachment; filename="${fileName}"`,
    'cache-control': 'no-store',
    // Or else the server would read ahead, and take a failed export for a short one.
    'transfer-encoding': 'chunked',
  })
}

async function readInput(c: HttpContext, gateway: Gateway): Promise<unknown> {
  const { body } = await readJson(c, gateway, EXACT_PARTS, '{}')
  if (body === undefined) throw new ToolprismError('invalid', 'The request body is not JSON.')
  return body
}

function contextOf(c: HttpContext, settings: Settings): RequestContext {
  return {
    caller: c.var.caller,
    hasApprovalToken: c.var.hasApprovalToken,
    address: { path: '/mcp' },
    client: { name: 'api', version: '', userAgent: '' },
    requestId: c.var.requestId,
    traceparent: traceparentOf(header(c, 'traceparent')),
    baseUrl: baseUrl(c, settings),
  }
}
