import { z } from 'zod'
import { promptResult, readResult } from '../../mcp-client/server-request.ts'
import { askServer, listAll, promptArgumentsSchema } from '../../operations/content.ts'
import { type DocumentedEndpoint, documented } from './endpoint.ts'

const listQuery = z.strictObject({
  family: z.string().optional().describe('Only these sources, separated by commas'),
})

export const CONTENT_ENDPOINTS: DocumentedEndpoint[] = [
  documented({
    id: 'listPrompts',
    method: 'GET',
    path: '/prompts',
    summary: 'List the prompts of MCP sources',
    command: 'prompts',
    input: listQuery,
    run: async ({ gateway, context, input }) => ({
      prompts: await listAll(gateway, context, 'prompts', input.family),
    }),
  }),
  documented({
    id: 'fillPrompt',
    method: 'POST',
    path: '/prompts/{name}/get',
    summary: 'Get the messages of a prompt',
    command: 'prompt',
    input: z.strictObject({ arguments: promptArgumentsSchema.optional().describe("The prompt's arguments") }),
    run: async ({ gateway, context, name, input, signal }) =>
      promptResult(await askServer(gateway, context, { method: 'prompts/get', name, ...input }, signal)),
  }),
  documented({
    id: 'listResources',
    method: 'GET',
    path: '/resources',
    summary: 'List the resources and resource templates of MCP sources',
    command: 'resources',
    input: listQuery,
    run: async ({ gateway, context, input }) => ({
      resources: await listAll(gateway, context, 'resources', input.family),
      resourceTemplates: await listAll(gateway, context, 'resourceTemplates', input.family),
    }),
  }),
  documented({
    id: 'readResource',
    method: 'POST',
    path: '/resources/read',
    summary: 'Read a resource of an MCP source',
    command: 'read',
    input: z.strictObject({ uri: z.string().min(1).describe("The resource's URI, as the list gives it") }),
    run: async ({ gateway, context, input, signal }) =>
      readResult(await askServer(gateway, context, { method: 'resources/read', ...input }, signal)),
  }),
]
