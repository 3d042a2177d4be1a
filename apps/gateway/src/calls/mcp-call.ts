import type { CallToolResult } from '@modelcontextprotocol/server'
import { asObject, isObject, jsonBytes, ToolprismError } from '@toolprism/catalog'
import type { McpConnections } from '../mcp-client/connections.ts'
import type { CallContext } from '../request-context.ts'
import { SourceError } from '../upstream/source-error.ts'
import { WRITE_CAUTION } from '../upstream/upstream.ts'
import type { CheckedCall, Sending } from './call.ts'
import type { ResultStore } from './results/result-store.ts'

type Block = CallToolResult['content'][number]

/** Calls to MCP sources. */
export class McpCalls {
  constructor(
    private readonly connections: McpConnections,
    private readonly results: ResultStore,
  ) {}

  prepare(call: CheckedCall, name: string, context: CallContext): Sending {
    const { traceparent } = context
    const params = {
      name,
      arguments: asObject(call.bound.body),
      ...(traceparent && { _meta: { traceparent } }),
    }
    return async (signal) => {
      const reply = await this.connections
        .use(
          { purpose: 'call', source: call.source, principalId: context.caller.id, signal },
          (connection, shared) => {
            context.onToolCall?.(params)
            return connection.call(params, signal, call.onProgress).catch((error) => {
              const hasTimedOut = signal.aborted && !call.signal.aborted
              if (hasTimedOut) void shared.probe()
              throw error
            })
          },
        )
        .catch((error) => Promise.reject(error instanceof SourceError ? explained(error, call) : error))
      return { bytes: jsonBytes(reply), result: await this.shape(reply, call, context) }
    }
  }

  /** A reply within the limits passes as it is. Otherwise its texts become one, cut like any other reply. */
  private async shape(
    reply: CallToolResult,
    call: CheckedCall,
    context: CallContext,
  ): Promise<CallToolResult> {
    const { structuredContent: data, isError } = reply
    const { resultLimit } = context.plan
    const tool = call.tool.name
    const select = isError ? undefined : call.select
    const json = data === undefined ? '' : JSON.stringify(data)
    const content = await Promise.all(reply.content.map((block) => this.withinLimit(block, tool, context)))
    // Some clients show only text, and others only structured content.
    if (json && !content.some(({ type }) => type === 'text')) content.push({ type: 'text', text: json })
    const text = content.flatMap((block) => textIn(block) ?? []).join('\n')
    const [textBytes, jsonSize] = [Buffer.byteLength(text), Buffer.byteLength(json)]
    const failed = isError && { isError }
    if (Math.max(textBytes, jsonSize) <= resultLimit && !(select && text)) {
      const structured = json && { structuredContent: isObject(data) ? data : { result: data } }
      return { content, ...structured, ...failed }
    }

    // A short text beside long data is only its caption.
    const isCaption = textBytes < resultLimit / 4
    const shown =
      json && select ? { text: json } : json && isCaption ? { text: json, lead: `${text}\n` } : { text }
    const mediaType = /^[{[]/.test(shown.text) ? 'application/json' : 'text/plain'
    const cut = await this.results.show({ tool, mediaType, select, ...shown }, context)
    return { content: [...cut.content, ...content.filter((block) => textIn(block) === undefined)], ...failed }
  }

  private async withinLimit(block: Block, tool: string, context: CallContext): Promise<Block> {
    const file = block.type === 'resource' ? block.resource : block
    const base64 = 'blob' in file ? file.blob : 'data' in file ? file.data : undefined
    if (typeof base64 !== 'string') return block
    const claimed = 'mimeType' in file ? String(file.mimeType) : ''
    const mediaType = /^[\w.+-]+\/[\w.+-]+/.exec(claimed)?.[0] ?? 'application/octet-stream'
    const instead = await this.results.linkIfLarge(
      { tool, mediaType, body: Buffer.from(base64, 'base64') },
      context,
    )
    return instead ? { type: 'text', text: instead } : block
  }
}

/** What a model would read of a block. Undefined for a file. */
function textIn(block: Block): string | undefined {
  if (block.type === 'text') return block.text
  if (block.type === 'resource_link') return JSON.stringify(block)
  return block.type === 'resource' && 'text' in block.resource ? block.resource.text : undefined
}

function explained(failure: SourceError, { source, tool }: CheckedCall): ToolprismError {
  const mayHaveRun = failure.delivery === 'unknown' && !tool.readOnly
  const advice = mayHaveRun
    ? `\n${WRITE_CAUTION}`
    : failure.state === 'unreachable'
      ? '\nTry again later.'
      : ''
  return new ToolprismError(
    'upstream',
    `The MCP server ${source.name} gave no result. ${failure.message}${advice}`,
  )
}
