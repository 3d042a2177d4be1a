/** `/console/api`: what any key may ask. Every answer is derived from that key's own selection. */
import { savedViews } from '@toolprism/views'
import type { Hono } from 'hono'
import { z } from 'zod'
import type { Gateway } from '../../gateway.ts'
import type { ImportJobs } from '../../sources/background/import-jobs.ts'
import { type ApiRequest, type Endpoint, endpoint } from '../api/endpoint.ts'
import { routesOf } from '../api/management-api.ts'
import type { Env } from '../exchange.ts'
import { familiesPage, familyPage } from './family-pages.ts'
import { perspectiveSchema } from './perspective.ts'
import { sourcePage } from './source-page.ts'
import { searchPage, toolPage, toolsPage, viewPage } from './tool-pages.ts'
import { tryTool } from './trial.ts'

export interface Me {
  name: string
  admin: boolean
  needsKey: boolean
  baseUrl: string
  version: string
  /** The largest request that the gateway takes, which bounds an upload. */
  maxRequest: number
}

export interface Choices {
  tools: number
  views: string[]
  families: string[]
  clients: string[]
}

async function me({ gateway, context, workspace }: ApiRequest<unknown>): Promise<Me> {
  const { name, admin } = context.caller
  const { noAuth, maxRequest } = workspace.settings
  const { version } = gateway.serverOptions.info
  return { name, admin, needsKey: !noAuth, baseUrl: context.baseUrl ?? '', version, maxRequest }
}

async function choices({ gateway, context }: ApiRequest<unknown>): Promise<Choices> {
  const { selection } = gateway.view(context).plan
  const views = [...savedViews(selection)].filter(
    ([, route]) => context.caller.admin || route.selection.tools.length > 0,
  )
  return {
    tools: selection.tools.length,
    views: views.map(([name]) => name).sort(),
    families: [...selection.families.keys()],
    clients: gateway.planSettings.profiles.map(({ name }) => name),
  }
}

const ENDPOINTS: Endpoint[] = [
  endpoint({ id: 'me', method: 'GET', path: '/me', summary: 'Who is signed in', run: me }),
  endpoint({ id: 'choices', method: 'GET', path: '/choices', summary: 'Views and clients', run: choices }),
  endpoint({ id: 'families', method: 'GET', path: '/families', summary: 'The families', run: familiesPage }),
  endpoint({ id: 'family', method: 'GET', path: '/families/{name}', summary: 'One family', run: familyPage }),
  endpoint({
    id: 'view',
    method: 'GET',
    path: '/view',
    summary: 'What a client gets from a view',
    input: perspectiveSchema,
    run: viewPage,
  }),
  endpoint({
    id: 'source',
    method: 'GET',
    path: '/sources/{name}',
    summary: 'One source, and who can see it',
    input: perspectiveSchema,
    run: sourcePage,
  }),
  endpoint({
    id: 'tools',
    method: 'GET',
    path: '/tools',
    summary: "A page of a view's tools",
    input: perspectiveSchema.extend({
      source: z.string().optional(),
      page: z.coerce.number().int().min(1).default(1),
    }),
    run: toolsPage,
  }),
  endpoint({
    id: 'tool',
    method: 'GET',
    path: '/tools/{name}',
    summary: 'One tool, as the model reads it',
    input: perspectiveSchema,
    run: toolPage,
  }),
  endpoint({
    id: 'search',
    method: 'GET',
    path: '/search',
    summary: 'Search, with the words that matched',
    input: perspectiveSchema.extend({ query: z.string().min(1) }),
    run: searchPage,
  }),
  endpoint({
    id: 'try',
    method: 'POST',
    path: '/tools/{name}/call',
    summary: 'Call a tool, and show what was sent',
    input: z.strictObject({
      view: perspectiveSchema.shape.view,
      arguments: z.record(z.string(), z.unknown()).default({}),
    }),
    run: tryTool,
  }),
]

/** Each request counts against the key's lists and searches, as it would over MCP. */
export function consoleApi(gateway: Gateway, imports: ImportJobs): Hono<Env> {
  const admitted = ENDPOINTS.map((definition) =>
    endpoint({
      ...definition,
      run: (request) => {
        gateway.limits.admitDiscovery(request.context.caller)
        return definition.run(request)
      },
    }),
  )
  return routesOf(admitted, gateway, imports)
}
