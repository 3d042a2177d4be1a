/** What reads JSON without `JSON.parse`, or in steps, against `JSON.parse`. */

import fc from 'fast-check'
import { expect, test } from 'vitest'
import { parseExact, parseExactAt } from '../src/model/exact-json.ts'
import { findMembers } from '../src/model/json-members.ts'
import { BYTES_PER_VALUE, countValues, measureJson, weightOf } from '../src/model/json-size.ts'
import { parseInSteps } from '../src/model/json-steps.ts'
import { compactJson, isJson } from '../src/model/json-text.ts'

const SEEDED = { seed: 20_260_728, numRuns: 1500 }
const space = fc.constantFrom('', '', '', ' ', '\n\t')
const name = fc.constantFrom('"a"', '"b"', '"\\u0061"', '"__proto__"', '"7"', '",:]"')
const scalar = fc.constantFrom('1', '1.0', '-2e400', 'null', 'true', '"é"', '"\\\\"', '"\\"],{"', '""')
const { json } = fc.letrec((tie) => {
  const items = (item) => fc.array(item, { maxLength: 4 })
  const member = fc.tuple(space, name, space, fc.constant(':'), tie('json')).map((parts) => parts.join(''))
  const value = fc.oneof(
    { maxDepth: 4, depthSize: 'large' },
    scalar,
    items(tie('json')).map((all) => `[${all}]`),
    items(member).map((all) => `{${all}}`),
  )
  return { json: fc.tuple(space, value, space).map((parts) => parts.join('')) }
})
const damaged = fc
  .tuple(json, fc.nat(), fc.nat(2), fc.constantFrom('', ...'[]{},:"\\ 0-.e\u0001\u00a0', '[]', '{}'))
  .map(([text, at, removed, added]) => {
    const cut = at % (text.length + 1)
    return text.slice(0, cut) + added + text.slice(cut + removed)
  })
const anyText = fc.oneof(json, damaged)

function outcomeOf(parse) {
  try {
    return JSON.stringify(parse())
  } catch (error) {
    return error.name
  }
}

function finish(steps) {
  for (let count = 1; ; count++) {
    const { done, value } = steps.next()
    if (done) return { value, count }
  }
}

test('the grammar alone tells JSON from other text', () => {
  fc.assert(
    fc.property(
      anyText,
      (text) => isJson(text, -1) === (outcomeOf(() => JSON.parse(text)) !== 'SyntaxError'),
    ),
    SEEDED,
  )
})

test('parsing in steps gives the same value, or the same refusal', () => {
  const paths = fc.constantFrom([], [[]], [['a']], [['a', 'b'], ['b']])
  fc.assert(
    fc.property(anyText, paths, fc.integer({ min: 1, max: 30 }), (text, exact, stepLength) => {
      const whole = () => (exact[0]?.length === 0 ? parseExact(text) : parseExactAt(text, exact))
      expect(outcomeOf(() => finish(parseInSteps(text, exact, stepLength)).value)).toBe(outcomeOf(whole))
    }),
    SEEDED,
  )
})

test.each([
  ['items', `{"a":[${Array(10_000).fill('{}')}]}`],
  ['members', `[{${Array.from({ length: 3000 }, (_, n) => `"n${n}":1`)}}]`],
  ['rows', `[${Array(100).fill(`[${Array(150).fill(0)}]`)}]`],
])('many %s take many steps', (_, text) => {
  expect(finish(parseInSteps(text, [], 1000)).count).toBeGreaterThan(text.length / 2000)
})

test('a text is never measured as smaller than its value', () => {
  fc.assert(
    fc.property(json, (text) => measureJson(text).values >= countValues(JSON.parse(text), Infinity)),
    SEEDED,
  )
  expect(measureJson('{"a":[1,2,3,4,"[,"],"b":{"c":1,"d":2,"e":3}}')).toEqual({
    values: 11,
    depth: 2,
    widestObject: 3,
  })
})

test('weighing stops at its limit, however often a part is repeated', () => {
  let value = ['x']
  for (let doubled = 0; doubled < 100; doubled++) value = [value, value]
  expect(weightOf(value, 10_000)).toBeGreaterThan(10_000)
})

test('the members that are found are those that parsing gives', async () => {
  await fc.assert(
    fc.asyncProperty(json, async (text) => {
      const found = await findMembers(Buffer.from(text), ['a', 'b'])
      const { a, b } = JSON.parse(text) ?? {}
      expect(['a', 'b'].map((key) => found.get(key) && JSON.parse(found.get(key)))).toEqual([a, b])
    }),
    { ...SEEDED, numRuns: 500 },
  )
})

// The bytes are what V8 took for one such object, parsed or copied, whichever was more.
test.each([
  ['{"0":0}', 200],
  ['{"34":0}', 600],
  ['{"\\u0033\\u0034" :0}', 600],
  ['{"1000":0}', 12_200],
  ['{"1000":0,"a":{"b":0},"2500":0}', 30_200],
  ['{"100000":0}', 208],
  ['{"2023":0,"2024":0}', 208],
])('%s is charged for the memory of its numeric names', (text, bytes) => {
  const charged = measureJson(text).values * BYTES_PER_VALUE
  expect(charged).toBeGreaterThanOrEqual(bytes)
  expect(charged).toBeLessThan(bytes * 2)
})

test('digits cost nothing more in a value or in a name that is no index, and depth hides none', () => {
  expect(measureJson('{"a":"1000","0100":0,"1000x":0}').values).toBe(4)
  const deep = (name) => measureJson(`${'['.repeat(2000)}{"${name}":0}${']'.repeat(2000)}`).values
  expect(deep('1000') - deep('a')).toBeGreaterThan(200)
})

test('whitespace is removed also where it follows a long compact start', () => {
  const texts = fc.string({ unit: fc.constantFrom(...'a "\\\n,'), maxLength: 400, size: 'max' })
  const start = fc.array(fc.oneof(texts, fc.integer()), { maxLength: 250, size: 'max' })
  fc.assert(
    fc.property(start, fc.jsonValue(), (first, last) => {
      const compact = JSON.stringify([first, last])
      expect(compactJson(compact)).toBe(compact)
      expect(compactJson(`[${JSON.stringify(first)}, ${JSON.stringify(last, null, 2)}]\n`)).toBe(compact)
    }),
    { seed: 1, numRuns: 30 },
  )
})

test('a million strings or escapes overflow no stack', () => {
  for (const value of [Array(1e6).fill(''), ['"'.repeat(1e6)]]) {
    const compact = JSON.stringify(value)
    expect(compactJson(`${compact} `) === compact).toBe(true)
  }
})

test('text that is not JSON stays as it is', () => {
  for (const text of ['{"a":"b c', '"a" "b"', '{"a":"b\\']) expect(compactJson(text)).toBe(text)
})
