/** The console looks at the catalog through the very view that an MCP client with the same key would get. */
import { type Listing, type Tool, ToolprismError } from '@toolprism/catalog'
import { type ClientIdentity, tokensOf, type View, type ViewPlan } from '@toolprism/views'
import { z } from 'zod'
import type { Gateway } from '../../gateway.ts'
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

export const CONSOLE_CLIENT: ClientIdentity = { name: 'console', version: '', userAgent: '' }

/** Clients that keep only the names of listed tools in context, unless a tool asks to be always loaded. */
const DEFERRING_CLIENTS = ['claude-code']

export function viewFrom({ gateway, context, input }: ApiRequest<Perspective>): View {
  return gateway.view({
    ...context,
    address: { path: input.view },
    client: identityOf(gateway, input.client),
  })
}

/** What a client with this profile would say of itself. */
function identityOf({ planSettings }: Gateway, client: string | undefined): ClientIdentity {
  if (!client) return CONSOLE_CLIENT
  const profile = planSettings.profiles.find(({ name }) => name === client)
  if (!profile) throw new ToolprismError('not_found', `There is no client profile "${client}".`)
  const version = profile.before ? '0.0' : ''
  return profile.clientName
    ? { name: profile.clientName, version, userAgent: '' }
    : { name: '', version, userAgent: `${profile.userAgent}${version}` }
}

export function loadingOf({ mode, pinned, profile }: ViewPlan, tool: Tool): Loading {
  if (mode === 'list') return DEFERRING_CLIENTS.includes(profile?.name ?? '') ? 'client_search' : 'always'
  return pinned.some(({ name }) => name === tool.name) ? 'always' : 'search'
}

/** What a session starts with. A whole list is only measured, never read. */
export async function openingList(view: View): Promise<{ fixed: Listing[]; tokens: number }> {
  const { mode, selection } = view.plan
  if (mode === 'list') return { fixed: [], tokens: tokensOf(selection.bytes) }
  const { tools } = await view.list(undefined)
  return { fixed: JSON.parse(tools.toString()), tokens: tokensOf(tools.length) }
}
