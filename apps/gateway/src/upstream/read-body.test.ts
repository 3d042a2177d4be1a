import { randomBytes } from 'node:crypto'
import { expect, test, vi } from 'vitest'
import { buffersIn } from '../workers/job.ts'
import { BodyBuffer } from './read-body.ts'

const limit = { bytes: 2 ** 20, what: 'The body', flag: '--max-body' }

test('a body of one chunk is not copied', () => {
  const [body, chunk] = [new BodyBuffer(limit), Buffer.from('{}')]
  body.add(chunk)
  expect(body.bytes()).toBe(chunk)
})

test.each([[[1]], [[3, 20_000, 1, 1, 9000]], [[65_536]]])(
  'chunks of %j bytes are kept in few pieces, and a worker can take the whole',
  (sizes) => {
    const [body, whole] = [new BodyBuffer(limit), randomBytes(300_000)]
    for (let n = 0; body.length < whole.length; n++)
      body.add(whole.subarray(body.length, body.length + sizes[n % sizes.length]))
    const concat = vi.spyOn(Buffer, 'concat')
    const bytes = body.bytes()
    const pieces = concat.mock.calls[0][0].length
    concat.mockRestore()
    expect(pieces).toBeLessThan(40)
    expect([bytes.equals(whole), buffersIn(bytes, 0).length]).toEqual([true, 1])
  },
)
