import { isObject, percentEncode } from '@toolprism/catalog'

const HIDDEN = '[redacted]'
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
  return spellings.reduce((result, spelling) => result.replaceAll(spelling, HIDDEN), text)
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

export function redactBytes(bytes: Buffer, spellings: readonly string[]): Buffer {
  const found = spellings.filter((spelling) => bytes.includes(spelling))
  if (found.length === 0) return bytes
  const asBytes = found.map((spelling) => Buffer.from(spelling).toString('latin1'))
  return Buffer.from(redactText(bytes.toString('latin1'), asBytes), 'latin1')
}
