/** A call that was answered must say so, whatever then happens to its reply. */

import { gzipSync } from 'node:zlib'
import { afterEach, beforeAll, expect, test, vi } from 'vitest'
import { busy, Room } from '../src/workers/fair-share.ts'
import { WorkerPool } from '../src/workers/pool.ts'
import { ORCHARD } from './harness/documents.ts'
import { sandbox } from './harness/sandbox.ts'
import { sizedAnswer } from './harness/sized-server.js'
import { standIn } from './harness/stand-in.ts'

const LARGE = JSON.stringify({ pad: 'x'.repeat(300_000) })
const JSON_TYPE = { 'content-type': 'application/json' }
const box = sandbox()
const upstream = await standIn()
const mcp = await standIn((request, response) => {
  const answer = request.method === 'POST' && sizedAnswer(request.body.toString())
  if (answer) response.writeHead(200, JSON_TYPE).end(answer)
  else response.writeHead(request.method === 'POST' ? 202 : 405).end()
})
let agent

const answer = (status, body) => {
  upstream.handle = (_, response) => response.writeHead(status, JSON_TYPE).end(body)
}
const expectLogged = (call) =>
  expect
    .poll(() => box.json(['log', 'calls']), { timeout: 10_000 })
    .toContainEqual(expect.objectContaining(call))
const refuse = () => Promise.reject(busy('No worker.'))
const waitForever = (_job, _input, { signal }) =>
  new Promise((_, reject) => signal.addEventListener('abort', () => reject(signal.reason)))

beforeAll(async () => {
  await box.ok(['import', box.write('orchard.json', ORCHARD), '--base-url', upstream.url])
  await box.ok(['configure', 'orchard', '--timeout', '2s'])
  await box.ok(['import', '--name', 'wiki', '--mcp', mcp.url])
  agent = (await box.serve(['--worker-memory', '32MB'])).mcp('/mcp/agent')
})
afterEach(() => vi.restoreAllMocks())

test.each([
  [201, refuse, 'ok', /answered HTTP 201 Created.*No worker.*was taken, so do not repeat/],
  [202, waitForever, 'ok', /answered HTTP 202 Accepted.*2 s \(--timeout\) ran out.*was taken/],
  [200, () => Promise.reject(new TypeError('a bug')), 'ok', /HTTP 200 OK.*internal error.*was taken/],
  [500, refuse, 'upstream_error', /answered HTTP 500.*may have taken effect/],
])(
  'a write that got %i is told and logged as that, with no worker to read it',
  async (status, run, outcome, told) => {
    answer(status, LARGE)
    vi.spyOn(WorkerPool.prototype, 'run').mockImplementationOnce(run)
    expect((await agent.call('orchard_plant_tree', { kind: 'fig' })).text).toMatch(told)
    await expectLogged({ status, outcome })
  },
)

test.each([
  [203, 'is too large', { 'content-length': 2 ** 30 }, '{', '--max-reply'],
  [206, 'is not in its coding', { 'content-encoding': 'gzip' }, '{}', 'cannot be decompressed'],
  [207, 'finds no room', { 'content-encoding': 'gzip' }, gzipSync(LARGE), 'No room'],
])(
  'a write that got %i is told and logged as taken, if its reply %s',
  async (status, _, headers, body, why) => {
    upstream.handle = (_, response) => response.writeHead(status, headers).end(body)
    const { take } = Room.prototype
    vi.spyOn(Room.prototype, 'take').mockImplementation(function (wanted, ...others) {
      return wanted.amount ? Promise.reject(busy('No room.')) : take.call(this, wanted, ...others)
    })
    const { text } = await agent.call('orchard_plant_tree', { kind: 'fig' })
    expect(text).toMatch(new RegExp(`answered HTTP ${status}.*${why}.*was taken, so do not repeat it`))
    expect(text).not.toContain('may have taken effect')
    await expectLogged({ status, outcome: 'ok' })
  },
)

test('a write to an MCP server whose result cannot be read may have taken effect', async () => {
  const outcome = '"result":{"content":[],"structuredContent":{"rows":[<{"1000":0}>]}}'
  expect((await agent.call('wiki_answer', { outcome, times: 30_000 })).text).toMatch(
    /MCP server answered.*--worker-memory.*may have taken effect/,
  )
  await expectLogged({ outcome: 'unknown' })
})

test('a reply with too many numeric names is cut as text, and such a request is refused', async () => {
  const rows = Array(100_000).fill({ 34: 0 })
  answer(200, JSON.stringify(rows))
  expect((await agent.call('orchard_list_trees')).text).toContain('Cut: characters 0 to')
  const told = await agent.call('orchard_plant_tree', { kind: 'fig', rows }).then(({ text }) => text, String)
  expect(told).toContain('--max-values')
})
