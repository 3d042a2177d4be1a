import { hash } from 'node:crypto'
import { parseExact, stringifyExact } from '@toolprism/catalog'
import { encodeHTML } from 'entities'
import fc from 'fast-check'
import { expect, test } from 'vitest'
import { redactJson, redactResponse, redactText } from './redact.ts'
import { patternsOf, quickSearchFor } from './secret-forms.ts'

const hex = (character, width) => character.charCodeAt(0).toString(16).padStart(width, '0')
const inJson = (text) => JSON.stringify(text).slice(1, -1)
const redactBody = (body, secret, type = 'application/json') =>
  redactResponse({ status: 200, url: '', headers: { 'content-type': type }, body: Buffer.from(body) }, [
    secret,
  ]).body
const wrapped = (text, columns, lineBreak) => text.match(new RegExp(`.{1,${columns}}`, 'g')).join(lineBreak)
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
  (character) => Buffer.from(character).toString('hex').toUpperCase().replace(/../g, '=$&'),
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

test('tokens that are renewed again and again take little memory', () => {
  const before = process.memoryUsage().heapUsed
  for (let n = 0; n < 100; n++) {
    const token = hash('sha512', String(n), 'base64url')
    // V8 compiles an expression to machine code only when it is used again.
    for (const text of ['First. ', 'Second. ', 'Third. '].map((word) => word.repeat(200)))
      expect(redactText(text + token, [token])).toBe(`${text}[redacted]`)
  }
  expect(process.memoryUsage().heapUsed - before).toBeLessThan(120e6)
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

test.each([
  ['little-endian with a byte order mark', (text) => Buffer.from(`\ufeff${text}`, 'utf16le')],
  ['big-endian with a byte order mark', (text) => Buffer.from(`\ufeff${text}`, 'utf16le').swap16()],
  ['with no mark', (text) => Buffer.from(text, 'utf16le')],
])('a secret is redacted in UTF-16 that names no charset: %s', (_, encode) => {
  const [sent, expected] = [encode('Got pear-token, é'), encode('Got [redacted], é')]
  expect(redactBody(sent, 'pear-token', 'text/plain')).toEqual(expected)
  const file = (bytes) => ({ uri: 'file:///a', blob: bytes.toString('base64') })
  expect(redactJson(file(sent), ['pear-token'])).toEqual(file(expected))
})

test.each([
  ['base64', 64, '\n'],
  ['base64', 76, '\r\n'],
  ['base64', 76, '\\r\\n'],
  ['base64', 60, '\\\\n'],
  ['base64', 64, '\n      '],
  ['base64', 76, '&#13;\n'],
  ['base64url', 64, '%0A'],
  ['hex', 60, '\n'],
  ['utf8', 75, '=\r\n'],
])('a secret is redacted in %s that is wrapped at %i columns by %j', (encoding, columns, lineBreak) => {
  const secret = 'sk-?>~pear-token-0451-'.repeat(4)
  for (let before = 0; before < columns; before++) {
    const encoded = Buffer.from(`${'.'.repeat(before)}${secret}...`).toString(encoding)
    const left = redactText(wrapped(encoded, columns, lineBreak), [secret]).replaceAll(lineBreak, '')
    expect(left).toBe(redactText(encoded, [secret]))
    expect(left).toContain('[redacted]')
  }
})

test.each(['\r\n', '\n    ', ''])(
  'a private key is redacted when its lines are joined by %j',
  (lineBreak) => {
    const lines = ['-----BEGIN PRIVATE KEY-----', 'MIIE/+v'.repeat(9), 'AB==', '-----END PRIVATE KEY-----']
    expect(redactText(lines.join(lineBreak), [`${lines.join('\n')}\n`])).toBe('[redacted]')
  },
)

test.each([' ', ':', '-'])('a secret is redacted in hexadecimal with %j between its bytes', (separator) => {
  const dump = wrapped(Buffer.from('pear-token').toString('hex').toUpperCase(), 2, separator)
  expect(redactText(dump, ['pear-token'])).toBe('[redacted]')
})

test.each([
  ['The PIN is 482913.', 'The PIN is [redacted].'],
  ['7,482913,8', '7,[redacted],8'],
  ['pin-482913', 'pin-[redacted]'],
  ['q=%22482913%22', 'q=%22[redacted]%22'],
  ['\\u0022482913\\u0022', '\\u0022[redacted]\\u0022'],
  ['[2027-01-01] sent 482913, twice', '[2027-01-01] sent [redacted], twice'],
  ['482913', '[redacted]'],
])('a numeric secret is redacted in %s', (text, expected) => {
  expect(redactText(text, ['482913'])).toBe(expected)
})

test.each(['1482913', '4829130', '0.482913', '482913.5', '482913.05', '482913e5', '[482,\n913]', '482\n913'])(
  'the secret 482913 is not found in %j',
  (text) => expect(redactText(text, ['482913'])).toBe(text),
)

test.each([
  ['{"pin": 482913, "id": 94829137}', '{"pin": "[redacted]", "id": 94829137}'],
  ['[482913,-482913,482913.0]', '["[redacted]","[redacted]","[redacted]"]'],
  ['{"a":"\\" 482913, \\\\","b":482913}', '{"a":"\\" [redacted], \\\\","b":"[redacted]"}'],
  ['\ufeff{"é":482913}', '\ufeff{"é":"[redacted]"}'],
  ['{"pin":482913}\n{"pin":482913}\n', '{"pin":"[redacted]"}\n{"pin":"[redacted]"}\n'],
])('%j is still JSON after a number in it is redacted', (text, expected) => {
  expect(`${redactBody(text, '482913')}`).toBe(expected)
  expect(redactJson({ type: 'text', text }, ['482913']).text).toBe(expected)
})

test('a reply that is only the secret number is quoted if it declares JSON', () => {
  expect(`${redactBody('482913\n', '482913')}`).toBe('"[redacted]"\n')
  expect(`${redactBody('482913\n', '482913', 'text/plain')}`).toBe('[redacted]\n')
})

test('JSON stays valid whatever the secret starts or ends with', () => {
  const property = fc.property(anySecret, (secret) => {
    const text = JSON.stringify({ before: 1, echo: `(${secret})` }).replaceAll('/', '\\/')
    expect(JSON.parse(redactBody(text, secret))).toEqual({ before: 1, echo: '([redacted])' })
  })
  fc.assert(property, { seed: 14, numRuns: 40 })
})

test.each(['482913', '12345678901234567890123'])(
  'the number %s is redacted in structured content',
  (secret) => {
    const result = parseExact(
      `{"structuredContent":{"pins":[${secret}],"id":${secret}7,"ratio":0.${secret}0}}`,
    )
    expect(stringifyExact(redactJson(result, [secret]))).toBe(
      `{"structuredContent":{"pins":["[redacted]"],"id":${secret}7,"ratio":0.${secret}0}}`,
    )
  },
)

test('a number that MCP or JSON Schema needs stays a number', () => {
  expect(redactJson({ total: 100000 }, ['100000'])).toEqual({ total: 100000 })
  expect(redactJson({ maximum: 100000, default: 100000 }, ['100000'])).toEqual({
    maximum: 100000,
    default: '[redacted]',
  })
})

test('each cookie of a Cookie header is redacted alone, unless it is ordinary data', () => {
  const header =
    'theme=dark-mode; sid=s%3Ak9Xw2.mQ; place=Europe/Amsterdam;_gh="Zm9vYmFy0A=="; view=compact; n=1234567'
  expect(redactText('s%3Ak9Xw2.mQ s:k9Xw2.mQ Zm9vYmFy0A==', [header])).toBe(
    '[redacted] [redacted] [redacted]',
  )
  expect(redactText(header, [header])).toBe('[redacted]')
  const data = 'dark-mode Europe/Amsterdam compact 1234567'
  expect(redactText(data, [header])).toBe(data)
})

test('the settings in a connection string are not taken for cookies', () => {
  const data = 'orders_2024 on db1.example.com'
  expect(redactText(data, ['Server=db1.example.com; Database=orders_2024; Password=k9Xw2mQ'])).toBe(data)
})

test.each(['%25', '&amp;', '=3D', '\\\\', '\\n', '\n  '])(
  'a secret that itself holds the escape %j is redacted',
  (inner) => {
    const secret = `${'k'.repeat(31)}${inner}9Xw2mQ`
    for (const encode of [String, inJson, encodeURIComponent, encodeHTML])
      expect(redactText(`(${encode(secret)})`, [secret])).toBe('([redacted])')
  },
)

test('the quick search finds a secret exactly when one of its patterns does', () => {
  const secrets = ['aB7x/+= &"<-_é', '4815162342', 'sid=k9Xw2mQp71LzT0; theme=dark', '%25%41&amp;x']
  const forms = (secret) => [
    secret,
    secret.slice(4, 18),
    ...['base64', 'base64url', 'hex'].map((encoding) => Buffer.from(`x${secret}`).toString(encoding)),
    ...ESCAPES.map((write) => [...secret].map(write).join('')),
  ]
  const piece = fc
    .tuple(fc.constantFrom(...secrets.flatMap(forms)), fc.nat(3), fc.nat(3), fc.constantFrom('', '\r\n'))
    .map(([form, start, end, lineBreak]) =>
      wrapped(form.slice(start, form.length - end) || form, 3, lineBreak),
    )
  const seen = new Set()
  fc.assert(
    fc.property(fc.array(piece, { maxLength: 8 }), fc.subarray(secrets), (pieces, some) => {
      const text = pieces.join(' ')
      const isFound = patternsOf(some).some((pattern) => pattern.replaceIn(text, '') !== text)
      seen.add(isFound)
      expect(quickSearchFor(some)(text)).toBe(isFound)
    }),
    { seed: 1, numRuns: 1000 },
  )
  expect(seen.size).toBe(2)
})

test('a secret is found where it begins inside a false start', () => {
  expect(redactText('ababab-k9Xw2mQ', ['abab-k9Xw2mQ'])).toBe('ab[redacted]')
  expect(redactText('aaaaaa-k9Xw2mQ', ['aaaaa-k9Xw2mQ'])).toBe('a[redacted]')
  expect(redactText('k%6b9Xw2mQp', ['k9Xw2mQp'])).toBe('k[redacted]')
})
