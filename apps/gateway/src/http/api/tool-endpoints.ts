import { familyOverrideSchema, savedViewSchema, toolOverrideSchema } from '@toolprism/catalog'
import { describeTool, findTools, listFamilies, resultOf, Selection, toolNamed } from '@toolprism/views'
import { z } from 'zod'
import { diagnose } from '../../operations/doctor/doctor.ts'
import { labelledQuerySchema, scoreQueries } from '../../operations/doctor/labelled-queries.ts'
import { forgetLessons, listLessons } from '../../operations/lessons.ts'
import { overrideFamily, overrideTool } from '../../operations/overrides.ts'
import { listViews, removeView, saveView } from '../../operations/saved-views.ts'
import { toolRow, toolsIn } from '../../operations/tools.ts'
import { type Endpoint, endpoint } from './endpoint.ts'

const family = z.string().optional().describe('Only these families or family/group, separated by commas')
const lessonQuery = z.strictObject({ tool: z.string().optional(), key: z.string().optional() })

export const TOOL_ENDPOINTS: Endpoint[] = [
  endpoint({
    id: 'listFamilies',
    method: 'GET',
    path: '/families',
    summary: 'List the families and their groups',
    run: async ({ gateway, context }) => ({
      families: listFamilies(Selection.of(gateway.catalog(), []), context.baseUrl ?? ''),
    }),
  }),
  endpoint({
    id: 'setFamily',
    method: 'PATCH',
    path: '/families/{name}',
    summary: 'Set the aliases of a family',
    input: familyOverrideSchema,
    run: ({ workspace, name, input }) => overrideFamily(workspace, name, input),
  }),
  endpoint({
    id: 'listTools',
    method: 'GET',
    path: '/tools',
    summary: 'List tools by name',
    input: z.strictObject({
      family,
      offset: z.coerce.number().int().min(0).default(0),
      limit: z.coerce.number().int().min(1).max(10_000).default(1000),
    }),
    run: async ({ gateway, input: { family, offset, limit } }) => {
      const tools = toolsIn(gateway.catalog(), family)
      return { total: tools.length, tools: tools.slice(offset, offset + limit).map(toolRow) }
    },
  }),
  endpoint({
    id: 'readTool',
    method: 'GET',
    path: '/tools/{name}',
    summary: "Read a tool's definition",
    input: z.strictObject({
      path: z
        .string()
        .max(2000)
        .default('')
        .describe('Opens an abridged part of the schema, like items.price'),
    }),
    run: async ({ gateway, context, name, input: { path } }) => {
      const { selection, resultLimit } = gateway.view(context).plan
      const tool = toolNamed(selection, name)
      // Here `path` is the document's path key, as in the list of tools.
      return { ...(await describeTool(selection, tool, path, resultLimit)), ...toolRow(tool) }
    },
  }),
  endpoint({
    id: 'setTool',
    method: 'PATCH',
    path: '/tools/{name}',
    summary: "Set a tool's keywords or description, or disable it; an empty value removes the override",
    input: toolOverrideSchema.extend({ description: z.string().optional() }),
    run: ({ workspace, name, input }) => overrideTool(workspace, name, input),
  }),
  endpoint({
    id: 'runTool',
    method: 'POST',
    path: '/tools/{name}/call',
    summary: 'Call a tool',
    input: z.strictObject({
      arguments: z.record(z.string(), z.unknown()).optional(),
      select: z.string().optional(),
    }),
    run: ({ gateway, context, name, input, signal }) =>
      gateway.view(context).call('call_tool', { name, ...input }, { signal }),
  }),
  endpoint({
    id: 'search',
    method: 'GET',
    path: '/search',
    summary: 'Search for tools',
    input: z.strictObject({
      query: z.string().max(2000),
      family,
      limit: z.coerce.number().int().min(1).max(25).default(5),
    }),
    run: async ({ gateway, input }) => {
      const { found, ...more } = await findTools(Selection.of(gateway.catalog(), []), gateway.search, input)
      return { results: found.map(resultOf), ...more }
    },
  }),
  endpoint({
    id: 'doctor',
    method: 'GET',
    path: '/doctor',
    summary: 'Report what keeps tools from being found or called',
    input: z.strictObject({ family, limit: z.coerce.number().int().min(1).default(20) }),
    run: ({ workspace, gateway, input, signal }) => diagnose(workspace, gateway.search, input, signal),
  }),
  endpoint({
    id: 'scoreQueries',
    method: 'POST',
    path: '/doctor/score',
    summary: 'Score search on labelled queries',
    input: z.strictObject({ queries: z.array(labelledQuerySchema).min(1).max(5000) }),
    run: ({ gateway, input, signal }) =>
      scoreQueries(gateway.catalog(), gateway.search, input.queries, signal),
  }),
  endpoint({
    id: 'listViews',
    method: 'GET',
    path: '/views',
    summary: 'List the saved views',
    run: async ({ workspace }) => ({ views: await listViews(workspace) }),
  }),
  endpoint({
    id: 'saveView',
    method: 'PUT',
    path: '/views/{name}',
    summary: 'Make or replace a saved view',
    input: savedViewSchema,
    run: ({ workspace, name, input }) => saveView(workspace, name, input),
  }),
  endpoint({
    id: 'removeView',
    method: 'DELETE',
    path: '/views/{name}',
    summary: 'Remove a saved view',
    run: ({ workspace, name }) => removeView(workspace, name),
  }),
  endpoint({
    id: 'listLessons',
    method: 'GET',
    path: '/learned',
    summary: 'List what search has learned from use',
    input: lessonQuery,
    run: async ({ workspace, input }) => ({ lessons: await listLessons(workspace, input) }),
  }),
  endpoint({
    id: 'forgetLessons',
    method: 'DELETE',
    path: '/learned',
    summary: 'Make search forget what it has learned',
    input: lessonQuery,
    run: ({ workspace, input }) => forgetLessons(workspace, input),
  }),
]
