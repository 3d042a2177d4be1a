/** A call made from the console, with the requests that it sent, or a script. */

import type { CallToolResult } from '@modelcontextprotocol/server'
import {
  type Callable,
  type HttpRequest,
  type JsonObject,
  type Source,
  stringifyExact,
} from '@toolprism/catalog'
import { toolNamed } from '@toolprism/views'
import { linkForForm } from '../../calls/consent/consent-advice.ts'
import { isSecretArgumentOf } from '../../credentials/address-tokens.ts'
import { hiddenAddressParts } from '../../credentials/masked-values.ts'
import { REDACTED, redactText } from '../../credentials/redact.ts'
import { isSecretName } from '../../credentials/secret-names.ts'
import { callTool, runScript } from '../../operations/tools.ts'
import type { RequestContext } from '../../request-context.ts'
import type { ApiRequest } from '../api/endpoint.ts'
import { contextFrom } from './perspective.ts'

const MAX_BODY_LENGTH = 20_000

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
  /** Whether the caller has to connect an account of their own first. */
  needsOwnAccount: boolean
  ms: number
}

export type TestScript = Pick<TestCall, 'result' | 'ms'>

export async function tryScript(
  request: ApiRequest<{ view: string; code: string; writes: string[] }>,
): Promise<TestScript> {
  const { gateway, input, signal } = request
  const startedAt = performance.now()
  const result = await runScript(
    gateway,
    contextFrom(request),
    { code: input.code, writes: input.writes },
    signal,
  )
  return { result, ms: Math.round(performance.now() - startedAt) }
}

export async function tryTool(
  request: ApiRequest<{ view: string; arguments: JsonObject }>,
): Promise<TestCall> {
  const { gateway, name, input, signal } = request
  const sent: HttpRequest[] = []
  const messages: string[] = []
  const context: RequestContext = {
    ...contextFrom(request),
    onRequest: (httpRequest) => sent.push(httpRequest),
    onToolCall: (params) => messages.push(stringifyExact({ method: 'tools/call', params })),
  }
  const { selection } = (await gateway.view(context)).plan
  const tool = toolNamed(selection, name)
  const startedAt = performance.now()
  const result = await callTool(gateway, context, { name: tool.name, arguments: input.arguments }, signal)
  const source = selection.catalog.sourceOf(tool)
  const { admin } = context.caller
  const hidden = hiddenValues(await selection.catalog.callable(tool), source, admin)
  const requests = sent.map((httpRequest) => shown(httpRequest, source, admin, hidden))
  return {
    requests,
    messages: messages.map((text) => redactText(text, hidden)),
    result,
    needsOwnAccount: linkForForm(result)?.needed.isPersonal === true,
    ms: Math.round(performance.now() - startedAt),
  }
}

/** Only an admin may read the fixed values, and nobody those that are credentials. */
function hiddenValues({ presets }: Callable, { settings }: Source, isAdmin: boolean): string[] {
  const fixed = presets.fixed.flatMap((values) => Object.entries(values))
  return fixed
    .filter(([name, value]) => !isAdmin || isSecretArgumentOf(settings, name, value))
    .map(([, value]) => value)
}

/** Stored credentials are hidden already. A source's settings may hold more, and only an admin may read those. */
function shown(request: HttpRequest, source: Source, isAdmin: boolean, hidden: string[]): SentRequest {
  const { method, origin, target, body = Buffer.alloc(0) } = request
  const configured = Object.keys(source.settings.headers ?? {}).map((name) => name.toLowerCase())
  const headers = Object.entries(request.headers).map(([name, value]): [string, string] => [
    name,
    configured.includes(name) && (!isAdmin || isSecretName(name)) ? REDACTED : redactText(value, hidden),
  ])
  return {
    method,
    url: origin + redactText(target, [...hiddenAddressParts(source), ...hidden]),
    headers,
    // A value may lie across the cut.
    body: redactText(body.subarray(0, 2 * MAX_BODY_LENGTH).toString(), hidden).slice(0, MAX_BODY_LENGTH),
    omitted: Math.max(0, body.length - MAX_BODY_LENGTH),
  }
}
