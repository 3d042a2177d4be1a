/** `/api`: the operations of the command line, less any that runs a command or reads a path or variable of the host. */
import { parseExact, ToolprismError } from '@toolprism/catalog'
import { Hono } from 'hono'
import { z } from 'zod'
import { parseInput } from '../../config/parse-input.ts'
import type { Settings } from '../../config/settings.ts'
import type { Gateway } from '../../gateway.ts'
import type { RequestContext } from '../../request-context.ts'
import type { ImportJobs } from '../../sources/background/import-jobs.ts'
import {
  baseUrl,
  clientAbort,
  type Env,
  type HttpContext,
  header,
  readText,
  traceparentOf,
} from '../exchange.ts'
import { CONNECT_ENDPOINT } from './connect-endpoint.ts'
import { type Endpoint, readsQuery } from './endpoint.ts'
import { TEAM_ENDPOINTS } from './key-endpoints.ts'
import { openApiDocument } from './openapi-document.ts'
import { SOURCE_ENDPOINTS } from './source-endpoints.ts'
import { TOOL_ENDPOINTS } from './tool-endpoints.ts'

const ENDPOINTS = [...SOURCE_ENDPOINTS, ...TOOL_ENDPOINTS, ...TEAM_ENDPOINTS, CONNECT_ENDPOINT]
const NO_INPUT = z.strictObject({})

export function managementApi(gateway: Gateway, imports: ImportJobs): Hono<Env> {
  const { version } = gateway.serverOptions.info
  const api = routesOf(ENDPOINTS, gateway, imports)
  return api.get('/openapi.json', (c) =>
    c.json(openApiDocument(ENDPOINTS, baseUrl(c, gateway.workspace.settings), version)),
  )
}

export function routesOf(endpoints: readonly Endpoint[], gateway: Gateway, imports: ImportJobs): Hono<Env> {
  const { settings } = gateway.workspace
  const routes = new Hono<Env>()
  for (const endpoint of endpoints) {
    routes.on(endpoint.method, endpoint.path.replace('{name}', ':name'), async (c) => {
      const given = readsQuery(endpoint) ? c.req.query() : await readJson(c, settings)
      const answer = await endpoint.run({
        input: parseInput(endpoint.input ?? NO_INPUT, given),
        name: c.req.param('name') ?? '',
        workspace: { ...gateway.workspace, actor: `key ${c.var.caller.name}` },
        gateway,
        imports,
        context: contextOf(c, settings),
        signal: clientAbort(c).signal,
      })
      // Whoever changed the catalog sees the change in their next request.
      if (endpoint.method !== 'GET') await gateway.catchUp()
      return c.json(answer as object, 200, { 'cache-control': 'no-store' })
    })
  }
  return routes
}

async function readJson(c: HttpContext, settings: Settings): Promise<unknown> {
  const text = await readText(c, settings)
  try {
    // Only a tool's arguments may hold 64-bit integers.
    return c.req.path.endsWith('/call') ? parseExact(text || '{}') : JSON.parse(text || '{}')
  } catch {
    throw new ToolprismError('invalid', 'The request body is not JSON.')
  }
}

function contextOf(c: HttpContext, settings: Settings): RequestContext {
  return {
    caller: c.var.caller,
    address: { path: '/mcp' },
    client: { name: 'api', version: '', userAgent: '' },
    requestId: c.var.requestId,
    traceparent: traceparentOf(header(c, 'traceparent')),
    baseUrl: baseUrl(c, settings),
  }
}
