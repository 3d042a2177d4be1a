/** Replaces secrets in what an upstream sends back, in any ordinary encoding. */

import {
  digitsOf,
  isJsonNumber,
  isObject,
  JSON_MEDIA,
  type JsonObject,
  mapValues,
  isJson as parsesAsJson,
} from '@toolprism/catalog/values'
import type { HttpResponse } from '../upstream/upstream.ts'
import { type Pattern, patternsOf, quickSearchFor } from './secret-forms.ts'

export const REDACTED = '[redacted]'
/** Members that hold someone's data. Any other number belongs to MCP or to JSON Schema, and must stay a number. */
const DATA_MEMBERS = new Set([
  'structuredContent',
  '_meta',
  'default',
  'const',
  'enum',
  'example',
  'examples',
])
/** Also as its UTF-8 bytes, since bytes are searched as Latin-1 text. */
const BYTE_ORDER_MARK = /^(?:\ufeff|\xef\xbb\xbf)/
const ESCAPE_QUOTE_OR_REDACTED = /\\.|"|-?\[redacted\]/g

type Redact = (text: string) => string

export function redactText(text: string, secrets: readonly string[]): string {
  return redactorFor(secrets)(text)
}

/** A copy of an MCP message in which no string, no member's name and no number in its data holds a secret. */
export function redactJson<T>(value: T, secrets: readonly string[]): T {
  if (secrets.length === 0) return value
  const redact = redactorFor(secrets)
  const copy = (member: unknown, isData: boolean): unknown => {
    if (isJsonNumber(member)) return isData && redact(digitsOf(member)).includes(REDACTED) ? REDACTED : member
    if (typeof member === 'string') return redact(member)
    if (Array.isArray(member)) return member.map((item) => copy(item, isData))
    if (!isObject(member)) return member
    const entries = Object.entries(member).map(([key, inner]) => [
      redact(key),
      isFileContent(member, key)
        ? redactBase64(String(inner), redact)
        : copy(inner, isData || DATA_MEMBERS.has(key)),
    ])
    return Object.fromEntries(entries)
  }
  return copy(value, false) as T
}

export function redactResponse(response: HttpResponse, secrets: readonly string[]): HttpResponse {
  if (secrets.length === 0) return response
  const declaresJson = JSON_MEDIA.test(response.headers['content-type'] ?? '')
  const body = redactBytes(response.body, redactorFor(secrets, declaresJson))
  return { ...redactHeaders(response, secrets), body }
}

/** Also in the URL that the response came from. */
export function redactHeaders(response: HttpResponse, secrets: readonly string[]): HttpResponse {
  if (secrets.length === 0) return response
  const redact = redactorFor(secrets)
  const headers = mapValues(response.headers, (value) => value && redact(value))
  return { status: response.status, headers, url: redact(response.url), body: response.body }
}

/** A text that was JSON is still JSON afterwards. */
function redactorFor(secrets: readonly string[], declaresJson = false): Redact {
  const mayHoldSecret = quickSearchFor(secrets)
  let patterns: Pattern[] | undefined
  const replace = (text: string, pattern: Pattern): string => pattern.replaceIn(text, REDACTED)
  return (text) => {
    if (!mayHoldSecret(text)) return text
    patterns ??= patternsOf(secrets)
    const redacted = patterns.reduce(replace, text)
    return redacted !== text && isJson(text, declaresJson) ? quoteRedactedValues(redacted) : redacted
  }
}

/** One value, or one on each line. A lone number counts only where JSON is declared. */
function isJson(text: string, declaresJson: boolean): boolean {
  const json = text.replace(BYTE_ORDER_MARK, '').trimStart()
  const [firstLine = ''] = json.split('\n', 1)
  return (declaresJson || /^[[{]/.test(json)) && (parsesAsJson(firstLine) || parsesAsJson(json))
}

/** What replaced a number stands outside any string, and must become one. */
function quoteRedactedValues(json: string): string {
  let isInString = false
  return json.replace(ESCAPE_QUOTE_OR_REDACTED, (token) => {
    if (token === '"') isInString = !isInString
    return !isInString && token.endsWith(REDACTED) ? `"${REDACTED}"` : token
  })
}

function isFileContent(block: JsonObject, key: string): boolean {
  const isMedia = key === 'data' && (block.type === 'image' || block.type === 'audio')
  return (isMedia || (key === 'blob' && 'uri' in block)) && /^[A-Za-z\d+/=\s]*$/.test(String(block[key]))
}

/** It must stay base64, so its bytes are redacted and encoded again. */
function redactBase64(text: string, redact: Redact): string {
  const bytes = Buffer.from(text, 'base64')
  const redacted = redactBytes(bytes, redact)
  return redacted === bytes ? text : redacted.toString('base64')
}

/** UTF-16 is known by its zero bytes, because its label and its byte order mark may both be missing. */
function redactBytes(bytes: Buffer, redact: Redact): Buffer {
  const redacted = redactAs('latin1', bytes, redact)
  return redacted.includes(0) ? redactUtf16(redacted, redact) : redacted
}

/** In both byte orders. */
function redactUtf16(bytes: Buffer, redact: Redact): Buffer {
  const even = bytes.subarray(0, bytes.length - (bytes.length % 2))
  const swapped = Buffer.from(redactAs('utf16le', even, redact)).swap16()
  const redacted = redactAs('utf16le', swapped, redact).swap16()
  return redacted.equals(even) ? bytes : Buffer.concat([redacted, bytes.subarray(even.length)])
}

/** Both encodings turn any bytes into text and back without loss. */
function redactAs(encoding: 'latin1' | 'utf16le', bytes: Buffer, redact: Redact): Buffer {
  const text = bytes.toString(encoding)
  const redacted = redact(text)
  return redacted === text ? bytes : Buffer.from(redacted, encoding)
}
