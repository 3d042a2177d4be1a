import fc from 'fast-check'
import { expect, test } from 'vitest'
import { excerpt } from './excerpt.ts'

const SEEDED = { seed: 20_260_728, numRuns: 200 }
const budgets = fc.integer({ min: 300, max: 3000 })
const text = fc.string({ unit: 'grapheme', size: 'medium' })
const { value: values } = fc.letrec((tie) => ({
  value: fc.oneof(
    { maxDepth: 3 },
    fc.oneof(text, fc.integer(), fc.constantFrom(null, true)),
    fc.array(tie('value'), { maxLength: 20 }),
    fc.dictionary(fc.string(), tie('value')),
  ),
}))

/** Every part that a model would read by following each `next`. */
function readOn(whole, budget) {
  const parts = []
  for (let reading = {}; reading; reading = parts.at(-1).next) parts.push(excerpt(whole, reading, budget))
  return parts
}

test('any JSON is cut to valid JSON within the budget, and the cut is told', () => {
  fc.assert(
    fc.property(fc.array(values, { minLength: 1 }), budgets, (value, budget) => {
      const whole = JSON.stringify(value)
      const { text: shown, omission } = excerpt(whole, {}, budget)
      expect(Buffer.byteLength(shown)).toBeLessThanOrEqual(budget)
      expect(JSON.parse(shown)).toBeInstanceOf(Array)
      expect(omission === undefined).toBe(shown === whole)
    }),
    SEEDED,
  )
})

test('reading on gives every item of a long array once', () => {
  fc.assert(
    fc.property(fc.integer({ min: 400, max: 900 }), budgets, (count, budget) => {
      const items = Array.from({ length: count }, (_, id) => ({ id }))
      const [first, ...rest] = readOn(JSON.stringify({ total: count, items }), budget).map((part) =>
        JSON.parse(part.text),
      )
      expect(first.items.at(-1)).toContain(`of ${count} items`)
      expect([first.items, ...rest].flat().filter((item) => typeof item !== 'string')).toEqual(items)
    }),
    { ...SEEDED, numRuns: 20 },
  )
})

test('reading on gives every character of a long text once', () => {
  fc.assert(
    fc.property(fc.array(text, { minLength: 20 }), budgets, (lines, budget) => {
      const whole = `Log\n${lines.join('\n')}`
      const parts = readOn(whole, budget).map((part) => part.text)
      expect(parts.join('')).toBe(whole)
      for (const part of parts) expect(part.isWellFormed() && Buffer.byteLength(part) <= budget).toBe(true)
    }),
    { ...SEEDED, numRuns: 50 },
  )
})

test('numbers keep their digits through a cut and through select', () => {
  const whole = `[${Array(200).fill('{"id":9223372036854775807,"price":1.10}')}]`
  expect(excerpt(whole, {}, 500).text).toContain('{"id":9223372036854775807,"price":1.10}')
  expect(excerpt(whole, { select: '[0].id' }, 500).text).toBe('9223372036854775807')
})

test('select finds a 64-bit integer by every digit', () => {
  const whole = '[{"id":1234567890123456781},{"id":1234567890123456782}]'
  expect(excerpt(whole, { select: '[?id==`1234567890123456782`].id' }, 1000).text).toBe(
    '[1234567890123456782]',
  )
})

test.each([300, 301, 302, 303])('a string is cut between characters at %i bytes', (budget) => {
  expect(excerpt(JSON.stringify({ a: '😀'.repeat(500) }), {}, budget).text).toMatch(/^\{"a":"(😀)+…/u)
})
