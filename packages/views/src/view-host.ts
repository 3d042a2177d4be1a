/** What a view needs from the gateway. Views do no I/O of their own. */
import type { CallToolResult, CompleteRequest, Progress } from '@modelcontextprotocol/server'
import type { CatalogSearch, JsonObject, Resource, Signal, Source, Tool } from '@toolprism/catalog'
import type { ClientUser } from './client-user.ts'
import type { Pages } from './pages.ts'
import type { ScriptRequest } from './script-tool.ts'
import type { ViewPlan } from './view-plan.ts'

export interface CallOptions {
  signal: Signal
  onProgress?: ((progress: Progress) => void) | undefined
  /** The keys of the client's `_meta` that go on to an MCP server. */
  meta?: JsonObject | undefined
  /** Whom a server may ask. Only an MCP client has one. */
  user?: ClientUser | undefined
  /** Sends `tools/list_changed` on the call's own stream. */
  announceChange?: () => Promise<void>
}

export interface ToolCall extends Pick<CallOptions, 'signal' | 'onProgress' | 'meta' | 'user'> {
  tool: Tool
  arguments: JsonObject
  select?: string | undefined
}

/** A request for what an MCP server has beside tools, in the names that the gateway publishes. */
export type ContentRequest =
  | { method: 'prompts/get'; name: string; arguments?: Record<string, string> | undefined }
  | { method: 'resources/read'; uri: string }
  | ({ method: 'completion/complete' } & Pick<CompleteRequest['params'], 'ref' | 'argument' | 'context'>)

/** The tools that the searches of one session have added to its list. */
export interface ProgressiveSession {
  /** Their names, for a client that is listing. */
  list(): Promise<string[]>
  /** Resolves when the client has listed again, so that the tools are in its next model request. */
  add(names: string[], options: CallOptions): Promise<void>
}

/** For one caller. */
export interface ViewHost {
  principalId: string
  pages: Pages
  search: CatalogSearch
  /** Only in progressive mode, and only for a client that has a session. */
  session: ProgressiveSession | undefined
  /** A failure is a result with `isError`. */
  run(call: ToolCall): Promise<CallToolResult>
  /** Whether a call to this tool may send notifications or ask its user, and takes the request's `_meta`. */
  needsStream(tool: Tool): boolean
  /** A script that fails, or does not start, is a result with `isError`. */
  runScript(request: ScriptRequest, options: CallOptions): Promise<CallToolResult>
  readResult(request: JsonObject, options: CallOptions): Promise<CallToolResult>
  /** The server's answer, in the form of a tool's result. Throws if there is none. */
  ask(request: ContentRequest, options: CallOptions): Promise<CallToolResult>
  /** The stored ones, unless this caller has a connection to the server to itself. */
  resourcesOf(source: Source): Promise<Resource[]>
  /** For arguments that were given as text. Throws a `SyntaxError` if it is not JSON. */
  parseJson(text: string): Promise<unknown>
  /** Throws if the caller has listed or searched too often. */
  admitDiscovery(): void
  /** Throws if the query is too long. */
  checkQuery(query: string): void
  onSearch(query: string, results: string[]): void
  onPageRead(page: 'first of several' | 'later'): void
  onUnknownTool(name: string): void
}

export interface HostedPlan {
  readonly plan: ViewPlan
  readonly host: ViewHost
}
