import { Budget } from '@toolprism/catalog/values'
import { expect, test } from 'vitest'
import { excerpt } from './excerpt.ts'

const MEMORY = 4_000_000
const piped = (step, count) => Array(count).fill(step).join('|')
const copies = `[${Array(200).fill('@')}]`
const numbers = Array.from({ length: 5000 }, (_, n) => n)
const members = Object.fromEntries(numbers.map((n) => [`k${n}`, n]))
const selected = (value, options) =>
  excerpt(JSON.stringify(value), options, 1000, 'json', new Budget(MEMORY, () => new Error('out of memory')))

test.each([
  ['escapes that double', { a: '€' }, piped('to_string([@])', 40)],
  ['copies that are written out', 'x'.repeat(20_000), `${copies}|to_string(@)`],
  ['control characters', '\u0001'.repeat(3000), `${copies}|to_string(@)`],
  ['a long glue', { glue: 'x'.repeat(5000), texts: numbers.map(String) }, 'join(glue, texts)'],
  ['flattened copies', numbers, `${copies}[]`],
  ['merged copies', members, `merge(${Array(200).fill('@')})`],
  ['a list for each item', numbers, `[*].${copies}`],
  ['an object for each item, again and again', numbers, piped('[*].{a:@}', 60)],
  ['an object with a numeric name for each item', numbers, '[*].{"1000":@}'],
  ['merged objects with a numeric name', numbers, '[*].merge(`{"1000":0}`)'],
  ['a reply with numeric names', Array(1000).fill({ 1000: 0 }), '[0]'],
  ['the names of copies', members, `${copies}[*].keys(@)`],
  ['sorted copies', numbers, `${copies}[*].sort(@)`],
  ['a reversed string', 'x'.repeat(300_000), 'reverse(@)'],
  ['a reply that is too large to parse', Array(50_000).fill({}), '[0]'],
])('select stops at its memory: %s', (_, value, select) => {
  expect(() => selected(value, { select })).toThrow('out of memory')
})

test('so does a selection that is read as text', () => {
  expect(() => selected('x'.repeat(20_000), { select: `{a:${copies}}`, offset: 0 })).toThrow('out of memory')
})

test('an ordinary select fits, and JSON that is too large to parse is cut as text', () => {
  expect(selected(numbers, { select: 'sort_by([*].{n:@}, &n)[-1].n' }).text).toBe('4999')
  expect(selected(Array(50_000).fill({}), {}).omission).toBe('Cut: characters 0 to 1000 of 150001.')
})
