/** What `search_tools` and `get_tool` answer. */

import {
  didYouMean,
  type JsonObject,
  LISTED_SCHEMA_BYTES,
  type Listing,
  type SearchAnswer,
  type SearchRequest,
  shorten,
  type Tool,
  ToolprismError,
} from '@toolprism/catalog'
import { endpointOf, withUnclearSummaries } from './endpoints.ts'
import { describeFamilies, largestFirst } from './overview.ts'
import { withReplyFields } from './reply-fields.ts'
import { splitNames } from './scope.ts'
import { searchHint } from './search-hint.ts'
import type { Selection } from './selection.ts'
import { instructionsOf } from './server-instructions.ts'
import { SIGNATURE_LENGTH, signatureText } from './signature.ts'
import type { ViewHost } from './view-host.ts'
import type { ViewPlan } from './view-plan.ts'

const OPENED_SCHEMA_BYTES = 12_000
/** Each result before an offset is ranked too, so this bounds the work of one search. */
const MAX_OFFSET = 200
const FAMILIES_PER_PAGE = 50
const MAX_TITLE_LENGTH = 80

export interface ToolQuery {
  query: string
  family?: string | undefined
  limit: number
  offset?: number | undefined
}

export interface FoundTool {
  tool: Tool
  listing: Listing
  signature: string
  /** The names of the fields of its reply. Only a first result has them. */
  returns?: string
  /** Only where the summary does not tell the tool from others. */
  endpoint?: string | undefined
  /** The words of the query that it matched. */
  matched: string[]
}

export interface FoundFamily {
  name: string
  title: string
  tools: number
}

export interface FoundTools {
  found: FoundTool[]
  /** When browsing: how many tools there are. */
  total?: number
  /** The query's words that no result has. */
  unmatched?: string[]
  /** The platforms that the query names or describes, but that no result belongs to. With no query, a page of all. */
  families?: FoundFamily[]
  suggestions?: SearchAnswer['suggestions']
  hint?: string
}

export interface ToolDescription extends Partial<Omit<Listing, 'inputSchema' | 'icons'>> {
  icons: undefined
  inputSchema: JsonObject
  endpoint: string | undefined
  limits: string | undefined
  returns: string | undefined
  serverInstructions?: string
  path?: string
  note?: string
}

interface SearchableView {
  plan: Pick<ViewPlan, 'selection'>
  host: Pick<ViewHost, 'checkQuery' | 'search' | 'principalId'>
}

export async function findTools(view: SearchableView, request: ToolQuery): Promise<FoundTools> {
  const { query, limit, offset = 0 } = request
  view.host.checkQuery(query)
  const whole = view.plan.selection
  const names = splitNames(request.family?.toLowerCase())
  await requireFamilies(view, names)
  const selection = whole.narrowedToNames(names)
  if (query.trim() === '') {
    const isOneFamily = names.length > 0 || selection.families.size === 1
    return isOneFamily ? browseTools(selection, offset, limit) : browseFamilies(selection, offset)
  }

  if (offset > MAX_OFFSET) {
    throw new ToolprismError(
      'invalid',
      `With a query, offset may be ${MAX_OFFSET} at most. Use other words, or browse a family.`,
    )
  }
  const narrowing = names.length > 0 && {
    families: [...selection.families.keys()],
    narrowsTo: (name: string) => selection.tool(name) !== undefined,
  }
  const answer = await search(view, { query, limit, offset, ...narrowing })
  const { hits, unmatched, suggestions } = answer
  const tools = hits.flatMap(({ name }) => selection.tool(name) ?? [])
  if (tools.length === 0 && !suggestions) return { found: [], hint: 'There are no more results.' }
  const matched = new Map(hits.map((hit) => [hit.name, hit.matched]))
  const families = foundFamilies(whole, answer.families)
  const hint = searchHint(answer, selection, names)
  return {
    found: await withReplyFields(await foundTools(whole, tools, matched), whole.catalog),
    ...(unmatched.length > 0 && { unmatched }),
    ...(families.length > 0 && { families }),
    ...(suggestions && { suggestions }),
    ...(hint && { hint }),
  }
}

function search(
  { plan: { selection }, host }: SearchableView,
  request: Omit<SearchRequest, 'allows' | 'principalId'>,
): Promise<SearchAnswer> {
  const isEverything = selection.size === selection.catalog.tools.length
  const allows = isEverything ? undefined : (name: string) => selection.tool(name) !== undefined
  return host.search.search(selection.catalog, { ...request, allows, principalId: host.principalId })
}

/** A model often gives a platform's real name as its family. The error then names the families that go by it. */
async function requireFamilies(view: SearchableView, names: readonly string[]): Promise<void> {
  const { selection } = view.plan
  const unknown = names.map((name) => name.replace(/\/.*/s, '')).find((name) => !selection.families.has(name))
  if (unknown === undefined) return
  const typed = shorten(unknown, MAX_TITLE_LENGTH)
  const { families } = await search(view, { query: typed, limit: 0 })
  const named = foundFamilies(selection, families).map(({ name, title }) =>
    title === name ? name : `${name} (${title})`,
  )
  const advice =
    (named.length > 0
      ? ` Did you mean ${named.join(', ')}?`
      : didYouMean(typed, selection.families.keys())) ||
    ` Search without one, or choose from: ${describeFamilies(selection, 300)}.`
  throw new ToolprismError('not_found', `There is no family "${typed}".${advice}`)
}

function browseFamilies(selection: Selection, offset: number): FoundTools {
  const end = offset + FAMILIES_PER_PAGE
  const names = selection
    .derive(largestFirst)
    .slice(offset, end)
    .map(({ name }) => name)
  const hint =
    end < selection.families.size
      ? `There are ${selection.families.size} families. Search for one by its name or subject, or go on with offset ${end}.`
      : `Give a query, or a family to browse: ${describeFamilies(selection, 600)}.`
  return { found: [], ...(names.length > 0 && { families: foundFamilies(selection, names) }), hint }
}

async function browseTools(selection: Selection, offset: number, limit: number): Promise<FoundTools> {
  const total = selection.size
  const found = await foundTools(selection, selection.tools.slice(offset, offset + limit))
  if (offset + limit >= total) return { found, total }
  const groups = describeFamilies(selection, 600)
  return {
    found,
    total,
    hint: `Go on with offset ${offset + limit}, or browse a family/group of: ${groups}.`,
  }
}

async function foundTools(
  selection: Selection,
  tools: Tool[],
  matched?: Map<string, string[]>,
): Promise<FoundTool[]> {
  const { catalog } = selection
  const unclear = withUnclearSummaries(tools, selection)
  return (await catalog.listings(tools)).map(([tool, listing], at) => ({
    tool,
    listing,
    signature: signatureText(
      listing.inputSchema,
      catalog.sourceOf(tool).edition.sharedArguments,
      at === 0 ? SIGNATURE_LENGTH.first : SIGNATURE_LENGTH.other,
    ),
    endpoint: unclear.has(tool) ? endpointOf(tool) : undefined,
    matched: matched?.get(tool.name) ?? [],
  }))
}

/** The search index can be a revision behind, so it may name a family that has gone. */
function foundFamilies({ families, catalog }: Selection, names: readonly string[]): FoundFamily[] {
  return names.flatMap((name) => {
    const title = shorten(catalog.families.get(name)?.title ?? name, MAX_TITLE_LENGTH)
    const tools = families.get(name)?.tools
    return tools ? { name, title, tools } : []
  })
}

export async function describeTool(plan: ViewPlan, tool: Tool, path: string): Promise<ToolDescription> {
  const { selection, resultLimit, rules, ask } = plan
  const instructions = path ? '' : instructionsOf(plan, selection.catalog.sourceOf(tool))
  const [[, listing] = []] = await selection.catalog.listings([tool])
  const budget = path ? Math.min(OPENED_SCHEMA_BYTES, resultLimit - 3000) : LISTED_SCHEMA_BYTES
  const callable = await selection.catalog.callable(tool)
  const { schema, abridged } = callable.expandSchema(path, budget)
  const note = `These parts are abridged; give one as path to open it: ${shorten(abridged.join(', '), 600)}`
  return {
    ...listing,
    // They are for a client's menus, and of no use to a model.
    icons: undefined,
    inputSchema: schema,
    endpoint: endpointOf(tool),
    limits: path ? undefined : rules.limitsOf(tool, callable, ask),
    returns: path ? undefined : callable.operation.reply?.outline,
    ...(instructions && { serverInstructions: shorten(instructions, Math.floor(resultLimit / 2)) }),
    ...(path && { path }),
    ...(abridged.length > 0 && { note }),
  }
}
