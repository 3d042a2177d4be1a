import { z } from 'zod'
import { confirmSecrets, listSecrets, removeSecret, setSecret } from '../../operations/secrets.ts'
import { expectationSchema, writtenExpectationSchema } from '../../sources/changes/expectation.ts'
import { type DocumentedEndpoint, documented } from './endpoint.ts'

const secretTarget = {
  scheme: z
    .string()
    .optional()
    .describe('A security scheme of the document, or a general scheme such as bearer, basic or header:NAME'),
  key: z
    .string()
    .optional()
    .describe('The only key or person (oidc:SUBJECT) that uses the credential. By default it is shared'),
}

export const SECRET_ENDPOINTS: DocumentedEndpoint[] = [
  documented({
    id: 'listSecrets',
    method: 'GET',
    path: '/secrets',
    summary: 'List the stored credentials, without their values',
    command: 'secret list',
    run: async ({ workspace }) => ({ secrets: await listSecrets(workspace) }),
  }),
  documented({
    id: 'setSecret',
    method: 'PUT',
    path: '/sources/{name}/secret',
    summary: 'Store a credential for a source',
    command: 'secret set',
    input: z.strictObject({
      secret: z.string().describe('The credential, in the same form as for `secret set`'),
      ...secretTarget,
      expect: expectationSchema,
    }),
    run: ({ workspace, name, input: { secret, ...target } }) =>
      setSecret(workspace, { source: name, ...target }, secret, 'denied'),
  }),
  documented({
    id: 'removeSecret',
    method: 'DELETE',
    path: '/sources/{name}/secret',
    summary: "Remove a source's credential",
    command: 'secret remove',
    input: z.strictObject({ ...secretTarget, expect: writtenExpectationSchema }),
    run: ({ workspace, name, input }) => removeSecret(workspace, { source: name, ...input }),
  }),
  documented({
    id: 'confirmSecret',
    method: 'POST',
    path: '/sources/{name}/secret/confirm',
    summary: "Allow a source's credentials to be sent to its current addresses",
    command: 'secret confirm',
    input: z.strictObject({ expect: expectationSchema }),
    run: ({ workspace, name, input }) => confirmSecrets(workspace, name, input.expect),
  }),
]
