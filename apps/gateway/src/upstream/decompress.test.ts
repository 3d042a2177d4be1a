import { brotliCompressSync, gzipSync, Unzip } from 'node:zlib'
import { expect, onTestFinished, test, vi } from 'vitest'
import { busy } from '../workers/fair-share.ts'
import { decompress } from './decompress.ts'
import { replyLimit } from './read-body.ts'

const LIMIT = replyLimit({ maxReply: 2 ** 20 })
const LARGEST = Buffer.alloc(LIMIT.bytes, 'abcdefg')

test.each([
  ['gzip', gzipSync],
  ['br', brotliCompressSync],
  ['gzip, BR', (bytes) => brotliCompressSync(gzipSync(bytes))],
])('a body in %s may be as large as the limit, and no byte larger', async (encoding, compress) => {
  expect(LARGEST.equals(await decompress(compress(LARGEST), encoding, LIMIT))).toBe(true)
  const larger = compress(Buffer.alloc(LIMIT.bytes + 1))
  await expect(decompress(larger, encoding, LIMIT)).rejects.toThrow('--max-reply')
})

test.each([
  ['is too large', gzipSync(Buffer.alloc(4 * LIMIT.bytes)), undefined, '--max-reply'],
  ['is cut short', gzipSync(LARGEST).subarray(0, -20), undefined, 'cannot be decompressed'],
  ['finds no room', gzipSync(LARGEST), () => Promise.reject(busy('No room.')), 'No room.'],
])('the decompressor is destroyed when a body %s', async (_, body, onGrowth, message) => {
  const end = vi.spyOn(Unzip.prototype, 'end')
  onTestFinished(() => end.mockRestore())
  await expect(decompress(body, 'gzip', LIMIT, onGrowth)).rejects.toThrow(message)
  expect(end.mock.contexts.map(({ destroyed }) => destroyed)).toEqual([true])
})
