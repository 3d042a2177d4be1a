/** Two real processes on one database: what one of them began, the other goes on with. */
import { join } from 'node:path'
import { beforeAll, expect, test } from 'vitest'
import { api, inQuery, manyOperations } from '../harness/documents.ts'
import { databaseEnv, eventually, inParallel, newKey, twoSources } from '../harness/hosting.ts'
import { follow } from '../harness/rpc.ts'
import { asChildProcess, ROOT, sandbox } from '../harness/sandbox.ts'
import { sendJson, standIn } from '../harness/stand-in.ts'

let box
let upstream
let one
let other
let admin

const either = (n) => [one, other][n % 2]
const listen = (replica, key) =>
  replica.mcp('/mcp', { key }).post('subscriptions/listen', { notifications: { toolsListChanged: true } })

async function importOn(replica, name, document, baseUrl = upstream.url) {
  const { error } = await replica.api('POST', '/sources', { name, document, settings: { baseUrl } }, admin)
  expect(error).toBeUndefined()
}

beforeAll(async () => {
  ;({ box, upstream } = await twoSources({}, asChildProcess()))
  one = await box.serve()
  other = await box.serve()
  admin = one.key
})

test.each([
  ['the starter', []],
  ['the file of docker compose', ['--config', join(ROOT, 'deploy/toolprism.yaml')]],
])('replicas that start together on an empty database add %s once, and one key', async (_, flags) => {
  const fresh = sandbox(await databaseEnv(), asChildProcess())
  const replicas = await Promise.all([1, 2].map(() => fresh.serve(flags, { starter: true })))
  const keys = replicas.flatMap(({ key }) => key ?? [])
  expect([keys.length, (await fresh.json(['history'])).length]).toEqual([1, 1])
  for (const replica of replicas) {
    expect((await replica.get('/mcp/family?family=web', keys[0])).status).toBe(200)
    await replica.stop()
  }
})

test('an import reaches both and their open streams, and a cursor holds on the other', async () => {
  const streams = [follow(await listen(one, admin)), follow(await listen(other, admin))]
  await importOn(one, 'depot', manyOperations(1200))
  await eventually(() => streams.map(({ text }) => text.includes('tools/list_changed'))).toEqual([true, true])

  const page = async (replica, cursor = undefined) =>
    (await replica.mcp('/mcp/family/depot', { key: admin }).request('tools/list', { cursor })).result
  const first = await page(one)
  const rest = await page(other, first.nextCursor)
  const names = [...first.tools, ...rest.tools].map(({ name }) => name)
  expect([names.length, new Set(names).size, rest.nextCursor]).toEqual([1200, 1200, undefined])
})

test('a progressive session is begun on one, grows on both, and ends on both', async () => {
  const [here, there] = [one, other].map((r) =>
    r.mcp('/mcp/progressive', { key: admin, revision: '2025-11-25' }),
  )
  await here.initialize()
  there.session = here.session
  await there.call('search_tools', { query: 'plant a tree', limit: 1 })
  await here.call('search_tools', { query: 'book a berth', limit: 1 })
  for (const client of [here, there])
    expect(await client.names()).toEqual(['search_tools', 'orchard_plant_tree', 'harbour_book_berth'])

  await fetch(`${one.url}/mcp/progressive`, { method: 'DELETE', headers: here.headers() })
  await eventually(async () => (await there.request('tools/list')).status).toBe(404)
})

test('a result that one stored is read on the other, by its id and by its link', async () => {
  const rows = Array.from({ length: 5000 }, (_, n) => ({ n }))
  await importOn(
    one,
    'long',
    api({ 'GET /rows': { operationId: 'rows' } }),
    (await standIn((_, r) => sendJson(r, rows))).url,
  )
  const id = /"id":"(\w+)"/.exec((await one.mcp('/mcp/agent').call('long_rows')).text)[1]
  const reader = other.mcp('/mcp/agent', { key: admin })
  await eventually(async () => (await reader.call('read_result', { id, select: '[4999].n' })).text).toBe(
    '4999',
  )

  const [link] = /\/results\/\S+/.exec((await one.mcp('/mcp').call('long_rows')).text)
  expect(await (await fetch(other.url + link)).json()).toEqual(rows)
})

test('a revocation reaches both, and ends the streams on both', async () => {
  const key = await newKey(one, 'leaver')
  const opened = [await listen(one, key), await listen(other, key)]
  expect(opened.map(({ status }) => status)).toEqual([200, 200])
  const streams = opened.map(follow)
  await one.api('DELETE', '/keys/leaver')
  await eventually(() => streams.map(({ ended }) => ended)).toEqual([true, true])
  for (const replica of [one, other]) expect((await replica.get('/mcp/family', key)).status).toBe(401)
})

test('a quota of 1,000 admits exactly 1,000, and the log has every call', async () => {
  const key = await newKey(one, 'busy', { rate: '1000/day' })
  upstream.requests.length = 0
  const results = await inParallel(1200, 40, (n) => either(n).mcp('/mcp', { key }).call('orchard_list_trees'))
  const refused = results.filter(({ text }) => text.includes('Retry after'))
  expect([upstream.requests.length, refused.length]).toEqual([1000, 200])
  await eventually(async () => (await one.api('GET', '/usage?key=busy')).usage).toMatchObject([
    { calls: 1200, successes: 1000 },
  ])
})

test('a rotating refresh token is used once, however many calls need it on both', async () => {
  const used = []
  let valid
  const service = await standIn(({ path, headers, body }, response) => {
    if (path !== '/token')
      return sendJson(response, {}, headers.authorization === `Bearer ${valid}` ? 200 : 401)
    const round = used.push(new URLSearchParams(body.toString()).get('refresh_token'))
    valid = `access-${round}`
    // Slow, so that the other replica asks while this renewal is running.
    setTimeout(() => sendJson(response, { access_token: valid, refresh_token: `refresh-${round}` }), 300)
  })
  await importOn(one, 'bank', api({ 'GET /me': { operationId: 'me' } }), service.url)
  const grant = { client_id: 'app', refresh_token: 'refresh-0', token_url: `${service.url}/token` }
  await box.ok(['secret', 'set', 'bank', '--scheme', 'oauth2'], { input: JSON.stringify(grant) })
  await eventually(async () => (await other.get('/mcp/family?family=bank', admin)).status).toBe(200)

  for (let round = 0; round < 3; round++) {
    const results = await inParallel(20, 20, (n) => either(n).mcp('/mcp', { key: admin }).call('bank_me'))
    expect(results.filter(({ isError }) => isError)).toEqual([])
    valid = 'withdrawn'
  }
  expect(used).toEqual(['refresh-0', 'refresh-1', 'refresh-2'])
})

test('a replica with another master key does not start, until the credentials are removed', async () => {
  const { box: own } = await twoSources({}, asChildProcess())
  await own.ok(['secret', 'set', 'orchard'], { input: 'token' })
  const env = { TOOLPRISM_MASTER_KEY: 'not the key of the others' }
  await expect(own.serve([], { env })).rejects.toThrow('has another master key')
  await expect(own.serve([], { env: { TOOLPRISM_MASTER_KEY: '' } })).rejects.toThrow('TOOLPRISM_MASTER_KEY')
  expect((await own.run(['secret', 'set', 'harbour'], { env, input: 'token' })).code).toBe(1)
  await own.ok(['secret', 'remove', 'orchard'], { env })
  await own.ok(['secret', 'set', 'orchard'], { env, input: 'token' })
  await own.serve([], { env })
})

test('of changes that saw the same state, one lands and the others conflict', async () => {
  const landed = async (method, path, bodyOf) => {
    const sent = [0, 1, 2, 3].map((n) => either(n).api(method, path, bodyOf(n), admin))
    return (await Promise.all(sent)).map(({ httpStatus }) => httpStatus).sort()
  }
  const once = [200, 409, 409, 409]
  expect(await landed('PUT', '/views/contested', (n) => ({ instructions: `${n}`, expect: null }))).toEqual(
    once,
  )
  expect(
    await landed('PATCH', '/sources/harbour', (n) => ({ timeout: `${n + 20}s`, expect: { timeout: null } })),
  ).toEqual(once)
  const { preview } = await one.api('POST', '/rollback', { dryRun: true }, admin)
  expect(await landed('POST', '/rollback', () => ({ preview }))).toEqual(once)
})

test('a fixed argument and a credential that are set on one leave the schema on the other', async () => {
  const parameters = ['tenant', 'key', 'page'].map((name) => inQuery(name))
  await importOn(one, 'vault', api({ 'GET /boxes': { operationId: 'list', parameters } }))
  await one.api('PATCH', '/sources/vault', { arguments: { tenant: 'acme' } }, admin)
  const listed = async () =>
    Object.keys((await other.api('GET', '/tools/vault_list', undefined, admin)).inputSchema?.properties ?? {})
  await eventually(listed).toEqual(['key', 'page'])
  await box.ok(['secret', 'set', 'vault', '--scheme', 'query:key'], { input: 'open-sesame' })
  await eventually(listed).toEqual(['page'])
  await other.mcp('/mcp', { key: admin }).call('vault_list')
  expect(upstream.requests.at(-1).url).toBe('/boxes?tenant=acme&key=open-sesame')
})
