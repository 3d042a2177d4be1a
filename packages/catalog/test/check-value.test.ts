import { expect, test } from 'vitest'
import { bodyOf, toolOf } from './compiled.ts'

const [text, whole] = [{ type: 'string' }, { type: 'integer' }]
const object = (properties, more = {}) => ({ type: 'object', properties, ...more })
const listOf = (items, more = {}) => ({ type: 'array', items, ...more })
const ref = (name) => ({ $ref: `#/components/schemas/${name}` })
const many = (count, make) => Array.from({ length: count }, (_, index) => make(index))

function sender(schema, schemas = {}) {
  const { request } = toolOf('POST /trees', bodyOf('application/json', schema), { components: { schemas } })
  return (args) => request(args).body.toString()
}

test('unique items differ by any digit, and not by the order of their keys', () => {
  const send = sender(
    object({ ids: listOf(whole, { uniqueItems: true }), spots: listOf({}, { uniqueItems: true }) }),
  )
  expect(send({ ids: ['1234567890123456781', '1234567890123456782'] })).toBe(
    '{"ids":[1234567890123456781,1234567890123456782]}',
  )
  expect(send({ spots: [1, '1', [1], { a: 1 }] })).toBe('{"spots":[1,"1",[1],{"a":1}]}')
  expect(() =>
    send({
      spots: [
        { a: 1, b: 2 },
        { b: 2, a: 1 },
      ],
    }),
  ).toThrow('spots: may not hold the same item twice')
})

test('each condition of an allOf holds, and with its own else', () => {
  const when = (kind) => `"if":{"properties":{"kind":{"const":"${kind}"}}},"then":{"required":["${kind}"]}`
  const allOf = JSON.parse(`[{${when('fig')},"else":{"not":{"required":["fig"]}}},{${when('plum')}}]`)
  const send = sender(object({ kind: text, fig: text, plum: text }, { allOf }))
  expect(send({ kind: 'fig', fig: 'a' })).toBe('{"kind":"fig","fig":"a"}')
  expect(() => send({ kind: 'fig' })).toThrow('"fig"')
  expect(() => send({ kind: 'plum' })).toThrow('"plum"')
  expect(() => send({ kind: 'plum', plum: 'a', fig: 'a' })).toThrow('not allowed')
})

test.each([
  [{ type: 'array', prefixItems: [whole], items: false }, [1], [1, 2], 'value.1: is not allowed'],
  [{ type: 'array', contains: { const: 1 } }, [2, 1], [2], 'lacks an item'],
  [{ type: 'object', propertyNames: { maxLength: 2 } }, { ab: 1 }, { abc: 1 }, 'value.abc: is not allowed'],
  [{ dependentSchemas: { a: { required: ['b'] } } }, { c: 1 }, { a: 1 }, 'needs the property "b"'],
  [
    object({ a: whole }, { additionalProperties: false }),
    { a: 1 },
    { b: 1 },
    'value.b: is not allowed here. Allowed: a.',
  ],
  [{ type: 'integer', enum: ['1 (Plan)', '2 (User)'] }, 1, 'Plan', 'must be "integer"'],
  [{ type: 'boolean', enum: ['0', true] }, true, false, 'must be one of true.'],
  [{ type: 'integer', exclusiveMinimum: 1 }, 2, 1, 'must be greater than 1'],
  [{ additionalProperties: whole }, { '\ud800': 1 }, { 'a/b': true }, 'value.a/b: must be "integer"'],
])('%j is checked', (schema, right, wrong, problem) => {
  const send = sender(object({ value: schema }))
  expect(JSON.parse(send({ value: right }))).toEqual({ value: right })
  expect(() => send({ value: wrong })).toThrow(problem)
})

test('a union and its branches do not require what the other makes read-only', () => {
  const id = { ...text, readOnly: true }
  const inBranches = { required: ['id'], oneOf: [object({ id, a: text }), object({ id, b: text })] }
  expect(sender(inBranches)({ body: { a: 'x' } })).toBe('{"a":"x"}')
  const around = sender(
    object({ id, a: text, b: text }, { oneOf: [{ required: ['id', 'a'] }, { required: ['id', 'b'] }] }),
  )
  expect(around({ a: 'x' })).toBe('{"a":"x"}')
  expect(() => around({})).toThrow(/fits none[\s\S]*"a"[\s\S]*"b"/)
})

test('a body with a discriminator takes the properties of its subtypes', () => {
  const send = sender(ref('Tree'), {
    Tree: object({ kind: text }, { discriminator: { propertyName: 'kind' } }),
  })
  expect(send({ kind: 'Fig', crops: 2 })).toBe('{"kind":"Fig","crops":2}')
})

test('a recursive union is checked at any depth, and its fault is that of the branch that was meant', () => {
  const joining = (op) => object({ of: listOf(ref('Filter')), op: { const: op } }, { required: ['op'] })
  const leaf = object({ op: { const: 'is' }, age: whole }, { required: ['op', 'age'] })
  const send = sender(object({ filter: ref('Filter') }), {
    Filter: { oneOf: [joining('and'), joining('or'), leaf] },
  })
  const nested = (inner) => ({
    filter: many(60, () => 'or').reduce((value, op) => ({ op, of: [value] }), inner),
  })
  expect(JSON.parse(send(nested({ op: 'is', age: 1 })))).toEqual(nested({ op: 'is', age: 1 }))
  expect(() => send(nested({ op: 'is' }))).toThrow(
    /arguments:\n- filter\.of\.0.*: needs the property "age"\.$/,
  )
})

test('wide arguments are sent, and JSON in a string has a depth limit', () => {
  const send = sender(object({ ids: listOf({}, { uniqueItems: true }) }, { additionalProperties: true }))
  const wide = { ...many(150_000, () => 1), ids: many(100_000, (id) => id) }
  expect(send(wide)).toBe(JSON.stringify({ ids: wide.ids, ...wide }))
  expect(() => send({ ids: '['.repeat(20_000) + ']'.repeat(20_000) })).toThrow('nested 128 deep at most')
})
