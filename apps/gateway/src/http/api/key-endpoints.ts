import { z } from 'zod'
import { createKey, listKeys, newKeySchema, revokeKey } from '../../operations/keys.ts'
import { writtenExpectationSchema } from '../../sources/changes/expectation.ts'
import { type DocumentedEndpoint, documented } from './endpoint.ts'

export const KEY_ENDPOINTS: DocumentedEndpoint[] = [
  documented({
    id: 'listKeys',
    method: 'GET',
    path: '/keys',
    summary: 'List the keys',
    run: async ({ workspace }) => ({ keys: await listKeys(workspace) }),
  }),
  documented({
    id: 'createKey',
    method: 'POST',
    path: '/keys',
    summary: 'Create a key; the answer is the only place where it is shown',
    input: newKeySchema,
    run: ({ workspace, input }) => createKey(workspace, input),
  }),
  documented({
    id: 'revokeKey',
    method: 'DELETE',
    path: '/keys/{name}',
    summary: 'Revoke a key',
    input: z.strictObject({ expect: writtenExpectationSchema }),
    run: ({ workspace, name, input }) => revokeKey(workspace, name, input.expect),
  }),
]
