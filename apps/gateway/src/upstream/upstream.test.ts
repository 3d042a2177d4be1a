import { once } from 'node:events'
import { createServer } from 'node:http'
import { gzipSync } from 'node:zlib'
import { expect, onTestFinished, test, vi } from 'vitest'
import { FairShare } from '../workers/fair-share.ts'
import { ByteBuffer } from './byte-buffer.ts'
import { replyLimit } from './read-body.ts'
import { Upstream } from './upstream.ts'

const MB = 2 ** 20

async function get(handle, options = {}) {
  const server = createServer((_, response) => handle(response)).listen(0, '127.0.0.1')
  const upstream = new Upstream('test')
  onTestFinished(() => upstream.close().then(() => void server.close()))
  await once(server, 'listening')
  const origin = `http://127.0.0.1:${server.address().port}`
  const [{ signal }, limit] = [new AbortController(), replyLimit({ maxReply: 32 * MB })]
  const request = { method: 'GET', origin, target: '/', headers: {} }
  return upstream.send(request, { privateHosts: 'any', signal, limit, isWrite: false, ...options })
}

test.each([
  ['chunked', 600_000, MB],
  ['chunked', 3_000_000, 4 * MB],
  ['compressed', 600_000, MB],
  ['compressed', 3_000_000, 4 * MB],
])('a %s reply of %i bytes holds %i at most', async (kind, length, most) => {
  const share = new FairShare({ total: 256 * MB, reservedPart: 1 / 2, maxWaiting: 9, name: 'bytes' })
  const room = share.roomFor('key')
  const resize = vi.spyOn(room, 'resize')
  const sent = Buffer.alloc(length, 'x')
  const [headers, bytes] = kind === 'chunked' ? [{}, sent] : [{ 'content-encoding': 'gzip' }, gzipSync(sent)]
  const { body } = await get((response) => response.writeHead(200, headers).end(bytes), { room })
  expect([body.equals(sent), Math.max(...resize.mock.calls.flat()), room.size]).toEqual([true, most, length])
})

test('other work has turns while a reply comes in one-byte chunks', async () => {
  const add = vi.spyOn(ByteBuffer.prototype, 'append')
  let mostInOneTurn = 0
  const count = () => {
    mostInOneTurn = Math.max(mostInOneTurn, add.mock.calls.length)
    add.mockClear()
    timer = setImmediate(count)
  }
  let timer = setImmediate(count)
  const reply = `HTTP/1.1 200 OK\r\ntransfer-encoding: chunked\r\n\r\n${'1\r\nx\r\n'.repeat(100_000)}0\r\n\r\n`
  const { body } = await get(({ socket }) => socket.write(reply))
  clearImmediate(timer)
  count()
  clearImmediate(timer)
  add.mockRestore()
  expect(String(body)).toBe('x'.repeat(100_000))
  expect(mostInOneTurn).toBeLessThanOrEqual(2 * 16_384)
})

test("a large reply is read in parts, and each part waits for its caller's turn", async () => {
  const add = vi.spyOn(ByteBuffer.prototype, 'append')
  onTestFinished(() => add.mockRestore())
  const chunksReadWhileWaiting = []
  const turnToRead = async () => {
    const before = add.mock.calls.length
    await new Promise(setImmediate)
    await new Promise(setImmediate)
    chunksReadWhileWaiting.push(add.mock.calls.length - before)
  }
  const sent = Buffer.alloc(2 * MB, 'x')
  const { body } = await get((response) => response.end(sent), { turnToRead })
  expect(body.equals(sent)).toBe(true)
  expect(chunksReadWhileWaiting.slice(0, 5)).toEqual([0, 0, 0, 0, 0])
})
