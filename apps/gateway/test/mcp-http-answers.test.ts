/** The ways in which a server's answer to a call may come over HTTP. */
import { setImmediate as nextTurn } from 'node:timers/promises'
import { brotliCompressSync, gzipSync } from 'node:zlib'
import { expect, onTestFinished, test, vi } from 'vitest'
import { sandbox } from './harness/sandbox.ts'
import { RESULTS, rpcError, say, untidyGateway } from './harness/untidy-server.ts'

const JSON_TYPE = { 'content-type': 'application/json' }
const STREAM_TYPE = { 'content-type': 'text/event-stream' }
const answerTo = (id, text = 'fish') => JSON.stringify({ jsonrpc: '2.0', id, result: say(text) })

/** A gateway whose server answers calls with `respond`. */
function answering(respond, options = {}) {
  const gate = (response, { id, method }, request) => {
    if (method === 'tools/call') respond(response, id, request)
    return method === 'tools/call'
  }
  return untidyGateway({ gate }, options)
}

test.each([
  ['gzip', JSON_TYPE, (id) => gzipSync(answerTo(id))],
  ['br', STREAM_TYPE, (id) => brotliCompressSync(`data: ${answerTo(id)}\r\n\r\n`)],
  ['gzip, br', JSON_TYPE, (id) => brotliCompressSync(gzipSync(answerTo(id)))],
])('an answer in %s is read', async (coding, type, bodyFor) => {
  const { mcp } = await answering((response, id) =>
    response.writeHead(200, { ...type, 'content-encoding': coding }).end(bodyFor(id)),
  )
  expect((await mcp.call('pond_read')).text).toBe('fish')
})

test('the reply limit holds for what a compressed answer grows to', async () => {
  const { mcp } = await answering(
    (response, id) =>
      response
        .writeHead(200, { ...JSON_TYPE, 'content-encoding': 'gzip' })
        .end(gzipSync(answerTo(id, 'x'.repeat(2_000_000)))),
    { flags: ['--max-reply', '1MB'] },
  )
  expect((await mcp.call('pond_read')).text).toContain('--max-reply')
})

test.each([
  ['JSON', JSON_TYPE, '{"jsonrpc":'],
  ['a stream', STREAM_TYPE, 'data: {"jsonrpc":'],
])('a write whose answer breaks off in %s may have taken effect', async (_, type, start) => {
  const { mcp, server } = await answering((response) =>
    response.writeHead(200, type).write(start, () => response.destroy()),
  )
  expect((await mcp.call('pond_write')).text).toMatch(/connection broke.*may have taken effect/s)
  expect(server.received('tools/call')).toHaveLength(1)
})

test.each(['end', 'destroy'])('a stream with event ids is resumed after its %s', async (ending) => {
  let callId
  const gate = (response, { id, method }, { headers }) => {
    if (headers['last-event-id'] === 'second')
      return response.writeHead(200, STREAM_TYPE).end(`data: ${answerTo(callId)}\n\n`)
    if (method !== 'tools/call') return false
    callId = id
    const events = 'id: first\nretry: 10\ndata:\n\nid: second\ndata:\n\n'
    response.writeHead(200, STREAM_TYPE).write(events, () => setTimeout(() => response[ending](), 100))
    return true
  }
  const { mcp, server } = await untidyGateway({ gate })
  expect((await mcp.call('pond_write')).text).toBe('fish')
  expect(server.received('tools/call')).toHaveLength(1)
})

test('a resumed stream that stays open is closed after 16 later answers', async () => {
  let [callId, isClosed] = [undefined, false]
  const gate = (response, { id, params }, { headers }) => {
    if (headers['last-event-id']) {
      response.once('close', () => {
        isClosed = true
      })
      response.writeHead(200, STREAM_TYPE).write(`data: ${answerTo(callId)}\n\n`)
      return true
    }
    if (params?.name !== 'write') return false
    callId = id
    return response.writeHead(200, STREAM_TYPE).end('id: first\nretry: 10\ndata:\n\n')
  }
  const { mcp } = await untidyGateway({ gate })
  expect((await mcp.call('pond_write')).text).toBe('fish')
  for (let call = 0; call < 16; call++) await mcp.call('pond_read')
  await vi.waitFor(() => expect(isClosed).toBe(true))
})

test('a stream that answers only another request fails its own call at once', async () => {
  const { mcp } = await answering((response, id) =>
    response.writeHead(200, STREAM_TYPE).end(`data: ${answerTo(id + 100)}\n\n`),
  )
  expect((await mcp.call('pond_read')).text).toContain('The connection broke')
})

test("a call follows a redirect within the origin, and carries none of the gateway's own headers", async () => {
  const { mcp } = await answering((response, id, { url, headers }) => {
    if (url === '/mcp') return response.writeHead(307, { location: '/mcp/' }).end()
    const own = Object.keys(headers).filter((name) => name.startsWith('toolprism'))
    response.writeHead(200, JSON_TYPE).end(answerTo(id, [url, ...own].join()))
  })
  expect((await mcp.call('pond_write')).text).toBe('/mcp/')
})

test("a result of another kind does not pass for a tool's empty one", async () => {
  const { mcp } = await untidyGateway({ results: { 'tools/call': () => ({ requestState: 'a' }) } })
  expect(await mcp.call('pond_read')).toMatchObject({
    isError: true,
    text: expect.stringContaining('not MCP'),
  })
})

test('an answer that came before its stream broke is not lost', async () => {
  // Reading these takes many turns of the event loop, and meanwhile the rest arrives.
  const comments = ': working\n\n'.repeat(4000)
  const { mcp } = await answering(async (response, id) => {
    response.writeHead(200, STREAM_TYPE).write(comments)
    for (let turn = 0; turn < 3; turn++) await nextTurn()
    response.write(`data: ${answerTo(id)}\n\n`, () => response.destroy())
  })
  expect((await mcp.call('pond_write')).text).toBe('fish')
})

test.each([302, 303])('a write that is answered with %i may have taken effect', async (status) => {
  const { mcp, server } = await answering((response) =>
    response.writeHead(status, { location: '/done' }).end(),
  )
  expect((await mcp.call('pond_write')).text).toMatch(/POST into a GET.*may have taken effect/s)
  expect(server.received('tools/call')).toHaveLength(1)
})

test('a call adds nothing to the signal of its connection, which would keep it until the end', async () => {
  const { mcp } = await untidyGateway()
  await mcp.call('pond_read')
  const any = vi.spyOn(AbortSignal, 'any')
  onTestFinished(() => any.mockRestore())
  for (let call = 0; call < 20; call++) await mcp.call('pond_read')
  // A list may be read in the background.
  expect(any.mock.calls.length).toBeLessThan(20)
})

test("a connection that is closed ends its calls' streams, answered or not", async () => {
  const open = new Set()
  // The last is too large, which closes the connection.
  const events = [(id) => `data: ${answerTo(id)}\n\n`, () => ':\n\n', () => `data: ${'x'.repeat(2_000_000)}`]
  const respond = (response, id) => {
    open.add(response.once('close', () => open.delete(response)))
    response.writeHead(200, STREAM_TYPE).write(events.shift()(id))
  }
  const { mcp } = await answering(respond, { flags: ['--max-reply', '1MB'] })
  await mcp.call('pond_read')
  const writing = mcp.call('pond_write')
  await vi.waitFor(() => expect(open.size).toBe(2))
  await mcp.call('pond_read')
  expect((await writing).text).toContain('may have taken effect')
  await vi.waitFor(() => expect(open.size).toBe(0))
})

/** An answer to no request. The SDK throws when it writes this into its own error message. */
const TOO_DEEP = `{"jsonrpc":"2.0","id":9999,"result":{"a":${'['.repeat(20_000)}${']'.repeat(20_000)}}}`

test.each([
  ['a stream', STREAM_TYPE, (id) => `data: ${TOO_DEEP}\n\ndata: ${answerTo(id)}\n\n`],
  ['a batch', JSON_TYPE, (id) => `[${TOO_DEEP},${answerTo(id)}]`],
])('in %s, a message that cannot be handled does not cost the next one', async (_, type, bodyFor) => {
  const { mcp } = await answering((response, id) => response.writeHead(200, type).end(bodyFor(id)))
  expect((await mcp.call('pond_write')).text).toBe('fish')
})

test('nor does it from a command', async () => {
  const box = sandbox()
  const results = {
    initialize: RESULTS.initialize(),
    'tools/list': RESULTS['tools/list'](),
    'tools/call': say('fish'),
  }
  const program = `
    require('node:readline').createInterface({ input: process.stdin }).on('line', (line) => {
      const { id, method } = JSON.parse(line)
      const result = ${JSON.stringify(results)}[method]
      const outcome = result ? { result } : { error: { code: -32601, message: 'Method not found' } }
      if (method === 'tools/call') console.log('${TOO_DEEP}')
      if (id !== undefined) console.log(JSON.stringify({ jsonrpc: '2.0', id, ...outcome }))
    })`
  await box.ok(['import', '--name', 'pond', '--', process.execPath, box.write('server.cjs', program)])
  expect((await box.run(['call', 'pond_write'])).stdout).toContain('fish')
})

test("a secret is in neither a call's progress nor its error", async () => {
  const secret = 'anthracite-0451-bituminous'
  const respond = (response, id, { body }) => {
    const { progressToken } = JSON.parse(body).params._meta
    const params = { progressToken, progress: 1, message: `using ${secret}` }
    const messages = [
      { jsonrpc: '2.0', method: 'notifications/progress', params },
      rpcError(id, -32001, `refused ${secret}`),
    ]
    response
      .writeHead(200, STREAM_TYPE)
      .end(messages.map((one) => `data: ${JSON.stringify(one)}\n\n`).join(''))
  }
  const { mcp } = await answering(respond, { importFlags: ['--header', `Authorization: Bearer ${secret}`] })
  const answer = await mcp.request('tools/call', { name: 'pond_read', _meta: { progressToken: 1 } })
  expect(JSON.stringify(answer)).toMatch(/refused .*using /)
  expect(JSON.stringify(answer)).not.toContain(secret)
})
