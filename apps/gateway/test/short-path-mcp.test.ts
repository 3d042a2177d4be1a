/** The short path against the SDK, for calls to an MCP source. */

import fc from 'fast-check'
import { beforeAll, expect, test, vi } from 'vitest'
import { messagesOf } from './harness/rpc.ts'
import { rpcError, say, untidyGateway } from './harness/untidy-server.ts'

const REVISIONS = ['2026-07-28', '2025-11-25', '2025-06-18', '2025-03-26']
/** The short path takes only the plainest content type. */
const FOR_THE_SDK = { 'content-type': 'application/json; via=sdk' }
const BLOCKS = [
  { type: 'text', text: 'é "quoted"\n', annotations: { priority: 0.5 }, _meta: { 'example.com/n': 1 } },
  { type: 'text', text: '', unknown: true },
  { type: 'image', mimeType: 'image/png', data: 'cGljdHVyZQ==' },
  { type: 'audio', mimeType: 'audio/wav', data: 'c291bmQ=' },
  { type: 'resource_link', name: 'a', uri: 'file:///a', size: 3 },
  { type: 'resource', resource: { uri: 'file:///b', text: 'b', unknown: 1 } },
  { type: 'unknown' },
]
const event = (message) => `data: ${JSON.stringify({ jsonrpc: '2.0', ...message })}\n\n`
let pond

/** It reports progress `steps` times, and then gives what the arguments ask for, with the `_meta` that it got. */
function gate(response, { id, method, params }) {
  if (method !== 'tools/call') return false
  const { steps = 0, result, fails, waits } = params.arguments
  const { progressToken, ...meta } = params._meta
  response.writeHead(200, { 'content-type': 'text/event-stream' })
  for (let progress = 1; progress <= steps; progress++)
    response.write(event({ method: 'notifications/progress', params: { progressToken, progress } }))
  if (waits) return true
  const content = [...(result?.content ?? []), ...say(JSON.stringify(meta)).content]
  return response.end(event(fails ? rpcError(id, -32001, 'no') : { id, result: { ...result, content } }))
}

beforeAll(async () => {
  pond = await untidyGateway({ gate }, { flags: ['--call-rate', '100000/min'] })
})

const results = fc.record(
  {
    content: fc.subarray(BLOCKS, { maxLength: 3 }),
    structuredContent: fc.constantFrom({ rows: [1, null] }, {}, [1], 'text'),
    _meta: fc.constantFrom(
      { 'example.com/cost': 2 },
      { 'io.modelcontextprotocol/serverInfo': { name: 'x' } },
    ),
    isError: fc.boolean(),
    unknown: fc.constant(1),
  },
  { requiredKeys: [] },
)
const calls = fc.record({
  revision: fc.constantFrom(...REVISIONS),
  isBehindCallTool: fc.boolean(),
  given: fc.record({ steps: fc.nat(2), result: results, fails: fc.constantFrom(false, false, false, true) }),
  _meta: fc.constantFrom({}, { progressToken: 0 }, { progressToken: 'a"b' }, { 'example.com/user': 'ann' }),
})

test('both paths give the same progress and the same result', async () => {
  const property = fc.asyncProperty(calls, async ({ revision, isBehindCallTool, given, _meta }) => {
    const call = { name: 'pond_read', arguments: given }
    const params = isBehindCallTool ? { name: 'call_tool', arguments: call, _meta } : { ...call, _meta }
    const answerWith = async (headers) => {
      const response = await pond.gateway.mcp('/mcp', { revision, headers }).post('tools/call', params)
      return { status: response.status, messages: await messagesOf(response) }
    }
    const answer = await answerWith({})
    expect(answer).toEqual(await answerWith(FOR_THE_SDK))
    expect(answer.messages).toHaveLength('progressToken' in _meta ? given.steps + 1 : 1)
    expect(answer.messages.at(-1).result.content).not.toHaveLength(0)
  })
  await fc.assert(property, { seed: 20_260_728, numRuns: 120 })
})

test.each(REVISIONS.slice(0, 2))(
  'in %s, an answer with nothing ahead of it is plain JSON',
  async (revision) => {
    const params = { name: 'pond_read', arguments: {}, _meta: { progressToken: 1 } }
    const response = await pond.gateway.mcp('/mcp', { revision }).post('tools/call', params)
    expect(response.headers.get('content-type')).toBe('application/json')
    expect((await response.json()).result.content).toEqual(say('{}').content)
  },
)

test('a slow 2025 call gets its headers early, and no answer once it is cancelled', async () => {
  const mcp = pond.gateway.mcp('/mcp', { revision: '2025-11-25' })
  const { id } = await mcp.initialize()
  const response = await mcp.post('tools/call', { name: 'pond_read', arguments: { waits: true } })
  expect(response.headers.get('content-type')).toBe('text/event-stream')
  await mcp.post('notifications/cancelled', { requestId: id + 1 })
  expect(await messagesOf(response)).toEqual([])
  await vi.waitFor(() => expect(pond.server.received('notifications/cancelled')).toHaveLength(1))
})
