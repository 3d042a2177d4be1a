import { familyOverrideSchema, MODES, savedViewSchema, toolOverrideSchema } from '@toolprism/catalog'
import { z } from 'zod'
import { FINDING_KINDS } from '../../../operations/doctor/finding.ts'
import { anyObject, component, flag, integer, text, texts } from './fields.ts'
import { sourceProblem, sourceState } from './source-responses.ts'

const listCost = {
  tools: integer('The number of tools'),
  tokens: integer('The estimated tokens to list all of these tools'),
}
const group = { name: text(), ...listCost, url: text('The MCP URL for these tools') }

const family = component('Family', 'The tools of one platform', {
  ...group,
  title: text(),
  description: text(),
  groups: z.array(z.object(group)),
})

const tool = component('Tool', 'A tool, without its description and schema', {
  name: text(),
  source: text(),
  family: text(),
  group: text(),
  original: text("The operation ID, or the MCP server's own name for the tool").nullable(),
  method: text('The HTTP method. Null for the tool of an MCP server').nullable(),
  path: text('The path in the OpenAPI document. Null for the tool of an MCP server').nullable(),
})

const annotations = component('ToolAnnotations', 'Hints about what a tool does, as MCP defines them', {
  title: text().optional(),
  readOnlyHint: flag().optional(),
  destructiveHint: flag().optional(),
  idempotentHint: flag().optional(),
  openWorldHint: flag().optional(),
})

const searchResult = component('SearchResult', 'A tool that a search found', {
  name: text(),
  family: text(),
  summary: text(),
  endpoint: text('The HTTP method and path, if the summary does not identify the tool').optional(),
  signature: text("The tool's arguments, on one line"),
  returns: text('The fields of the response. Only the first result has this').optional(),
})

const finding = component('Finding', 'A problem that the doctor found', {
  id: text(),
  kind: z.enum(FINDING_KINDS),
  subject: text('The source, rule, client, search or tool that has the problem'),
  problem: text('The problem, as the end of a sentence that starts with the subject'),
  advice: text('How to fix it'),
  dismissed: flag(),
  sources: texts('For `master_key`: the sources with data that cannot be decrypted').optional(),
  refusal: text('For `master_key`: why the key cannot be used at all').optional(),
  state: sourceState.optional().describe("For `source`: the source's state"),
  problems: z.array(sourceProblem).optional().describe("For `source`: the source's problems"),
  about: text("For `rule`: the rule's ID, its field, and the name that does not exist").optional(),
  key: text('For `first_page_only`: the key that the client used').optional(),
  view: text('For `first_page_only`: the route that the client used').optional(),
  firstResult: text('For `search_without_call`: the first tool that the search found').optional(),
  others: texts('For `near_duplicate`: the similar tools').optional(),
})

const view = component('View', 'A saved view', {
  name: text(),
  ...savedViewSchema.shape,
  version: text('Changes whenever a field of the view changes'),
  url: text("The view's MCP route, without the gateway's address"),
  ...listCost,
  warnings: texts(),
})

export const TOOL_RESPONSES = {
  listFamilies: z.object({ families: z.array(family) }),
  setFamily: z.object(familyOverrideSchema.shape),
  listTools: z.object({ total: integer('The number of tools on all pages'), tools: z.array(tool) }),
  readTool: tool.extend({
    path: text(
      'The `path` of the request if you gave one, or else the path in the OpenAPI document',
    ).nullable(),
    title: text().optional(),
    description: text().optional(),
    inputSchema: anyObject('The JSON Schema of the arguments'),
    annotations: annotations.optional(),
    _meta: anyObject("The MCP server's own metadata").optional(),
    endpoint: text('The HTTP method and path').optional(),
    limits: text('How the rules limit calls to this tool').optional(),
    returns: text('The names and types of the fields of the response').optional(),
    serverInstructions: text("The instructions of the tool's MCP server").optional(),
    note: text('Lists the parts of the schema that are shortened').optional(),
  }),
  setTool: z.object(toolOverrideSchema.shape),

  search: z.object({
    results: z.array(searchResult),
    total: integer('With an empty query: the number of tools to browse').optional(),
    unmatched: texts('The words of the query that no result contains').optional(),
    families: z
      .array(z.object({ name: text(), title: text(), tools: listCost.tools }))
      .optional()
      .describe('Families that match the query but have no result. With an empty query, all families'),
    suggestions: z
      .object({ families: texts(), spellings: texts() })
      .optional()
      .describe('What to try when there are no results'),
    hint: text('Advice for the next search').optional(),
  }),
  doctor: z.object({
    findings: z.array(finding),
    counts: z
      .record(z.string(), integer())
      .describe('The number of findings of each kind, including those over `limit`'),
    tools: integer('The number of checked tools'),
    searched: integer('The number of tools that were searched for by their own summary'),
  }),
  setFinding: z.object({ id: text(), dismissed: flag() }),
  scoreQueries: z.object({
    queries: integer('The number of queries'),
    mrr: z.number().describe('The mean reciprocal rank within the first ten results'),
    hitAt1: z.number().describe('The share of queries whose first result is relevant'),
    hitAt5: z.number().describe('The share of queries with a relevant tool in the first five results'),
    misses: z
      .array(
        z.object({
          query: text(),
          rank: integer('The rank of the first relevant tool. Null if it is not in the first ten').nullable(),
          first: text('The first result').nullable(),
        }),
      )
      .describe('The queries whose first result is not relevant'),
    warnings: texts(),
  }),

  listViews: z.object({ views: z.array(view) }),
  saveView: view,
  updateView: view,
  removeView: z.object({ removed: text("The view's name") }),
  previewScope: z.object({
    ...listCost,
    writes: integer('The number of these tools that are not read-only'),
    toolsInCatalog: integer(),
    listed: z
      .array(z.object({ name: text(), summary: text(), readOnly: flag() }))
      .describe('The tools that match `filter`, up to `limit`'),
    matching: integer('The number of tools that match `filter`'),
    warnings: texts('Names in the scope that are not in the catalog'),
  }),
  connectClient: z.object({
    client: text(),
    url: text('The MCP URL for the client'),
    name: text("The server's name in the client's configuration"),
    keyVariable: text('The environment variable that the client reads the key from').optional(),
    asksForKey: flag('Whether the client asks its user for the key'),
    signsIn: flag('Whether the client signs in with OAuth, instead of using a key'),
    where: text('Which file to put `text` in, or that it is a command to run'),
    text: text('The configuration'),
    signInStep: text('How the user starts to sign in').optional(),
    mode: z.enum(MODES).exclude(['auto']).optional().describe('The mode that the client will get'),
    reason: text("Why the client gets a different mode from the route's own").optional(),
    profile: text('The client profile that matches the client').optional(),
    tools: integer('The number of tools that the client can use').optional(),
    listed: integer('The number of tools that the client sees at the start').optional(),
    tokens: integer('The estimated tokens that the client loads at the start').optional(),
    listTokens: integer('The estimated tokens to list all tools').optional(),
    nameTokens: integer(
      'The estimated tokens of the tool names, for a client that loads only names',
    ).optional(),
  }),
}
