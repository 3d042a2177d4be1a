/** The console looks at the catalog through the very view that an MCP client with the same key would get. */

import { type Tool, ToolprismError } from '@toolprism/catalog'
import type { ClientIdentity, View, ViewPlan } from '@toolprism/views'
import { z } from 'zod'
import { identityOfProfile } from '../../operations/connect.ts'
import type { RequestContext } from '../../request-context.ts'
import type { ApiRequest } from '../api/endpoint.ts'

export const perspectiveSchema = z.strictObject({
  view: z
    .string()
    .max(2000)
    .regex(/^\/mcp(\/|$)/, 'must be a route such as /mcp or /mcp/agent')
    .default('/mcp'),
  client: z.string().max(200).optional(),
})
export type Perspective = z.infer<typeof perspectiveSchema>

/** How a tool's definition reaches the model. */
export type Loading = 'always' | 'search' | 'client_search'

const CONSOLE_CLIENT: ClientIdentity = { name: 'console', version: '', userAgent: '' }

/** Clients that keep only the names of listed tools in context, unless a tool asks to be always loaded. */
const DEFERRING_CLIENTS = ['claude-code']

/** The caller's own request, as if the chosen client had sent it to the chosen route. */
export function contextFrom({
  gateway,
  context,
  input: { view, client },
}: ApiRequest<Perspective>): RequestContext {
  const identity = client ? identityOfProfile(gateway, client) : CONSOLE_CLIENT
  if (!identity) throw new ToolprismError('not_found', `There is no client profile "${client}".`)
  return { ...context, address: { path: view }, client: identity }
}

export function viewFrom(request: ApiRequest<Perspective>): Promise<View> {
  return request.gateway.view(contextFrom(request))
}

export function loadingOf({ mode, pinned, profile }: ViewPlan, tool: Tool): Loading {
  if (mode === 'list') return DEFERRING_CLIENTS.includes(profile?.name ?? '') ? 'client_search' : 'always'
  return pinned.some(({ name }) => name === tool.name) ? 'always' : 'search'
}
