/** A running gateway reads a server's large pages in a worker, and imports them on a thread. */

import { createMcpHandler, Server } from '@modelcontextprotocol/server'
import { expect, test } from 'vitest'
import { sandbox } from '../harness/sandbox.ts'
import { sendJson, standIn } from '../harness/stand-in.ts'

const SECRET = 'anthracite-0451-xyzzy'
const toolsNamed = (prefix, count) =>
  Array.from({ length: count }, (_, n) => ({
    name: `${prefix}${n}`,
    description: `Needs ${SECRET}. ${'Long. '.repeat(1500)}`,
    inputSchema: { type: 'object' },
  }))
let pages
const pageAt = (cursor = 0) => ({
  tools: pages[cursor],
  ...(pages[+cursor + 1] && { nextCursor: `${+cursor + 1}` }),
})

const modern = createMcpHandler(() => {
  const server = new Server({ name: 'long', version: '1' }, { capabilities: { tools: {} } })
  server.setRequestHandler('tools/list', ({ params }) => pageAt(params?.cursor))
  return server
})
const SERVERS = {
  async modern({ method, headers, body }, response) {
    if (method !== 'POST') return response.writeHead(405).end()
    const answer = await modern.fetch(new Request('http://127.0.0.1/', { method, headers, body }))
    response.writeHead(answer.status, Object.fromEntries(answer.headers)).end(await answer.text())
  },
  legacy(request, response) {
    const { id, method, params } = JSON.parse(request.body.toString() || '{}')
    if (id === undefined) return response.writeHead(request.method === 'POST' ? 202 : 405).end()
    const serverInfo = { name: 'long', version: '1' }
    const opening = {
      protocolVersion: '2025-06-18',
      capabilities: { tools: {} },
      serverInfo,
      instructions: 'x'.repeat(300_000),
    }
    const result = { initialize: opening, 'tools/list': pageAt(params?.cursor) }[method]
    sendJson(response, {
      jsonrpc: '2.0',
      id,
      ...(result ? { result } : { error: { code: -32601, message: 'no' } }),
    })
  },
}

async function gatewayWith(handle, flags = []) {
  const box = sandbox()
  const { url } = await standIn(handle)
  pages = [toolsNamed('old', 1)]
  await box.ok([
    'import',
    box.write('mcp.json', { mcpServers: { long: { url, headers: { authorization: `Bearer ${SECRET}` } } } }),
  ])
  const gateway = await box.built.serve(flags)
  return { gateway, refresh: () => gateway.api('POST', '/sources/long/refresh', {}) }
}

test.each(Object.keys(SERVERS))(
  'large and small pages of a %s server arrive whole and redacted',
  async (era) => {
    const { gateway, refresh } = await gatewayWith(SERVERS[era])
    pages = [toolsNamed('a', 40), toolsNamed('b', 1), toolsNamed('c', 40)]
    expect(await refresh()).toMatchObject({ httpStatus: 200 })
    const { text } = await gateway.mcp('/mcp/agent').call('get_tool', { name: 'long_c39' })
    expect(JSON.parse(text).description).toMatch(/^Needs \[redacted\]\. Long/)
    expect((await gateway.api('GET', '/sources')).sources).toMatchObject([{ tools: 81 }])
  },
)

test('a list that is nested too deep is refused, on a small page and on a large one', async () => {
  let depth = 0
  const deep = (request, response) => {
    const { id, method } = JSON.parse(request.body.toString() || '{}')
    if (method !== 'tools/list' || depth === 0) return SERVERS.legacy(request, response)
    const tools = '['.repeat(depth) + ']'.repeat(depth)
    response
      .writeHead(200, { 'content-type': 'application/json' })
      .end(`{"jsonrpc":"2.0","id":${id},"result":{"tools":${tools}}}`)
  }
  const { refresh } = await gatewayWith(deep)
  for (depth of [50_000, 200_000])
    expect(await refresh()).toMatchObject({ error: { message: expect.stringContaining('nested too deep') } })
})

test('a list that would not fit in memory, or is none, is refused, and the tools stay', async () => {
  const { gateway, refresh } = await gatewayWith(SERVERS.legacy, ['--worker-memory', '4MB'])
  const cases = [
    [[Array(100_000).fill({})], '--worker-memory'],
    [Array(10).fill(Array(10_000).fill({})), '--worker-memory'],
    [['x'.repeat(300_000)], 'not a list of tools'],
  ]
  for (const [listed, reason] of cases) {
    pages = listed
    expect(await refresh()).toMatchObject({ error: { message: expect.stringContaining(reason) } })
  }
  expect((await gateway.api('GET', '/sources')).sources).toMatchObject([{ tools: 1 }])
})
