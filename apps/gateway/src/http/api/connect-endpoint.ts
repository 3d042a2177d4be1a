import { splitNames } from '@toolprism/views'
import { z } from 'zod'
import { CLIENTS, configurationFor } from '../../operations/client-configurations.ts'
import { forecast } from '../../operations/connect.ts'
import { urlOf, viewAddressOf } from '../../operations/view-choice.ts'
import { type Endpoint, endpoint } from './endpoint.ts'

export const CONNECT_ENDPOINT: Endpoint = endpoint({
  id: 'connectClient',
  method: 'GET',
  path: '/connect',
  summary: "Give a client's configuration for a view, and what the view costs",
  input: z
    .strictObject({
      client: z.enum(CLIENTS.map(({ id }) => id)),
      family: z.string().optional().describe('Only these families or family/group, separated by commas'),
      view: z.string().optional().describe('A saved view'),
      mode: z.enum(['auto', 'list', 'agent', 'progressive']).optional(),
    })
    .refine(({ family, view }) => !family || !view, 'Give either family or view.'),
  run: async ({ gateway, workspace, context, input: { client, family, view, mode } }) => {
    const address = viewAddressOf({ family: splitNames(family), view, mode })
    const target = {
      url: urlOf(context.baseUrl ?? '', address),
      name: 'toolprism',
      keyVariable: workspace.settings.noAuth ? undefined : 'TOOLPRISM_KEY',
    }
    return {
      client,
      ...target,
      ...configurationFor(client, target),
      ...(await forecast(gateway, client, address)),
    }
  },
})
