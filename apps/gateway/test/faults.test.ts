import { Readable } from 'node:stream'
import { brotliCompressSync, deflateRawSync, deflateSync, gzipSync } from 'node:zlib'
import { beforeAll, beforeEach, describe, expect, test } from 'vitest'
import { api, HARBOUR, ORCHARD } from './harness/documents.ts'
import { eventually } from './harness/hosting.ts'
import { sandbox } from './harness/sandbox.ts'
import { sendJson, standIn } from './harness/stand-in.ts'

const box = sandbox()
const upstream = await standIn()
const healthy = await standIn()
let server
let client

beforeAll(async () => {
  const orchard = box.write('orchard.json', ORCHARD)
  await box.ok(['import', orchard, '--base-url', upstream.url, '--concurrency', '2'])
  await box.ok(['import', orchard, '--base-url', upstream.url, '--name', 'hasty', '--timeout', '1s'])
  await box.ok(['import', box.write('harbour.json', HARBOUR), '--base-url', healthy.url])
  server = await box.serve()
  client = server.mcp()
})
beforeEach(() => {
  upstream.requests.length = 0
})

const allClosed = (count) =>
  eventually(() => upstream.requests.map(({ closed }) => closed)).toEqual(Array(count).fill(true))
const read = () => client.call('orchard_list_trees')
const write = () => client.call('orchard_plant_tree', { kind: 'fig' })
const failing = (pattern) => ({ isError: true, text: expect.stringMatching(pattern) })

test.each([
  ['hangs', () => {}],
  [
    'drips',
    (_, response) => {
      const drip = setInterval(() => response.write('x'), 50)
      response.on('close', () => clearInterval(drip))
    },
  ],
])('an API that %s is given up on', async (_, handle) => {
  upstream.handle = handle
  expect(await client.call('hasty_list_trees')).toMatchObject(failing(/timed out.*1 s \(--timeout\)/))
  await allClosed(1)
})

test.each([
  ['resets', (_, response) => response.socket.resetAndDestroy(), /connection .* broke/],
  ['answers 503', (_, response) => response.writeHead(503).end(), /HTTP 503/],
])('when an API %s, a read is retried and a write is not', async (_, handle, message) => {
  upstream.handle = handle
  expect(await read()).toMatchObject(failing(message))
  expect(await write()).toMatchObject(failing(/before you repeat it/))
  expect(await client.call('orchard_fell_tree', { id: '1' })).toMatchObject(failing(message))
  expect(upstream.requests.map(({ method }) => method)).toEqual(['GET', 'GET', 'GET', 'POST', 'DELETE'])
})

test('a redirect loop ends, and a write follows only a 303', async () => {
  upstream.handle = (_, response) => response.writeHead(307, { location: '/trees' }).end()
  expect(await read()).toMatchObject(failing(/loop/))
  expect(await write()).toMatchObject(failing(/HTTP 307/))
  expect(upstream.requests.filter(({ method }) => method === 'POST')).toHaveLength(1)
  upstream.handle = ({ method }, response) =>
    method === 'POST' ? response.writeHead(303, { location: '/trees/1' }).end() : response.end('planted')
  expect((await write()).text).toBe('planted')
})

test.each([
  ['gzip', gzipSync],
  ['br', brotliCompressSync],
  ['deflate', deflateSync],
])('a %s reply is decompressed', async (coding, compress) => {
  upstream.handle = (_, response) =>
    response.writeHead(200, { 'content-encoding': coding }).end(compress('[1]'))
  expect((await read()).text).toBe('[1]')
})

test('a reply that is not in the coding that it names is a failure that says so', async () => {
  upstream.handle = (_, response) =>
    response.writeHead(200, { 'content-encoding': 'deflate' }).end(deflateRawSync('[1]'))
  expect(await read()).toMatchObject(failing(/claims to be deflate, but cannot be decompressed/))
})

test('200 MB and a compression bomb are refused without being held', async () => {
  // Only in a process of its own is the memory that of the gateway.
  const own = await box.built.serve()
  const read = () => own.mcp('/mcp', { key: server.key }).call('orchard_list_trees')
  const resident = async () =>
    Number(
      /^process_resident_memory_bytes (\d+)/m.exec(await (await own.get('/metrics', server.key)).text())[1],
    )
  const before = await resident()
  const megabyte = Buffer.alloc(2 ** 20, 'x')
  let given = 0
  function* flood() {
    for (; given < 200; given++) yield megabyte
  }
  upstream.handle = (_, response) => Readable.from(flood(), { objectMode: false }).pipe(response)
  expect(await read()).toMatchObject(failing(/32 MB \(--max-reply\)/))
  await allClosed(1)
  expect(given).toBeLessThan(100)

  const bomb = Buffer.concat(Array(2000).fill(gzipSync(megabyte)))
  upstream.handle = (_, response) => response.writeHead(200, { 'content-encoding': 'gzip' }).end(bomb)
  expect(await read()).toMatchObject(failing(/32 MB \(--max-reply\)/))
  expect((await resident()) - before).toBeLessThan(150 * 2 ** 20)
  await own.stop()
})

test('calls past the cap wait their turn, and other sources go on', async () => {
  const held = []
  upstream.handle = (_, response) => held.push(response)
  const calls = Promise.all(Array.from({ length: 5 }, read))
  await eventually(() => held.length).toBe(2)
  expect((await client.call('harbour_list_boats')).text).toBe('{"ok":true}')
  expect(held).toHaveLength(2)
  upstream.handle = (_, response) => response.end('done')
  for (const response of held) response.end('done')
  expect((await calls).map(({ text }) => text)).toEqual(Array(5).fill('done'))
})

test('a cancelled call closes its upstream request, in both eras', async () => {
  upstream.handle = () => {}
  const leaving = new AbortController()
  client.post('tools/call', { name: 'orchard_list_trees' }, leaving.signal).catch(() => {})
  const older = server.mcp('/mcp', { revision: '2025-11-25' })
  await older.initialize()
  older.post('tools/call', { name: 'orchard_list_trees' }).catch(() => {})
  await eventually(() => upstream.requests.length).toBe(2)
  leaving.abort()
  await older.post('notifications/cancelled', { requestId: 2 })
  await allClosed(2)
})

describe('the address guard', () => {
  test.each(['127.0.0.1', 'localhost', '[::ffff:127.0.0.1]', '2130706433'])(
    'keeps a document from naming %s',
    async (host) => {
      const guarded = sandbox()
      const servers = [{ url: `http://${host}:${new URL(upstream.url).port}` }]
      await guarded.ok([
        'import',
        guarded.write('a.json', api({ 'GET /': { operationId: 'get' } }, { servers })),
      ])
      expect((await guarded.run(['call', 'a_get'])).stderr).toContain('--allow-private')
      expect(upstream.requests).toEqual([])
    },
  )

  test('keeps a redirect from a typed host away from another private one', async () => {
    const neighbour = await standIn((_, response) => sendJson(response, 'private'), '127.0.0.2')
    upstream.handle = (_, response) => response.writeHead(302, { location: neighbour.url }).end()
    expect(await read()).toMatchObject(failing(/127\.0\.0\.2 is a loopback or private address/))
    expect(neighbour.requests).toEqual([])
  })
})

test.each([
  ['is missing', (response) => response.writeHead(404).end()],
  ['breaks', (response) => response.destroy()],
])('a write whose outcome %s after a 303 is said to be done', async (_, fail) => {
  upstream.handle = ({ method }, response) =>
    method === 'POST' ? response.writeHead(303, { location: '/trees/7' }).end() : fail(response)
  expect((await write()).text).toMatch(/HTTP 303.*do not repeat it.*\/trees\/7/)
})

test('a call that never had its turn says that nothing was sent', async () => {
  upstream.handle = () => {}
  const leaving = new AbortController()
  await box.ok([
    'import',
    'orchard.json',
    '--base-url',
    upstream.url,
    '--name',
    'narrow',
    '--concurrency',
    '1',
  ])
  await eventually(() => client.names()).toContain('narrow_list_trees')
  const first = client.post('tools/call', { name: 'narrow_list_trees' }, leaving.signal).catch(() => {})
  await eventually(() => upstream.requests.length).toBe(1)
  await server.api('PATCH', '/sources/narrow', { timeout: '1s' })
  expect(await client.call('narrow_plant_tree', { kind: 'fig' })).toMatchObject(
    failing(/Nothing was sent.*--concurrency/),
  )
  leaving.abort()
  await first
})
