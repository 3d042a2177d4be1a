/** What a view asks of the gateway for one request: to run calls and scripts, and to keep limits and records. */

import type { CallToolResult } from '@modelcontextprotocol/server'
import { type CatalogSearch, type Resource, type Source, ToolprismError } from '@toolprism/catalog'
import type { Store } from '@toolprism/catalog/store'
import {
  type CallOptions,
  type Pages,
  SCRIPTS_OFF,
  type ScriptRequest,
  type ToolCall,
  type View,
  type ViewHost,
} from '@toolprism/views'
import type { Learner } from './activity/learner.ts'
import type { Recorder } from './activity/recorder.ts'
import type { RateLimits } from './auth/rate-limits.ts'
import { failureResult } from './calls/approvals/approval-needed.ts'
import type { Approvals } from './calls/approvals/approvals.ts'
import type { CallRunner } from './calls/call-runner.ts'
import type { ContentRequests } from './calls/content/content-requests.ts'
import { presentReply } from './calls/present-reply.ts'
import { withLimitOf } from './calls/results/result-limit.ts'
import type { ResultStore } from './calls/results/result-store.ts'
import type { Log } from './config/log.ts'
import { checkQueryLength, measureRequest } from './config/request-limits.ts'
import type { Settings } from './config/settings.ts'
import type { McpConnections } from './mcp-client/connections.ts'
import type { ProgressiveSessions } from './progressive-session.ts'
import type { CallContext, RequestContext } from './request-context.ts'
import { kindOf } from './sources/kinds/source-kinds.ts'
import type { Capacity } from './workers/capacity.ts'

export interface ViewHostParts {
  /** The view of the revision that is served now. */
  viewOf(request: RequestContext): Promise<View>
  pages: Pages
  search: CatalogSearch
  progressive: ProgressiveSessions
  runner: CallRunner
  approvals: Approvals
  results: ResultStore
  content: ContentRequests
  editions: Store['editions']
  connections: McpConnections
  limits: RateLimits
  learner: Learner | undefined
  recorder: Recorder
  capacity: Capacity
  settings: Settings
  log: Log
}

export class ViewHosts {
  constructor(private readonly parts: ViewHostParts) {}

  hostFor(context: CallContext): ViewHost {
    const { caller, plan, sessionId } = context
    const { pages, search, progressive, results, content, limits, learner, recorder, settings } = this.parts
    const isProgressive = plan.mode === 'progressive' && sessionId !== undefined
    return {
      principalId: caller.principal.id,
      pages,
      search,
      session: isProgressive ? progressive.session(sessionId, context) : undefined,
      run: (call) => this.callAndPresent(call, context).catch(failureResult),
      needsStream: (tool) => kindOf(plan.selection.catalog.sourceOf(tool)).needsStream,
      runScript: (request, options) => this.runScript(request, context, options).catch(failureResult),
      readResult: (request, options) =>
        request.uri === undefined
          ? results.read(request, context, options.signal)
          : content.readForModel(request, context, options),
      ask: (request, options) => content.ask(request, context, options),
      resourcesOf: (source) => this.resourcesOf(source, caller.principal.id),
      parseJson: (text) => this.parseArguments(text, caller.principal.id),
      admitDiscovery: () => limits.admitDiscovery(caller),
      checkQuery: (query) => checkQueryLength(query, settings),
      onSearch: (query, results) => learner?.searched(caller.principal.id, query, results),
      onPageRead: (page) => recorder.listed(context, page === 'later'),
      onUnknownTool: (name) => recorder.calledUnknownTool(context, name),
    }
  }

  private async resourcesOf(source: Source, principalId: string): Promise<Resource[]> {
    const { connections, editions } = this.parts
    const own = await connections.ownResources(source, principalId)
    return own ?? (await editions.resources(source.editionId)) ?? []
  }

  private async callAndPresent(call: ToolCall, context: CallContext): Promise<CallToolResult> {
    const { runner, capacity, results, settings } = this.parts
    const replyRoom = capacity.replies.roomFor(context.caller.principal.id)
    try {
      const reply = await runner.execute(call, context, replyRoom)
      const shown = withLimitOf(context.plan.selection.catalog.sourceOf(call.tool), context)
      return await presentReply(reply, call, shown, { capacity, results, settings })
    } finally {
      replyRoom.close()
    }
  }

  private async runScript(
    request: ScriptRequest,
    context: CallContext,
    options: CallOptions,
  ): Promise<CallToolResult> {
    if (!context.plan.scripts) throw new ToolprismError('forbidden', SCRIPTS_OFF)
    const { runScript } = await import('./calls/scripts/script-runner.ts')
    const { viewOf, log, runner, approvals, recorder, results, capacity, settings } = this.parts
    return runScript(request, context, options, {
      viewOf,
      onError: (error) => log.error({ err: error, requestId: context.requestId }, 'a script failed'),
      runner,
      approvals,
      recorder,
      results,
      capacity,
      settings,
    })
  }

  /** The limits on a request have not seen the JSON inside its strings. */
  private async parseArguments(text: string, callerId: string): Promise<unknown> {
    const { thread } = this.parts.capacity
    await thread.run(callerId, () =>
      measureRequest(text, this.parts.settings, 'Nothing was sent. The JSON in arguments'),
    )
    return thread.parse(callerId, text, [[]])
  }
}
