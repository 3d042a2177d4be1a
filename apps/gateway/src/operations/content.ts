/** Listing and reading the prompts and resources of MCP sources, for the command line and `/api`. */

import type { CallToolResult } from '@modelcontextprotocol/server'
import { type JsonObject, ToolprismError } from '@toolprism/catalog'
import { type ContentList, type ContentRequest, listContent } from '@toolprism/views'
import { z } from 'zod'
import { textIn } from '../calls/results/blocks.ts'
import type { Gateway } from '../gateway.ts'
import type { RequestContext } from '../request-context.ts'

export const promptArgumentsSchema = z.record(
  z.string(),
  z.string("must be text: a prompt's arguments have no other type"),
  'must be an object',
)

type Labels = { name: string; title?: string; description?: string }

/** The main fields of each list's entries. The import has checked them, and the store keeps them as plain JSON. */
interface ContentEntries {
  prompts: Labels & { arguments?: (Labels & { required?: boolean })[] }
  resources: Labels & { uri: string; mimeType?: string }
  resourceTemplates: Labels & { uriTemplate: string; mimeType?: string }
}

/** The entries of every page. `family` narrows the view, as in a route's query. */
export async function listAll<List extends ContentList>(
  gateway: Gateway,
  context: RequestContext,
  list: List,
  family: string | undefined,
): Promise<(JsonObject & ContentEntries[List])[]> {
  const view = await gateway.view({ ...context, address: { ...context.address, family } })
  const entries: JsonObject[] = []
  let cursor: string | undefined
  do {
    const page = await listContent(view, list, cursor)
    entries.push(...page.entries)
    cursor = page.nextCursor
  } while (cursor)
  return entries as (JsonObject & ContentEntries[List])[]
}

/** Throws also where the server answers with an error. */
export async function askServer(
  gateway: Gateway,
  context: RequestContext,
  request: ContentRequest,
  signal: AbortSignal,
): Promise<CallToolResult> {
  const result = await (await gateway.view(context)).host.ask(request, { signal })
  if (result.isError) throw new ToolprismError('upstream', result.content.map(textIn).join('\n'))
  return result
}
