import { MODES, mapValues, savedViewSchema } from '@toolprism/catalog'
import { splitNames } from '@toolprism/views'
import { z } from 'zod'
import { CLIENTS } from '../../operations/client-configurations.ts'
import { authSchema, connectClient, flattenSetup, viewAddressOf } from '../../operations/connect.ts'
import { listViews, removeView, replaceView, updateView } from '../../operations/saved-views.ts'
import { previewScope, scopeQuerySchema } from '../../operations/scope-preview.ts'
import { expectationSchema, writtenExpectationSchema } from '../../sources/changes/expectation.ts'
import { type DocumentedEndpoint, documented } from './endpoint.ts'

export const VIEW_ENDPOINTS: DocumentedEndpoint[] = [
  documented({
    id: 'listViews',
    method: 'GET',
    path: '/views',
    summary: 'List the saved views',
    command: 'view list',
    run: async ({ workspace }) => ({ views: await listViews(workspace) }),
  }),
  documented({
    id: 'saveView',
    method: 'PUT',
    path: '/views/{name}',
    summary: 'Create or replace a saved view',
    input: savedViewSchema.safeExtend({ expect: expectationSchema }),
    run: ({ workspace, name, input: { expect, ...view } }) => replaceView(workspace, name, view, expect),
  }),
  documented({
    id: 'updateView',
    method: 'PATCH',
    path: '/views/{name}',
    summary: 'Create or update a saved view',
    description: 'Fields that you omit stay unchanged, and null removes a field.',
    command: 'view set',
    input: z.strictObject({
      ...mapValues<z.ZodType, z.ZodType>(savedViewSchema.shape, (field) => field.nullish()),
      expect: expectationSchema,
    }),
    run: ({ workspace, name, input: { expect, ...changes } }) => updateView(workspace, name, changes, expect),
  }),
  documented({
    id: 'removeView',
    method: 'DELETE',
    path: '/views/{name}',
    summary: 'Remove a saved view',
    command: 'view remove',
    input: z.strictObject({ expect: writtenExpectationSchema }),
    run: ({ workspace, name, input }) => removeView(workspace, name, input.expect),
  }),
  documented({
    id: 'previewScope',
    method: 'POST',
    path: '/scope',
    summary: 'Preview the tools that a view or key with this scope would have',
    command: 'view preview',
    input: scopeQuerySchema,
    run: ({ workspace, input }) => previewScope(workspace, input),
  }),
]

export const CONNECT_ENDPOINT: DocumentedEndpoint = documented({
  id: 'connectClient',
  method: 'GET',
  path: '/connect',
  summary: 'Get the configuration for an MCP client, and its token cost',
  command: 'connect',
  input: z
    .strictObject({
      client: z.enum(CLIENTS.map(({ id }) => id)).describe('The MCP client'),
      family: z
        .string()
        .optional()
        .describe('Only these families or groups (family/group), separated by commas'),
      view: z.string().optional().describe('A saved view, instead of `family`'),
      mode: z.enum(MODES).optional().describe('How the client sees the tools'),
      auth: authSchema,
    })
    .refine(({ family, view }) => !family || !view, 'Give either family or view.'),
  run: async ({ gateway, context, input: { client, family, view, mode, auth } }) => {
    const address = viewAddressOf({ family: splitNames(family), view, mode })
    return flattenSetup(
      await connectClient(gateway, context, { client, address, auth, baseUrl: context.baseUrl ?? '' }),
    )
  },
})
