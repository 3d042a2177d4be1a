/** Listing, searching, showing and calling tools, and running scripts, for the command line, `/api` and the console. */

import type { CallToolResult } from '@modelcontextprotocol/server'
import type { Catalog, JsonObject, Tool } from '@toolprism/catalog'
import {
  describeTool,
  type FoundTools,
  findTools,
  parseArguments,
  type ScriptRequest,
  Selection,
  scriptArguments,
  splitNames,
  type ToolDescription,
  type ToolQuery,
  toolNamed,
} from '@toolprism/views'
import type { Gateway } from '../gateway.ts'
import type { RequestContext } from '../request-context.ts'

export interface ToolRow extends Pick<Tool, 'name' | 'source' | 'family' | 'group'> {
  original: string | null
  method: string | null
  path: string | null
}

export function toolRow({ name, source, family, group, original, method, path }: Tool): ToolRow {
  return {
    name,
    source,
    family,
    group,
    original: original || null,
    method: method || null,
    path: path || null,
  }
}

/** `family` is one or more names between commas, each a family or `family/group`. */
export function selectFamilies(catalog: Catalog, family: string | undefined): Selection {
  return Selection.of(catalog, []).narrowedToNames(splitNames(family))
}

/** The ranking that agents get. Unlike `search_tools`, it teaches the ranking nothing. */
export async function searchTools(
  gateway: Gateway,
  context: RequestContext,
  query: ToolQuery,
): Promise<FoundTools> {
  return findTools(await gateway.view(context), query)
}

export interface ShownTool {
  tool: Tool
  /** Its entry in `tools/list`, as JSON text. */
  listing: string
  /** What `get_tool` answers. */
  definition: ToolDescription
}

/** `path` opens an abridged part of the schema, such as `items.price`. */
export async function showTool(
  gateway: Gateway,
  context: RequestContext,
  name: string,
  path = '',
): Promise<ShownTool> {
  const { plan } = await gateway.view(context)
  const tool = toolNamed(plan.selection, name)
  const [listing = ''] = await plan.selection.catalog.listingTexts([tool])
  return { tool, listing, definition: await describeTool(plan, tool, path) }
}

export interface CallInput {
  name: string
  /** An object, or its JSON text. */
  arguments?: JsonObject | string | undefined
  select?: string | undefined
}

/** As `call_tool` does it: every failure is a result with `isError`. */
export async function callTool(
  gateway: Gateway,
  context: RequestContext,
  request: CallInput,
  signal: AbortSignal,
): Promise<CallToolResult> {
  return (await gateway.view(context)).call('call_tool', { ...request }, { signal })
}

/** As `run_script` does it: a script that is refused or fails is a result with `isError`. */
export async function runScript(
  gateway: Gateway,
  context: RequestContext,
  request: ScriptRequest,
  signal: AbortSignal,
): Promise<CallToolResult> {
  const { host } = await gateway.view(context)
  return host.runScript(parseArguments(scriptArguments, request), { signal })
}
