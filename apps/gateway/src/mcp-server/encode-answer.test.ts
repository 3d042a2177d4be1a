import { parseExact, stringifyExact } from '@toolprism/catalog'
import fc from 'fast-check'
import { expect, test } from 'vitest'
import { encodeAnswer } from './encode-answer.ts'

const EXACT = parseExact('9007199254740993')
const resultOf = (text) => ({ content: [{ type: 'text', text }] })
const expected = (result, id) => stringifyExact({ result, jsonrpc: '2.0', id })

test('an answer is what stringifyExact would write', () => {
  const unit = fc.oneof(
    { weight: 60, arbitrary: fc.string({ maxLength: 5 }) },
    { weight: 20, arbitrary: fc.string({ unit: 'binary', maxLength: 2 }) },
    { weight: 20, arbitrary: fc.constantFrom(...'"\\\n\t\r\b\f\x7f') },
    { weight: 1, arbitrary: fc.constantFrom('\ud800', '\0', '\u2028', EXACT) },
  )
  const text = fc.tuple(fc.string({ unit }), fc.nat(400)).map(([piece, times]) => piece.repeat(times))
  const block = fc.oneof(
    { weight: 4, arbitrary: text.map((text) => ({ type: 'text', text })) },
    text.map((text) => ({ text, type: 'text' })),
    fc.constant({ type: 'image', data: 'AA==', mimeType: 'image/png' }),
  )
  const others = fc.constantFrom({}, { isError: true }, { structuredContent: { é: EXACT } })
  const forms = new Set()
  fc.assert(
    fc.property(fc.array(block, { maxLength: 3 }), others, others, (content, before, after) => {
      const result = { ...before, content, ...after }
      const answer = encodeAnswer(result, 'é')
      forms.add(typeof answer)
      expect(answer.toString()).toBe(expected(result, 'é'))
    }),
    { seed: 1, numRuns: 1000 },
  )
  expect(forms).toEqual(new Set(['string', 'object']))
})

test('the texts that grow most are written whole, and a later answer leaves them alone', () => {
  const results = ['\n', '€', '"'].flatMap((unit) =>
    [65_535, 65_536, 65_537].map((n) => resultOf(unit.repeat(n))),
  )
  const answers = results.map((result) => encodeAnswer(result, 1))
  expect(answers.map(String)).toEqual(results.map((result) => expected(result, 1)))
})
