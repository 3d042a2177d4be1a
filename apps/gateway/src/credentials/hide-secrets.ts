/** Hides what looks like a secret in a text that a caller wrote, and keeps the rest. It knows no stored secret. */

import { INLINE_SECRETS, isSecretValue } from './detect-secrets.ts'
import { REDACTED } from './redact.ts'
import { isSecretArgument } from './secret-names.ts'

const PRIVATE_KEY = /-----BEGIN [A-Z ]*PRIVATE KEY.*?(?:-----END [A-Z ]*-----|$)/gs
/** `token=`, `password: `, `--token `, and `"secret":`, also with the backslashes of JSON inside JSON. */
const NAME =
  /(?<![\w-])(?:--([a-z][\w-]{0,60}) +(?!-)|-{0,2}([a-z_][\w-]{0,60})\\{0,7}["']?[ \t]{0,9}[:=][ \t]{0,9})/gi
/** In quotes, in brackets, or bare. One that is not closed, or has brackets inside, goes on to the end of the text. */
const VALUE =
  /(\\*["']).*?(?:(?<!\\)\1|$)|\{[^{}]*\}|\[[^[\]]*\]|[{[].*|(?:(?:Bearer|Basic|token) +)?[^\s&"']+/isy
/** The value of a `Cookie` header goes on after its spaces: `theme=dark; sid=…`. */
const COOKIES = /(\bcookie: *)[\w.-]+=[^\s;"']*(?:; *[\w.-]+=[^\s;"']*)+/gi
const XML_ELEMENT = /(<([\w:.-]{1,60})>)[^<]+/g
const INLINE = INLINE_SECRETS.map(({ source, flags }) => new RegExp(source, `${flags}g`))
/** From the widest to the narrowest: a URL, a token with dots or a colon, base64, and a word. */
const PIECES = [/https?:\/\/[^\s"'<>\\]+/g, /[\w.:-]{16,}/g, /[A-Za-z\d+/]{32,}={0,2}/g, /[\w-]{16,}/g]

export function hideSecrets(text: string): string {
  let hidden = hideNamedValues(text.replace(PRIVATE_KEY, REDACTED).replace(COOKIES, `$1${REDACTED}`))
  hidden = hidden.replace(XML_ELEMENT, (whole, tag, name) =>
    isSecretArgument(name) ? tag + REDACTED : whole,
  )
  for (const pattern of INLINE)
    hidden = hidden.replace(pattern, (whole, secret: string) => whole.replaceAll(secret, REDACTED))
  for (const pattern of PIECES)
    hidden = hidden.replace(pattern, (piece) =>
      isSecretValue(piece) && !piece.includes(REDACTED) ? REDACTED : piece,
    )
  return hidden
}

function hideNamedValues(text: string): string {
  let hidden = ''
  let done = 0
  for (const { 0: lead, 1: flag, 2: name, index } of text.matchAll(NAME)) {
    if (index < done || !isSecretArgument(flag ?? name ?? '')) continue
    const start = index + lead.length
    VALUE.lastIndex = start
    const [value, quote = ''] = VALUE.exec(text) ?? []
    if (!value) continue
    hidden += text.slice(done, start) + quote + REDACTED + quote
    done = start + value.length
  }
  return hidden + text.slice(done)
}
