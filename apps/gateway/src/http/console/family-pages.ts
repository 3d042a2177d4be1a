import { shorten } from '@toolprism/catalog'
import { type FamilySummary, listFamilies, tokensOf } from '@toolprism/views'
import { openingList, tokensOfNames } from '../../operations/connect.ts'
import type { ApiRequest } from '../api/endpoint.ts'

export interface Costs {
  tools: number
  fullTokens: number
  /** The full view, for a client that loads only names. */
  nameTokens: number
  agentTokens: number
}

export interface FamilyCard extends Omit<FamilySummary, 'groups'> {
  groups: number
}

export interface FamiliesPage {
  costs: Costs
  families: FamilyCard[]
}

export interface FamilyPage {
  costs: Costs
  family: FamilySummary
}

async function costsOf({ gateway, context }: ApiRequest<unknown>): Promise<Costs> {
  const agent = await gateway.view({ ...context, address: { path: '/mcp/agent' } })
  const { selection } = agent.plan
  return {
    tools: selection.size,
    fullTokens: tokensOf(selection.bytes),
    nameTokens: selection.derive(tokensOfNames),
    agentTokens: (await openingList(agent)).tokens,
  }
}

export async function familiesPage(request: ApiRequest<unknown>): Promise<FamiliesPage> {
  const { gateway, context } = request
  const families = listFamilies((await gateway.view(context)).plan.selection, context.baseUrl ?? '').map(
    (family) => ({
      ...family,
      description: shorten(family.description, 200),
      groups: family.groups.length,
    }),
  )
  return { families, costs: await costsOf(request) }
}

export async function familyPage(request: ApiRequest<unknown>): Promise<FamilyPage> {
  const { gateway, context, name } = request
  const { selection } = (await gateway.view(context)).plan
  selection.requireNames([name.replace('/', ' ')])
  const [family] = listFamilies(selection.narrowedTo({ families: [name] }), context.baseUrl ?? '')
  return { family: family as FamilySummary, costs: await costsOf(request) }
}
