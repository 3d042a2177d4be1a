import { beforeAll, describe, expect, test } from 'vitest'
import { HARBOUR, ORCHARD } from './harness/documents.ts'
import { eventually } from './harness/hosting.ts'
import { sandbox } from './harness/sandbox.ts'
import { AGENT_TOOLS, overHttp, SDK_LINES } from './harness/sdk-clients.ts'
import { standIn } from './harness/stand-in.ts'

const box = sandbox()
const upstream = await standIn()
const ADVICE = 'Plant figs before plums.'
let server

const save = (name, flags, ...more) => box.ok(['view', 'set', name, ...flags.split(' '), ...more])

beforeAll(async () => {
  box.write('apis/orchard.json', ORCHARD)
  box.write('apis/harbour.json', HARBOUR)
  await box.ok(['import', 'apis', '--base-url', upstream.url])
  await save('mixed', '--family orchard/trees --include *_boats --exclude *_fell_*')
  await save('grower', '--family orchard --mode agent --pin orchard_plant_tree', '--instructions', ADVICE)
  await save('looker', '--read-only --exclude orchard/crates --mode agent')
  await save('finder', '--family orchard --mode progressive --pin orchard_list_trees')
  server = await box.serve()
})

describe.each(SDK_LINES)('the official %s client', (line) => {
  const connect = (view, key = server.key) => overHttp(line, `${server.url}/mcp/view/${view}`, { key })
  const isCallReadOnly = async (view, key) =>
    (await (await connect(view, key)).tools()).find(({ name }) => name === 'call_tool').annotations
      .readOnlyHint

  test('gets the groups and patterns, less the exclusions', async () => {
    const mixed = await connect('mixed')
    expect(await mixed.names()).toEqual(['harbour_list_boats', 'orchard_list_trees', 'orchard_plant_tree'])
    await expect(mixed.json('orchard_fell_tree', { id: '1' })).rejects.toMatchObject({ code: -32602 })
    expect(await (await connect('looker?mode=list')).names()).toEqual([
      'harbour_list_boats',
      'orchard_list_trees',
    ])
  })

  test("gets the view's instructions, and its pinned tools beside the three", async () => {
    const grower = await connect('grower')
    expect(grower.client.getInstructions()).toMatch(/^Plant figs before plums\.\n\n.*search_tools/)
    const tools = await grower.tools()
    expect(tools.map(({ name }) => name)).toEqual([...AGENT_TOOLS, 'orchard_plant_tree'])
    expect(tools.at(-1)).toMatchObject({
      inputSchema: { required: ['kind'] },
      _meta: { 'anthropic/alwaysLoad': true },
    })
    expect(await grower.json('orchard_plant_tree', { kind: 'fig' })).toEqual({ ok: true })
  })

  test('sees call_tool as read-only exactly when every tool in scope is', async () => {
    expect(await isCallReadOnly('looker')).toBe(true)
    expect(await isCallReadOnly('grower')).toBe(false)
    expect(await isCallReadOnly('grower?family=orchard/crates')).toBe(true)
    expect(
      await isCallReadOnly('grower', await box.ok(['key', 'create', `r${line[0]}`, '--read-only'])),
    ).toBe(true)
  })

  test('is not told that a pinned tool was found', async () => {
    const finder = await connect('finder')
    await finder.json('search_tools', { query: 'list trees', limit: 1 })
    expect([finder.changes, await finder.names()]).toEqual([0, ['search_tools', 'orchard_list_trees']])
  })

  test('hears when its view is changed', async () => {
    const name = `live${line[0]}`
    await save(name, '--family harbour')
    await box.clock.advanceUntil(eventually(() => server.mcp(`/mcp/view/${name}`).names()).toHaveLength(2))
    const live = await connect(name)
    await save(name, '--family harbour --read-only')
    await box.clock.advanceUntil(eventually(() => live.changes).toBe(1))
    expect(await live.names()).toEqual(['harbour_list_boats'])
  })
})

test("a key's scope hides pinned tools, instructions and whole views", async () => {
  const key = await box.ok(['key', 'create', 'crates', '--family', 'orchard/crates'])
  const grower = server.mcp('/mcp/view/grower', { key })
  expect(await grower.names()).toEqual(AGENT_TOOLS)
  expect((await grower.request('server/discover')).result.instructions).not.toContain(ADVICE)
  expect((await server.mcp('/mcp/view/mixed', { key }).request('tools/list')).status).toBe(404)
})

test('saving warns of names that match nothing, and refuses a wrong mode', async () => {
  const { stderr } = await box.run([
    'view',
    'set',
    'typo',
    '--family',
    'orchid',
    '--pin',
    'harbour_list_boats',
  ])
  expect(stderr).toMatch(/Did you mean orchard[\s\S]*harbour_list_boats is not in this view/)
  expect(await box.run(['view', 'set', 'typo', '--mode', 'all'])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('progressive'),
  })
})

test('an unknown view is a 404 that names the nearest, and so is a removed one', async () => {
  expect(await server.mcp('/mcp/view/growr').request('tools/list')).toMatchObject({
    status: 404,
    error: { message: expect.stringContaining('Did you mean grower') },
  })
  await box.ok(['view', 'remove', 'finder'])
  await box.clock.advanceUntil(
    eventually(async () => (await server.mcp('/mcp/view/finder').request('tools/list')).status).toBe(404),
  )
})
