import fc from 'fast-check'
import { describe, expect, test } from 'vitest'
import { SEEDED, toolOf } from './compiled.ts'

const VALUES = ['red', ['red', 'tan'], { x: 1, y: 2 }]
const text = fc.string({
  unit: fc.oneof(
    fc.constantFrom(...'&=+#%/?,;.|[] '),
    fc.string({ unit: 'grapheme', minLength: 1, maxLength: 1 }),
  ),
})

function withParameter(place, how = {}, settings = {}) {
  const parameters = [{ name: 'c', in: place, schema: {}, ...how }]
  return toolOf(place === 'path' ? 'GET /a/{c}' : 'GET /a', { parameters }, {}, settings)
}

describe('a text, a list and an object', () => {
  test.each([
    ['path', 'simple', false, '/a/red /a/red,tan /a/x,1,y,2'],
    ['path', 'simple', true, '/a/red /a/red,tan /a/x=1,y=2'],
    ['path', 'label', false, '/a/.red /a/.red,tan /a/.x,1,y,2'],
    ['path', 'label', true, '/a/.red /a/.red.tan /a/.x=1.y=2'],
    ['path', 'matrix', false, '/a/;c=red /a/;c=red,tan /a/;c=x,1,y,2'],
    ['path', 'matrix', true, '/a/;c=red /a/;c=red;c=tan /a/;x=1;y=2'],
    ['query', 'form', false, '/a?c=red /a?c=red,tan /a?c=x,1,y,2'],
    ['query', 'form', true, '/a?c=red /a?c=red&c=tan /a?x=1&y=2'],
    ['query', 'spaceDelimited', false, '/a?c=red /a?c=red%20tan /a?c=x%201%20y%202'],
    ['query', 'pipeDelimited', false, '/a?c=red /a?c=red%7Ctan /a?c=x%7C1%7Cy%7C2'],
    ['query', 'deepObject', true, '/a?c=red /a?c%5B0%5D=red&c%5B1%5D=tan /a?c%5Bx%5D=1&c%5By%5D=2'],
  ])('in a %s, as %s with explode %s', (place, style, explode, targets) => {
    const { request } = withParameter(place, { style, explode })
    expect(VALUES.map((c) => request({ c }).target).join(' ')).toBe(targets)
  })

  test.each([
    ['header', 'c', false, ['red', 'red,tan', 'x,1,y,2']],
    ['header', 'c', true, ['red', 'red,tan', 'x=1,y=2']],
    ['cookie', 'cookie', false, ['c=red', 'c=red,tan', 'c=x,1,y,2']],
  ])('in a %s', (place, header, explode, values) => {
    const { request } = withParameter(place, { explode })
    expect(VALUES.map((c) => request({ c }).headers[header])).toEqual(values)
  })
})

describe('any text', () => {
  test('reaches a query unchanged, and adds no other pair', () => {
    const tools = [withParameter('query'), withParameter('query', { allowReserved: true })]
    fc.assert(
      fc.property(fc.array(text), fc.constantFrom(...tools), (c, { request }) => {
        const url = new URL(request({ c }).target, 'https://api.test')
        expect([url.pathname, url.hash, [...url.searchParams]]).toEqual([
          '/a',
          '',
          c.map((item) => ['c', item]),
        ])
      }),
      SEEDED,
    )
  })

  test('stays one item of a list that is joined with commas', () => {
    const { request } = withParameter('query', { explode: false })
    fc.assert(
      fc.property(fc.array(text, { minLength: 1 }), (c) => {
        expect(request({ c }).target.slice('/a?c='.length).split(',').map(decodeURIComponent)).toEqual(c)
      }),
      SEEDED,
    )
  })

  test('stays one path segment, or is refused', () => {
    const { request } = withParameter('path')
    fc.assert(
      fc.property(text, (c) => {
        if (['', '.', '..'].includes(c)) return void expect(() => request({ c })).toThrow('Nothing was sent')
        const { pathname, search, hash } = new URL(request({ c }).target, 'https://api.test')
        expect([...pathname.split('/').map(decodeURIComponent), search + hash]).toEqual(['', 'a', c, ''])
      }),
      SEEDED,
    )
  })

  test('keeps its slashes where the source says so, and still cannot leave its endpoint', () => {
    const { request } = withParameter('path', {}, { keepSlashes: true })
    fc.assert(
      fc.property(text, (c) => {
        const segments = c.split('/')
        if (segments.some((segment) => ['', '.', '..'].includes(segment)))
          return void expect(() => request({ c })).toThrow('Nothing was sent')
        const { pathname } = new URL(request({ c }).target, 'https://api.test')
        expect(pathname.split('/').map(decodeURIComponent)).toEqual(['', 'a', ...segments])
      }),
      SEEDED,
    )
  })

  test('stays one cookie', () => {
    const { request } = withParameter('cookie')
    fc.assert(
      fc.property(text, (c) => {
        expect(request({ c }).headers.cookie.split(/[;=]/).map(decodeURIComponent)).toEqual(['c', c])
      }),
      SEEDED,
    )
  })

  test('with a line break is refused as a header', () => {
    expect(() => withParameter('header').request({ c: 'a\r\nX-More: b' })).toThrow('c is a header')
  })
})

test('a parameter with JSON content carries any value', () => {
  const { request } = withParameter('query', {
    schema: undefined,
    content: { 'application/json': { schema: {} } },
  })
  fc.assert(
    fc.property(
      fc.dictionary(text, fc.array(fc.oneof(text, fc.integer(), fc.boolean())), { noNullPrototype: true }),
      (c) => {
        const sent = new URL(request({ c }).target, 'https://api.test').searchParams.get('c')
        expect(JSON.parse(sent)).toEqual(c)
      },
    ),
    SEEDED,
  )
})

test('a 64-bit integer keeps every digit', () => {
  const { request } = withParameter('query', { schema: { type: 'array', items: { type: 'integer' } } })
  fc.assert(
    fc.property(fc.bigInt({ min: -(2n ** 63n), max: 2n ** 64n }), (number) => {
      expect(request({ c: [String(number)] }).target).toBe(`/a?c=${number}`)
    }),
    SEEDED,
  )
})
