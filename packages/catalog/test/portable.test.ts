import Ajv from 'ajv/dist/2020.js'
import fc from 'fast-check'
import { describe, expect, test } from 'vitest'
import { bodyOf, SEEDED, toolOf } from './compiled.ts'

const ajv = new Ajv({ strict: false, allowUnionTypes: true })
const NAMES = ['A', 'B', 'c/d']
const KEYS = ['id', 'kind', 'items', 'next']
const reference = (name) => ({ $ref: `#/components/schemas/${name.replace('/', '~1')}` })

/** Schemas that refer to each other in any way that takes a step into the value, cycles included. */
const { object: objects } = fc.letrec((tie) => ({
  leaf: fc.constantFrom(
    { type: 'string', pattern: '^', description: 'Some words. '.repeat(40) },
    { type: ['integer', 'null'], minimum: 0 },
    { enum: ['a', 'b'] },
    { const: true },
    { type: 'array' },
    {},
  ),
  object: fc.record({
    type: fc.constant('object'),
    properties: fc.dictionary(fc.constantFrom(...KEYS), tie('schema'), { minKeys: 1, noNullPrototype: true }),
    required: fc.subarray(KEYS, { maxLength: 1 }),
  }),
  schema: fc.oneof(
    { maxDepth: 3 },
    tie('leaf'),
    fc.constantFrom(...NAMES).map(reference),
    tie('object'),
    fc.record({ type: fc.constant('array'), items: tie('schema') }),
    fc.record({ anyOf: fc.array(tie('schema'), { minLength: 1, maxLength: 3 }) }),
  ),
}))
const documents = fc.record(Object.fromEntries(NAMES.map((name) => [name, objects])))
const { value: values } = fc.letrec((tie) => ({
  value: fc.oneof(
    { maxDepth: 3 },
    fc.constantFrom('a', 'z', 1, true, null),
    fc.array(tie('value'), { maxLength: 2 }),
    fc.dictionary(fc.constantFrom(...KEYS), tie('value'), { noNullPrototype: true }),
  ),
}))

const toolFor = (schemas) =>
  toolOf('POST /a', bodyOf('application/json', reference('A')), { components: { schemas } })

function* subschemas(schema) {
  yield schema
  for (const inner of [Object.values(schema.properties ?? {}), schema.anyOf ?? [], schema.items ?? []].flat())
    yield* subschemas(inner)
}

describe('a listed schema', () => {
  test('is valid, portable and small, and has every argument', () => {
    fc.assert(
      fc.property(documents, (schemas) => {
        const { inputSchema } = toolFor(schemas).listing
        expect(ajv.validateSchema(inputSchema)).toBe(true)
        expect(JSON.stringify(inputSchema).length).toBeLessThanOrEqual(5000)
        expect(JSON.stringify(inputSchema)).not.toMatch(/"(\$ref|pattern|nullable)"/)
        const named = new Set([...Object.keys(schemas.A.properties), ...schemas.A.required])
        expect(Object.keys(inputSchema.properties)).toEqual([...named])
        for (const { type, items } of subschemas(inputSchema))
          if ([type].flat().includes('array')) expect(items).toBeDefined()
      }),
      { ...SEEDED, numRuns: 100 },
    )
  })

  test('describes an inner property whose name a client would refuse, and does not declare it', () => {
    const label = {
      type: 'object',
      description: 'A label.',
      properties: { id: { type: 'string' }, '@size': { type: 'integer' } },
      required: ['id', '@size'],
      additionalProperties: { type: 'string' },
    }
    const labels = { type: 'array', items: label }
    const { listing, callable, request } = toolFor({ A: { type: 'object', properties: { labels } } })
    const moved = {
      properties: { '@size': { type: 'integer' } },
      required: ['@size'],
      additionalProperties: { type: 'string' },
    }
    expect(listing.inputSchema.properties.labels.items).toEqual({
      type: 'object',
      description: `A label. It also has ${JSON.stringify(moved)}`,
      properties: { id: { type: 'string' } },
      required: ['id'],
    })
    expect(callable.expandSchema('labels', 5000).schema).toEqual(labels)
    const given = { labels: [{ id: 'a', '@size': 2 }] }
    expect(JSON.parse(request(given).body)).toEqual(given)
  })

  test('admits whatever the document admits, and the gateway then sends it as it is', () => {
    let admitted = 0
    const argumentLists = fc.array(fc.dictionary(fc.constantFrom(...KEYS), values), {
      minLength: 30,
      maxLength: 30,
    })
    fc.assert(
      fc.property(documents, argumentLists, (schemas, candidates) => {
        const { listing, request } = toolFor(schemas)
        const [fitsDocument, fitsListing] = [
          { ...reference('A'), components: { schemas } },
          listing.inputSchema,
        ].map((schema) => ajv.compile(schema))
        for (const candidate of candidates) {
          const given = Object.fromEntries(
            Object.entries(candidate).filter(([key]) => key in listing.inputSchema.properties),
          )
          if (!fitsDocument(given)) continue
          admitted++
          expect(fitsListing(given), JSON.stringify(given)).toBe(true)
          expect(JSON.parse(request(given).body)).toEqual(given)
        }
      }),
      { ...SEEDED, numRuns: 60 },
    )
    expect(admitted).toBeGreaterThan(100)
  })
})

test('an expansion stays within its budget, and each path that it names can be opened', () => {
  fc.assert(
    fc.property(documents, fc.integer({ min: 1000, max: 20_000 }), (schemas, budget) => {
      const { callable } = toolFor(schemas)
      const { schema, abridged } = callable.expandSchema('', budget)
      expect(JSON.stringify(schema).length).toBeLessThanOrEqual(budget)
      for (const path of abridged)
        expect(ajv.validateSchema(callable.expandSchema(path, budget).schema)).toBe(true)
    }),
    { ...SEEDED, numRuns: 100 },
  )
})

test('a schema that would double forty times is listed, opened at its end, and checked there', () => {
  const level = (n) => ({
    type: 'object',
    properties: { l: reference(`L${n + 1}`), r: reference(`L${n + 1}`) },
  })
  const schemas = { A: level(0), L40: { type: 'integer' } }
  for (let n = 1; n < 40; n++) schemas[`L${n}`] = level(n)
  const { listing, callable, request } = toolFor(schemas)
  const path = Array(40).fill('l')
  expect(JSON.stringify(listing.inputSchema).length).toBeLessThanOrEqual(5000)
  expect(callable.expandSchema(path.join('.'), 5000).schema).toEqual({ type: 'integer' })
  expect(() => request(path.reduce((inner) => ({ l: inner }), 'x'))).toThrow(
    `${path.join('.')}: must be "integer"`,
  )
})
