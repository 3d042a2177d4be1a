import { randomBytes } from 'node:crypto'
import { expect, test, vi } from 'vitest'
import { buffersIn } from '../workers/job.ts'
import { ByteBuffer } from './byte-buffer.ts'

test('one chunk is not copied, and is not changed by the next', () => {
  const [bytes, chunk] = [new ByteBuffer(), Buffer.from('{}..').subarray(0, 2)]
  bytes.append(chunk)
  expect(bytes.takeBytes()).toBe(chunk)
  bytes.append(chunk)
  bytes.append(Buffer.from('\n'))
  expect([
    bytes.takeBytes().toString(),
    chunk.buffer.slice(chunk.byteOffset + 2, chunk.byteOffset + 3),
  ]).toEqual(['{}\n', Uint8Array.of(46).buffer])
})

test.each([[[1]], [[3, 20_000, 1, 1, 9000]], [[65_536]]])(
  'chunks of %j bytes arrive whole, and a worker can take them',
  (sizes) => {
    const [bytes, whole] = [new ByteBuffer(), randomBytes(300_000)]
    for (let n = 0; bytes.length < whole.length; n++)
      bytes.append(whole.subarray(bytes.length, bytes.length + sizes[n % sizes.length]))
    const taken = bytes.takeBytes()
    expect([taken.equals(whole), buffersIn(taken, 0).length]).toEqual([true, 1])
  },
)

test('30 MB are collected with few moves, none of them large, and with no room past the expected size', () => {
  const [bytes, chunk] = [new ByteBuffer(2 ** 25), Buffer.alloc(65_536)]
  const copy = vi.spyOn(Buffer.prototype, 'copy')
  while (bytes.length < 30e6) bytes.append(chunk)
  const moved = copy.mock.results.reduce((sum, { value }) => sum + value, 0)
  copy.mockRestore()
  expect(moved).toBeLessThan(9e6)
  expect(bytes.takeBytes().buffer.byteLength).toBe(2 ** 25)
})
