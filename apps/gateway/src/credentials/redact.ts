import { isObject, mapValues, percentEncode } from '@toolprism/catalog'
import type { HttpResponse } from '../upstream/upstream.ts'

export const REDACTED = '[redacted]'
/** A shorter text would be found by chance, and replacing it would damage replies. */
const MIN_SECRET_LENGTH = 6

/** The ways in which an upstream may echo secrets, longest first. */
export function spellingsOf(secrets: readonly (string | undefined)[]): string[] {
  const spellings = secrets.flatMap((secret = '') => {
    if (secret.length < MIN_SECRET_LENGTH) return []
    const json = JSON.stringify(secret).slice(1, -1)
    const unicode = json.replace(
      /[<>&=+'\x7f-\uffff]/g,
      (c) => `\\u${c.charCodeAt(0).toString(16).padStart(4, '0')}`,
    )
    const form = new URLSearchParams({ '': secret }).toString().slice(1)
    const url = percentEncode(secret)
    const lower = url.replace(/%../g, (code) => code.toLowerCase())
    return [secret, json, unicode, json.replaceAll('/', '\\/'), url, lower, percentEncode(url), form]
  })
  return [...new Set(spellings)].sort((a, b) => b.length - a.length)
}

export function redactText(text: string, spellings: readonly string[]): string {
  return spellings.reduce((result, spelling) => result.replaceAll(spelling, REDACTED), text)
}

/** A copy in which no string and no member's name holds a secret. */
export function redactJson<T>(value: T, spellings: readonly string[]): T {
  if (spellings.length === 0) return value
  const hide = (member: unknown): unknown => {
    if (typeof member === 'string') return redactText(member, spellings)
    if (Array.isArray(member)) return member.map(hide)
    if (!isObject(member)) return member
    return Object.fromEntries(Object.entries(member).map(([key, inner]) => [hide(key), hide(inner)]))
  }
  return hide(value) as T
}

export function redactResponse(response: HttpResponse, spellings: readonly string[]): HttpResponse {
  if (spellings.length === 0) return response
  let body = redactBytes(response.body, spellings, (text) => Buffer.from(text))
  if (/utf-?16/i.test(response.headers['content-type'] ?? '')) body = redactBytes(body, spellings, asUtf16)
  const headers = mapValues(response.headers, (value) => value && redactText(value, spellings))
  return { status: response.status, headers, url: redactText(response.url, spellings), body }
}

/** Without its last zero byte, ASCII text has the same bytes in both byte orders. */
function asUtf16(text: string): Buffer {
  return Buffer.from(text, 'utf16le').subarray(0, -1)
}

function redactBytes(bytes: Buffer, spellings: readonly string[], encode: (text: string) => Buffer): Buffer {
  const found = spellings.map(encode).filter((secret) => bytes.includes(secret))
  if (found.length === 0) return bytes
  // Latin-1 gives each byte a character of its own, so replacing text replaces bytes.
  const replacement = encode(REDACTED).toString('latin1')
  let text = bytes.toString('latin1')
  for (const secret of found) text = text.replaceAll(secret.toString('latin1'), replacement)
  return Buffer.from(text, 'latin1')
}
