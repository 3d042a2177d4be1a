import type { CallToolResult } from '@modelcontextprotocol/server'
import { type JsonObject, ToolprismError } from '@toolprism/catalog'
import { alwaysLoaded, builtInTool, listBuiltInTools } from './built-in-tools.ts'
import { type ContentOffer, contentOffer } from './content-lists.ts'
import { callImportedTool, importedToolNeedsStream } from './imported-tools.ts'
import { SERVED_MODES } from './modes.ts'
import { type Page, pageOf, withListings } from './pages.ts'
import { serverInstructions } from './server-instructions.ts'
import type { CallOptions, ViewHost } from './view-host.ts'
import type { ViewPlan } from './view-plan.ts'

/** What a client is told when it connects. */
export interface Introduction {
  instructions: string
  offer: ContentOffer
}

/** One caller's view of one revision: what it lists, and what a call on it does. */
export class View {
  constructor(
    readonly plan: ViewPlan,
    readonly host: ViewHost,
  ) {}

  get instructions(): string {
    const { selection, mode, instructions } = this.plan
    const ofMode = selection.derive(SERVED_MODES[mode].instructions)
    return [instructions, ofMode, serverInstructions(this.plan)].filter(Boolean).join('\n\n')
  }

  get introduction(): Introduction {
    return { instructions: this.instructions, offer: contentOffer(this.plan) }
  }

  async list(cursor: string | undefined): Promise<Page> {
    const { selection, mode, pinned } = this.plan
    const { builtInListings, runner } = SERVED_MODES[mode]
    this.host.admitDiscovery()
    if (!builtInListings) return this.listEveryTool(cursor)
    if (cursor) throw new ToolprismError('invalid', 'This list has one page. List again without a cursor.')
    const pins = (await selection.catalog.listings(pinned)).map(([, listing]) => alwaysLoaded(listing))
    return pageOf([
      ...selection.derive(builtInListings),
      ...listBuiltInTools(runner ? [runner] : [], this.plan),
      ...this.readResultListings(),
      ...pins,
      ...(await this.foundListings()),
    ])
  }

  /** Whether the answer may need a stream of its own, for notifications or questions. */
  needsStream(name: string, given: JsonObject, wantsProgress: boolean): boolean {
    const builtIn = builtInTool(this.plan, name)
    return builtIn
      ? builtIn.needsStream?.(this, given, wantsProgress) === true
      : importedToolNeedsStream(this, name)
  }

  /** Throws only for an unknown tool. The mode decides what is shown, never what may run. */
  async call(name: string, given: JsonObject, options: CallOptions): Promise<CallToolResult> {
    const builtIn = builtInTool(this.plan, name)
    if (builtIn) return builtIn.run(this, given, options).catch(errorResult)
    return callImportedTool(this, name, { arguments: given }, options)
  }

  private async listEveryTool(cursor: string | undefined): Promise<Page> {
    const page = await this.host.pages.page(this.plan.selection, cursor)
    if (cursor || page.nextCursor) this.host.onPageRead(cursor ? 'later' : 'first of several')
    // On the first page, because some clients read no other.
    return cursor ? page : withListings(page, this.readResultListings())
  }

  private readResultListings(): string[] {
    return this.plan.listsReadResult ? listBuiltInTools(['read_result'], this.plan) : []
  }

  private async foundListings(): Promise<string[]> {
    const { selection, pinned } = this.plan
    const names = (await this.host.session?.list()) ?? []
    const found = names.flatMap((name) => selection.tool(name) ?? []).filter((tool) => !pinned.includes(tool))
    return found.length > 0 ? selection.catalog.listingTexts(found) : []
  }
}

/** An expected failure as a result that the model can act on. */
export function errorResult(error: unknown): CallToolResult {
  if (!(error instanceof ToolprismError)) throw error
  return { content: [{ type: 'text', text: error.message }], isError: true }
}
