import { noBudget, parseExact, stringifyExact } from '@toolprism/catalog/values'
import fc from 'fast-check'
import { expect, test } from 'vitest'
import { evaluate } from './evaluate.ts'
import { parseSelect } from './parse-select.ts'

const SEEDED = { seed: 20_260_728, numRuns: 100 }
const selectText = (expression, json) =>
  stringifyExact(evaluate(parseSelect(expression), parseExact(json), noBudget()))

const number = fc.oneof(
  fc.integer({ min: -120, max: 120 }),
  fc.integer().map((cents) => cents / 100),
)
const text = fc.string({ unit: fc.constantFrom('a', 'b', 'Z', '1', ' ', 'é', '😀', '\uffee'), maxLength: 4 })
const scalar = fc.oneof(number, text, fc.constantFrom(null, true, false))
const name = fc.constantFrom('a', 'b', 'constructor', '__proto__')
const object = fc.array(fc.tuple(name, scalar)).map(Object.fromEntries)
const any = fc.oneof(scalar, fc.array(scalar, { maxLength: 2 }), object)
const numbers = fc.array(number)
const sortable = fc.oneof(numbers, fc.array(text))
const rows = sortable.map((keys) => keys.map((key, id) => ({ key, id })))
const comparable = fc.oneof(fc.tuple(number, number), fc.tuple(text, text))
const texts = fc.tuple(text, text)

/** UTF-8 sorts by code point. */
const order = (a, b) => (typeof a === 'number' ? a - b : Buffer.compare(Buffer.from(a), Buffer.from(b)))
const byKey = (a, b) => order(a.key, b.key)
const cents = (values) => values.reduce((sum, value) => sum + Math.round(value * 100), 0)
const typeName = (value) => (value === null ? 'null' : Array.isArray(value) ? 'array' : typeof value)

test.each([
  ['abs(@)', number, Math.abs],
  ['ceil(@)', number, Math.ceil],
  ['floor(@)', number, Math.floor],
  ['sum(@)', numbers, (values) => cents(values) / 100],
  ['contains([0], [1])', texts, ([a, b]) => a.includes(b)],
  ['contains([0], [1])', fc.tuple(fc.array(scalar), scalar), ([items, item]) => items.includes(item)],
  ['starts_with([0], [1])', texts, ([a, b]) => a.startsWith(b)],
  ['ends_with([0], [1])', texts, ([a, b]) => a.endsWith(b)],
  ["join('-', @)", fc.array(text), (values) => values.join('-')],
  ['keys(@)', object, Object.keys],
  ['values(@)', object, Object.values],
  ['length(@)', fc.oneof(text, numbers), (value) => [...value].length],
  ['length(@)', object, (value) => Object.keys(value).length],
  ['map(&a, @)', fc.array(object), (values) => values.map((value) => value.a ?? null)],
  ['merge([0], [1])', fc.tuple(object, object), ([a, b]) => ({ ...a, ...b })],
  ['not_null([0], [1])', fc.tuple(any, any), ([a, b]) => a ?? b],
  ['reverse(@)', text, (value) => [...value].reverse().join('')],
  ['reverse(@)', numbers, (values) => values.toReversed()],
  ['sort(@)', sortable, (values) => values.toSorted(order)],
  ['min(@)', sortable, (values) => values.toSorted(order)[0] ?? null],
  ['max(@)', sortable, (values) => values.toSorted(order).at(-1) ?? null],
  ['sort_by(@, &key)', rows, (values) => values.toSorted(byKey)],
  ['min_by(@, &key)', rows, (values) => values.toSorted(byKey)[0] ?? null],
  ['max_by(@, &key)', rows, (values) => values.toSorted((a, b) => byKey(b, a))[0] ?? null],
  ['to_array(@)', any, (value) => (Array.isArray(value) ? value : [value])],
  ['to_number(@)', fc.oneof(number, number.map(String)), Number],
  ['to_string(@)', any, (value) => (typeof value === 'string' ? value : JSON.stringify(value))],
  ['type(@)', any, typeName],
  ['[0] < [1]', comparable, ([a, b]) => order(a, b) < 0],
  ['[0] >= [1]', comparable, ([a, b]) => order(a, b) >= 0],
  [
    '[0] > [1]',
    fc.tuple(
      number.map((value) => value.toFixed(2)),
      number,
    ),
    ([a, b]) => a > b,
  ],
  ['[0] <= [1]', fc.tuple(number, number.map(String)), ([a, b]) => a <= b],
  ['[0] == [1]', fc.tuple(scalar, scalar), ([a, b]) => a === b],
  [
    '[-2:0:-2]',
    numbers,
    (values) =>
      values
        .slice(1, -1)
        .reverse()
        .filter((_, at) => at % 2 === 0),
  ],
])('%s agrees with plain JavaScript', (expression, values, plain) => {
  fc.assert(
    fc.property(values, (value) => {
      expect(selectText(expression, JSON.stringify(value))).toBe(JSON.stringify(plain(value)))
    }),
    SEEDED,
  )
})

test('avg(@) agrees with plain JavaScript, in the digits that a double has', () => {
  expect(selectText('avg(@)', '[]')).toBe('null')
  fc.assert(
    fc.property(fc.array(number, { minLength: 1 }), (values) => {
      expect(Number(selectText('avg(@)', JSON.stringify(values)))).toBe(cents(values) / (100 * values.length))
    }),
    SEEDED,
  )
})

test('long integers are ordered and added as BigInt does it', () => {
  const near = fc.bigInt({ min: -9n, max: 9n }).map((step) => 2n ** 63n + step)
  fc.assert(
    fc.property(fc.array(fc.oneof(near, fc.bigInt({ min: -(10n ** 20n), max: 10n ** 20n }))), (values) => {
      const sorted = values.toSorted((a, b) => Number(a - b))
      expect(selectText('[sort(@), sum(@)]', `[${values}]`)).toBe(
        `[[${sorted}],${values.reduce((a, b) => a + b, 0n)}]`,
      )
    }),
    SEEDED,
  )
})

test('decimals of any size are added as BigInt does it', () => {
  const decimal = fc.tuple(fc.integer(), fc.integer({ min: -30, max: 30 }))
  fc.assert(
    fc.property(fc.array(decimal), (values) => {
      const total = values.reduce(
        (sum, [units, power]) => sum + BigInt(units) * 10n ** BigInt(power + 30),
        0n,
      )
      const written = values.map(([units, power]) => Number(`${units}e${power}`))
      expect(selectText(`sum(@) == \`${total}e-30\``, JSON.stringify(written))).toBe('true')
    }),
    SEEDED,
  )
})

test.each([
  ['[?@ > `9007199254740992`]', '[9007199254740992,9007199254740993]', '[9007199254740993]'],
  ['[?@ == `0.1`]', '[0.1000000000000000055,0.10,1e-1]', '[0.10,1e-1]'],
  ['contains(@, `[1e400]`)', '[[10e399]]', 'true'],
  ['[abs(@), ceil(@), floor(@), type(@)]', '-1.000000000000000001', '[1.000000000000000001,-1,-2,"number"]'],
  ['[ceil(@), floor(@)]', '1e-400', '[1,0]'],
  ['[sum(@), avg(@)]', '[1.123456789012345678,2]', '[3.123456789012345678,1.561728394506172839]'],
  ['sum(@)', '[9007199254740991,2]', '9007199254740993'],
  ['[to_string([0]), to_number([1])]', '[1e400,"9007199254740993"]', '["1e400",9007199254740993]'],
  ['[to_number([0]), to_number([1])]', '["","0x10"]', '[null,null]'],
  ["[?at > '2027-02-01'].at", '[{"at":"2027-01-02"},{"at":"2027-03-04"},{"at":null}]', '["2027-03-04"]'],
  ['[?@ < `5`]', '[null,"1",true,[],1,"","n/a","10"]', '["1",1]'],
  ['[?@ > `9007199254740992`]', '["9007199254740992","9007199254740993"]', '["9007199254740993"]'],
  ['[?@ >= `0.5`]', '["+5",".5","007"," 1. ","1e-3"]', '["+5",".5","007"," 1. "]'],
  ['[?@ == `1`]', '["1",1]', '[1]'],
  ['sum(@)', '[0.1,0.2]', '0.3'],
  ['sum(@)', '[1e15,0.001,-1e15]', '0.001'],
  ['sum(@)', '[0.1234567890123456,1000000]', '1000000.1234567890123456'],
  ['avg(@)', '[1,1e-20]', '0.500000000000000000005'],
  ['avg(@)', '[1e15,0.001,0]', `333333333333333.333${'6'.repeat(32)}`],
  ['[?!a.b].id', '[{"id":1,"a":{"b":true}},{"id":2,"a":{"b":false}},{"id":3}]', '[2,3]'],
  ['[!a[0].b, !a[?b], !a[].c, !a == `false`]', '{"a":[{"b":1}]}', '[false,false,true,true]'],
  ['[?t].t[?n==`1`].n', '[{"t":[{"n":1},{"n":2}]},{"t":[{"n":1}]},{}]', '[[1],[1]]'],
  ['[?t].t[?n==`1`].n', '[{"t":{"n":1}},{"t":{"n":2}},{}]', '[1]'],
  ['[?p].c[?n].id', '[{"p":1,"c":{"n":1,"id":1}},{"p":1,"c":{"id":2}},{"p":1,"c":[]}]', '[1]'],
  ['[?p].c[?n].id', '[{"p":1,"c":{"n":1,"id":1}},{"p":1,"c":{}},{"p":1,"c":[{"n":1,"id":3},{}]}]', '[1,[3]]'],
  ['[?p].c[?n].id', '[{"p":1,"c":[{"n":1,"id":1}]},{"p":1,"c":[]}]', '[[1],[]]'],
  ['[?p].c[?n].id', '[{"p":1,"c":[{"n":1,"id":1}]},{"p":1,"c":false}]', '[[1]]'],
  ['[?p].c[?n].{n: n}[0]', '[{"p":1,"c":[]},{"p":1,"c":{"n":1}},{"p":1,"c":{"n":2}}]', '{"n":1}'],
  ['a.*.c[?n].n', '{"a":{"x":{"c":[]},"y":{"c":{"n":1}}}}', '[1]'],
  ['[?t].t[?u].u[?n].n[][]', '[{"t":[{"u":[{"n":1},{}]},{}]},{}]', '[1]'],
  ['a.*.t[?n].n', '{"a":{"x":{"t":[{"n":1},{}]}}}', '[[1]]'],
  ['[?t].t | [?length(@) > `1`]', '[{"t":[1]},{"t":[1,2]}]', '[[1,2]]'],
  ['[*].{n: a}[0]', '[{"a":1},{"a":2}]', '{"n":1}'],
  ['[][a, b]', '[{"a":1,"b":2}]', '[[1,2]]'],
  ['[constructor, __proto__, toString]', '{}', '[null,null,null]'],
  ['{__proto__: a}', '{"a":1}', '{"__proto__":1}'],
  ['a.*.b.c', '{"a":{"x":{"b":{"c":1}},"y":{"b":{"c":2}}}}', '[1,2]'],
  ['length(@.a)', '{"a":[1]}', '1'],
  ["'a\\'b\\'c'", '{}', `"a'b'c"`],
  ['[?s == `open`].s', '[{"s":"open"}]', '["open"]'],
])('%s of %s is %s', (expression, json, expected) => {
  expect(selectText(expression, json)).toBe(expected)
})

test.each([
  ['length(@)', '9007199254740993', 'and is number'],
  ["join(',', @)", '[1e400]', 'array of number'],
  ['sort_by(@, &@)', '[1e400,"a"]', 'all numbers or all strings'],
  ['[?@ > `10`]', '["1,200.50"]', 'to_number()'],
  ['[?`2027` < @]', '["2027-02-01"]', 'to_number()'],
  ['avg(@)', '[9007199254740993,1,0]', 'no exact answer'],
  ['sum(@)', '[1e999999,1]', 'exact answer'],
])('%s of %s fails and says why', (expression, json, reason) => {
  expect(() => selectText(expression, json)).toThrow(reason)
})
