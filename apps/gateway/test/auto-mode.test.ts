import { beforeAll, describe, expect, test } from 'vitest'
import { manyOperations, ORCHARD } from './harness/documents.ts'
import { eventually } from './harness/hosting.ts'
import { sandbox } from './harness/sandbox.ts'
import { AGENT_TOOLS, overHttp, SDK_LINES } from './harness/sdk-clients.ts'
import { sendJson, standIn } from './harness/stand-in.ts'

const [CODEX, GEMINI] = ['codex-mcp-client', 'gemini-cli-mcp-client']
/** The families, sized so that their sums lie on both sides of each limit. */
const SIZES = { one: 1, small: 480, medium: 520, large: 1048 }
const ALL = 2053
const box = sandbox()
const upstream = await standIn((request, response) =>
  sendJson(response, request.path === '/crates' ? Array(1500).fill('ten bytes') : { ok: true }),
)
let server

beforeAll(async () => {
  box.write('apis/orchard.json', ORCHARD)
  for (const [name, size] of Object.entries(SIZES)) box.write(`apis/${name}.json`, manyOperations(size))
  await box.ok(['import', 'apis', '--base-url', upstream.url])
  server = await box.serve()
})

/** "agent", or how many tools are listed. */
async function served(client) {
  const names = await client.names()
  return names.join() === AGENT_TOOLS.join() ? 'agent' : names.length
}

describe.each(SDK_LINES)('the official %s client', (line) => {
  const connect = (path, options) => overHttp(line, server.url + path, { key: server.key, ...options })

  test.each([
    [CODEX, '0.177.3', '/mcp/family/small,medium,large', 2048],
    [CODEX, '0.177.3', '/mcp/family/one,small,medium,large', 'agent'],
    [CODEX, '0.99.0', '/mcp/family/small,medium', 1000],
    [CODEX, '0.99.0', '/mcp/family/one,small,medium', 'agent'],
    [CODEX, '0.162.0', '/mcp/family/one,small,medium', 1001],
    [GEMINI, '0.72.0', '/mcp/family/small', 480],
    [GEMINI, '0.72.0', '/mcp?family=one,small', 'agent'],
    [GEMINI, '0.72.0', '/mcp?mode=list', ALL],
    ['opencode', '1.19.5', '/mcp/family/small', 480],
    ['opencode', '1.19.5', '/mcp', 'agent'],
    ['pi', '1.10.0', '/mcp', 'agent'],
    ['claude-code', '2.1.358', '/mcp', ALL],
    ['pilot', '1.0.0', '/mcp', ALL],
  ])('as %s %s at %s is served %s', async (name, version, path, expected) => {
    expect(await served(await connect(path, { name, version }))).toBe(expected)
  })

  test('is known by its User-Agent alone', async () => {
    expect(await served(await connect('/mcp', { headers: { 'user-agent': `${CODEX}/0.177.3` } }))).toBe(
      'agent',
    )
  })

  test('keeps the scope of its route in agent mode', async () => {
    const gemini = await connect('/mcp/family/medium,orchard', { name: GEMINI })
    expect(gemini.client.getInstructions()).toContain('524 API tools')
    const { results } = await gemini.json('search_tools', { query: 'get item 0007', limit: 25 })
    expect(new Set(results.map(({ family }) => family))).toEqual(new Set(['medium']))
    expect(await gemini.json('call_tool', { name: 'medium_get_item_0519' })).toEqual({ ok: true })
    const outside = await gemini.client.callTool({
      name: 'call_tool',
      arguments: { name: 'one_get_item_0000' },
    })
    expect(outside).toMatchObject({
      isError: true,
      content: [{ text: expect.stringMatching(/^Unknown tool/) }],
    })
  })
})

test("the list that counts is the key's own", async () => {
  const key = await box.ok(['key', 'create', 'narrow', '--family', 'orchard'])
  expect(await served(server.mcp('/mcp', { key, client: GEMINI }))).toBe(4)
})

test("a result is cut to what the client's model would see", async () => {
  const sizeFor = async (client) =>
    (await server.mcp('/mcp', { client }).call('orchard_list_crates')).text.length
  expect(await sizeFor('test')).toBe(18_001)
  expect(await sizeFor(CODEX)).toBeLessThanOrEqual(10_000)
})

test('a switch is logged with its reason, once for each connection', async () => {
  const key = await box.ok(['key', 'create', 'logged'])
  const lines = () =>
    server.output.stderr
      .split('\n')
      .filter((line) => line.includes('"logged"') && line.endsWith('}'))
      .map((line) => JSON.parse(line))
  for (const name of [CODEX, 'test', CODEX]) {
    const client = server.mcp('/mcp', { key, client: name, version: '0.177.3', revision: '2025-06-18' })
    await client.initialize()
    await client.request('tools/list')
  }
  await eventually(() => lines().filter(({ msg }) => msg === 'request')).toHaveLength(6)
  const reason = `the list has ${ALL} tools, and codex takes at most 2048`
  expect(lines().filter(({ msg }) => msg !== 'request')).toMatchObject(
    Array(2).fill({ level: 'info', client: CODEX, view: '/mcp', mode: 'agent', reason }),
  )
})

describe('a session id', () => {
  const older = (gateway, session, key = server.key) =>
    Object.assign(gateway.mcp('/mcp', { key, revision: '2025-11-25' }), { session })
  async function startedBy(client) {
    const started = server.mcp('/mcp', { client, revision: '2025-11-25' })
    await started.initialize()
    return started.session
  }

  test("carries the client's identity to a replica that never saw it", async () => {
    const session = await startedBy(GEMINI)
    const replica = await box.serve()
    expect(await served(older(replica, session))).toBe('agent')
    expect(await served(older(replica, undefined))).toBe(ALL)
    await replica.stop()
  })

  test('is refused with another key, when altered, and once it has ended', async () => {
    const [session, other] = [await startedBy(GEMINI), await startedBy('test')]
    const statusOf = async (client) => (await client.request('tools/list')).status
    expect(await statusOf(older(server, session))).toBe(200)
    expect(await statusOf(older(server, session, await box.ok(['key', 'create', 'other'])))).toBe(404)
    expect(await statusOf(older(server, session.split('.').with(1, other.split('.')[1]).join('.')))).toBe(404)
    expect(await statusOf(older(server, 'nonsense'))).toBe(404)
    await fetch(`${server.url}/mcp`, { method: 'DELETE', headers: older(server, session).headers() })
    expect(await statusOf(older(server, session))).toBe(404)
    expect(await statusOf(older(server, other))).toBe(200)
  })
})

describe('the operator', () => {
  test('can add a profile and change a built-in one', async () => {
    const profiles = [
      '- { name: robot, userAgent: robot/, maxTools: 4 }',
      '- { name: gemini, maxTools: 520 }',
      '- { name: claude-code, maxBytes: 1000 }',
    ]
    const own = await box.serve(['--client-profiles', box.write('profiles.yaml', profiles.join('\r\n'))])
    const as = (options, path) => served(own.mcp(path, { key: server.key, ...options }))
    const robot = { headers: { 'user-agent': 'robot/2 (test)' } }
    expect(await as(robot, '/mcp/family/orchard')).toBe(4)
    expect(await as(robot, '/mcp/family/orchard,one')).toBe('agent')
    expect(await as({ client: GEMINI }, '/mcp/family/medium')).toBe(520)
    expect(await as({ client: 'claude-code' }, '/mcp/family/small')).toBe('agent')
    expect(await as({ client: CODEX }, '/mcp')).toBe('agent')
    await own.stop()
  })

  test('can turn auto mode off', async () => {
    const own = await box.serve([], { env: { TOOLPRISM_NO_AUTO_MODE: 'true' } })
    expect(await served(own.mcp('/mcp', { key: server.key, client: CODEX }))).toBe(ALL)
    await own.stop()
  })

  test.each([
    ['- { name: gemini, maxTool: 3 }', /gemini.*maxTool.*Did you mean maxTools/],
    ['- { name: gemini, maxTools: many }', /gemini.*maxTools.*number/],
    ['- { name: gemni, maxTools: 3 }', /gemni.*userAgent or a clientName.*Did you mean gemini/],
    ['- { name: codex-old, before: 0.161 }', /codex-old.*before.*in quotes/],
    ['- { name: codex-old, before: soon }', /codex-old.*before.*version/],
    ['- { name: pi, maxTools: 1 }\n- { name: pi, maxPages: 1 }', /pi.*twice/],
    ['gemini: { maxTools: 3 }', /must be a list of profiles/],
  ])('is told what is wrong with %j', async (text, message) => {
    const file = box.write('wrong.yaml', text)
    const { code, stderr } = await box.run(['serve', '--port', '0', '--client-profiles', file])
    expect([code, stderr]).toEqual([1, expect.stringMatching(message)])
    expect(stderr).toContain('wrong.yaml')
  })
})

test('doctor names a client that takes a first page and never the next', async () => {
  const own = await box.serve()
  const connect = (line, name, path = '/mcp') => overHttp(line, own.url + path, { key: server.key, name })
  await (await connect('1.x', 'lazy')).client.listTools()
  await (await connect('1.x', 'content', '/mcp/family/small')).client.listTools()
  for (const line of SDK_LINES) await (await connect(line, `thorough-${line}`)).tools()
  await own.stop()

  const { findings } = await box.json(['doctor', '--kind', 'first_page_only'])
  const stuck = findings.filter(
    ({ kind, problem }) => kind === 'first_page_only' && /key admin/.test(problem),
  )
  expect(stuck.filter(({ subject }) => /^(lazy|content|thorough)/.test(subject))).toMatchObject([
    {
      subject: 'lazy',
      problem: expect.stringContaining('/mcp once'),
      advice: expect.stringContaining('maxPages: 1'),
    },
  ])
})
