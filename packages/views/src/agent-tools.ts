/** The tools that reach all the others, as they are listed, and the instructions of each mode. */
import type { Listing } from '@toolprism/catalog'
import { describeFamilies, exampleQueries } from './overview.ts'
import type { Selection } from './selection.ts'

export const ALWAYS_LOAD = { 'anthropic/alwaysLoad': true }
export const MAX_RESULTS = 25
const LOCAL_READ = { readOnlyHint: true, openWorldHint: false }

function listed(listing: Listing): string {
  return JSON.stringify({ ...listing, _meta: ALWAYS_LOAD })
}

function countOf({ tools }: Selection): string {
  return `${tools.length.toLocaleString('en-US')} API tool${tools.length === 1 ? '' : 's'}`
}

function searchTool(selection: Selection, then: string): string {
  return listed({
    name: 'search_tools',
    description:
      `Find one of ${countOf(selection)}. Name the platform, action and object, like ` +
      `${selection.derive(exampleQueries)}; leave out values. ${then} Families: ${describeFamilies(selection, 1400)}.`,
    inputSchema: {
      type: 'object',
      properties: {
        query: { type: 'string', description: 'Empty to browse' },
        family: { type: 'string', description: 'Only this family, or family/group' },
        limit: { type: 'integer', default: 5, maximum: MAX_RESULTS },
        offset: { type: 'integer' },
      },
      required: ['query'],
    },
    annotations: LOCAL_READ,
  })
}

export function agentTools(selection: Selection): string[] {
  const { isReadOnly } = selection
  return [
    searchTool(selection, 'Run it with call_tool.'),
    listed({
      name: 'get_tool',
      description: "Read a tool's description and input schema, when its signature is not enough.",
      inputSchema: {
        type: 'object',
        properties: {
          name: { type: 'string' },
          path: { type: 'string', description: 'Opens an abridged part, like items.price' },
        },
        required: ['name'],
      },
      annotations: LOCAL_READ,
    }),
    listed({
      name: 'call_tool',
      description: 'Run a tool that search_tools found.',
      inputSchema: {
        type: 'object',
        properties: {
          name: { type: 'string' },
          arguments: { type: 'object', additionalProperties: true },
          select: {
            type: 'string',
            description: 'JMESPath to trim a JSON reply, like items[].{id: id, name: name}',
          },
        },
        required: ['name'],
      },
      annotations: { readOnlyHint: isReadOnly, destructiveHint: !isReadOnly, openWorldHint: true },
    }),
  ]
}

export function progressiveTools(selection: Selection): string[] {
  return [searchTool(selection, 'What it finds is added to your tools: call it by its name.')]
}

function whatIsHere(selection: Selection): string {
  return `This server has ${countOf(selection)} for: ${describeFamilies(selection, 200)}.`
}

const HOW_TO_SEARCH =
  'Before you say that something cannot be done, ask search_tools, with a few words for the platform, action and object. If nothing fits, try other words.'

export const INSTRUCTIONS = {
  list: (selection: Selection): string => whatIsHere(selection),
  agent: (selection: Selection): string => `${whatIsHere(selection)} ${HOW_TO_SEARCH} Then use call_tool.`,
  progressive: (selection: Selection): string =>
    `${whatIsHere(selection)} ${HOW_TO_SEARCH} The tools that it finds join your list.`,
}
