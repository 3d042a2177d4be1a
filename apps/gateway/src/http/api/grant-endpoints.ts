import { grantFilterSchema, listGrants, revokeGrant } from '../../operations/grants.ts'
import { type DocumentedEndpoint, documented } from './endpoint.ts'

/** The console has these too, for callers who are no admins. Each operation checks who asks. */
export const GRANT_ENDPOINTS: DocumentedEndpoint[] = [
  documented({
    id: 'listGrants',
    method: 'GET',
    path: '/grants',
    summary: 'List the clients that signed in with OAuth',
    command: 'grants list',
    input: grantFilterSchema,
    run: async ({ workspace, context, input }) => ({
      grants: await listGrants(workspace, context.caller, input),
    }),
  }),
  documented({
    id: 'revokeGrant',
    method: 'DELETE',
    path: '/grants/{name}',
    summary: 'Sign a client out',
    command: 'grants revoke',
    run: ({ workspace, context, name }) => revokeGrant(workspace, context.caller, name),
  }),
]
