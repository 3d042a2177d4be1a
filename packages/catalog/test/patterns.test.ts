import fc from 'fast-check'
import { expect, test } from 'vitest'
import { excludesTool, includesTool, matchesPattern } from '../src/model/pattern.ts'
import { PatternList } from '../src/model/pattern-list.ts'
import { patternWarnings } from '../src/model/pattern-warnings.ts'
import { runAtOnce } from '../src/model/steps.ts'
import { SEEDED } from './compiled.ts'

const textOf = (...pieces) => fc.string({ unit: fc.constantFrom(...pieces), maxLength: 4 })
const WORDS = ['a', 'ab', 'fig', '_', '/', '\n', '€', 'id:']
const word = textOf(...WORDS)
const pattern = textOf(...WORDS, '*', '*', '*', 'GET ', 'name:')
const tool = fc.record({
  name: word,
  source: word,
  family: word,
  group: word,
  original: word,
  method: fc.constantFrom('', 'GET'),
  path: word,
  heldIds: fc.option(fc.array(word, { maxLength: 2 }), { nil: undefined }),
})
const MANY = { ...SEEDED, numRuns: 2000 }

const asExpression = (text) => new RegExp(`^${text.replaceAll('*', '.*')}$`, 's')

test('a star stands for any text, and nothing else is special', () => {
  fc.assert(
    fc.property(
      pattern,
      word,
      (text, label) => matchesPattern(text, label) === asExpression(text).test(label),
    ),
    MANY,
  )
})

test('an exclude pattern matches by each label of a tool', () => {
  const property = fc.property(pattern, tool, (text, given) => {
    const { name, family, group, original, method, path, heldIds = [] } = given
    const ids = [original, ...heldIds]
    const labels = [name, family, `${family}/${group}`, ...ids, ...(method ? [`${method} ${path}`] : [])]
    const matches = (start, among) =>
      text.startsWith(start) && among.some((label) => asExpression(text.slice(start.length)).test(label))
    expect(excludesTool(text, given)).toBe(
      matches('', labels) || matches('name:', [name]) || matches('id:', ids),
    )
  })
  fc.assert(property, MANY)
})

test('a list finds every pattern that trying each would find', () => {
  const property = fc.property(
    fc.array(pattern, { minLength: 12, maxLength: 40 }),
    tool,
    (patterns, given) => {
      const list = new PatternList(patterns)
      for (const matches of [includesTool, excludesTool]) {
        const found = patterns.filter((wanted) =>
          list.some(given, (text) => text === wanted && matches(text, given)),
        )
        expect(found).toEqual(patterns.filter((text) => matches(text, given)))
      }
    },
  )
  fc.assert(property, SEEDED)
})

const numbered = (count, make) => Array.from({ length: count }, (_, n) => make(n))
const TOOLS = numbered(1000, (n) => ({
  name: `shop_get_item_${n}`,
  family: 'shop',
  group: 'items',
  original: `getItem${n}`,
  method: 'GET',
  path: `/items/${n}`,
}))

test.each([
  ['names', (n) => `shop_get_item_${n}`],
  ['a common start', (n) => `shop_*_${n}`],
  ['a star at each end', (n) => `*get*m_${n}x*`],
  ['endpoints', (n) => `GET /items/${n}*/`],
])('of 500 patterns with %s, only a few are tried on each tool', (_, make) => {
  const list = new PatternList(numbered(500, make))
  let tries = 0
  for (const each of TOOLS) list.some(each, () => ++tries < 0)
  expect(tries).toBeLessThanOrEqual(TOOLS.length)
})

test('in a long list, each pattern that matches nothing is named', () => {
  const exclude = [...numbered(100, (n) => `*_item_${n}`), '*_item_x', 'shop']
  expect(runAtOnce(patternWarnings({ exclude }, TOOLS))).toEqual([
    'The exclude pattern "*_item_x" matches no tool.',
  ])
})

test('many stars do not make a match go back over the text', () => {
  expect(matchesPattern(`${'*a'.repeat(99)}*b*`, 'a'.repeat(100_000))).toBe(false)
})
