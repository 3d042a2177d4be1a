/** What one key may spend and hold, and that another key is served meanwhile. */

import { once } from 'node:events'
import { connect } from 'node:net'
import { gzipSync } from 'node:zlib'
import { beforeAll, describe, expect, test } from 'vitest'
import { api, jsonBody } from '../harness/documents.ts'
import { eventually, newKey, sql } from '../harness/hosting.ts'
import { sandbox } from '../harness/sandbox.ts'
import { sendJson, standIn } from '../harness/stand-in.ts'

const times = (count, make) => Array.from({ length: count }, (_, n) => make(n))
const filter = { name: 'filter', in: 'query', style: 'deepObject', explode: true, schema: { type: 'object' } }
const oneOf = times(200, (n) => ({ type: 'object', required: n < 199 ? [`p${n}`] : [] }))
const SHOP = api({
  'GET /items': { operationId: 'list', parameters: [filter] },
  'POST /items': {
    operationId: 'add',
    requestBody: jsonBody({
      ids: { type: 'array', items: { type: 'integer' } },
      items: { type: 'array', items: { oneOf } },
      text: { type: 'string' },
    }),
  },
})
const LIMITS = {
  'max-values': '50000',
  'max-reply': '16MB',
  'max-binary': '8MB',
  'reply-memory': '16MB',
  'request-memory': '12MB',
  'worker-memory': '8MB',
  // So that the limit on memory comes first on a busy machine too.
  'worker-time': '50s',
  concurrency: '8',
}
const box = sandbox()
const upstream = await standIn()
let server
let keys = 0

beforeAll(async () => {
  await box.ok(['import', box.write('shop.json', SHOP), '--base-url', upstream.url])
  server = await box.serve(Object.entries(LIMITS).flatMap(([flag, value]) => [`--${flag}`, value]))
})

async function newCaller(grants = {}) {
  const key = await newKey(server, `key${keys++}`, grants)
  return server.mcp('/mcp', { key, revision: '2025-03-26' })
}

async function post(caller, body, path = '/mcp') {
  const response = await fetch(server.url + path, {
    method: 'POST',
    headers: caller.headers(),
    body: JSON.stringify(body),
  })
  return `${response.status} ${await response.text()}`
}

const callOf = (name, given) => ({
  jsonrpc: '2.0',
  id: 1,
  method: 'tools/call',
  params: { name, arguments: given },
})

/** The upstream answers a request that asks for nothing at once, and keeps the others until `release`. */
function holdReplies() {
  const held = []
  upstream.handle = ({ url, method }, response) =>
    url === '/items' && method === 'GET' ? sendJson(response, 'quick') : held.push(response)
  const release = () => {
    upstream.handle = (_, response) => sendJson(response, 'late')
    for (const response of held) sendJson(response, 'late')
  }
  return { held, release }
}

/** Resolves once the answer has begun. It reads no more of it. */
async function sendUnread(caller, method, path, body = '', url = server.url) {
  const { port, host } = new URL(url)
  const headers = Object.entries({ host, ...caller.headers(), 'content-length': body.length })
  const socket = connect(port, '127.0.0.1')
  socket.write(
    `${method} ${path} HTTP/1.1\r\n${headers.map((pair) => `${pair.join(': ')}\r\n`).join('')}\r\n${body}`,
  )
  await once(socket, 'readable')
  return socket
}

/** Whether a request is still unanswered after another key has had several answers. */
async function staysWaiting(request) {
  const quiet = await newCaller()
  const others = (async () => {
    for (let n = 0; n < 3; n++) expect((await quiet.call('shop_list')).isError).toBeUndefined()
    return true
  })()
  const isWaiting = await Promise.race([request.then(() => false), others])
  await others
  return isWaiting
}

describe('arguments', () => {
  test.each([
    [
      'a name that each item repeats',
      'shop_list',
      { filter: { ['k'.repeat(10_000)]: Array(5000).fill(0) } },
      '--max-request',
    ],
    ['a long query', 'shop_list', { filter: { a: 'x'.repeat(300_000) } }, '--max-url'],
    ['many items under a wide union', 'shop_add', { items: times(5000, () => ({})) }, '--worker-memory'],
    ['many values', 'shop_add', { ids: Array(60_000).fill(0) }, '--max-values'],
    ['many members', 'shop_add', Object.fromEntries(times(2001, (n) => [n, 0])), '--max-values'],
    [
      'many values in a text',
      'call_tool',
      { name: 'shop_add', arguments: `{"ids":[${Array(60_000).fill(0)}]}` },
      '--max-values',
    ],
    ['many values in an inner text', 'shop_add', { ids: `[${Array(100_000).fill(0)}]` }, '--worker-memory'],
  ])('%s: refused by a named limit, and not sent', async (_, name, given, flag) => {
    const sent = upstream.requests.length
    expect(await post(await newCaller(), callOf(name, given))).toContain(flag)
    expect(upstream.requests).toHaveLength(sent)
  })

  test('large ones are checked and sent like small ones', async () => {
    const caller = await newCaller()
    const ids = times(20_000, (n) => n)
    await caller.call('shop_add', { ids: [...ids, '9007199254740993'] })
    expect(String(upstream.requests.at(-1).body)).toBe(`{"ids":[${ids},9007199254740993]}`)
    expect((await caller.call('shop_add', { ids: [...ids, true] })).text).toContain(
      'ids.20000: must be "integer"',
    )
  })

  test('a key without calls left has nothing checked, and no large request read', async () => {
    const caller = await newCaller({ rate: '1/hour' })
    await caller.call('shop_list')
    expect((await caller.call('shop_add', { ids: 'wrong' })).text).toContain('Rate limit')
    expect((await caller.call('call_tool', { name: 'shop_list', select: '[' })).text).toContain('Rate limit')
    const socket = connect(new URL(server.url).port, '127.0.0.1')
    const { authorization } = caller.headers()
    socket.write(
      `POST /mcp HTTP/1.1\r\nhost: localhost\r\nauthorization: ${authorization}\r\ncontent-length: 500000\r\n\r\n`,
    )
    expect(String(await once(socket, 'data'))).toContain('429')
    socket.destroy()
  })

  test('the limit on values holds for the rest of a message, a batch, the API and stdio', async () => {
    const [caller, ids] = [server.mcp('/mcp', { revision: '2025-03-26' }), Array(60_000).fill(0)]
    const ping = { jsonrpc: '2.0', id: 1, method: 'ping' }
    expect(await post(caller, { ...ping, params: { _meta: { a: Array(600).fill(0) } } })).toMatch(
      /^413.*--max-values/,
    )
    expect(await post(caller, Array(21).fill(ping))).toMatch(/^413.*--max-batch/)
    expect(await post(caller, { arguments: { ids } }, '/api/tools/shop_add/call')).toMatch(
      /^413.*--max-values/,
    )
    const input = `${JSON.stringify(callOf('shop_add', { ids }))}\n`
    const answer = JSON.parse(await box.ok(['stdio', '--max-values', '50000'], { input }))
    expect(answer).toMatchObject({ id: 1, error: { message: expect.stringContaining('--max-values') } })
  })
})

describe('what one key holds', () => {
  test("it leaves some of a source's turns to others", async () => {
    const { held, release } = holdReplies()
    const greedy = await newCaller()
    const calls = Promise.all(times(12, () => greedy.call('shop_add', {})))
    await eventually(() => held.length).toBe(6)
    expect([await staysWaiting(calls), held.length]).toEqual([true, 6])
    release()
    expect((await calls).map(({ text }) => text)).toEqual(Array(12).fill('"late"'))
  })

  test('its large requests wait unread for their share of memory', async () => {
    const { held, release } = holdReplies()
    const [greedy, other] = [await newCaller(), await newCaller()]
    const text = 'x'.repeat(400_000)
    const calls = times(4, () => greedy.call('shop_add', { text }))
    await eventually(() => held.length).toBe(2)
    expect([await staysWaiting(Promise.race(calls)), held.length]).toEqual([true, 2])
    calls.push(other.call('shop_add', { text }))
    await eventually(() => held.length).toBe(3)
    release()
    expect((await Promise.all(calls)).map((result) => result.text)).toEqual(Array(5).fill('"late"'))
  })

  test('a request in chunks waits only once it is large, and has a limit on chunks', async () => {
    const { held, release } = holdReplies()
    const greedy = await newCaller()
    const inChunks = async (text, size) => {
      const { port, host } = new URL(server.url)
      const headers = Object.entries({ host, ...greedy.headers(), 'transfer-encoding': 'chunked' })
      const chunks = text.match(new RegExp(`.{1,${size}}`, 'g'))
      const body = chunks.map((chunk) => `${chunk.length.toString(16)}\r\n${chunk}\r\n`).join('')
      const socket = connect(port, '127.0.0.1')
      const head = headers.map((pair) => `${pair.join(': ')}\r\n`).join('')
      socket.write(`POST /mcp HTTP/1.1\r\n${head}\r\n${body}0\r\n\r\n`)
      const [answer] = await once(socket, 'data')
      socket.destroy()
      return String(answer)
    }
    const large = callOf('shop_add', { text: 'x'.repeat(400_000) })
    expect(await inChunks(JSON.stringify(large), 1)).toMatch(/413.*chunks.*--max-request/s)
    const calls = times(3, () => post(greedy, large))
    await eventually(() => held.length).toBe(2)
    expect(await inChunks(JSON.stringify(callOf('shop_list', {})), 10)).toContain('quick')
    const waiting = inChunks(JSON.stringify(large), 5000)
    expect([await staysWaiting(waiting), held.length]).toEqual([true, 2])
    release()
    for (const answer of await Promise.all([...calls, waiting])) expect(answer).toContain('late')
  })

  test('arguments that grow when they are parsed are counted as parsed', async () => {
    const { held, release } = holdReplies()
    const greedy = await newCaller()
    const call = () =>
      greedy.call('call_tool', { name: 'shop_add', arguments: `{"ids":[${Array(45_000).fill(0)}]}` })
    const running = [call(), call()]
    await eventually(() => held.length).toBe(2)
    expect((await call()).text).toMatch(/Nothing was sent.*--request-memory/)
    release()
    await Promise.all(running)
  })

  test.each([
    ['in chunks', {}, (body) => body],
    ['compressed', { 'content-encoding': 'gzip' }, gzipSync],
  ])('an unread answer makes its next large reply wait, which comes %s', async (_, headers, encode) => {
    const greedy = await newCaller()
    upstream.handle = (_, response) =>
      response.writeHead(200, { 'content-type': 'image/png' }).end(Buffer.alloc(7_500_000))
    const socket = await sendUnread(greedy, 'POST', '/mcp', JSON.stringify(callOf('shop_list', {})))
    upstream.handle = (_, response) => response.writeHead(200, headers).end(encode('x'.repeat(400_000)))
    const sent = upstream.requests.length
    const call = greedy.call('shop_list')
    const page = greedy.names()
    await eventually(() => upstream.requests.length).toBe(sent + 1)
    upstream.handle = (_, response) => sendJson(response, 'quick')
    expect(await staysWaiting(Promise.race([call, page]))).toBe(true)
    socket.destroy()
    expect([(await call).text, await page]).toEqual([
      expect.stringContaining('of 400000'),
      ['shop_add', 'shop_list'],
    ])
  })

  test("a link is read from stored parts, and its readers wait for the key's share", async () => {
    const body = Buffer.alloc(12_000_000, 'abcdefg')
    upstream.handle = (_, response) =>
      response.writeHead(200, { 'content-type': 'application/pdf' }).end(body)
    const caller = await newCaller()
    const [link] = /\/results\/\S+/.exec((await caller.call('shop_list')).text)
    const [{ largest }] = sql(
      box,
      'select max(length(body)) as largest from (select body from results union all select body from result_parts)',
    )
    expect(largest).toBe(256 * 1024)

    upstream.handle = (_, response) => sendJson(response, 'quick')
    const sockets = await Promise.all(times(8, () => sendUnread(caller, 'GET', link)))
    const reading = fetch(server.url + link)
    expect(await staysWaiting(reading)).toBe(true)
    for (const socket of sockets) socket.destroy()
    expect(body.equals(Buffer.from(await (await reading).arrayBuffer()))).toBe(true)
    expect((await fetch(server.url + link, { method: 'HEAD' })).headers.get('content-length')).toBe(
      '12000000',
    )
  })
})

test('a select that needs too much memory names the limit, and the reply is kept', async () => {
  upstream.handle = (_, response) => sendJson(response, { a: '€' })
  const caller = await newCaller()
  const select = Array(30).fill('to_string([@])').join('|')
  const { text } = await caller.call('call_tool', { name: 'shop_list', select })
  expect(text).toMatch(/select needs more than 8 ?MB \(--worker-memory\)\. The call itself succeeded/)
  expect((await caller.call('read_result', JSON.parse(/\{.*\}/.exec(text)[0]))).text).toBe('{"a":"€"}')
})

test('a reader that takes nothing is disconnected, which frees its room', async () => {
  upstream.handle = (_, response) =>
    response.writeHead(200, { 'content-type': 'application/pdf' }).end(Buffer.alloc(12_000_000))
  const caller = await newCaller()
  const [link] = /\/results\/\S+/.exec((await caller.call('shop_list')).text)
  const strict = await box.serve(['--timeout', '100ms', '--reply-memory', '2MB'])
  const socket = await sendUnread(caller, 'GET', link, '', strict.url)
  await eventually(async () => (await fetch(strict.url + link, { method: 'HEAD' })).status).toBe(200)
  const received = Buffer.concat(await socket.toArray())
  expect(received.length).toBeLessThan(12_000_000)
})

test('a long result that format 1 stored in one row is read whole', async () => {
  upstream.handle = (_, response) => response.end('a'.repeat(30_000))
  const [link] = /\/results\/\S+/.exec((await (await newCaller()).call('shop_list')).text)
  sql(box, 'update results set size = 600000, body = zeroblob(600000) where size = 30000 returning id')
  expect((await (await fetch(server.url + link)).arrayBuffer()).byteLength).toBe(600_000)
})
