/** The short path against the SDK, on one running gateway. */

import fc from 'fast-check'
import { beforeAll, expect, test } from 'vitest'
import { plainRequest } from '../src/mcp-server/short-path.ts'
import { manyOperations, ORCHARD } from './harness/documents.ts'
import { messagesOf } from './harness/rpc.ts'
import { sandbox } from './harness/sandbox.ts'
import { sendJson, standIn } from './harness/stand-in.ts'

const MODERN = '2026-07-28'
const META = 'io.modelcontextprotocol/'
/** The short path takes only the plainest content type. The SDK takes this one too, and gives it no meaning. */
const FOR_THE_SDK = 'application/json; via=sdk'
let gateway

beforeAll(async () => {
  const api = await standIn(({ url, method }, response) => {
    if (url.startsWith('/crates')) response.writeHead(200, { 'content-type': 'image/png' }).end('picture')
    else
      sendJson(response, { url, note: 'é "quoted"' }, method === 'DELETE' ? 404 : 200, { 'retry-after': '3' })
  })
  const box = sandbox()
  const files = [box.write('orchard.json', ORCHARD), box.write('many.json', manyOperations(1001))]
  await box.ok(['import', ...files, '--base-url', api.url])
  gateway = await box.serve(['--call-rate', '100000/min'])
})

/** Mostly the first value, sometimes one of the others. */
const usually = (usual, ...odd) =>
  fc.oneof({ weight: 12, arbitrary: fc.constant(usual) }, { weight: 1, arbitrary: fc.constantFrom(...odd) })

const calls = fc.constantFrom(
  ['orchard_list_trees', { page: 2 }],
  ['orchard_list_trees', undefined],
  ['orchard_list_trees', []],
  ['orchard_list_crates', {}],
  ['orchard_plant_tree', { kind: 'oak' }],
  ['orchard_fell_tree', { id: '7' }],
  ['orchard_list_tree', {}],
  ['search_tools', { query: 'zebra' }],
  ['get_tool', { name: 'orchard_plant_tree' }],
  ['call_tool', { name: 'orchard_list_trees', select: 'note' }],
  [7, {}],
)
const cursors = fc.constantFrom(
  undefined,
  undefined,
  '',
  'bad',
  7,
  Buffer.from('after:many_get_item_0995').toString('base64url'),
)
const requests = fc
  .record({
    path: fc.constantFrom('/mcp', '/mcp/agent', '/mcp/family/orchard'),
    revision: fc.constantFrom(MODERN, MODERN, MODERN, '2025-11-25', '2025-06-18', '2025-03-26', undefined),
    id: usually(1, 'a"b', '', 0, -1, 1.5, null),
    jsonrpc: usually('2.0', '1.0'),
    ask: fc.oneof(
      cursors.map((cursor) => ({ method: 'tools/list', params: { cursor } })),
      calls.map(([name, given]) => ({ method: 'tools/call', params: { name, arguments: given } })),
    ),
    more: usually({}, { task: {} }, { unknown: 1 }),
    meta: usually(
      {},
      { progressToken: 1 },
      { progressToken: {} },
      { 'example.com/x': 1 },
      { [`${META}logLevel`]: 'x' },
    ),
    info: usually({ name: 'test', version: '1' }, undefined, { name: 1 }, null),
    capabilities: usually({}, undefined, { roots: 1 }, { sampling: {} }),
    headers: usually(
      {},
      { accept: 'application/json' },
      { accept: '*/*' },
      { 'mcp-method': 'ping' },
      { 'mcp-name': 'other' },
    ),
  })
  .map(
    ({ path, revision, id, jsonrpc, ask: { method, params }, more, meta, info, capabilities, headers }) => {
      const isModern = revision === MODERN
      const envelope = {
        [`${META}protocolVersion`]: revision,
        [`${META}clientInfo`]: info,
        [`${META}clientCapabilities`]: capabilities,
      }
      return {
        path,
        body: JSON.stringify({
          jsonrpc,
          id,
          method,
          params: { ...params, ...more, _meta: { ...(isModern && envelope), ...meta } },
        }),
        headers: {
          'content-type': 'application/json',
          accept: 'application/json, text/event-stream',
          ...(revision && { 'mcp-protocol-version': revision }),
          ...(isModern && { 'mcp-method': method, ...(params.name && { 'mcp-name': String(params.name) }) }),
          ...headers,
        },
      }
    },
  )

async function answerTo({ path, body, headers }) {
  const authorization = `Bearer ${gateway.key}`
  const response = await fetch(gateway.url + path, {
    method: 'POST',
    body,
    headers: { ...headers, authorization },
  })
  return { status: response.status, messages: await messagesOf(response) }
}

function takesShortPath({ body, headers }) {
  return plainRequest(JSON.parse(body), (name) => headers[name], { needsStream: () => false }) !== undefined
}

test('both paths answer alike', async () => {
  let compared = 0
  await fc.assert(
    fc.asyncProperty(requests, async (request) => {
      const detour = { ...request, headers: { ...request.headers, 'content-type': FOR_THE_SDK } }
      expect(takesShortPath(detour)).toBe(false)
      if (takesShortPath(request)) compared++
      expect(await answerTo(request)).toEqual(await answerTo(detour))
    }),
    { seed: 20_260_728, numRuns: 400 },
  )
  expect(compared).toBeGreaterThan(200)
})

/** The message with any JSON in place of one of its parts. */
function withPart(value, [step, ...rest], part) {
  const names = typeof value === 'object' && value !== null ? Object.keys(value) : []
  if (step === undefined || names.length === 0) return part
  const name = names[step % names.length]
  return { ...value, [name]: withPart(value[name], rest, part) }
}

const oddParts = fc.oneof(
  fc.jsonValue({ maxDepth: 2 }),
  fc.constantFrom('x'.repeat(30_000), '\ud800', 2 ** 53, [[[[]]]], JSON.parse('{"__proto__":{"a":1}}'), {
    toString: 1,
  }),
)
const damagedRequests = fc
  .tuple(requests, fc.array(fc.nat(), { minLength: 1, maxLength: 4 }), oddParts)
  .map(([request, steps, part]) => {
    const message = JSON.parse(request.body)
    // Most damage outside the parameters only sends a request to the SDK.
    const damaged =
      steps[0] % 4
        ? { ...message, params: withPart(message.params, steps.slice(1).concat(0), part) }
        : withPart(message, steps.slice(1), part)
    return { ...request, path: '/mcp/agent', body: JSON.stringify(damaged) }
  })

test('a damaged request is answered alike by both, with no failure of the gateway and no growth', async () => {
  let compared = 0
  await fc.assert(
    fc.asyncProperty(damagedRequests, async (request) => {
      const answer = await answerTo(request)
      const text = JSON.stringify(answer)
      expect([answer.status < 500, text.includes('Internal error')]).toEqual([true, false])
      expect(text.length).toBeLessThan(8000 + 3 * request.body.length)
      if (!takesShortPath(request)) return
      compared++
      expect(answer).toEqual(
        await answerTo({ ...request, headers: { ...request.headers, 'content-type': FOR_THE_SDK } }),
      )
    }),
    { seed: 20_260_728, numRuns: 300 },
  )
  expect(compared).toBeGreaterThan(30)
})
