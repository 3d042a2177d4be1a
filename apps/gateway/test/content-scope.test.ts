/** Who gets a server's prompts, resources and instructions, and who may follow a link. */
import { expect, test } from 'vitest'
import { contentGateway, linkIn, read, textAt } from './harness/content-gateway.ts'
import { contentServer, linkTo, toolOf } from './harness/content-server.ts'

const INDEX = 'toolprism://notes/note://index'
const NOTE = 'The text of note://by-id/7'

/** Whether each way to the source's content is open. They must all agree. */
async function isServed(mcp) {
  const listed = async (method, member) => (await mcp.request(method)).result[member].length > 0
  const complete = async (ref) =>
    (await mcp.request('completion/complete', { ref, argument: { name: 'id', value: '' } })).result
  const ways = [
    await listed('prompts/list', 'prompts'),
    await listed('resources/list', 'resources'),
    await listed('resources/templates/list', 'resourceTemplates'),
    await textAt(mcp, INDEX),
    await textAt(mcp, 'note://index'),
    !(await mcp.call('read_result', { uri: INDEX })).isError,
    (await mcp.request('prompts/get', { name: 'notes_sum_up' })).result,
    await complete({ type: 'ref/prompt', name: 'notes_sum_up' }),
    await complete({ type: 'ref/resource', uri: 'toolprism://notes/note://by-id/{id}' }),
  ].map(Boolean)
  expect(new Set(ways).size).toBe(1)
  return ways[0]
}

const isInstructed = async (mcp) =>
  (await mcp.request('server/discover')).result.instructions.includes('index first')

test('a scope must hold the source itself, though it may be read-only', async () => {
  const views = {
    pattern: { include: ['notes_*'] },
    reads: { families: ['notes'], readOnly: true },
    named: { include: ['notes_find', 'notes_open', 'notes_erase'] },
    without_reader: { exclude: ['notes_open'] },
    without_writer: { exclude: ['notes_erase'], readOnly: true },
  }
  const { gateway, clientOf } = await contentGateway({ file: { views } })
  const seen = {}
  for (const view of Object.keys(views)) {
    const [byKey, byRoute] = [await clientOf(view, { view }), gateway.mcp(`/mcp/view/${view}`)]
    const answers = [await isServed(byKey), await isInstructed(byKey), await isServed(byRoute)]
    seen[view] = new Set(answers).size === 1 ? answers[0] : answers
  }
  expect(seen).toEqual({
    pattern: true,
    reads: true,
    named: false,
    without_reader: false,
    without_writer: false,
  })
  const narrow = await clientOf('narrow', { view: 'named' }, '/mcp/agent')
  const familiesOf = async (key) => {
    const headers = { authorization: `Bearer ${key}` }
    return (await fetch(`${gateway.url}/mcp/family`, { headers })).text()
  }
  expect(await familiesOf(gateway.key)).toContain('index first')
  expect(await familiesOf(narrow.key)).toMatch(/"name":\s*"notes"/)
  expect(await familiesOf(narrow.key)).not.toContain('index first')
  expect(await narrow.json('get_tool', { name: 'notes_find' })).not.toHaveProperty('serverInstructions')
})

test('a rule that limits a tool which may read closes them for its callers', async () => {
  const onlyPublic = { path: '/public/*' }
  const rulesOf = {
    free: [],
    denied: [{ tools: ['notes_erase'], effect: 'deny' }],
    some_paths: [
      { tools: ['notes_open'], when: onlyPublic, effect: 'allow' },
      { tools: ['notes_open'], effect: 'deny' },
    ],
    asked_to_read: [{ tools: ['notes_open'], effect: 'ask' }],
    asked_if_unmarked: [{ tools: ['notes_unmarked'], effect: 'ask' }],
    asked_to_write: [{ tools: ['notes_erase'], effect: 'ask' }],
    allowed_all: [{ tools: ['notes'], effect: 'allow' }, { effect: 'deny' }],
    allowed_each: [
      { tools: ['notes_open', 'notes_erase', 'notes_unmarked'], effect: 'allow' },
      { effect: 'deny' },
    ],
  }
  const rules = Object.entries(rulesOf).flatMap(([key, own]) => own.map((rule) => ({ who: [key], ...rule })))
  const tools = [toolOf('open', true), toolOf('erase', false), toolOf('unmarked', undefined)]
  const { clientOf } = await contentGateway({
    server: { tools },
    file: { rules },
    flags: ['--ask', 'destructive'],
  })
  const served = []
  for (const key of Object.keys(rulesOf)) if (await isServed(await clientOf(key))) served.push(key)
  expect(served).toEqual(['free', 'asked_to_write', 'allowed_all'])
})

test.each([
  ['an excluded reader', { source: { exclude: ['open'] } }, 'notes_open is excluded or disabled'],
  [
    'a disabled reader',
    { file: { tools: { notes_open: { disabled: true } } } },
    'notes_open is excluded or disabled',
  ],
  [
    "a reader's fixed argument",
    { file: { tools: { notes_open: { arguments: { path: '/a' } } } } },
    'notes_open has fixed',
  ],
  ["the source's fixed argument", { source: { arguments: { path: '/a' } } }, 'it has fixed arguments'],
])('%s closes them for everyone, and the report says so', async (_, setup, reason) => {
  const { mcp, report } = await contentGateway(setup)
  expect(report).toContain(`Its prompts and resources are not served, because ${reason}`)
  expect(await isServed(mcp)).toBe(false)
  expect(await textAt(mcp, linkIn(await mcp.call('notes_find')))).toBe(NOTE)
})

test('an excluded write closes nothing', async () => {
  expect(await isServed((await contentGateway({ source: { exclude: ['erase'] } })).mcp)).toBe(true)
})

test('a narrower key follows the links that it was given, and no others', async () => {
  const views = { finder: { include: ['notes_find'] } }
  const { box, gateway, server, clientOf, mcp } = await contentGateway({ file: { views } })
  const [ann, bob] = [await clientOf('ann', { view: 'finder' }), await clientOf('bob', { view: 'finder' })]
  expect((await ann.request('server/discover')).result.capabilities).toHaveProperty('resources')
  const link = linkIn(await ann.call('notes_find'))
  expect(link).toMatch(/^toolprism:\/\/notes\/note:\/\/by-id\/7#signed=/)
  expect((await read(ann, link)).result.contents).toEqual([{ uri: link, text: NOTE }])
  expect((await ann.call('read_result', { uri: link })).content[0].resource.text).toBe(NOTE)
  const code = `return call('read_result', {uri: (await call('notes_find', {}))[1].uri})`
  expect((await ann.call('run_script', { code })).text).toContain(NOTE)
  expect(await textAt(mcp, link)).toBe(NOTE)

  server.received.length = 0
  const later = link.replace(/\.(\d+)\./, (_, seconds) => `.${Number(seconds) + 1}.`)
  const refused = [
    [bob, link],
    [ann, link.replace('/7#', '/8#')],
    [ann, link.split('#')[0]],
    [ann, later],
  ]
  for (const [client, uri] of refused)
    expect((await read(client, uri)).error).toMatchObject({ code: -32602, data: { uri } })
  expect(server.received).toEqual([])

  // A large result is read by a worker, which signs the same way.
  const long = { type: 'text', text: 'x'.repeat(400_000) }
  server.answers['tools/call'] = () => ({ content: [long, linkTo('note://by-id/7')] })
  expect(await textAt(ann, linkIn(await ann.call('notes_find')))).toBe(NOTE)

  const setView = (include) => gateway.api('PUT', '/views/finder', { include })
  await setView(['notes_open'])
  expect(await textAt(ann, link)).toBeUndefined()
  await setView(['notes_find'])
  expect(await textAt(ann, link)).toBe(NOTE)
  await box.clock.advance(25 * 3600_000)
  expect(await textAt(ann, link)).toBeUndefined()
})

test('a link ends when its tool gets other limits, or after --link-time', async () => {
  const views = { finder: { include: ['notes_find'] } }
  const { box, clientOf, apply } = await contentGateway({ file: { views }, flags: ['--link-time', '10min'] })
  const ann = await clientOf('ann', { view: 'finder' })
  const newLink = async () => linkIn(await ann.call('notes_find', { path: '/public/a' }))
  const deny = (who, tool) => ({ who: [who], tools: [tool], when: { path: '/secret/*' }, effect: 'deny' })

  const first = await newLink()
  await apply({ views, rules: [deny('bob', 'notes_find'), deny('ann', 'notes_open')] })
  await box.clock.advance(60_000)
  expect(await textAt(ann, first)).toBe(NOTE)
  await apply({ views, rules: [deny('ann', 'notes_find')] })
  await expect.poll(() => textAt(ann, first)).toBeUndefined()

  const second = await newLink()
  expect(await textAt(ann, second)).toBe(NOTE)
  await apply({ views, tools: { notes_find: { arguments: { path: '/public/b' } } } })
  await expect.poll(() => textAt(ann, second)).toBeUndefined()

  const third = linkIn(await ann.call('notes_find'))
  expect(await textAt(ann, third)).toBe(NOTE)
  await box.clock.advance(11 * 60_000)
  expect((await read(ann, third)).error.message).toContain('(--link-time)')
})

test("a server's link to another source leads only back to that server", async () => {
  const vault = await contentServer()
  const file = {
    sources: { vault: { mcp: vault.url, allowPrivate: true } },
    views: { finder: { include: ['notes_find'] } },
  }
  const { server, clientOf } = await contentGateway({ file })
  const forged = 'toolprism://vault/note://index'
  server.answers['tools/call'] = () => ({ content: [linkTo(forged)] })
  const ann = await clientOf('ann', { view: 'finder' })
  const link = linkIn(await ann.call('notes_find'))
  expect(await textAt(ann, link)).toBe(`The text of ${forged}`)
  expect(await textAt(ann, link.replace('toolprism://notes/', ''))).toBeUndefined()
  expect(vault.sent('resources/read')).toEqual([])
})
