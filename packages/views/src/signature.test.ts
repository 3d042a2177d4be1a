import { expect, test } from 'vitest'
import { signatureText } from './signature.ts'

test('a signature leads with the required arguments, and leaves null out of their types', () => {
  const properties = {
    due: { anyOf: [{ type: 'string' }, { type: 'integer' }, { type: 'null' }] },
    tags: { type: ['array', 'null'], items: { enum: ['a', 'b'] } },
    place: { type: 'object', properties: { x: {}, y: {} }, required: ['x'] },
  }
  expect(signatureText({ properties, required: ['place'] })).toBe(
    "(place: {x, y?}, due?: string|integer, tags?: ('a'|'b')[])",
  )
})

test('a long signature counts the optional arguments that it leaves out', () => {
  const properties = Object.fromEntries(Array.from({ length: 200 }, (_, n) => [`field${n}`, {}]))
  const text = signatureText({ properties, required: ['field199'] })
  expect(text).toMatch(/^\(field199: any, field0\?: any, .*, …\d+ more\)$/)
  expect(text.split(': ').length - 1 + Number(/(\d+) more/.exec(text)[1])).toBe(200)
})

test('a signature leaves out an argument that can only have its default', () => {
  const properties = { version: { enum: ['2'], default: '2' }, pretty: { enum: [true] } }
  expect(signatureText({ properties })).toBe('(pretty?: true)')
})
