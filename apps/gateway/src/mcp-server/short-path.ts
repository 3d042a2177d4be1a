/**
 * Answers well-formed `tools/list` and `tools/call` requests without building an SDK server, which costs
 * several times the rest of a request. Whatever is in any way unusual is left to the SDK.
 */
import {
  type CallToolResult,
  CLIENT_CAPABILITIES_META_KEY,
  CLIENT_INFO_META_KEY,
  PROTOCOL_VERSION_META_KEY,
  SERVER_INFO_META_KEY,
  specTypeSchemas,
} from '@modelcontextprotocol/server'
import { asObject, isObject, type JsonObject, type Signal, stringifyExact } from '@toolprism/catalog'
import type { View } from '@toolprism/views'
import { LRUCache } from 'lru-cache'
import { approvalForForm } from '../calls/approvals/approval-needed.ts'
import { linkForForm } from '../calls/consent/consent-advice.ts'
import { encodeAnswer } from './encode-answer.ts'
import { protocolError, type ServerOptions } from './sdk-server.ts'

export const MODERN_PROTOCOL_VERSION = '2026-07-28'
export const SESSION_PROTOCOL_VERSIONS: readonly string[] = ['2025-11-25', '2025-06-18', '2025-03-26']
const ENVELOPE = [PROTOCOL_VERSION_META_KEY, CLIENT_INFO_META_KEY, CLIENT_CAPABILITIES_META_KEY]
/** A client sends the same envelope with every request, so the SDK's verdict on it is kept. */
const verdicts = new LRUCache<string, boolean>({ maxSize: 500_000, sizeCalculation: (_, key) => key.length })

type Header = (name: string) => string | undefined

interface PlainList {
  id: string | number
  isModern: boolean
  method: 'tools/list'
  cursor: string | undefined
}

export interface PlainCall extends Pick<PlainList, 'id' | 'isModern'> {
  method: 'tools/call'
  name: string
  arguments: JsonObject
  meta: JsonObject
  /** Then `answerStreamedCall` answers it. */
  needsStream: boolean
}

export type PlainRequest = PlainList | PlainCall

export function plainRequest(message: unknown, header: Header, view: View): PlainRequest | undefined {
  if (!isObject(message) || !hasOnly(message, ['jsonrpc', 'id', 'method', 'params'])) return undefined
  const { jsonrpc, id, method, params = {} } = message
  if (jsonrpc !== '2.0' || !isId(id) || !isObject(params)) return undefined
  if (!/^application\/json(; ?charset=utf-8)?$/.test(header('content-type') ?? '')) return undefined
  const isModern = header('mcp-protocol-version') === MODERN_PROTOCOL_VERSION
  if (!isPlainMeta(params._meta, isModern) || !hasRightHeaders(header, isModern, method)) return undefined

  const { cursor, name, arguments: given = {} } = params
  if (method === 'tools/list' && hasOnly(params, ['_meta', 'cursor'])) {
    return cursor === undefined || typeof cursor === 'string' ? { id, isModern, method, cursor } : undefined
  }
  if (method !== 'tools/call' || !hasOnly(params, ['_meta', 'name', 'arguments'])) return undefined
  if (typeof name !== 'string' || !/^\w+$/.test(name) || !isObject(given)) return undefined
  if (Object.hasOwn(given, '__proto__') || (isModern && header('mcp-name') !== name)) return undefined
  const meta = asObject(params._meta)
  const needsStream = view.needsStream(name, given, meta.progressToken !== undefined)
  return { id, isModern, method, name, arguments: given, meta, needsStream }
}

function isId(id: unknown): id is string | number {
  return typeof id === 'string' || Number.isSafeInteger(id)
}

function hasOnly(object: JsonObject, keys: readonly string[]): boolean {
  return Object.keys(object).every((key) => keys.includes(key))
}

function hasRightHeaders(header: Header, isModern: boolean, method: unknown): boolean {
  if (isModern) return header('mcp-method') === method
  const accept = header('accept') ?? ''
  const version = header('mcp-protocol-version')
  const isKnown = version === undefined || SESSION_PROTOCOL_VERSIONS.includes(version)
  return isKnown && accept.includes('application/json') && accept.includes('text/event-stream')
}

function isPlainMeta(given: unknown, isModern: boolean): boolean {
  if (given !== undefined && !isObject(given)) return false
  const meta = asObject(given)
  if (meta.progressToken !== undefined && !isId(meta.progressToken)) return false
  const reserved = Object.keys(meta).filter((key) => key.startsWith('io.modelcontextprotocol/'))
  if (!isModern) return reserved.length === 0
  if (
    meta[PROTOCOL_VERSION_META_KEY] !== MODERN_PROTOCOL_VERSION ||
    reserved.some((key) => !ENVELOPE.includes(key))
  )
    return false

  const info = meta[CLIENT_INFO_META_KEY]
  const capabilities = meta[CLIENT_CAPABILITIES_META_KEY]
  const key = JSON.stringify({ info, capabilities })
  let verdict = verdicts.get(key)
  if (verdict === undefined) {
    const fits = (schema: 'Implementation' | 'ClientCapabilities', value: unknown): boolean =>
      !specTypeSchemas[schema]['~standard'].validate(value).issues
    verdict = (info === undefined || fits('Implementation', info)) && fits('ClientCapabilities', capabilities)
    verdicts.set(key, verdict)
  }
  return verdict
}

/**
 * The JSON-RPC answer, in pieces, so that a page's stored bytes are sent without being copied.
 * Or else a call's result that a form could change, for the SDK to go on with.
 */
export async function answerPlainly(
  request: PlainRequest,
  view: View,
  options: ServerOptions,
  signal: Signal,
): Promise<(string | Buffer)[] | CallToolResult> {
  const { id, isModern } = request
  const modern = isModern && { resultType: 'complete', _meta: { [SERVER_INFO_META_KEY]: options.info } }
  try {
    if (request.method === 'tools/call') {
      const result = await view.call(request.name, request.arguments, { signal })
      if (result.isError && (approvalForForm(result) || linkForForm(result))) return result
      return [encodeAnswer(Object.assign({}, result, modern), id)]
    }
    const { tools, nextCursor } = await view.list(request.cursor)
    // The stored bytes of the tools go between two texts, which together hold all the rest.
    const otherMembers = JSON.stringify({ nextCursor, ...modern, ...(isModern && options.cache) }).slice(
      1,
      -1,
    )
    const restOfResult = otherMembers === '' ? '}' : `,${otherMembers}}`
    return ['{"result":{"tools":', tools, `${restOfResult},"jsonrpc":"2.0","id":${JSON.stringify(id)}}`]
  } catch (error) {
    return [errorAnswer(id, error, options)]
  }
}

export function errorAnswer(id: PlainRequest['id'], error: unknown, options: ServerOptions): string {
  const { code, message, data } = protocolError(error, options)
  return stringifyExact({ jsonrpc: '2.0', id, error: { code, message, data } })
}
