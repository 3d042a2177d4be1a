/** What the gateway reads of a JSON-RPC message before the SDK or the short path answers it. */

import {
  CLIENT_INFO_META_KEY,
  PROTOCOL_VERSION_META_KEY,
  ProtocolErrorCode,
} from '@modelcontextprotocol/server'
import {
  asObject,
  asString,
  countValues,
  isObject,
  type JsonObject,
  markNumbersAt,
  ToolprismError,
} from '@toolprism/catalog'
import type { Settings } from '../config/settings.ts'
import { MODERN_PROTOCOL_VERSION, SESSION_PROTOCOL_VERSIONS } from './short-path.ts'

/** The numbers among a tool's arguments keep their digits. Those of the protocol are plain. */
export const EXACT_PARTS = [['params', 'arguments']]
const ENVELOPE_DIVISOR = 100

/** The answer to a 2026 request in progressive mode. Naming only the 2025 versions makes a client fall back if it can. */
export const PROGRESSIVE_REFUSAL = {
  code: ProtocolErrorCode.UnsupportedProtocolVersion,
  message:
    `Protocol version ${MODERN_PROTOCOL_VERSION} forbids a list that grows by searching. ` +
    'Use /mcp/agent (for another view, ?mode=agent or --mode agent), or connect with a 2025 version.',
  data: { supported: [...SESSION_PROTOCOL_VERSIONS], requested: MODERN_PROTOCOL_VERSION },
}

export interface McpMessage {
  /** Undefined if the body is not JSON. */
  body: unknown
  id: string | number | null
  method: string
  params: JsonObject
  meta: JsonObject
  /** Whether it is in the form of protocol version 2026-07-28. */
  isModern: boolean
  client: { name: string; version: string } | undefined
}

export function describeMessage(body: unknown): McpMessage {
  const { id, method, params: given } = asObject(body)
  const params = asObject(given)
  const meta = asObject(params._meta)
  const info = method === 'initialize' ? params.clientInfo : meta[CLIENT_INFO_META_KEY]
  const short = (value: unknown): string => asString(value).slice(0, 64)
  return {
    body,
    id: typeof id === 'string' || typeof id === 'number' ? id : null,
    method: asString(method),
    params,
    meta,
    isModern: PROTOCOL_VERSION_META_KEY in meta,
    client: isObject(info) ? { name: short(info.name), version: short(info.version) } : undefined,
  }
}

/** A body is one message or a batch. */
export function messagesIn(body: unknown): unknown[] {
  return Array.isArray(body) ? body : [body]
}

/** For a line that the SDK parses itself. */
export function markArguments(text: string): string {
  return markNumbersAt(text, EXACT_PARTS)
}

/** The SDK checks all of a message but its arguments in one go, so that part must be small. */
export function checkMessageSize(
  body: unknown,
  values: number,
  settings: Pick<Settings, 'maxBatch' | 'maxValues'>,
): void {
  const messages = messagesIn(body)
  if (messages.length > settings.maxBatch)
    throw new ToolprismError('too_large', `A batch may have ${settings.maxBatch} messages (--max-batch).`)
  const limit = Math.floor(settings.maxValues / ENVELOPE_DIVISOR)
  if (values <= limit || countValues(messages.map(withoutArguments), limit) <= limit) return
  throw new ToolprismError(
    'too_large',
    `Apart from a tool's arguments, a request may have ${limit} values (a 100th of --max-values).`,
  )
}

function withoutArguments(message: unknown): unknown {
  if (!isObject(message) || message.method !== 'tools/call' || !isObject(message.params)) return message
  return { ...message, params: { ...message.params, arguments: undefined } }
}
