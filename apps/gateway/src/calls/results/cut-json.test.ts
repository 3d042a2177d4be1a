import { Budget, parseExact, stringifyExact } from '@toolprism/catalog/values'
import fc from 'fast-check'
import { expect, test } from 'vitest'
import { cutJson } from './cut-json.ts'
import { excerpt } from './excerpt.ts'

const SEEDED = { seed: 20_260_728, numRuns: 300 }
const budgets = fc.oneof(fc.integer({ min: 100, max: 400 }), fc.integer({ min: 100, max: 8000 }))
const counts = fc.constantFrom(0, 1, 2, 3, 40, 300)
const strings = fc
  .tuple(fc.constantFrom('a', '"', '\u0001', 'é', '😀', '\ud800', '…', '__proto__'), counts)
  .map(([unit, count]) => JSON.stringify(unit.repeat(count)))
const scalars = fc.oneof(
  strings,
  fc.constantFrom('0', '1.10', '-1.7976931348623157e+308', 'false', 'null', '9'.repeat(500)),
)
const repeated = (items, count) =>
  items.join().length * count < 60_000 ? Array(count).fill(items).flat() : items

/** As text: wide, deep, or long in its names, strings and numbers. */
const { json } = fc.letrec((tie) => ({
  json: fc.oneof(
    { maxDepth: 3, depthSize: 'large' },
    scalars,
    fc
      .tuple(fc.array(tie('json'), { maxLength: 3 }), counts)
      .map(([items, count]) => `[${repeated(items, count)}]`),
    fc.tuple(fc.array(fc.tuple(strings, tie('json')), { maxLength: 3 }), counts).map(([members, count]) => {
      const texts = repeated(
        members.map((member) => member.join(':')),
        count,
      )
      return `{${texts.map((text, at) => (at < 3 ? text : `"${at}${text.slice(1)}`))}}`
    }),
    fc
      .tuple(tie('json'), counts, fc.constantFrom(['[', ']'], ['{"a":', '}'], ['[0,', ',1]']))
      .map(([inner, depth, [open, close]]) => open.repeat(depth) + inner + close.repeat(depth)),
  ),
}))

/** The same value, which counts each read of a member or of its names. */
function watched(value, reads) {
  if (typeof value !== 'object' || value === null) return value
  return new Proxy(value, {
    get(target, name) {
      reads.spend(1)
      return watched(target[name], reads)
    },
    ownKeys(target) {
      reads.spend(1)
      return Reflect.ownKeys(target)
    },
  })
}

test('any JSON is cut to JSON within the budget, and what fits is left alone', () => {
  fc.assert(
    fc.property(json, budgets, (text, budget) => {
      const value = parseExact(text)
      const whole = stringifyExact(value)
      const cut = cutJson(value, budget)
      JSON.parse(cut.text)
      expect(Buffer.byteLength(cut.text)).toBeLessThanOrEqual(budget)
      expect([cut.isCut, cut.text === whole]).toEqual([Buffer.byteLength(whole) > budget, !cut.isCut])
      for (const { shown, total } of cut.arrays) expect(shown > 0 && shown < total).toBe(true)
    }),
    SEEDED,
  )
})

test('the work grows with the budget, and not with the value', () => {
  fc.assert(
    fc.property(json, fc.integer({ min: 100, max: 600 }), (text, budget) => {
      const reads = new Budget(300 * budget, () => new Error('too many reads'))
      const huge = Array(1_000_000 / 100).fill(parseExact(text))
      expect(cutJson(watched([huge, { huge }], reads), budget).isCut).toBe(true)
    }),
    { ...SEEDED, numRuns: 40 },
  )
})

test.each([
  ['[', ']'],
  ['{"a":', '}'],
  ['{"a":[1,', ']}'],
])('%s nested 50,000 deep is cut', (open, close) => {
  const { text, omission } = excerpt(`${open.repeat(50_000)}1${close.repeat(50_000)}`, {}, 20_000)
  expect([typeof JSON.parse(text), Buffer.byteLength(text) <= 20_000, Boolean(omission)]).toEqual([
    'object',
    true,
    true,
  ])
})

test('reading on always comes to an end', () => {
  fc.assert(
    fc.property(json, fc.integer({ min: 2000, max: 8000 }), (text, budget) => {
      const asked = new Set()
      for (let options = {}; options; options = excerpt(text, options, budget).next) {
        expect(asked.has(JSON.stringify(options))).toBe(false)
        asked.add(JSON.stringify(options))
        expect(asked.size).toBeLessThan(3 + text.length / 100)
      }
    }),
    { ...SEEDED, numRuns: 60 },
  )
})
