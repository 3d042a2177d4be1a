import { noBudget, ToolprismError } from '@toolprism/catalog/values'
import fc from 'fast-check'
import { expect, test } from 'vitest'
import { evaluate } from './evaluate.ts'
import { parseSelect } from './parse-select.ts'

const PIECES = [
  ...'a b "a" 0 -1 . . * @ & ! | || && == < ( ) [ ] [? [] [*] { } , : length( sort_by( `1` \'a\''.split(' '),
  ...' "\'`\\=-é😀\n',
]

test.each([
  ['a.', 'the end comes too early'],
  ['(a b)', 'b at character 4 is not expected'],
  ['[a b]', 'b at character 4'],
  ['a = b', '= at character 3'],
  ["'open", "' at character 1"],
  ['a[1-2]', '-2 at character 4'],
  ['[::0]', 'step cannot be 0'],
  ['[:::]', ': at character 4'],
  ['"\\x"', 'is not a JSON string'],
  ['`{a}`', 'is not JSON'],
  ['constructor(@)', 'no function'],
  ['abs()', 'takes 1 argument'],
  ['&a', '& at character 1'],
])('%s is refused before anything is sent', (expression, reason) => {
  expect(() => parseSelect(expression)).toThrow(reason)
  expect(() => parseSelect(expression)).toThrow('Nothing was sent')
})

test.each([
  ['(', 900],
  ['!', 1900],
  ['[*]', 600],
  ['[?a].a', 300],
  ['a.', 50_000],
  ['[@,@]|', 9],
])('%s, %i times over, is too complex', (piece, times) => {
  expect(() => parseSelect(`${piece.repeat(times)}a`)).toThrow('too complex')
})

test('any text is refused with our error, or parses into what can be evaluated', () => {
  const data = { a: [{ a: [1, 'a'], b: null }, [2]], b: { a: '1' } }
  const pieces = fc.array(fc.constantFrom(...PIECES), { maxLength: 8 }).map((parts) => parts.join(''))
  let parsed = 0
  fc.assert(
    fc.property(fc.oneof({ arbitrary: pieces, weight: 9 }, fc.string({ unit: 'binary' })), (expression) => {
      let tree
      try {
        tree = parseSelect(expression)
      } catch (error) {
        return error instanceof ToolprismError && /^select is .*Nothing was sent\.$/s.test(error.message)
      }
      parsed++
      try {
        return evaluate(tree, data, noBudget()) !== undefined
      } catch (error) {
        return error instanceof ToolprismError
      }
    }),
    { seed: 20_260_728, numRuns: 5000 },
  )
  expect(parsed).toBeGreaterThan(100)
})
