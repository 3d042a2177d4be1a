/**
 * Many servers write `null` for a field that is not set, or for a list that is empty. The SDK would refuse the whole
 * message, so such fields are mended before it reads one. Nulls in data, schemas and `_meta` stay.
 */

import { asObject, isObject, type JsonObject } from '@toolprism/catalog/values'
import { inFormOfResult } from './task-messages.ts'

const DATA_MEMBERS = new Set(['structuredContent', 'inputSchema', 'outputSchema', 'data'])
const REQUIRED_LISTS = new Set([
  'content',
  'contents',
  'messages',
  'tools',
  'prompts',
  'resources',
  'resourceTemplates',
])
const PROTOCOL_META = 'io.modelcontextprotocol/'
/** Deeper than any of the protocol's own fields. */
const MAX_DEPTH = 12

/** Gives the id of the request that a message answers, where the transport knows it. */
export type RequestId = () => unknown

/** Changes the message in place. */
export function tidyMessage(message: unknown, requestId?: RequestId): void {
  if (!isObject(message)) return
  if (message.result === null && !message.error && !message.method) message.result = {}
  if (isObject(message.result)) message.result = filled(inFormOfResult(message.result))
  dropNulls(message, 0)
  if (isObject(message.error)) {
    message.error.message ??= ''
    // Without an id, its request would wait out the timeout.
    message.id ??= requestId?.()
  }
}

/** Gives the fields that the protocol requires an empty value. */
function filled(result: JsonObject): JsonObject {
  for (const name of REQUIRED_LISTS) if (result[name] === null) result[name] = []
  if (isObject(result.completion)) result.completion.values ??= []
  if (result.protocolVersion === undefined) return result
  const info = asObject(result.serverInfo)
  const serverInfo = { ...info, name: info.name ?? '', version: info.version ?? '' }
  return { ...result, serverInfo, capabilities: result.capabilities ?? {} }
}

function dropNulls(value: unknown, depth: number): void {
  if (depth > MAX_DEPTH) return
  if (Array.isArray(value)) for (const item of value) dropNulls(item, depth + 1)
  if (!isObject(value)) return
  if (value.type === 'text' && value.text === null) value.text = ''
  for (const [name, member] of Object.entries(value)) {
    if (member === null) delete value[name]
    else if (name === '_meta') dropProtocolNulls(asObject(member), depth + 1)
    else if (!DATA_MEMBERS.has(name)) dropNulls(member, depth + 1)
  }
}

function dropProtocolNulls(meta: JsonObject, depth: number): void {
  for (const [name, member] of Object.entries(meta)) {
    if (name !== 'progressToken' && !name.startsWith(PROTOCOL_META)) continue
    if (member === null) delete meta[name]
    else dropNulls(member, depth + 1)
  }
}
