import { expect, onTestFinished, test, vi } from 'vitest'
import { draftOpenApi } from '../src/importers/openapi.ts'
import { draftToolList } from '../src/importers/tool-list.ts'

test('bad input is skipped with a plain reason', () => {
  const { skipped } = draftOpenApi({
    openapi: '3.1.0',
    paths: { '/a': { get: null }, '/b': { $ref: '#/gone' } },
  })
  expect(skipped).toEqual([
    { operation: 'GET /a', reason: 'the operation is empty' },
    { operation: '/b', reason: '$ref #/gone leads nowhere' },
  ])
  expect(draftToolList([{}]).skipped).toEqual([{ operation: 'tool 1', reason: 'it has no name' }])
})

test('a value that overflows the call stack is bad input, and its reason has no stack', () => {
  const deep = JSON.parse(`${'['.repeat(100_000)}${']'.repeat(100_000)}`)
  const { skipped } = draftToolList([{ name: 'deep', inputSchema: { not: { default: deep } } }])
  expect(skipped).toEqual([{ operation: 'deep', reason: 'Maximum call stack size exceeded' }])
})

test('a programming error skips one operation and its stack goes to stderr alone', () => {
  const warn = vi.spyOn(process, 'emitWarning').mockImplementation(() => {})
  onTestFinished(() => warn.mockRestore())
  const broken = {
    get summary() {
      throw new TypeError('a bug')
    },
  }
  const draft = draftOpenApi({ openapi: '3.1.0', paths: { '/a': { get: broken, post: {} } } })
  expect(draft.tools.map((tool) => tool.method)).toEqual(['POST'])
  expect(draft.skipped[0].reason).toBe('a bug')
  expect(warn.mock.calls[0][1].detail).toMatch(/^TypeError: a bug\n\s+at /)
})
