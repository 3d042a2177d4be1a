/** Arguments that the owner fixes, or that a credential supplies. */
import { readdirSync, readFileSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { api, inQuery, jsonBody } from './harness/documents.ts'
import { eventually } from './harness/hosting.ts'
import { EVERYTHING } from './harness/mcp-servers.ts'
import { sandbox } from './harness/sandbox.ts'
import { overHttp } from './harness/sdk-clients.ts'
import { sendJson, standIn } from './harness/stand-in.ts'

const TOKEN = 'q7Zk2Lw9Xr4Tn8Vb3Hs6Jd1M'
const WAIT = { timeout: 10_000 }
const required = (location, name) => ({ ...inQuery(name), in: location, required: true })
const DESK = api({
  'POST /orgs/{org}/notes': {
    operationId: 'add',
    parameters: [required('header', 'UserName'), required('cookie', 'zone'), inQuery('version', 'number')],
    requestBody: jsonBody({ owner: { type: 'integer' }, text: { type: 'string' } }, ['owner', 'text']),
  },
  'GET /notes': { operationId: 'list', parameters: [required('header', 'UserName'), inQuery('token')] },
  'GET /health': { operationId: 'health' },
})
const fixing = (...pairs) => pairs.flatMap((pair) => ['--argument', pair])

async function desk(flags = []) {
  const upstream = await standIn(({ url }, response) => sendJson(response, { url }))
  const box = sandbox()
  await box.ok(['import', box.write('desk.json', DESK), '--base-url', upstream.url, ...flags])
  const argumentsOf = async (tool) => Object.keys((await box.json(['show', tool])).inputSchema.properties)
  return { box, upstream, argumentsOf, last: () => upstream.requests.at(-1) }
}

const schemaOf = async (client, name) => (await client.tools()).find((tool) => tool.name === name).inputSchema
const call = (client, name, given) => client.client.callTool({ name, arguments: given })

test('fixed arguments leave every schema, are always sent, and are refused from a caller', async () => {
  const { box, upstream, last } = await desk(['--header', 'Cookie: theme=dark', '--header', 'X-App: desk'])
  const gateway = await box.serve()
  const client = await overHttp('1.x', `${gateway.url}/mcp`, { key: gateway.clientKey })
  const fixed = fixing('org=a b', 'username=lovelace', 'zone=eu', 'version=1.10', 'owner=9007199254740993')
  rmSync(join(box.folder, 'desk.json'))
  const report = JSON.parse(await box.built.ok(['configure', 'desk', ...fixed, '--json']))
  expect(report.changes.map(({ name }) => name)).toEqual(['desk_add', 'desk_list'])
  await expect.poll(() => client.changes, WAIT).toBe(1)

  const schema = { type: 'object', properties: { text: { type: 'string' } }, required: ['text'] }
  expect(await schemaOf(client, 'desk_add')).toEqual(schema)
  expect((await client.json('get_tool', { name: 'desk_add' })).inputSchema).toEqual(schema)
  const { results } = await client.json('search_tools', { query: 'desk add' })
  expect(results[0].signature).toBe('(text: string)')

  // The long text is checked in a worker.
  for (const text of ['hi', 'x'.repeat(300_000)]) {
    await call(client, 'desk_add', { text })
    expect(last()).toMatchObject({
      url: '/orgs/a%20b/notes?version=1.10',
      headers: { username: 'lovelace', cookie: 'theme=dark; zone=eu' },
    })
    expect(`${last().body}`).toBe(`{"text":"${text}","owner":9007199254740993}`)
  }
  for (const name of ['org', 'UserName', 'zone', 'version', 'owner']) {
    const { content } = await call(client, 'desk_add', { text: 'hi', [name]: '1' })
    expect(content[0].text).toContain(`${name}: is fixed by the operator`)
  }
  expect(upstream.requests).toHaveLength(2)

  const trial = await fetch(`${gateway.url}/console/api/tools/desk_list/call`, {
    method: 'POST',
    headers: { authorization: `Bearer ${gateway.clientKey}`, 'content-type': 'application/json' },
    body: '{}',
  })
  expect((await trial.json()).requests[0].headers).toContainEqual(['username', '[redacted]'])
})

test("a tool's value wins over its source's, and both outlast an import and return with a rollback", async () => {
  const { box, last, argumentsOf } = await desk([
    ...fixing('UserName=ada', 'org=acme'),
    '--header',
    'UserName: zed',
  ])
  const sentUser = async () => (await box.ok(['call', 'desk_list'])) && last().headers.username
  expect(await sentUser()).toBe('ada')
  await box.ok(['tool', 'set', 'desk_list', ...fixing('username=bob')])
  await box.ok([
    'import',
    box.write('desk.json', { ...DESK, info: { title: 'Orchard', description: 'New' } }),
  ])
  expect(await sentUser()).toBe('bob')
  await box.ok(['tool', 'set', 'desk_list', '--unset', 'argument:username'])
  expect(await sentUser()).toBe('ada')
  await box.ok(['configure', 'desk', '--unset', 'argument:UserName'])
  expect([await sentUser(), await argumentsOf('desk_add')]).toEqual([
    'zed',
    ['zone', 'version', 'owner', 'text'],
  ])
  await box.ok(['rollback'])
  expect(await sentUser()).toBe('ada')
  await box.ok(['configure', 'desk', '--unset', 'argument,header'])
  expect(await argumentsOf('desk_list')).toEqual(['UserName', 'token'])
})

test('a wrong name or value changes nothing, and a document that drops the argument is reported', async () => {
  const { box } = await desk(fixing('zone=eu'))
  for (const [command, message] of [
    [['configure', 'desk', ...fixing('verson=1')], 'any tool of desk. Did you mean version?'],
    [['configure', 'desk', ...fixing('owner=ada')], 'does not fit desk_add. owner: must be "integer"'],
    [['configure', 'desk', ...fixing('org=..')], 'org may not be empty'],
    [['configure', 'desk', ...fixing('UserName=a\nb')], 'no line break'],
    [['import', 'desk.json', '--name', 'copy', '--dry-run', ...fixing('owner=1.5')], 'does not fit copy_add'],
    [['tool', 'set', 'desk_list', ...fixing('org=a')], 'is not an argument of desk_list'],
    [['tool', 'set', 'desk_list', ...fixing(`token=${TOKEN}`)], 'Fix it for the source'],
    [['tool', 'set', 'desk_list', '--unset', 'argument:zone'], 'has no argument:zone to unset'],
  ]) {
    const { code, stderr } = await box.run(command)
    expect([code, stderr]).toEqual([1, expect.stringContaining(message)])
  }
  expect(await box.json(['history'])).toHaveLength(1)
  box.write('desk.json', JSON.stringify(DESK).replace('"zone"', '"zones"'))
  expect(await box.ok(['import', 'desk.json'])).toContain(
    'warning: The fixed argument zone is not an argument',
  )
})

test('a start and a scheduled refresh log a fixed argument that the document has dropped', async () => {
  let text = JSON.stringify(DESK)
  const host = await standIn((_request, response) => sendJson(response, JSON.parse(text)))
  const box = sandbox()
  const local = { file: box.write('desk.json', DESK), arguments: { org: 'acme' } }
  const remote = { url: `${host.url}/desk.json`, refresh: '3s', arguments: { zone: 'eu' } }
  const config = box.write('toolprism.yaml', { sources: { local, remote } })
  await box.ok(['apply', config])

  box.write('desk.json', text.replace('{org}', '{team}'))
  const { output } = await box.serve(['--config', config])
  expect(output.stderr).toContain('The fixed argument org is not an argument of any tool of local')
  text = text.replace('"zone"', '"area"')
  await box.clock.advanceUntil(
    eventually(() => output.stderr).toContain(
      'The fixed argument zone is not an argument of any tool of remote',
    ),
  )
})

test('a catalog file gives values as they are written, and an export gives them back', async () => {
  const { box, upstream, last } = await desk()
  const file = (version) =>
    box.write(
      'toolprism.yaml',
      [
        'sources:',
        `  desk: { file: desk.json, baseUrl: "${upstream.url}", arguments: { org: 007, zone: eu, owner: 1 } }`,
        'tools:',
        '  desk_add:',
        '    arguments:',
        `      UserName: \${WHO}-$\${x}`,
        `      version: ${version}`,
      ].join('\n'),
    )
  const env = { WHO: 'ada' }
  expect((await box.run(['apply', file('new')], { env })).stderr).toContain(
    'line 7: tools.desk_add.arguments.version: has a value that does not fit',
  )
  await box.ok(['apply', file('1.10')], { env })
  const copy = sandbox()
  await copy.ok(['apply', copy.write('copy.yaml', await box.ok(['export']))])
  await copy.ok(['call', 'desk_add', '{"text":"hi"}'])
  expect(last()).toMatchObject({ url: '/orgs/007/notes?version=1.10', headers: { username: `ada-\${x}` } })
})

test('a fixed credential is encrypted, hidden, redacted, and bound to its origin', async () => {
  const { box, last } = await desk(fixing(`token=${TOKEN}`, 'UserName=ada'))
  const shown = [await box.ok(['call', 'desk_list']), await box.ok(['sources', '--json'])]
  shown.push(await box.ok(['export']))
  await box.ok(['apply', box.write('toolprism.yaml', shown[2])])
  const stored = readdirSync(box.data).map((file) => readFileSync(join(box.data, file), 'latin1'))
  expect([...shown, ...stored].filter((text) => text.includes(TOKEN))).toEqual([])
  expect(last().url).toBe(`/notes?token=${TOKEN}`)

  const other = await standIn()
  await box.ok(['configure', 'desk', '--base-url', other.url])
  expect((await box.run(['call', 'desk_list'])).stderr).toContain('secret confirm desk')
  await box.ok(['secret', 'confirm', 'desk'])
  await box.ok(['call', 'desk_list'])
  expect(other.requests.map(({ url }) => url)).toEqual([`/notes?token=${TOKEN}`])
})

test("an MCP server's tool gets a fixed argument, set through /api", async () => {
  const box = sandbox()
  await box.ok(['import', '--name', 'all', ...fixing('a=40'), '--', process.execPath, EVERYTHING])
  const gateway = await box.serve()
  const mcp = gateway.mcp()
  expect((await mcp.call('all_get_sum', { b: 2 })).text).toContain('42')
  expect((await mcp.call('all_get_sum', { b: 2, A: 1 })).text).toContain('would set a')

  const set = (fixed) => gateway.api('PATCH', '/tools/all_echo', { arguments: fixed })
  expect(await set({ message: 'hello' })).toMatchObject({ arguments: { message: 'hello' } })
  expect((await mcp.call('all_echo')).text).toBe('Echo: hello')
  const page = async (key) => (await (await gateway.get('/console/api/tools/all_echo', key)).json()).override
  expect([await page(gateway.key), await page(gateway.clientKey)]).toEqual([
    { arguments: { message: 'hello' } },
    {},
  ])
  expect(await set({ message: null })).toEqual({ httpStatus: 200 })

  await gateway.api('PATCH', '/sources/all', { arguments: { message: `Bearer ${TOKEN}` } })
  expect((await mcp.call('all_echo')).text).toBe('Echo: [redacted]')
})

test('a credential takes its argument from those callers who are sent it, until it is removed', async () => {
  const { box, last } = await desk()
  const gateway = await box.serve()
  const [ada, bob] = await Promise.all(
    ['ada', 'bob'].map(async (name) => {
      const { key } = await box.json(['key', 'create', name])
      return overHttp('1.x', `${gateway.url}/mcp`, { key })
    }),
  )
  const listed = () =>
    Promise.all(
      [ada, bob].map(async (client) => Object.keys((await schemaOf(client, 'desk_list')).properties)),
    )
  const sentUser = async (client, given) =>
    (await call(client, 'desk_list', given)).isError || last().headers.username
  const secret = (flags, input) => box.ok(['secret', ...flags], { input })
  const both = ['UserName', 'token']
  expect(await listed()).toEqual([both, both])

  await secret(['set', 'desk', '--scheme', 'header:username', '--key', 'ada'], 'ada-own')
  await expect.poll(() => ada.changes, WAIT).toBe(1)
  expect(await listed()).toEqual([['token'], both])
  expect([await sentUser(ada, {}), await sentUser(ada, { UserName: 'x' })]).toEqual(['ada-own', 'ada-own'])
  expect([await sentUser(bob, { UserName: 'bob' }), await sentUser(bob, {})]).toEqual(['bob', true])
  expect(bob.changes).toBe(0)

  // A caller with a credential of its own is not sent the shared one.
  await secret(['set', 'desk', '--scheme', 'query:token'], TOKEN)
  await expect.poll(() => bob.changes, WAIT).toBe(1)
  await box.ok(['import', 'desk.json'])
  expect([await listed(), ada.changes]).toEqual([[['token'], ['UserName']], 1])

  await secret(['remove', 'desk', '--key', 'ada'])
  await secret(['remove', 'desk'])
  await expect.poll(listed, WAIT).toEqual([both, both])
  expect(await sentUser(ada, { UserName: 'ada' })).toBe('ada')
})

test("a credential replaces an exploded object's member of its name, and another spelling is refused", async () => {
  const upstream = await standIn()
  const box = sandbox()
  const document = api({ 'GET /notes': { operationId: 'list', parameters: [inQuery('more', 'object')] } })
  await box.ok(['import', box.write('desk.json', document), '--base-url', upstream.url])
  await box.ok(['secret', 'set', 'desk', '--scheme', 'query:token'], { input: TOKEN })

  await box.ok(['call', 'desk_list', '{"more":{"token":"mine","page":2}}'])
  const { stderr } = await box.run(['call', 'desk_list', '{"more":{"Token":"mine"}}'])
  expect(stderr).toContain('would set token, which the gateway sends itself')
  expect(upstream.requests.map(({ url }) => url)).toEqual([`/notes?page=2&token=${TOKEN}`])
})
