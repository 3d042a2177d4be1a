/** Replaces secrets in what an upstream sends back, in any ordinary encoding. */

import { isObject, type JsonObject, mapValues } from '@toolprism/catalog'
import { LRUCache } from 'lru-cache'
import type { HttpResponse } from '../upstream/upstream.ts'
import { SecretPattern } from './secret-pattern.ts'

export const REDACTED = '[redacted]'
/** A shorter text would be found by chance, and replacing it would damage replies. */
const MIN_SECRET_LENGTH = 6
const MIN_ENCODED_LENGTH = 8

const patterns = new LRUCache<string, SecretPattern[]>({
  max: 2000,
  memoMethod: (secret) => [secret, ...wholeEncodings(secret)].map((text) => new SecretPattern(text)),
})

/** The secret as base64 and as hexadecimal. Inside longer base64 it may start at any of three positions. */
function wholeEncodings(secret: string): string[] {
  const bytes = Buffer.from(secret)
  const base64 = [0, 1, 2].flatMap((skipped) => {
    const wholeGroups = bytes.subarray(skipped, bytes.length - ((bytes.length - skipped) % 3))
    return [wholeGroups.toString('base64'), wholeGroups.toString('base64url')]
  })
  const hex = bytes.toString('hex')
  const encodings = new Set([bytes.toString('base64'), ...base64, hex, hex.toUpperCase()])
  return [...encodings].filter((text) => text.length >= MIN_ENCODED_LENGTH)
}

export function redactText(text: string, secrets: readonly string[]): string {
  if (text.length < MIN_SECRET_LENGTH) return text
  let result = text
  // The longest first, since one secret may be a part of another.
  for (const secret of secrets.toSorted((a, b) => b.length - a.length)) {
    if (secret.length < MIN_SECRET_LENGTH) continue
    result = result.replaceAll(secret, REDACTED)
    for (const pattern of patterns.memo(secret)) result = pattern.replaceIn(result, REDACTED)
  }
  return result
}

/** A copy of an MCP message in which no string and no member's name holds a secret. */
export function redactJson<T>(value: T, secrets: readonly string[]): T {
  if (secrets.length === 0) return value
  const redact = (member: unknown): unknown => {
    if (typeof member === 'string') return redactText(member, secrets)
    if (Array.isArray(member)) return member.map(redact)
    if (!isObject(member)) return member
    const entries = Object.entries(member).map(([key, inner]) => [
      redact(key),
      isFileContent(member, key) ? redactBase64(String(inner), secrets) : redact(inner),
    ])
    return Object.fromEntries(entries)
  }
  return redact(value) as T
}

function isFileContent(block: JsonObject, key: string): boolean {
  const isMedia = key === 'data' && (block.type === 'image' || block.type === 'audio')
  return (isMedia || (key === 'blob' && 'uri' in block)) && /^[A-Za-z\d+/=\s]*$/.test(String(block[key]))
}

/** It must stay base64, so its bytes are redacted and encoded again. */
function redactBase64(text: string, secrets: readonly string[]): string {
  const bytes = Buffer.from(text, 'base64')
  const redacted = redactBytes(bytes, secrets, 'latin1')
  return redacted === bytes ? text : redacted.toString('base64')
}

export function redactResponse(response: HttpResponse, secrets: readonly string[]): HttpResponse {
  if (secrets.length === 0) return response
  let body = redactBytes(response.body, secrets, 'latin1')
  if (/utf-?16/i.test(response.headers['content-type'] ?? '')) body = redactUtf16(body, secrets)
  return { ...redactHeaders(response, secrets), body }
}

/** Also in the URL that the response came from. */
export function redactHeaders(response: HttpResponse, secrets: readonly string[]): HttpResponse {
  if (secrets.length === 0) return response
  const headers = mapValues(response.headers, (value) => value && redactText(value, secrets))
  return { status: response.status, headers, url: redactText(response.url, secrets), body: response.body }
}

/** In both byte orders. */
function redactUtf16(bytes: Buffer, secrets: readonly string[]): Buffer {
  const even = bytes.subarray(0, bytes.length - (bytes.length % 2))
  const swapped = Buffer.from(redactBytes(even, secrets, 'utf16le')).swap16()
  return Buffer.concat([redactBytes(swapped, secrets, 'utf16le').swap16(), bytes.subarray(even.length)])
}

/** Both encodings turn any bytes into text and back without loss. */
function redactBytes(bytes: Buffer, secrets: readonly string[], encoding: 'latin1' | 'utf16le'): Buffer {
  const text = bytes.toString(encoding)
  const redacted = redactText(text, secrets)
  return redacted === text ? bytes : Buffer.from(redacted, encoding)
}
