import { z } from 'zod'
import { createKey, keyChangesSchema, newKeySchema, revokeKey, updateKey } from '../../operations/keys.ts'
import { listKeys } from '../../operations/list-keys.ts'
import { expectationSchema, writtenExpectationSchema } from '../../sources/changes/expectation.ts'
import { type DocumentedEndpoint, documented } from './endpoint.ts'

export const KEY_ENDPOINTS: DocumentedEndpoint[] = [
  documented({
    id: 'listKeys',
    method: 'GET',
    path: '/keys',
    summary: 'List the keys',
    command: 'key list',
    run: async ({ workspace }) => ({ keys: await listKeys(workspace) }),
  }),
  documented({
    id: 'createKey',
    method: 'POST',
    path: '/keys',
    summary: 'Create a key. Its token is shown only in this response',
    command: 'key create',
    input: newKeySchema,
    run: ({ workspace, input }) => createKey(workspace, input),
  }),
  documented({
    id: 'updateKey',
    method: 'PATCH',
    path: '/keys/{name}',
    summary: "Change a key's scope or limits. Its token stays the same",
    description: 'Fields that you omit stay unchanged, and null removes a field.',
    command: 'key set',
    input: keyChangesSchema.extend({ expect: expectationSchema }),
    run: ({ workspace, name, input: { expect, ...changes } }) => updateKey(workspace, name, changes, expect),
  }),
  documented({
    id: 'revokeKey',
    method: 'DELETE',
    path: '/keys/{name}',
    summary: 'Revoke a key',
    command: 'key revoke',
    input: z.strictObject({ expect: writtenExpectationSchema }),
    run: ({ workspace, name, input }) => revokeKey(workspace, name, input.expect),
  }),
]
