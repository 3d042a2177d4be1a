/** The forms in which a secret may come back: as it is, as base64, as hexadecimal, or one of its cookies alone. */

import { escape as escapeUrl, unescape as unescapeUrl } from 'node:querystring'
import { LRUCache } from 'lru-cache'
import { isSecretCookie } from './detect-secrets.ts'
import {
  hexDumpPattern,
  numberPattern,
  PatternGroup,
  type SecretPattern,
  textPattern,
} from './secret-pattern.ts'

/** A shorter text would be found by chance, and replacing it would damage replies. */
const MIN_SECRET_LENGTH = 6
const MIN_BASE64_LENGTH = 8
const NUMBER = /^\d+(\.\d+)?$/
const COOKIE = /^([^\s=]+)="?([^\s"]*)"?$/
/** A connection string has the syntax of cookies, but most of its values are ordinary data. */
const CONNECTION_STRING = /(^|;)\s*(server|host|database|driver|provider|endpoint|accountname)=/i

/** Starts an entry that `shortLived` made. No header or variable can hold this character. */
const SHORT_LIVED = '\0'

export type Pattern = Pick<SecretPattern, 'minLength' | 'replaceIn'>

/** OAuth tokens are replaced all day, so this is bounded by its estimated bytes. */
const groupsBySecret = new LRUCache<string, PatternGroup[]>({
  maxSize: 64 * 2 ** 20,
  sizeCalculation: (_, secret) => 70_000 + 100 * secret.length,
  memoMethod: (secret) =>
    [...new Set([secret, ...cookieValues(secret)])].map((text) => new PatternGroup(encodingsOf(text))),
})

/**
 * The entry in a list of secrets for a value that an upstream may replace with every answer, such as a cookie.
 * The patterns of an ordinary secret take milliseconds to make, so it is found only in its usual forms.
 */
export function shortLived(value: string): string {
  return SHORT_LIVED + value
}

/** The longest first, since one secret may be a part of another. */
export function patternsOf(secrets: readonly string[]): Pattern[] {
  const patternsOfOne = (secret: string): Pattern[] =>
    secret.startsWith(SHORT_LIVED)
      ? usualForms(secret.slice(1))
      : groupsBySecret.memo(secret).flatMap(({ patterns }) => patterns)
  return secrets.flatMap(patternsOfOne).sort((a, b) => b.minLength - a.minLength)
}

/**
 * Makes a test that is false only if none of `patternsOf(secrets)` finds anything in a text.
 * It is faster than they are, and most texts hold no secret.
 */
export function quickSearchFor(secrets: readonly string[]): (text: string) => boolean {
  if (secrets.some((secret) => secret.startsWith(SHORT_LIVED))) return () => true
  const groups = secrets.map((secret) => groupsBySecret.memo(secret))
  return (text) => groups.some((ofSecret) => ofSecret.some((group) => group.isIn(text)))
}

/** As it is, decoded, in a URL, and in JSON that escapes slashes. */
function usualForms(value: string): Pattern[] {
  const forms = new Set([value, unescapeUrl(value), escapeUrl(value), value.replaceAll('/', '\\/')])
  return [...forms]
    .filter((form) => form.length >= MIN_SECRET_LENGTH)
    .map((form) => ({
      minLength: form.length,
      replaceIn: (text, replacement) => text.replaceAll(form, replacement),
    }))
}

function encodingsOf(secret: string): SecretPattern[] {
  if (secret.replace(/[\r\n]/g, '').length < MIN_SECRET_LENGTH) return []
  const bytes = Buffer.from(secret)
  return [
    NUMBER.test(secret) ? numberPattern(secret) : textPattern(secret),
    ...base64Forms(bytes).map(textPattern),
    hexDumpPattern(bytes),
  ]
}

/** Inside longer base64, the bytes may start at any of three positions. */
function base64Forms(bytes: Buffer): string[] {
  const inside = [0, 1, 2].flatMap((skipped) => {
    const wholeGroups = bytes.subarray(skipped, bytes.length - ((bytes.length - skipped) % 3))
    return [wholeGroups.toString('base64'), wholeGroups.toString('base64url')]
  })
  return [...new Set([bytes.toString('base64'), ...inside])].filter(
    (text) => text.length >= MIN_BASE64_LENGTH,
  )
}

/** For a secret such as `sid=k9Xw2mQ; theme=dark`. A server may repeat one value, also decoded. */
function cookieValues(secret: string): string[] {
  if (CONNECTION_STRING.test(secret)) return []
  return secret.split(';').flatMap((pair) => {
    const [, name = '', value = ''] = COOKIE.exec(pair.trim()) ?? []
    const decoded = unescapeUrl(value)
    return isSecretCookie(name, decoded) ? [value, decoded] : []
  })
}
