import { z } from 'zod'
import { confirmSecrets, listSecrets, removeSecret, setSecret } from '../../operations/secrets.ts'
import { expectationSchema, writtenExpectationSchema } from '../../sources/changes/expectation.ts'
import { type DocumentedEndpoint, documented } from './endpoint.ts'

const secretTarget = {
  scheme: z
    .string()
    .optional()
    .describe("One of the document's schemes, or bearer, basic, oauth2, header:NAME, query:NAME"),
  key: z.string().optional().describe('The one key, or person as oidc:SUBJECT, that uses this credential'),
}

export const SECRET_ENDPOINTS: DocumentedEndpoint[] = [
  documented({
    id: 'listSecrets',
    method: 'GET',
    path: '/secrets',
    summary: 'List the stored credentials, without their values',
    run: async ({ workspace }) => ({ secrets: await listSecrets(workspace) }),
  }),
  documented({
    id: 'setSecret',
    method: 'PUT',
    path: '/sources/{name}/secret',
    summary: 'Store a credential for a source',
    input: z.strictObject({ secret: z.string(), ...secretTarget, expect: expectationSchema }),
    run: ({ workspace, name, input: { secret, ...target } }) =>
      setSecret(workspace, { source: name, ...target }, secret, 'denied'),
  }),
  documented({
    id: 'removeSecret',
    method: 'DELETE',
    path: '/sources/{name}/secret',
    summary: "Remove a source's credential",
    input: z.strictObject({ ...secretTarget, expect: writtenExpectationSchema }),
    run: ({ workspace, name, input }) => removeSecret(workspace, { source: name, ...input }),
  }),
  documented({
    id: 'confirmSecret',
    method: 'POST',
    path: '/sources/{name}/secret/confirm',
    summary: "Let a source's credentials go to the origins that it has now",
    input: z.strictObject({ expect: expectationSchema }),
    run: ({ workspace, name, input }) => confirmSecrets(workspace, name, input.expect),
  }),
]
