import fc from 'fast-check'
import { expect, test } from 'vitest'
import { plainText } from '../src/model/prose.ts'
import { snakeCase } from '../src/model/snake-case.ts'
import { SEEDED } from './compiled.ts'

const PIECES = ['a', 'word.', ' ', '\n', '\t', '\u00a0', '<p>', '&amp;', '[a](b)', '**a**', '# ', '```', 'é']

test('text that looks plain gives the same result as with an empty tag in front', () => {
  const texts = fc.array(fc.constantFrom(...PIECES), { maxLength: 4 }).map((pieces) => pieces.join(''))
  fc.assert(
    fc.property(texts, (text) => {
      expect(plainText(text, 100)).toBe(plainText(`<b></b>${text}`, 100))
    }),
    { ...SEEDED, numRuns: 2000 },
  )
})

test('spaces and control characters become one space, and empty lines go', () => {
  expect(plainText(' a  b \tc\u00a0d\u0000e é \n\n  f ', 100)).toBe('a b c d e é\nf')
})

test.each([
  ['users2', 'users2'],
  ['getUser', 'get_user'],
  ['HTTPServer', 'http_server'],
  ['listURLs', 'list_urls'],
  ['v2Users', 'v2_users'],
  ['_Crème--brûlée ', 'creme_brulee'],
  ['日本', ''],
])('%s in snake case is "%s"', (text, expected) => {
  expect(snakeCase(text)).toBe(expected)
})
