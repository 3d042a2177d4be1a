/** A large result that is still on its way counts against the key that asked for it. */

import { expect, onTestFinished, test, vi } from 'vitest'
import { Intake } from '../../src/mcp-client/large-messages.ts'
import { eventually, newKey } from '../harness/hosting.ts'
import { sandbox } from '../harness/sandbox.ts'
import { sizedAnswer } from '../harness/sized-server.js'
import { standIn } from '../harness/stand-in.ts'

const OUTCOME = '"result":{"content":[{"type":"text","text":"PAD"}]}'
/** Each takes 2 MB, which is all that one key or one source may hold. */
const PAD = 1_500_000

test.each([
  ['application/json', (answer) => answer],
  ['text/event-stream', (answer) => `data: ${answer}\n\n`],
])("one key's unfinished results in %s leave room for another key's", async (type, frame) => {
  const unfinished = []
  const mcp = await standIn(({ method, body }, response) => {
    const answer = method === 'POST' && sizedAnswer(body.toString())
    if (!answer) return response.writeHead(method === 'POST' ? 202 : 405).end()
    const text = frame(answer)
    response.writeHead(200, { 'content-type': type })
    if (!body.includes('"isSlow"')) return response.end(text)
    response.write(text.slice(0, -10))
    unfinished.push(() => response.end(text.slice(-10)))
  })
  const box = sandbox()
  const mcpServers = { one: { url: `${mcp.url}/one` }, two: { url: `${mcp.url}/two` } }
  await box.ok(['import', box.write('mcp.json', { mcpServers })])
  const server = await box.serve(['--reply-memory', '4MB', '--max-reply', '2MB', '--timeout', '10m'])
  const greedy = server.mcp('/mcp', { key: await newKey(server, 'greedy', {}) })
  const grewTo = vi.spyOn(Intake.prototype, 'grewTo')
  onTestFinished(() => grewTo.mockRestore())

  const slow = { outcome: OUTCOME, pad: PAD, isSlow: true }
  const calls = [greedy.call('one_answer', slow)]
  await eventually(() => grewTo.mock.calls.some(([length]) => length >= PAD)).toBe(true)
  calls.push(greedy.call('two_answer', slow))
  await eventually(() => unfinished.length).toBe(2)
  const quiet = await server.mcp().call('one_answer', { outcome: OUTCOME, pad: PAD })
  for (const finish of unfinished) finish()

  for (const { text } of [quiet, ...(await Promise.all(calls))]) expect(text).toContain(`of ${PAD}`)
  const headerNames = mcp.requests.flatMap(({ headers }) => Object.keys(headers))
  expect(headerNames.filter((name) => name.includes('toolprism'))).toEqual([])
})
