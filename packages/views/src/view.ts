import { setTimeout as sleep } from 'node:timers/promises'
import type { CallToolResult, Progress } from '@modelcontextprotocol/server'
import {
  asObject,
  asString,
  type CatalogSearch,
  type JsonObject,
  stringifyExact,
  type Tool,
  ToolprismError,
} from '@toolprism/catalog'
import type { Store } from '@toolprism/catalog/store'
import { callArguments, getArguments, parseArguments, searchArguments } from './agent-arguments.ts'
import { ALWAYS_LOAD, agentTools, INSTRUCTIONS, progressiveTools } from './agent-tools.ts'
import { definedResults, describeTool, findTools, resultOf, toolNamed } from './find-tools.ts'
import { type Page, type Pages, pageOf } from './pages.ts'
import type { ViewPlan } from './view-plan.ts'

/** How long a search waits for a client to list again. One that never does pays this on each new find. */
const MAX_HOLD_MS = { known: 5000, unknown: 1500 }
const HOLD_POLL_MS = 20
const SETTLE_MS = 300

export interface ToolCall {
  tool: Tool
  arguments: JsonObject
  select?: string | undefined
  signal: AbortSignal
  onProgress?: ((progress: Progress) => void) | undefined
}

/** What a view needs done for one caller. */
export interface ViewHost {
  /** A failure is a result with `isError`. */
  run(call: ToolCall): Promise<CallToolResult>
  readResult(request: JsonObject): Promise<CallToolResult>
  /** Throws if the caller has listed or searched too often. */
  admitDiscovery(): void
  searched(query: string, results: string[]): void
  listed(page: 'first of several' | 'later'): void
  missed(name: string): void
}

export interface ViewServices {
  pages: Pages
  search: CatalogSearch
  sessions: Pick<Store['sessions'], 'found' | 'add' | 'markListed'>
  longestQuery: number
}

export interface Session {
  id: string
  principalId: string
}

export interface CallOptions extends Pick<ToolCall, 'signal' | 'onProgress'> {
  /** Sends `tools/list_changed` on the call's own stream. */
  announceChange?: () => Promise<void>
}

/** One caller's view of one revision: what it lists, and what a call on it does. */
export class View {
  constructor(
    readonly plan: ViewPlan,
    private readonly services: ViewServices,
    private readonly host: ViewHost,
    private readonly session?: Session,
  ) {}

  get instructions(): string {
    const { selection, mode, instructions } = this.plan
    return [instructions, selection.derive(INSTRUCTIONS[mode])].filter(Boolean).join('\n\n')
  }

  async list(cursor: string | undefined): Promise<Page> {
    const { selection, mode, pinned } = this.plan
    this.host.admitDiscovery()
    if (mode === 'list') {
      const page = await this.services.pages.page(selection, cursor)
      if (cursor || page.nextCursor) this.host.listed(cursor ? 'later' : 'first of several')
      return page
    }
    if (cursor) throw new ToolprismError('invalid', 'This list has one page. List again without a cursor.')
    const fixed = selection.derive(mode === 'agent' ? agentTools : progressiveTools)
    const pins = (await selection.catalog.listings(pinned)).map(([, listing]) =>
      JSON.stringify({ ...listing, _meta: ALWAYS_LOAD }),
    )
    return pageOf([...fixed, ...pins, ...(await this.foundListings())])
  }

  /** Whether the answer may need a stream of its own, or holds what only the SDK can put into each revision. */
  needsStream(name: string, given: JsonObject): boolean {
    if (name === 'search_tools') return this.plan.mode === 'progressive'
    const { selection } = this.plan
    const tool = selection.tool(
      (name === 'call_tool' ? asString(given.name) : name).replace(/^mcp__.*__/, ''),
    )
    return tool !== undefined && selection.catalog.sourceOf(tool).edition.kind === 'mcp'
  }

  /** Throws only for an unknown tool. The mode decides what is shown, never what may run. */
  async call(name: string, given: JsonObject, context: CallOptions): Promise<CallToolResult> {
    const { signal, onProgress } = context
    const own = this.ownTool(name, given, context)
    return (
      own?.catch(errorResult) ??
      this.host.run({ tool: this.find(name), arguments: given, signal, onProgress })
    )
  }

  private ownTool(
    name: string,
    given: JsonObject,
    context: CallOptions,
  ): Promise<CallToolResult> | undefined {
    if (name === 'search_tools') return this.search(given, context)
    if (name === 'get_tool') return this.get(given)
    if (name === 'call_tool') return this.callByName(given, context)
    return name === 'read_result' ? this.readResult(given) : undefined
  }

  private find(name: string): Tool {
    const tool = this.plan.selection.tool(name)
    if (tool) return tool
    this.host.admitDiscovery()
    try {
      return toolNamed(this.plan.selection, name)
    } catch (error) {
      this.host.missed(name)
      throw error
    }
  }

  private async search(given: JsonObject, context: CallOptions): Promise<CallToolResult> {
    const { selection, mode, resultLimit } = this.plan
    const { search, longestQuery } = this.services
    const query = parseArguments(searchArguments, given)
    this.host.admitDiscovery()
    if (query.query.length > longestQuery) {
      throw new ToolprismError(
        'too_large',
        `A query may have ${longestQuery} characters (--max-query). Use a few words.`,
      )
    }
    const { found, ...more } = await findTools(selection, search, query)
    const names = found.map(({ tool }) => tool.name)
    this.host.searched(query.query, names)
    if (mode !== 'progressive') return answer({ results: found.map(resultOf), ...more })
    await this.addToSession(names, context)
    return answer({ results: await definedResults(selection, found, resultLimit - 1000), ...more })
  }

  private async get(given: JsonObject): Promise<CallToolResult> {
    const { name, path } = parseArguments(getArguments, given)
    this.host.admitDiscovery()
    const { selection, resultLimit } = this.plan
    return answer(await describeTool(selection, toolNamed(selection, name), path ?? '', resultLimit))
  }

  private async readResult(given: JsonObject): Promise<CallToolResult> {
    this.host.admitDiscovery()
    return this.host.readResult(given)
  }

  private async callByName(given: JsonObject, { signal, onProgress }: CallOptions): Promise<CallToolResult> {
    const call = parseArguments(callArguments, given)
    const [values, select] = [asObject(call.arguments), call.select || undefined]
    if (call.name === 'read_result') return this.readResult(select ? { ...values, select } : values)
    return this.host.run({ tool: this.find(call.name), arguments: values, select, signal, onProgress })
  }

  private async foundListings(): Promise<string[]> {
    const { selection, mode, pinned } = this.plan
    if (mode !== 'progressive' || !this.session) return []
    const { tools, version, listed } = await this.services.sessions.found(this.session.id)
    const found = tools.flatMap((name) => selection.tool(name) ?? []).filter((tool) => !pinned.includes(tool))
    const listings = await selection.catalog.listingTexts(found)
    if (listed < version) await this.services.sessions.markListed(this.session.id, version)
    return listings
  }

  /** Holds the search's result until the client has listed again, or a found tool misses its next model request. */
  private async addToSession(names: string[], { announceChange, signal }: CallOptions): Promise<void> {
    const { sessions } = this.services
    const { pinned, profile } = this.plan
    const unlisted = names.filter((name) => !pinned.some((tool) => tool.name === name))
    const version = this.session && (await sessions.add(this.session.id, this.session.principalId, unlisted))
    if (!this.session || !version || !announceChange) return
    await announceChange()
    const deadline = Date.now() + MAX_HOLD_MS[profile?.refreshes ? 'known' : 'unknown']
    while (Date.now() < deadline && !signal.aborted) {
      await sleep(HOLD_POLL_MS)
      if ((await sessions.found(this.session.id)).listed >= version)
        return sleep(profile?.settleMs ?? SETTLE_MS)
    }
  }
}

function answer(value: object): CallToolResult {
  return { content: [{ type: 'text', text: stringifyExact(value) }] }
}

/** An expected failure as a result that the model can act on. */
export function errorResult(error: unknown): CallToolResult {
  if (!(error instanceof ToolprismError)) throw error
  return { content: [{ type: 'text', text: error.message }], isError: true }
}
