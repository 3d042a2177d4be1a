import { expect, test } from 'vitest'
import { parseDocument } from '../src/importers/parse-document.ts'
import { bodyOf, toolOf } from './compiled.ts'

function written(yes, no, two) {
  const properties = {
    id: { type: 'integer', readOnly: yes },
    note: { type: 'string', nullable: yes, minLength: two },
    inner: { type: 'object', additionalProperties: no },
  }
  const parameters = [{ name: 'tags', in: 'query', required: yes, explode: no, schema: { type: 'array' } }]
  return toolOf('POST /a', { deprecated: yes, parameters, ...bodyOf('application/json', { properties }) })
}

test.each([
  ['true', 'false'],
  ['Yes', 'no'],
])('booleans written as %j and %j, and numbers as text, mean what they say', (yes, no) => {
  const { listing, request } = written(yes, no, '2')
  expect(listing).toEqual(written(true, false, 2).listing)
  expect(request({ tags: ['a', 'b'], note: null })).toMatchObject({
    target: '/a?tags=a,b',
    body: Buffer.from('{"note":null}'),
  })
  expect(() => request({ tags: [], inner: { more: 1 } })).toThrow('inner.more: is not allowed')
})

test('an unquoted version in YAML keeps its spelling, and a number stays one', () => {
  const yaml = `
    servers: [{ url: "https://api.test/{v}", variables: { v: { default: 1.0 } } }]
    parameters:
      - { name: version, in: query, schema: { type: string, enum: [2.10, 007] } }
      - { name: ratio, in: query, schema: { type: number, enum: [0.50, 1.0], default: 1.0, maximum: 1e3 } }`
  const { listing, request } = toolOf('GET /a', parseDocument(yaml, 'api.yaml'))
  expect(listing.inputSchema.properties).toEqual({
    version: { type: 'string', enum: ['2.10', '007'] },
    ratio: { type: 'number', enum: [0.5, 1], default: 1, maximum: 1000 },
  })
  expect(request({ version: '2.10', ratio: 1 }).target).toBe('/1.0/a?version=2.10&ratio=1')
})

test("a Swagger operation's own schemes replace the document's", () => {
  const { request } = toolOf(
    'GET /a',
    { schemes: ['https'] },
    { swagger: '2.0', schemes: ['http'], basePath: '/v1' },
  )
  expect(request()).toMatchObject({ origin: 'https://api.test', target: '/v1/a' })
})
