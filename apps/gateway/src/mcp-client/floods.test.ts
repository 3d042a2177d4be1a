import { PassThrough, Readable } from 'node:stream'
import { text } from 'node:stream/consumers'
import { setImmediate as nextTurn } from 'node:timers/promises'
import fc from 'fast-check'
import { expect, test } from 'vitest'
import { LineReader } from '../upstream/line-reader.ts'
import { FairShare } from '../workers/fair-share.ts'
import { CommandInput } from './command-input.ts'
import { eventText, readEvents, readJsonBody } from './exact-replies.ts'
import { limitAnswers, limitProgress } from './flood-limits.ts'
import { LargeMessages } from './large-messages.ts'
import { isWorthParsing, OutputReader } from './server-output.ts'

const newIntake = () => new LargeMessages('a', undefined, { maxReply: 1e6, timeout: 1000 }).intake()

const CHUNK = Buffer.from('debug: tick\n'.repeat(5000))
const PING = '{"jsonrpc":"2.0","id":1,"method":"ping","params":{"sign":"€"}}'
const eventsIn = (chunks) => text(Readable.from(readEvents(chunks, newIntake())).map(eventText))

test.each([
  ['a pipe', (source, handle) => new OutputReader().readPipe(source, handle)],
  [
    'an HTTP body',
    async (source, handle) => {
      for await (const piece of new OutputReader().readBody(source)) handle(piece)
    },
  ],
])('%s that floods is read a little in each turn, and has to wait', async (_, read) => {
  const bytes = { written: 0, handled: 0 }
  const source = new Readable({
    read() {
      bytes.written += CHUNK.length
      this.push(bytes.written > 20 * CHUNK.length ? null : CHUNK)
    },
  })
  const reading = read(source, (piece) => {
    bytes.handled += piece.length
  })
  for (let turn = 0; turn < 10; turn++) await nextTurn()
  expect(bytes.handled).toBeLessThanOrEqual(10 * 2048)
  expect(bytes.written).toBeLessThan(10 * CHUNK.length)
  await reading
  expect(bytes.handled).toBe(20 * CHUNK.length)
})

test.each([
  ['debug: tick', false],
  ['{"level":30,"error":"tick"}', false],
  [PING, true],
  [
    JSON.stringify({ jsonrpc: '2.0', method: 'notifications/message', params: '"result":'.repeat(9000) }),
    false,
  ],
  [JSON.stringify({ result: 'x'.repeat(70_000), jsonrpc: '2.0', id: 1 }), true],
])('only what may be a useful message is parsed (%#)', (line, expected) => {
  expect(isWorthParsing(line)).toBe(expected)
})

test("a message waits for room even if its caller's line is full, and holds nothing once it is cancelled", async () => {
  const MB = 2 ** 20
  const replies = new FairShare({ total: 8 * MB, reservedPart: 1 / 2, maxWaiting: 0, name: 'bytes' })
  const messages = new LargeMessages('a', { replies }, { maxReply: 2 * MB, timeout: 60_000 })
  const cancelling = new AbortController()
  const intake = messages.intake(() => 'key', cancelling.signal)
  await intake.grewTo(MB)
  const other = replies.roomFor('key')
  other.resize(3 * MB)
  const growing = intake.grewTo(2 * MB)
  cancelling.abort()
  await expect(growing).rejects.toThrow('cancelled')
  other.close()
  expect(replies.roomFor('key').tryTake(4 * MB)).toBe(true)
})

test('a line that comes byte by byte is whole, and one without end is refused', () => {
  const reader = new LineReader(100)
  const lines = [...Buffer.from(`${PING}\n`)].flatMap((byte) => reader.read(Buffer.of(byte)))
  expect([lines, reader.read(Buffer.alloc(100)), reader.read(Buffer.alloc(1))]).toEqual([
    [PING],
    [],
    undefined,
  ])
})

test('events are the same wherever the chunks end, and those that say nothing are dropped', () => {
  const lines = [
    ': hello',
    '',
    'data: tick',
    '',
    'odd: 1',
    'id: 6',
    'id: 7',
    'data: {',
    `data:${PING.slice(1)}`,
    '',
  ]
  const more = ['event: endpoint', 'data: /post', '', 'id: 8', 'data', '', '']
  const property = fc.asyncProperty(
    fc.constantFrom('\n', '\r', '\r\n'),
    fc.integer({ min: 1, max: 40 }),
    async (end, size) => {
      const bytes = Buffer.from([...lines, ...more].join(end))
      const chunks = Array.from({ length: Math.ceil(bytes.length / size) }, (_, n) =>
        bytes.subarray(n * size, (n + 1) * size),
      )
      expect(await eventsIn(chunks)).toBe(
        `id: 7\ndata: { ${PING.slice(1)}\n\nevent: endpoint\ndata: /post\n\nid: 8\ndata: \n\n`,
      )
    },
  )
  return fc.assert(property, { seed: 1, numRuns: 50 })
})

test('of a long batch, only the end is passed on', async () => {
  const batch = Buffer.from(`[${`${PING},`.repeat(5000)}{"id":2}]`)
  const passed = JSON.parse(await readJsonBody([batch], newIntake()))
  expect([passed.length, passed.at(-1)]).toEqual([100, { id: 2 }])
})

test('progress passes 100 at once, and then ten a second', () => {
  let [now, passed] = [0, 0]
  const onProgress = limitProgress(() => passed++, { now: () => now })
  const flood = () => {
    for (let progress = 0; progress < 1000; progress++) onProgress({ progress })
    now += 2000
    return passed
  }
  expect([flood(), flood()]).toEqual([100, 120])
})

test('answers that a server does not take stop at 100, and calls still go out', () => {
  let now = 0
  const sent = []
  const transport = { send: (message) => new Promise(() => sent.push(message)) }
  limitAnswers(transport, { now: () => now })
  for (let id = 0; id < 1000; id++, now += 1000) transport.send({ id, result: {} })
  transport.send({ id: 1, method: 'tools/call' })
  expect([sent.length, sent.at(-1).method]).toEqual([101, 'tools/call'])
})

test('a command that does not read is not sent the calls that were cancelled meanwhile', async () => {
  const stdin = new PassThrough()
  const input = new CommandInput(stdin)
  const call = (id) => input.send({ id, method: 'tools/call', params: { text: 'x'.repeat(100_000) } })
  for (let id = 0; id < 50; id++) {
    call(id)
    input.send({ method: 'notifications/cancelled', params: { requestId: id } })
  }
  call(50).then(() => stdin.end())
  const lines = (await text(stdin)).trim().split('\n')
  expect(lines.map((line) => JSON.parse(line).id ?? 'cancel')).toEqual([0, 'cancel', 50])
})
