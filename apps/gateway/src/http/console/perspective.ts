/** The console looks at the catalog through the very view that an MCP client with the same key would get. */

import { type Tool, ToolprismError } from '@toolprism/catalog'
import type { ClientIdentity, View, ViewPlan } from '@toolprism/views'
import { z } from 'zod'
import { CLIENTS } from '../../operations/client-configurations.ts'
import { identityOfProfile, loadsOnlyNames } from '../../operations/connect.ts'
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

/** The caller's own request, as if the chosen client had sent it to the chosen route. */
export function contextFrom({
  gateway,
  context,
  input: { view, client },
}: ApiRequest<Perspective>): RequestContext {
  const identity = client ? identityOfProfile(gateway, client) : undefined
  // A client that can be connected may have no profile. It is then served as any other.
  if (client && !identity && !CLIENTS.some(({ id }) => id === client))
    throw new ToolprismError('not_found', `There is no client profile "${client}".`)
  return { ...context, address: { path: view }, client: identity ?? CONSOLE_CLIENT }
}

export function viewFrom(request: ApiRequest<Perspective>): Promise<View> {
  return request.gateway.view(contextFrom(request))
}

export function loadingOf(plan: ViewPlan, tool: Tool): Loading {
  if (plan.mode === 'list') return loadsOnlyNames(plan) ? 'client_search' : 'always'
  return plan.pinned.some(({ name }) => name === tool.name) ? 'always' : 'search'
}
