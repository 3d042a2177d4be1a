import { familyOverrideSchema, toolOverrideSchema } from '@toolprism/catalog'
import { listFamilies, MAX_RESULTS, requireTool, Selection, searchResults } from '@toolprism/views'
import { z } from 'zod'
import { withCommands } from '../../operations/doctor/command-advice.ts'
import { setDismissed } from '../../operations/doctor/dismissals.ts'
import { diagnose, doctorQuery } from '../../operations/doctor/doctor.ts'
import { labelledQuerySchema, scoreQueries } from '../../operations/doctor/labelled-queries.ts'
import { argumentChangesSchema, overrideFamily, overrideTool } from '../../operations/overrides.ts'
import { callTool, searchTools, selectFamilies, showTool, toolRow } from '../../operations/tools.ts'
import { expectationSchema } from '../../sources/changes/expectation.ts'
import { type DocumentedEndpoint, documented } from './endpoint.ts'

const family = z
  .string()
  .optional()
  .describe('Only these families or groups (family/group), separated by commas')

export const TOOL_ENDPOINTS: DocumentedEndpoint[] = [
  documented({
    id: 'listFamilies',
    method: 'GET',
    path: '/families',
    summary: 'List the families and their groups',
    command: 'families',
    run: async ({ gateway, context }) => ({
      families: listFamilies(Selection.of(gateway.catalog, []), context.baseUrl ?? ''),
    }),
  }),
  documented({
    id: 'setFamily',
    method: 'PATCH',
    path: '/families/{name}',
    summary: 'Set other names that search accepts for a family',
    command: 'family set',
    input: familyOverrideSchema,
    run: ({ workspace, name, input }) => overrideFamily(workspace, name, input),
  }),
  documented({
    id: 'listTools',
    method: 'GET',
    path: '/tools',
    summary: 'List the tools',
    command: 'tools',
    input: z.strictObject({
      family,
      offset: z.coerce.number().int().min(0).default(0).describe('The number of tools to skip'),
      limit: z.coerce.number().int().min(1).max(10_000).default(1000).describe('Maximum tools to return'),
    }),
    run: async ({ gateway, input: { family, offset, limit } }) => {
      const { tools } = selectFamilies(gateway.catalog, family)
      return { total: tools.length, tools: tools.slice(offset, offset + limit).map(toolRow) }
    },
  }),
  documented({
    id: 'readTool',
    method: 'GET',
    path: '/tools/{name}',
    summary: "Get a tool's description and input schema",
    command: 'show',
    input: z.strictObject({
      path: z
        .string()
        .max(2000)
        .default('')
        .describe('Get only this part of the schema, such as items.price'),
    }),
    run: async ({ gateway, context, name, input: { path } }) => {
      const { tool, definition } = await showTool(gateway, context, name, path)
      // `path` is the part that was opened, if one was, and else the document's path key, as in the list of tools.
      return { ...toolRow(tool), ...definition }
    },
  }),
  documented({
    id: 'setTool',
    method: 'PATCH',
    path: '/tools/{name}',
    summary: 'Customize or disable a tool',
    description: 'Fields that you omit stay unchanged. An empty value restores the original.',
    command: 'tool set',
    input: toolOverrideSchema.extend({
      description: z.string().optional().describe("Replaces the tool's description"),
      mark: toolOverrideSchema.shape.mark.or(z.literal('')).describe("Replaces the tool's annotation"),
      arguments: argumentChangesSchema,
      expect: expectationSchema,
    }),
    run: ({ workspace, name, input: { expect, ...changes } }) =>
      overrideTool(workspace, name, changes, expect),
  }),
  documented({
    id: 'runTool',
    method: 'POST',
    path: '/tools/{name}/call',
    summary: 'Call a tool',
    description: 'A call that fails still returns status 200, with `isError`.',
    command: 'call',
    input: z.strictObject({
      arguments: z.record(z.string(), z.unknown()).optional().describe("The tool's arguments"),
      select: z.string().optional().describe('A JMESPath expression that selects a part of a JSON response'),
    }),
    run: async ({ gateway, context, name, input, signal }) => {
      requireTool(await gateway.view(context), name)
      return callTool(gateway, context, { name, ...input }, signal)
    },
  }),
  documented({
    id: 'search',
    method: 'GET',
    path: '/search',
    summary: 'Search for tools',
    command: 'search',
    input: z.strictObject({
      query: z.string().describe('The task, in your own words. With an empty query, you browse'),
      family,
      limit: z.coerce.number().int().min(1).max(MAX_RESULTS).default(5).describe('Maximum results to return'),
      offset: z.coerce.number().int().min(0).optional().describe('The number of results to skip'),
    }),
    run: async ({ gateway, context, input }) => searchResults(await searchTools(gateway, context, input)),
  }),
  documented({
    id: 'doctor',
    method: 'GET',
    path: '/doctor',
    summary: 'Find problems that make tools hard to find or call',
    command: 'doctor',
    input: doctorQuery,
    run: async ({ gateway, input, signal }) => withCommands(await diagnose(gateway, input, signal)),
  }),
  documented({
    id: 'setFinding',
    method: 'PATCH',
    path: '/doctor/findings/{name}',
    summary: 'Dismiss or restore a finding',
    command: 'doctor --dismiss',
    input: z.strictObject({
      dismissed: z.boolean().describe('True dismisses the finding, and false restores it'),
    }),
    run: ({ workspace, name, input }) => setDismissed(workspace, name, input.dismissed),
  }),
  documented({
    id: 'scoreQueries',
    method: 'POST',
    path: '/doctor/score',
    summary: 'Measure search quality with labelled queries',
    command: 'doctor --queries',
    input: z.strictObject({
      queries: z
        .array(labelledQuerySchema)
        .min(1)
        .max(5000)
        .describe('The queries, each with the tools that it should find'),
    }),
    run: ({ gateway, input, signal }) => scoreQueries(gateway, input.queries, signal),
  }),
]
