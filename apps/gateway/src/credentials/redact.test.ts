import { expect, test } from 'vitest'
import { redactResponse, spellingsOf } from './redact.ts'

test.each([
  ['utf-8', (text) => Buffer.from(text)],
  ['utf-16le', (text) => Buffer.from(text, 'utf16le')],
  ['utf-16be', (text) => Buffer.from(text, 'utf16le').swap16()],
])('a secret is redacted in a reply in %s, and the rest still decodes', (charset, encode) => {
  const headers = { 'content-type': `text/plain; charset=${charset}` }
  const response = { status: 200, url: '', headers, body: encode('Got pear-token, é') }
  expect(redactResponse(response, spellingsOf(['pear-token'])).body).toEqual(encode('Got [redacted], é'))
})
