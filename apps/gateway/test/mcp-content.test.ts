/** What an MCP source has beside its tools: prompts, resources, completions, instructions and `_meta`. */
import { describe, expect, test } from 'vitest'
import { contentGateway, linkIn, read, textAt } from './harness/content-gateway.ts'
import { contentServer, linkTo, say, toolOf } from './harness/content-server.ts'
import { follow } from './harness/rpc.ts'
import { AGENT_TOOLS } from './harness/sdk-clients.ts'

const INDEX = 'toolprism://notes/note://index'
const ERAS = ['2026-07-28', '2025-11-25']
const introduce = async (mcp, revision = ERAS[0]) =>
  (await (revision === ERAS[0] ? mcp.request('server/discover') : mcp.initialize())).result
const list = async (mcp, method) => (await mcp.request(method)).result

describe.each(ERAS)('in protocol version %s', (revision) => {
  test('lists come from the store, and the rest goes to the server in its own names', async () => {
    const { gateway, server } = await contentGateway()
    const mcp = gateway.mcp('/mcp', { revision })
    server.received.length = 0
    expect(Object.keys((await introduce(mcp, revision)).capabilities).sort()).toEqual([
      'completions',
      'prompts',
      'resources',
      'tools',
    ])
    expect((await list(mcp, 'prompts/list')).prompts).toEqual([
      { ...server.prompts[0], name: 'notes_sum_up' },
    ])
    expect((await list(mcp, 'resources/list')).resources).toEqual([{ ...server.resources[0], uri: INDEX }])
    const [{ uriTemplate }] = (await list(mcp, 'resources/templates/list')).resourceTemplates
    expect([uriTemplate, server.received]).toEqual(['toolprism://notes/note://by-id/{id}', []])

    const uri = 'toolprism://notes/file:///a/../b?c=%20#d'
    const { result } = await read(mcp, uri)
    expect(result.contents).toEqual([{ uri, text: 'The text of file:///a/../b?c=%20#d' }])
    if (revision === ERAS[0]) expect(result).toMatchObject({ ttlMs: 0, cacheScope: 'private' })
    const prompt = await mcp.request('prompts/get', { name: 'notes_sum_up', arguments: { topic: 'tides' } })
    expect(prompt.result.messages).toEqual([{ role: 'assistant', content: say('sum-up: tides') }])
    const complete = async (ref) =>
      (await mcp.request('completion/complete', { ref, argument: { name: 'id', value: '' } })).result
        .completion.values
    expect(await complete({ type: 'ref/prompt', name: 'notes_sum_up' })).toEqual(['sum-up'])
    expect(await complete({ type: 'ref/resource', uri: uriTemplate })).toEqual(['note://by-id/{id}'])
  })

  test("instructions reach their family's view whole, and no other", async () => {
    const instructions = 'Look at <the tide> table:\n    [here](https://example.com)\n'.repeat(40).trim()
    const pond = await contentServer({
      instructions: undefined,
      capabilities: { tools: {} },
      prompts: [],
      resources: [],
      resourceTemplates: [],
    })
    const file = { sources: { pond: { mcp: pond.url, allowPrivate: true } } }
    const { gateway } = await contentGateway({ server: { instructions }, file })
    const told = (path) => introduce(gateway.mcp(path, { revision }), revision)
    for (const path of ['/mcp', '/mcp/family/notes', '/mcp/family/notes?mode=agent'])
      expect((await told(path)).instructions).toContain(instructions)
    const other = await told('/mcp/family/pond')
    expect([other.instructions.includes('tide'), other.capabilities.prompts]).toEqual([false, undefined])
  })

  test('_meta passes both ways without its reserved keys, also when the result is cut', async () => {
    const { gateway, server } = await contentGateway()
    const _meta = { 'com.example/receipt': 'r-17', 'io.modelcontextprotocol/other': 1, ui: {} }
    server.answers['tools/call'] = () => ({ content: [say('Paid. '.repeat(10_000))], _meta })
    server.answers['resources/read'] = ({ uri }) => ({
      contents: [{ uri, text: 'x'.repeat(400_000) }],
      _meta,
    })
    const mcp = gateway.mcp('/mcp', { revision })
    const requests = { 'tools/call': { name: 'notes_find' }, 'resources/read': { uri: INDEX } }
    for (const [method, params] of Object.entries(requests)) {
      const { result } = await mcp.request(method, {
        ...params,
        _meta: { 'com.example/run': 7, 'dev.mcp/own': 1 },
      })
      const { 'io.modelcontextprotocol/serverInfo': _gateway, ...passed } = result._meta
      expect(passed).toEqual({ 'com.example/receipt': 'r-17' })
      const { progressToken: _own, ...sent } = server.sent(method)[0]._meta
      expect(sent).toEqual({ 'com.example/run': 7 })
    }
  })
})

test('/mcp/agent keeps its three tools and its size, and get_tool has the instructions', async () => {
  const instructions = 'Mind the gap. '.repeat(500).trim()
  const { gateway } = await contentGateway({ server: { instructions } })
  const agent = gateway.mcp('/mcp/agent')
  const tools = await agent.tools()
  expect(tools.map(({ name }) => name)).toEqual(AGENT_TOOLS)
  expect(JSON.stringify(tools).length + (await introduce(agent)).instructions.length).toBeLessThan(4096)
  expect((await agent.json('get_tool', { name: 'notes_find' })).serverInstructions).toBe(instructions)
})

test("a tool keeps its own _meta, and one that is only for an app is no model's", async () => {
  const tools = [
    toolOf('show', true, {
      _meta: { 'com.example/tier': 2, ui: { resourceUri: 'ui://a', visibility: ['model', 'app'] } },
    }),
    toolOf('confirm', false, { _meta: { ui: { visibility: ['app'] } } }),
    toolOf('poll', true, { _meta: { 'openai/visibility': 'private' } }),
  ]
  const { mcp, report } = await contentGateway({ server: { tools } })
  expect((await mcp.tools()).map(({ name, _meta }) => [name, _meta])).toEqual([
    ['notes_show', { 'com.example/tier': 2 }],
  ])
  expect(report).toContain('skipped confirm: it is meant only for an app')
  await expect(mcp.call('notes_confirm')).rejects.toThrow('Unknown tool')
})

test('a link survives a cut and a select, and can be read in agent mode and in a script', async () => {
  const { gateway, server, mcp } = await contentGateway()
  const web = linkTo('https://example.com/a')
  const long = JSON.stringify({ rows: 'row '.repeat(100_000), total: 1 })
  server.answers['tools/call'] = () => ({ content: [say(long), linkTo('note://by-id/7'), web] })
  const uri = 'toolprism://notes/note://by-id/7'
  const agent = gateway.mcp('/mcp/agent')
  const results = [
    await mcp.call('notes_find'),
    await agent.call('call_tool', { name: 'notes_find', select: 'total' }),
  ]
  for (const { content } of results) {
    expect(content.filter(({ type }) => type === 'resource_link')).toEqual([linkTo(uri), web])
    expect(JSON.stringify(content).length).toBeLessThan(21_000)
  }
  expect(results[1].text).toMatch(/^1\n.*use call_tool \{"name":"read_result","arguments":\{"uri"/s)

  const readResult = (given) => agent.call('call_tool', { name: 'read_result', arguments: given })
  expect((await readResult({ uri })).content).toEqual([
    { type: 'resource', resource: { uri, text: 'The text of note://by-id/7' } },
  ])
  server.answers['resources/read'] = (params) => ({ contents: [{ uri: params.uri, text: long }] })
  const id = /"id":"(\w+)"/.exec((await readResult({ uri })).text)[1]
  expect((await readResult({ id, select: 'total' })).text).toBe('1')
  const code = `const [, link] = await call('notes_find', {}); return (await call('read_result', {uri: link.uri})).rows.length`
  expect((await gateway.mcp('/mcp/code').call('run_script', { code })).text).toContain('400000')
})

test('reads, prompts and completions are redacted, limited and logged like calls', async () => {
  const token = 'sk-live-4f9a1c7e2b8d4f6a9c3e'
  const server = {
    instructions: `Send ${token}.`,
    resources: [{ uri: 'note://index', name: `For ${token}` }],
  }
  const source = { headers: { Authorization: `Bearer ${token}` } }
  const site = await contentGateway({ server, source, flags: ['--max-binary', '30KB'] })
  Object.assign(site.server.answers, {
    'resources/read': ({ uri }) => {
      if (uri.endsWith('gone')) throw { code: -32002, message: `Not for ${token}`, data: { uri } }
      const text = uri.endsWith('long') ? 'x'.repeat(100_000) : token
      return { contents: [{ uri, text }], _meta: { token } }
    },
    'prompts/get': () => ({ messages: [{ role: 'user', content: say(token) }] }),
    'completion/complete': () => ({ completion: { values: [token] } }),
  })
  const mcp = await site.clientOf('ann', { rate: '5/hour' })
  const ref = { type: 'ref/prompt', name: 'notes_sum_up' }
  const answers = [
    await read(mcp, `${INDEX}?key=private`),
    await mcp.request('prompts/get', { name: ref.name }),
    await mcp.request('completion/complete', { ref, argument: { name: 'topic', value: '' } }),
    await read(mcp, 'toolprism://notes/note://gone'),
    await mcp.request('resources/list'),
    await mcp.request('server/discover'),
  ]
  for (const answer of answers.map((each) => JSON.stringify(each)))
    expect([answer.includes(token), /redacted/i.test(answer)]).toEqual([false, true])
  expect(answers[3].error).toMatchObject({ code: -32602, data: { uri: 'toolprism://notes/note://gone' } })
  expect((await read(mcp, 'toolprism://notes/note://long')).error.message).toContain('(--max-binary)')
  expect((await read(mcp, INDEX)).error.message).toContain('limited to 5/hour')

  await site.gateway.stop()
  const logged = (await site.box.json(['log', 'calls'])).map(
    ({ key, family, tool, path, outcome }) => `${key} ${family} ${tool} ${path} ${outcome}`,
  )
  expect(logged.sort()).toEqual([
    'ann notes completion/complete notes_sum_up ok',
    'ann notes prompts/get notes_sum_up ok',
    'ann notes resources/read null rate_limited',
    'ann notes resources/read toolprism://notes/note://gone upstream_error',
    'ann notes resources/read toolprism://notes/note://index ok',
    'ann notes resources/read toolprism://notes/note://long ok',
  ])
})

test('a changed list of resources is served without a revision, and changed prompts are announced', async () => {
  const { gateway, server, mcp } = await contentGateway()
  const refresh = () => gateway.api('POST', '/sources/notes/refresh', {})
  const notifications = { promptsListChanged: true, toolsListChanged: true }
  const stream = follow(await mcp.post('subscriptions/listen', { notifications }))
  server.resources = [{ uri: 'note://new', name: 'New' }]
  expect(await refresh()).toMatchObject({ published: false })
  expect((await list(mcp, 'resources/list')).resources).toEqual([
    { uri: 'toolprism://notes/note://new', name: 'New' },
  ])

  server.prompts = [{ name: 'sum_up' }, ...server.prompts]
  expect(await refresh()).toMatchObject({ published: true })
  await expect.poll(() => stream.text).toContain('notifications/prompts/list_changed')
  expect(stream.text).not.toContain('notifications/tools/list_changed')
  // The newcomer does not take the name that callers know.
  await mcp.request('prompts/get', { name: 'notes_sum_up' })
  expect(server.sent('prompts/get')).toMatchObject([{ name: 'sum-up' }])
})

test('an odd entry, an endless list and a list that fails cost the rest nothing', async () => {
  const { gateway, server, mcp } = await contentGateway()
  server.resourceTemplates = [
    { name: 'no URI' },
    { uriTemplate: 'note://{x}', title: 7, annotations: { priority: 9 } },
  ]
  server.answers['resources/list'] = ({ cursor = '0' }) => ({
    resources: Array.from({ length: 400 }, (_, n) => ({ uri: `note://${cursor}/${n}`, name: 'n' })),
    nextCursor: String(Number(cursor) + 1),
  })
  server.answers['prompts/list'] = () => {
    throw { code: -32603, message: 'Away' }
  }
  const { sources, failures } = await gateway.api('POST', '/sources/notes/refresh', {})
  expect([failures, sources[0].content]).toEqual([[], { prompts: 1, resources: 1000, resourceTemplates: 1 }])
  expect(sources[0].warnings.join('\n')).toMatch(
    /first resources.*have no uriTemplate.*did not give its list of prompts/s,
  )
  expect((await list(mcp, 'resources/templates/list')).resourceTemplates).toEqual([
    { uriTemplate: 'toolprism://notes/note://{x}', name: 'note://{x}', annotations: {} },
  ])
})

test('servers without tools are good sources, each with its own resources, listed in pages', async () => {
  const many = (prefix) =>
    Array.from({ length: 1000 }, (_, n) => ({ uri: `note://${prefix}/${n}`, name: 'n' }))
  const noTools = { tools: [], capabilities: { prompts: {}, resources: {} } }
  const twin = await contentServer({ ...noTools, resources: many('twin') })
  const file = { sources: { twin: { mcp: twin.url, allowPrivate: true } } }
  const { box, mcp, clientOf, report } = await contentGateway({
    server: { ...noTools, resources: many('own') },
    file,
  })
  expect(report).toContain(
    'notes: added, 0 tools\n  notes has 1 prompt, 1,000 resources, 1 resource template',
  )
  expect((await box.json(['sources'])).map(({ state }) => state)).toEqual(['has_content', 'has_content'])

  const first = await list(mcp, 'resources/list')
  const { result: second } = await mcp.request('resources/list', { cursor: first.nextCursor })
  expect([first.resources[0].uri, second.resources[0].uri, second.nextCursor]).toEqual([
    'toolprism://notes/note://own/0',
    'toolprism://twin/note://twin/0',
    undefined,
  ])
  expect((await mcp.request('resources/list', { cursor: 'other' })).error.code).toBe(-32602)
  // A server's own URI is taken only where it can mean one server.
  expect((await read(mcp, 'note://index')).error.message).toContain('Unknown resource')
  const ofTwin = await clientOf('ann', { families: ['twin'] }, '/mcp/family/twin')
  expect((await read(ofTwin, 'note://index')).result.contents[0].uri).toBe('note://index')
  expect([await textAt(ofTwin, INDEX), twin.sent('resources/read').length]).toEqual([undefined, 1])
})

test("a caller's own resources are read with its credential, and never listed to others", async () => {
  const { box, gateway, server, clientOf, mcp } = await contentGateway()
  const whose = ({ headers }) => headers.authorization?.slice(-3) ?? 'all'
  server.answers['resources/list'] = (_, request) => ({
    resources: [{ uri: `note://${whose(request)}`, name: 'n' }],
  })
  server.answers['resources/read'] = ({ uri }, request) => ({ contents: [{ uri, text: whose(request) }] })
  const ann = await clientOf('ann')
  await box.ok(['secret', 'set', 'notes', '--key', 'ann'], { input: 'token-of-ann' })
  await expect.poll(() => textAt(ann, INDEX)).toBe('ann')
  await gateway.api('POST', '/sources/notes/refresh', {})
  expect(await textAt(mcp, INDEX)).toBe('all')
  expect((await list(mcp, 'resources/list')).resources).toMatchObject([
    { uri: 'toolprism://notes/note://all' },
  ])
  await textAt(ann, INDEX)
  expect((await list(ann, 'resources/list')).resources).toMatchObject([
    { uri: 'toolprism://notes/note://ann' },
  ])
})

test('the command line and /api list and read the same', async () => {
  const { box, gateway, mcp } = await contentGateway()
  expect(await box.ok(['prompts'])).toMatch(/notes_sum_up +topic +Sums up/)
  expect(await box.ok(['resources'])).toMatch(/toolprism:\/\/notes\/note:\/\/index +text\/plain +Index/)
  expect(await box.ok(['prompt', 'notes_sum_up', '{"topic": "tides"}'])).toBe('sum-up: tides')
  expect(await box.ok(['read', linkIn(await mcp.call('notes_find'))])).toBe('The text of note://by-id/7')
  expect(await box.run(['prompt', 'notes_sum_up', '{"topic": 7}'])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('must be text'),
  })
  expect(await gateway.api('GET', '/prompts')).toMatchObject({ prompts: await box.json(['prompts']) })
  expect(await gateway.api('GET', '/resources?family=notes')).toMatchObject(await box.json(['resources']))
  expect(await gateway.api('POST', '/resources/read', { uri: INDEX })).toMatchObject(
    await box.json(['read', INDEX]),
  )
  expect(
    (await gateway.api('POST', '/prompts/notes_sum_up/get', { arguments: { topic: 'a' } })).messages,
  ).toHaveLength(1)
  expect((await gateway.api('POST', '/prompts/other/get', {})).httpStatus).toBe(404)
})

test('an image that the structured content repeats is not shown again as text', async () => {
  const { server, mcp } = await contentGateway()
  const image = { type: 'image', mimeType: 'image/png', data: 'iVBO'.repeat(10_000) }
  server.answers['tools/call'] = () => ({ content: [image], structuredContent: { content: [image] } })
  const { content, text } = await mcp.call('notes_find')
  expect([content[0], text.includes('iVBO')]).toEqual([image, false])
  expect(text).toContain('The structured content is too long')
})

test('prompts follow a change of the prefix, and two sources never share a name', async () => {
  const { box, server, apply } = await contentGateway()
  const unprefixed = { mcp: server.url, allowPrivate: true, prefix: false }
  await apply({ sources: { notes: unprefixed, twin: unprefixed } })
  expect((await box.json(['prompts'])).map(({ name }) => name)).toEqual([
    'sum_up',
    expect.stringMatching(/^sum_up_\w{4}$/),
  ])
})
