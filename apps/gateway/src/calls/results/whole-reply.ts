/** A reply between its redaction and its shaping. It may cross between threads. */

import type { CallToolResult } from '@modelcontextprotocol/server'
import { parseExact } from '@toolprism/catalog/values'
import { asBuffer } from '../../workers/job.ts'

/** A long text stays in UTF-8 bytes, so that the serving thread never has to decode it. */
export type TextOrBytes = string | Uint8Array

export type ReplyBody =
  /** `charset` is given when the text's bytes in UTF-8 are not those that were sent. */
  | { type: 'text'; mediaType: string; text: TextOrBytes; charset?: string }
  | { type: 'file'; mediaType: string; bytes: Uint8Array }
  | { type: 'empty'; description: string }
  /** A large result is the bytes of its JSON. */
  | { type: 'mcp'; result: CallToolResult | Uint8Array }

export interface WholeReply {
  body: ReplyBody
  /** For a failure: what went wrong, and what to do about it. */
  problem?: string | undefined
  /** More for the caller to know, such as how to get the next page. */
  notes: string[]
}

export function asText(text: TextOrBytes): string {
  return typeof text === 'string' ? text : asBuffer(text).toString()
}

export function asBytes(text: TextOrBytes): Buffer {
  return typeof text === 'string' ? Buffer.from(text) : asBuffer(text)
}

export function readMcpResult(result: CallToolResult | Uint8Array): CallToolResult {
  return result instanceof Uint8Array ? parseExact(asText(result)) : result
}
