import { encodeHTML } from 'entities'
import fc from 'fast-check'
import { expect, test } from 'vitest'
import { redactJson, redactResponse, redactText } from './redact.ts'

const hex = (character, width) => character.charCodeAt(0).toString(16).padStart(width, '0')
const inJson = (text) => JSON.stringify(text).slice(1, -1)
const ESCAPES = [
  (character) => character,
  (character) => `\\u${hex(character, 4)}`,
  (character) => `\\u${hex(character, 4).toUpperCase()}`,
  (character) => inJson(character).replace('/', '\\/'),
  (character) => inJson(inJson(character)),
  (character) => encodeURIComponent(character),
  (character) => encodeURIComponent(encodeURIComponent(character)),
  (character) => new URLSearchParams({ '': character }).toString().slice(1),
  (character) => `&#${character.charCodeAt(0)};`,
  (character) => `&#x${hex(character, 2).toUpperCase()};`,
  (character) => encodeHTML(character),
]
const anySecret = fc.string({ unit: fc.constantFrom(...'aB7x/+= &"<-_é'), minLength: 6, maxLength: 90 })

test('a secret is redacted however each of its characters is escaped, in text and in bytes', () => {
  const property = fc.property(
    anySecret,
    fc.infiniteStream(fc.constantFrom(...ESCAPES)),
    (secret, escapes) => {
      const text = `([${[...secret].map((character) => escapes.next().value(character)).join('')}])`
      expect(redactText(text, [secret])).toBe('([[redacted]])')
      const response = { status: 200, url: '', headers: {}, body: Buffer.from(text) }
      expect(`${redactResponse(response, [secret]).body}`).toBe('([[redacted]])')
    },
  )
  fc.assert(property, { seed: 14, numRuns: 60 })
})

test.each(['base64', 'base64url', 'hex'])('a secret is redacted inside %s, at any position', (encoding) => {
  const secret = 'sk-?>~pear-token-0451'
  for (const before of ['', 'a', 'ab']) {
    const redacted = redactText(Buffer.from(`${before}${secret} and more`).toString(encoding), [secret])
    expect(redacted).toContain('[redacted]')
  }
})

test('a private key is redacted whole, and a text that only starts like it is left alone', () => {
  const key = Array.from({ length: 50 }, (_, line) => `${line}`.padEnd(64, 'MIIE/+v')).join('\n')
  expect(redactText(JSON.stringify({ key }), [key])).toBe('{"key":"[redacted]"}')
  expect(redactText(key.slice(0, -1), [key])).toBe(key.slice(0, -1))
})

test('a file in an MCP result is still base64 after a secret in it is redacted', () => {
  const blob = (text) => ({ uri: 'file:///a', blob: Buffer.from(text).toString('base64') })
  expect(redactJson(blob('token=pear-token;'), ['pear-token'])).toEqual(blob('token=[redacted];'))
})

test.each([
  ['utf-8', (text) => Buffer.from(text)],
  ['utf-16le', (text) => Buffer.from(text, 'utf16le')],
  ['utf-16be', (text) => Buffer.from(text, 'utf16le').swap16()],
])('a secret is redacted in a reply in %s, and the rest still decodes', (charset, encode) => {
  const headers = { 'content-type': `text/plain; charset=${charset}` }
  const response = { status: 200, url: '', headers, body: encode('Got pear-token, é') }
  expect(redactResponse(response, ['pear-token']).body).toEqual(encode('Got [redacted], é'))
})
