import { beforeAll, expect, test, vi } from 'vitest'
import { HARBOUR } from './harness/documents.ts'
import { newKey, twoSources } from './harness/hosting.ts'
import { sandbox } from './harness/sandbox.ts'

let box
let upstream
let server
let document

beforeAll(async () => {
  ;({ box, upstream } = await twoSources({ HOST_SECRET: 'of-the-host' }))
  server = await box.serve()
  document = await server.api('GET', '/openapi.json')
})

const operations = () =>
  Object.entries(document.paths).flatMap(([path, item]) =>
    Object.keys(item).map((method) => [method.toUpperCase(), path.replace('{name}', 'orchard')]),
  )

test('every operation is for admin keys only', async () => {
  const key = await newKey(server, 'member')
  expect(operations().length).toBeGreaterThan(25)
  for (const [method, path] of [...operations(), ['GET', '/api/openapi.json']]) {
    const statusWith = async (headers) => (await fetch(server.url + path, { method, headers })).status
    const statuses = [await statusWith({}), await statusWith({ authorization: `Bearer ${key}` })]
    expect(statuses, `${method} ${path}`).toEqual([401, 403])
  }
})

test('its document imports whole into Toolprism, and the tools work', async () => {
  const other = sandbox()
  const { httpStatus: _, ...openapi } = document
  await other.ok(['import', other.write('manage.json', openapi), '--allow-private'])
  await other.ok(['secret', 'set', 'manage'], { input: server.key })
  expect(await other.json(['tools'])).toHaveLength(operations().length)

  const made = await other.ok(['call', 'manage_create_key', '{"name":"by tool","families":["harbour"]}'])
  expect(await server.mcp('/mcp', { key: JSON.parse(made).key }).names()).toHaveLength(2)
  expect(await other.ok(['call', 'manage_revoke_key', '{"name":"by tool"}'])).toBe('{"revoked":"by tool"}')
  expect(JSON.parse(await other.ok(['call', 'manage_list_changes', '{"limit":1}'])).changes).toHaveLength(1)

  const outlines = {}
  for (const { name } of await other.json(['tools']))
    outlines[name] = (await other.json(['show', name])).returns
  expect(outlines.manage_list_keys).toMatch(/keys.*name.*status/)
  const withoutOutline = Object.keys(outlines).filter((name) => !outlines[name])
  expect(withoutOutline).toEqual(['manage_export_calls', 'manage_export_changes'])
})

test('a source goes through its whole life', async () => {
  const settings = { baseUrl: upstream.url }
  expect(
    (await server.api('POST', '/sources', { name: 'dock', document: HARBOUR, settings })).httpStatus,
  ).toBe(200)
  await server.api('PUT', '/sources/dock/secret', { secret: 'dock-token' })
  await server.api('POST', '/tools/dock_list_boats/call', {})
  expect(upstream.requests.at(-1).headers.authorization).toBe('Bearer dock-token')
  expect(JSON.stringify(await server.api('GET', '/secrets'))).not.toContain('dock-token')
  await server.api('DELETE', '/sources/dock')
  expect(await server.mcp().names()).not.toContain('dock_list_boats')
  await server.api('POST', '/rollback', {})
  expect(await server.mcp().names()).toContain('dock_list_boats')
})

test('the built command imports on its worker thread, and passes on a refusal from there', async () => {
  const built = await sandbox().built.serve()
  const source = { name: 'dock', document: HARBOUR, settings: { baseUrl: upstream.url } }
  expect(await built.api('POST', '/sources', source)).toMatchObject({ httpStatus: 200, added: 2 })
  expect((await built.mcp().call('dock_list_boats')).text).toBe('{"ok":true}')
  expect(await built.api('POST', '/apply', { file: 'veiws: {}' })).toMatchObject({
    httpStatus: 400,
    error: { message: expect.stringContaining('Did you mean views') },
  })
  expect(await built.stop()).toBe(0)
})

test('it runs no command and reads no path of the host', async () => {
  const file = box.write('local.json', HARBOUR)
  const command = { command: process.execPath, args: ['-e', '0'] }
  const bodies = [
    { url: `file://${file}` },
    { url: file },
    { path: file },
    { name: 'run', ...command },
    { document: { mcpServers: { run: command } } },
    { document: file },
  ]
  for (const body of bodies)
    expect((await server.api('POST', '/sources', body)).httpStatus, JSON.stringify(body)).toBe(400)
})

test('it reads no variable of the host', async () => {
  // The gateway was given this variable. It must not find it in the process either.
  vi.stubEnv('HOST_SECRET', 'of-the-host')
  const variable = ['$', '{HOST_SECRET}'].join('')
  await server.api('PATCH', '/sources/harbour', { headers: { 'x-note': variable } })
  await server.api('PUT', '/sources/harbour/secret', { secret: variable })
  await server.api('POST', '/tools/harbour_list_boats/call', {})
  expect(upstream.requests.at(-1).headers).toMatchObject({
    'x-note': variable,
    authorization: `Bearer ${variable}`,
  })
})

test.each([
  ['POST', '/keys', { name: 'x', readonly: true }, 400, 'readOnly'],
  ['POST', '/keys', { name: 'admin' }, 409, 'already'],
  ['DELETE', '/keys/admn', undefined, 404, 'admin'],
  ['GET', '/usage?by=colour', undefined, 400, 'family'],
])('%s %s %j is refused with a reason', async (method, path, body, status, word) => {
  const { httpStatus, error } = await server.api(method, path, body)
  expect([httpStatus, error.message]).toEqual([status, expect.stringContaining(word)])
})

test.each([
  ['/connect?client=codex&family=orchard&mode=agent', 'connect codex --family orchard --mode agent'],
  ['/tools/orchard_plant_tree', 'show orchard_plant_tree'],
  ['/search?query=plant&limit=2', 'search plant --limit 2'],
  ['/doctor?family=orchard', 'doctor --family orchard'],
])('%s answers as "%s" does', async (path, command) => {
  const env = { TOOLPRISM_PUBLIC_URL: server.url }
  expect(await server.api('GET', path)).toMatchObject(await box.json(command.split(' '), { env }))
})
