/** A large result goes past the SDK to a worker, and must come out as a small one does. */

import { join } from 'node:path'
import { beforeAll, describe, expect, test } from 'vitest'
import { ROOT, sandbox } from './harness/sandbox.ts'
import { sizedAnswer } from './harness/sized-server.js'
import { standIn } from './harness/stand-in.ts'

const SECRET = 'anthracite-0451-xyzzy'
const PAD = 300_000
const FRAMES = {
  plain: ['application/json', (answer) => answer],
  batch: ['application/json', (answer) => `[{"jsonrpc":"2.0","method":"notifications/other"},${answer}]`],
  events: [
    'text/event-stream',
    (answer) => `data: ${answer.replace(/,(?="jsonrpc)/, ',\r\ndata: ')}\r\n\r\n`,
  ],
}
const nextCall = ({ text }) => JSON.parse(/\{"name":"read_result".*\}\}/.exec(text)[0])
let agent

beforeAll(async () => {
  const box = sandbox()
  const args = [join(ROOT, 'apps/gateway/test/harness/sized-server.js')]
  const mcpServers = { command: { command: process.execPath, args, env: { API_TOKEN: SECRET } } }
  for (const [name, [type, frame]] of Object.entries(FRAMES)) {
    const { url } = await standIn((request, response) => {
      const answer = request.method === 'POST' && sizedAnswer(request.body.toString())
      if (answer) response.writeHead(200, { 'content-type': type }).end(frame(answer))
      else response.writeHead(request.method === 'POST' ? 202 : 405).end()
    })
    mcpServers[name] = { url, headers: { authorization: `Bearer ${SECRET}` } }
  }
  await box.ok(['import', box.write('mcp.json', { mcpServers })])
  // One large message at a time, so room that is not given back would stop the next.
  const limits = ['--reply-memory', '4MB', '--max-reply', '2MB', '--max-binary', '400KB']
  agent = (await box.serve(limits)).mcp('/mcp/agent')
})

const answer = (source, outcome, { select = undefined, ...sizes } = {}) =>
  agent.call('call_tool', { name: `${source}_answer`, arguments: { outcome, pad: PAD, ...sizes }, select })

describe.each(['command', ...Object.keys(FRAMES)])('over %s', (source) => {
  test('many at once are redacted, keep their digits, and can be read on', async () => {
    const outcome = `"result":{"structuredContent":{"id":9007199254740993,"key":"${SECRET}","pad":"PAD"}}`
    const results = await Promise.all([1, 2, 3, 4].map(() => answer(source, outcome)))
    for (const { text } of results)
      expect(text).toContain('{"id":9007199254740993,"key":"[redacted]","pad":"xxx')
    const { id } = nextCall(results[0]).arguments
    expect((await agent.call('read_result', { id, select: '[key, length(pad)]' })).text).toBe(
      '["[redacted]",300000]',
    )
  })
})

test('a large file passes with its other members, and a failure stays one', async () => {
  const image = '{"type":"image","mimeType":"image/png","data":"PAD","annotations":{"priority":1.0}}'
  expect(await answer('plain', `"result":{"isError":true,"content":[${image}]}`)).toMatchObject({
    isError: true,
    content: [{ type: 'image', data: 'x'.repeat(PAD), annotations: { priority: 1 } }],
  })
})

test.each([
  [
    'an error',
    '"error":{"code":-32602,"message":"Bad id.","data":"PAD"}',
    {},
    /error -32602: Bad id\..*too long/,
  ],
  ['no valid result', '"result":{"content":"PAD"}', {}, /not a valid result/],
  ['no JSON', '"result":{"content":[PAD]}', {}, /not a valid result/],
  [
    'too many blocks',
    '"result":{"content":[<{"type":"image","mimeType":"a/b","data":""}>]}',
    { times: 8000 },
    /more of 8000 items.*shown as JSON.*read_result/s,
  ],
])('a large answer that is %s is told shortly', async (_, outcome, sizes, told) => {
  const { text, content } = await answer('plain', outcome, sizes)
  expect([text, text.length < 20_000, content.length < 3]).toEqual([expect.stringMatching(told), true, true])
})
