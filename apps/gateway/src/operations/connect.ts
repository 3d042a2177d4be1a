/** What a client will be served at an address, found by asking as that client. */
import { randomUUID } from 'node:crypto'
import { tokensOf, type ViewAddress, type ViewPlan } from '@toolprism/views'
import { unrestricted } from '../auth/authenticator.ts'
import type { Gateway } from '../gateway.ts'

export interface Forecast {
  mode: ViewPlan['mode']
  /** Why the client gets another mode than the route's own. */
  reason: string | undefined
  /** The profile that the client matches. Without one, nothing is known of its limits. */
  profile: string | undefined
  tools: number
  /** The cost of what is listed at the start. */
  tokens: number
  /** The cost of listing every tool in scope. */
  listTokens: number
}

/** `client` is an id of `CLIENTS`, which is also the name of its profile. */
export async function forecast(gateway: Gateway, client: string, address: ViewAddress): Promise<Forecast> {
  const { clientName = '', userAgent = '' } =
    gateway.planSettings.profiles.find(({ name }) => name === client) ?? {}
  const view = gateway.view({
    caller: unrestricted('cli'),
    address,
    client: { name: clientName, version: '', userAgent },
    requestId: randomUUID(),
  })
  const { mode, switched, profile, selection } = view.plan
  const bytes = mode === 'list' ? selection.bytes : (await view.list(undefined)).tools.length
  return {
    mode,
    reason: switched,
    profile: profile?.name,
    tools: selection.tools.length,
    tokens: tokensOf(bytes),
    listTokens: tokensOf(selection.bytes),
  }
}
