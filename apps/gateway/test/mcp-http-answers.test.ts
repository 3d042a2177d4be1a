/** The ways in which a server's answer to a call may come over HTTP. */
import { brotliCompressSync, gzipSync } from 'node:zlib'
import { expect, test, vi } from 'vitest'
import { say, untidyGateway } from './harness/untidy-server.ts'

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
