import fc from 'fast-check'
import { expect, test } from 'vitest'
import { jsonBytes } from '../src/model/json.ts'
import { MemberRenderer } from '../src/schemas/member-renderer.ts'
import { portableObject, schemaLister } from '../src/schemas/portable.ts'
import { renderSchema } from '../src/schemas/render-schema.ts'
import { SchemaSet } from '../src/schemas/schema-set.ts'
import { SEEDED } from './compiled.ts'

const NAMES = ['id', '1', 'größe', 'a "b"', '__proto__']
const schemas = new SchemaSet({})
const { schema } = fc.letrec((tie) => ({
  schema: fc.oneof(
    { maxDepth: 3 },
    fc.nat(80).map((count) => ({ type: ['string'], description: 'Some words. '.repeat(count) })),
    fc.nat(60).map((length) => ({ enum: Array.from({ length }, (_, at) => `choice ${at}`) })),
    fc.constant({ type: ['integer'], minimum: 1 }),
    fc.record({ items: tie('schema') }),
    fc.record({ properties: fc.dictionary(fc.constantFrom(...NAMES), tie('schema')) }),
  ),
}))
const detail = fc.record({
  depth: fc.nat(4),
  descriptionLength: fc.constantFrom(0, 70, 1000),
  innerDescriptionLength: fc.constantFrom(0, 80, 1000),
  enumLength: fc.constantFrom(12, 100),
})
const MOST_DETAIL = { depth: 12, descriptionLength: 1000, innerDescriptionLength: 1000, enumLength: 1000 }
const render = (root, level, maxBytes) =>
  renderSchema(root, schemas, { detail: level, maxBytes, needsPortableNames: true })

test('a member is rendered the same, whatever was asked before', () => {
  const asks = fc.array(fc.tuple(fc.nat(1), fc.nat(1), fc.nat(1500)), { minLength: 20 })
  fc.assert(
    fc.property(fc.tuple(schema, schema), fc.tuple(detail, detail), asks, (roots, levels, asked) => {
      const renderer = new MemberRenderer(schemas, { needsPortableNames: true })
      for (const [root, level, maxBytes] of asked) {
        const given = [roots[root], levels[level], maxBytes]
        expect(renderer.render(...given)).toEqual(render(...given))
      }
    }),
    SEEDED,
  )
})

test('a schema that is shown whole gains nothing from more detail', () => {
  fc.assert(
    fc.property(schema, detail, (root, level) => {
      const shown = render(root, level, Infinity)
      fc.pre(shown.isWhole)
      expect(shown.schema).toEqual(render(root, MOST_DETAIL, Infinity).schema)
    }),
    SEEDED,
  )
})

test("a tool's listing does not depend on the tools that share its members", () => {
  const tools = fc.array(fc.shuffledSubarray([...Array(12).keys()]), { minLength: 3, maxLength: 5 })
  fc.assert(
    fc.property(fc.array(schema, { minLength: 12, maxLength: 12 }), tools, (shared, picks) => {
      const list = schemaLister(schemas)
      for (const pick of picks) {
        const members = pick.map((at) => ({ name: `m${at}`, schema: shared[at], required: at % 3 === 0 }))
        expect(list(members)).toEqual(schemaLister(schemas)(members))
      }
    }),
    SEEDED,
  )
})

test('members are shown in full if they fit to the byte, and not with one byte less', () => {
  const member = { type: ['string'], description: 'Some words. '.repeat(40).trim() }
  const members = fc
    .tuple(fc.subarray(NAMES, { minLength: 1 }), fc.subarray(NAMES))
    .map(([names, needed]) =>
      names.map((name) => ({ name, schema: member, required: needed.includes(name) })),
    )
  fc.assert(
    fc.property(members, (all) => {
      const full = portableObject(all, schemas, Infinity).schema
      expect(Object.keys(full.properties).sort()).toEqual(all.map(({ name }) => name).sort())
      expect(portableObject(all, schemas, jsonBytes(full)).schema).toEqual(full)
      expect(jsonBytes(portableObject(all, schemas, jsonBytes(full) - 1).schema)).toBeLessThan(
        jsonBytes(full),
      )
    }),
    SEEDED,
  )
})

test('a kept member is refused where rendering it would be too much work, although the result fits', () => {
  const repeats = { anyOf: Array.from({ length: 100 }, () => ({ type: ['string'] })) }
  const renderer = new MemberRenderer(schemas, { needsPortableNames: true })
  const { bytes } = renderer.render(repeats, MOST_DETAIL, Infinity)
  expect(render(repeats, MOST_DETAIL, bytes)).toBeUndefined()
  expect(renderer.render(repeats, MOST_DETAIL, bytes)).toBeUndefined()
})

test("a member's only value counts towards the budget", () => {
  const described = { enum: ['fig'], description: 'Some words. '.repeat(40).trim() }
  const members = [{ name: 'kind', schema: described, required: false, onlyValue: 'fig' }]
  const budget = jsonBytes(portableObject(members, schemas, Infinity).schema) - 1
  expect(jsonBytes(portableObject(members, schemas, budget).schema)).toBeLessThanOrEqual(budget)
})
