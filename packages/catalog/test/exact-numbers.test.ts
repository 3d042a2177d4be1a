import fc from 'fast-check'
import { expect, test } from 'vitest'
import { parseDocument } from '../src/importers/parse-document.ts'
import { parseExact, stringifyExact } from '../src/model/exact-json.ts'
import { bodyOf, SEEDED, toolOf } from './compiled.ts'

const digits = fc.stringMatching(/^-?(0|[1-9]\d{0,25})(\.\d{1,25})?([eE][-+]?\d{1,3})?$/)

test('any number is written as it was read, and a string stays a string', () => {
  fc.assert(
    fc.property(digits, (number) => {
      const text = `{"a":[${number},"${number}"]}`
      expect(stringifyExact(parseExact(text))).toBe(text)
    }),
    SEEDED,
  )
})

test.each(['{1.0:1}', '[01.0]', '[1.0.0]', '[-]', '[1.0"a"]'])('%s stays invalid', (text) => {
  expect(() => parseExact(text)).toThrow(SyntaxError)
})

test.each([
  ['{"type":"integer","enum":[9007199254740993]}', '9007199254740993', '9007199254740992'],
  ['{"const":9007199254740993}', '9007199254740993.0', '9007199254740992'],
  ['{"type":"string","enum":[9007199254740993]}', '"9007199254740993"', '9007199254740993'],
  ['{"type":"integer","maximum":9223372036854775807}', '9223372036854775807', '9223372036854775808'],
  ['{"type":"number","exclusiveMinimum":0.1}', '0.1000000000000000055', '0.10'],
  ['{"type":"number","minimum":1e400}', '1e401', '1e399'],
  ['{"type":"integer"}', '1e400', '1.0000000000000000001'],
  ['{"type":"number","multipleOf":0.01}', '19.99', '19.990000000000000001'],
  ['{"type":"integer","multipleOf":2}', '9007199254740994', '9007199254740993'],
  [
    '{"allOf":[{"maximum":9007199254740993},{"maximum":9007199254740992}]}',
    '9007199254740992',
    '9007199254740993',
  ],
  ['{"type":"array","uniqueItems":true}', '[9007199254740993,9007199254740992]', '[1,1.0]'],
])('%s takes %s and refuses %s', (schema, good, bad) => {
  for (const [text, filename] of [
    [schema, 'a.json'],
    [`// typed\n${schema}`, 'a.json'],
    [schema, 'a.yaml'],
  ]) {
    const body = { type: 'object', properties: { n: parseDocument(text, filename) } }
    const { request } = toolOf('POST /a', bodyOf('application/json', body))
    expect(request(parseExact(`{"n":${good}}`)).body.toString()).toBe(`{"n":${good}}`)
    expect(() => request(parseExact(`{"n":${bad}}`))).toThrow('Nothing was sent')
  }
})

test.each([
  ['enum: [1.10, 2.0]', '1.10', '1.10'],
  ['enum: [1.10, 2.0]', '"1.10"', '1.10'],
  ['enum: [1.10, 2.0]', '2', '2.0'],
  ['enum: [1.1, 1.10]', '1.1', '1.1'],
  ['const: 1.10', '1.1', '1.10'],
  ['enum: [007]', '"007"', '"007"'],
  ['{type: string, enum: [1.10]}', '"1.10"', '"1.10"'],
  ['{allOf: [{type: string}], enum: [1.10]}', '"1.10"', '"1.10"'],
  ['{type: string, oneOf: [{const: 1.10}, {const: 2.0}]}', '"1.10"', '"1.10"'],
])('for %s in YAML, %s is sent as %s', (schema, given, sent) => {
  const body = { type: 'object', properties: { n: parseDocument(schema, 'a.yaml') } }
  const { request } = toolOf('POST /a', bodyOf('application/json', body))
  expect(request(parseExact(`{"n":${given}}`)).body.toString()).toBe(`{"n":${sent}}`)
})

test('an integer loses a spelling that its API might refuse', () => {
  const { request } = toolOf('GET /a', {
    parameters: [{ name: 'n', in: 'query', schema: { type: 'integer' } }],
  })
  expect(request(parseExact('{"n":5.0}')).target).toBe('/a?n=5')
})

test.each(['servers.json', 'servers.yaml'])(
  'outside a schema, a number in %s is the text that was written',
  (name) => {
    const text = '{"mcpServers":{"default":{"args":[1.10,12345678901234567890,8],"env":{"ID":1e400}}}}'
    expect(parseDocument(text, name).mcpServers.default).toEqual({
      args: ['1.10', '12345678901234567890', 8],
      env: { ID: '1e400' },
    })
  },
)

test.each([
  [{ type: 'string', format: 'byte' }, 'base64'],
  [{ type: 'string', format: 'png', contentEncoding: 'base64' }, 'base64'],
  [{ type: 'string', contentEncoding: 'base64url' }, 'base64url'],
  [{ type: 'integer', format: 'byte' }, undefined],
])('%j is listed with the encoding %s', (schema, encoding) => {
  const { listing } = toolOf('GET /a', { parameters: [{ name: 'n', in: 'query', schema }] })
  expect(listing.inputSchema.properties.n.contentEncoding).toBe(encoding)
})
