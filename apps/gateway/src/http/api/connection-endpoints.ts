import { z } from 'zod'
import { ownerNamed } from '../../auth/principal-names.ts'
import { connectLinkFor } from '../../operations/caller-connections.ts'
import { listConnections, removeConnection } from '../../operations/connections.ts'
import { saveClient } from '../../operations/consent.ts'
import { type DocumentedEndpoint, documented } from './endpoint.ts'

const ownerField = z.string().optional().describe('The key or person (oidc:SUBJECT) that owns the connection')

export const clientFields = {
  clientId: z.string().min(1).max(2000).describe("The OAuth client's ID"),
  clientSecret: z
    .string()
    .min(1)
    .max(8000)
    .optional()
    .describe("The OAuth client's secret. It is stored encrypted"),
}

export const CONNECTION_ENDPOINTS: DocumentedEndpoint[] = [
  documented({
    id: 'listConnections',
    method: 'GET',
    path: '/connections',
    summary: 'List the accounts that are connected to sources, without their tokens',
    command: 'connections',
    input: z.strictObject({ source: z.string().optional().describe('Only this source'), key: ownerField }),
    run: async ({ workspace, input: { source, key } }) => ({
      connections: await listConnections(workspace, { source, owner: await ownerNamed(workspace, key) }),
    }),
  }),
  documented({
    id: 'makeConnectLink',
    method: 'POST',
    path: '/sources/{name}/connection',
    summary: 'Create a link that connects an account to a source in a browser',
    description:
      'With `key`, the link connects that key or person, and only they can use it. Without `key`, it connects the whole gateway, and only the admin who requested it can use it.',
    command: 'login',
    input: z.strictObject({ key: ownerField }),
    run: async ({ gateway, workspace, context, name, input }) =>
      connectLinkFor(gateway, context, name, await ownerNamed(workspace, input.key)),
  }),
  documented({
    id: 'removeConnection',
    method: 'DELETE',
    path: '/sources/{name}/connection',
    summary: 'Disconnect an account, and revoke its tokens at the provider',
    command: 'logout',
    input: z.strictObject({ key: ownerField }),
    run: async ({ workspace, name, input }) =>
      removeConnection(workspace, { source: name, owner: await ownerNamed(workspace, input.key) }),
  }),
  documented({
    id: 'setOAuthClient',
    method: 'PUT',
    path: '/sources/{name}/client',
    summary: "Store the OAuth client that you registered at a source's provider",
    command: 'login --client-only',
    input: z.strictObject(clientFields),
    run: ({ workspace, name, input: { clientId, clientSecret } }) =>
      saveClient(workspace, name, { id: clientId, secret: clientSecret }),
  }),
]
