/** A call made from the console, with the requests that it sent. */
import type { CallToolResult } from '@modelcontextprotocol/server'
import { type HttpRequest, type JsonObject, type SourceSettings, stringifyExact } from '@toolprism/catalog'
import { toolNamed } from '@toolprism/views'
import { isSecretName } from '../../credentials/secret-content.ts'
import type { ApiRequest } from '../api/endpoint.ts'
import { CONSOLE_CLIENT } from './perspective.ts'

const HIDDEN = '[redacted]'
const MAX_BODY_LENGTH = 20_000
/** A shorter part of an address is a version or a region, and not a token. */
const MIN_TOKEN_LENGTH = 16

export interface SentRequest {
  method: string
  url: string
  headers: [string, string][]
  body: string
  /** How many bytes of the body are not shown. */
  omitted: number
}

export interface TestCall {
  requests: SentRequest[]
  /** What an MCP source was sent, as JSON text. */
  messages: string[]
  result: CallToolResult
  ms: number
}

export async function tryTool({
  gateway,
  context,
  name,
  input,
  signal,
}: ApiRequest<{ view: string; arguments: JsonObject }>): Promise<TestCall> {
  const sent: HttpRequest[] = []
  const messages: string[] = []
  const view = gateway.view({
    ...context,
    address: { path: input.view },
    client: CONSOLE_CLIENT,
    onRequest: (request) => sent.push(request),
    onToolCall: (params) => messages.push(stringifyExact({ method: 'tools/call', params })),
  })
  const { selection } = view.plan
  const tool = toolNamed(selection, name)
  const startedAt = Date.now()
  const result = await view.call(tool.name, input.arguments, { signal })
  const { settings } = selection.catalog.sourceOf(tool)
  const requests = sent.map((request) => shown(request, settings, context.caller.admin))
  return { requests, messages, result, ms: Date.now() - startedAt }
}

/** Stored credentials are hidden already. A source's settings may hold more, and only an admin may read those. */
function shown(request: HttpRequest, settings: SourceSettings, isAdmin: boolean): SentRequest {
  const { method, origin, target, body = Buffer.alloc(0) } = request
  const configured = Object.keys(settings.headers ?? {}).map((name) => name.toLowerCase())
  const headers = Object.entries(request.headers).map(([name, value]): [string, string] => [
    name,
    configured.includes(name) && (!isAdmin || isSecretName(name)) ? HIDDEN : value,
  ])
  return {
    method,
    url: origin + tokensIn(settings).reduce((text, token) => text.replaceAll(token, HIDDEN), target),
    headers,
    body: body.subarray(0, MAX_BODY_LENGTH).toString(),
    omitted: Math.max(0, body.length - MAX_BODY_LENGTH),
  }
}

/** Some APIs take their token as a part of the address. */
function tokensIn({ baseUrl, serverVariables = {} }: SourceSettings): string[] {
  const base = baseUrl ? new URL(baseUrl) : undefined
  const parts = [...`${base?.pathname}${base?.search}`.split(/[/?&=]/), ...Object.values(serverVariables)]
  return parts
    .filter((part) => part.length >= MIN_TOKEN_LENGTH)
    .flatMap((part) => [part, encodeURIComponent(part)])
}
