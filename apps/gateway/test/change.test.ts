/** Changes to a catalog that is in use: refreshes, and paging across an import. */
import { expect, test } from 'vitest'
import { api, manyOperations, ORCHARD } from './harness/documents.ts'
import { eventually } from './harness/hosting.ts'
import { sessionServer } from './harness/mcp-servers.ts'
import { sandbox } from './harness/sandbox.ts'
import { sendJson, standIn } from './harness/stand-in.ts'

test('a refresh sends the bound credential, and keeps the tools when it fails or comes back empty', async () => {
  const box = sandbox()
  let [document, status] = [{ ...ORCHARD, servers: [{ url: '/' }] }, 200]
  const host = await standIn((_request, response) => sendJson(response, document, status))
  await box.ok(['import', `${host.url}/orchard.json`, '--header', 'X-Api-Key: pear-token'])
  await box.ok(['import', box.write('local.json', api({ 'GET /a': {} }))])
  const gateway = await box.serve()
  const refresh = () => gateway.api('POST', '/sources/orchard/refresh')
  const orchard = async () =>
    (await gateway.api('GET', '/sources')).sources.find(({ name }) => name === 'orchard')
  const good = document
  for (const [served, answer, state] of [
    [good, 500, 'unreachable'],
    [good, 401, 'refused'],
    [api({}), 200, 'has_none'],
    [{ hello: 'world' }, 200, 'not_understood'],
    [{ tools: [{ name: 'dig' }] }, 200, 'not_understood'],
  ]) {
    ;[document, status] = [served, answer]
    expect((await refresh()).httpStatus).toBe(502)
    expect(await orchard()).toMatchObject({ state, tools: 4, kind: 'openapi' })
  }
  expect((await gateway.api('POST', '/sources/local/refresh')).httpStatus).toBe(400)

  document = { ...good, paths: { '/crates': ORCHARD.paths['/crates'] } }
  expect(await box.ok(['refresh', '--dry-run'])).toContain('- orchard_list_trees  BREAKING')
  expect(await box.json(['refresh', 'orchard'])).toMatchObject({ revision: 3, removed: 3 })
  expect(await orchard()).toMatchObject({ state: 'has_tools', cause: '', tools: 1 })
  expect(new Set(host.requests.map(({ headers }) => headers['x-api-key']))).toEqual(new Set(['pear-token']))
}, 120_000)

test('two replicas refresh a source once an interval between them', async () => {
  const box = sandbox()
  let document = manyOperations(1)
  const host = await standIn((_request, response) => sendJson(response, document))
  const replicas = await Promise.all([box.serve(['--no-auth']), box.serve(['--no-auth'])])
  const began = box.clock.now()
  await box.ok(['import', `${host.url}/items.json`, '--refresh', '3s'])
  document = manyOperations(2)
  for (const replica of replicas)
    await box.clock.advanceUntil(eventually(() => replica.mcp().names()).toHaveLength(2))
  await box.clock.advanceUntil(eventually(() => host.requests.length).toBeGreaterThanOrEqual(5))
  expect(host.requests.length).toBeLessThanOrEqual(2 + (box.clock.now() - began) / 3000)
  expect((await box.json(['history'])).map(({ actor }) => actor)).toEqual(['refresh', 'cli'])
})

test('a state is what was last seen: not "has none" before the list, nor "unreachable" while calls work', async () => {
  const box = sandbox()
  const remote = await sessionServer()
  remote.admits = () => 401
  await box.run(['import', '--name', 'remote', '--mcp', remote.url])
  const gateway = await box.serve()
  const state = async () => (await gateway.api('GET', '/sources')).sources[0].state
  const seen = new Set()
  remote.admits = () => 200
  // It looks as often as it can, because a wrong state would last only a moment.
  for (let looks = 0; looks < 3000 && !seen.has('has_tools'); looks++) {
    seen.add(await state())
    if (looks % 5 === 0) await box.clock.advance(100)
  }
  expect(seen).toContain('has_tools')
  expect(seen).not.toContain('has_none')

  remote.admits = () => 503
  await box.run(['refresh'])
  expect(await state()).toBe('unreachable')
  remote.admits = () => 200
  const stateAfterCall = () => gateway.api('POST', '/tools/remote_whoami/call').then(state)
  await box.clock.advanceUntil(eventually(stateAfterCall).toBe('has_tools'))
})

test('a client that pages across imports sees no tool twice, and misses none that stayed', async () => {
  const box = sandbox()
  const gateway = await box.serve()
  const put = (name, document) => gateway.api('POST', '/sources', { name, document })
  await put('m', manyOperations(2500))
  const changes = [() => put('a', manyOperations(700)), () => put('m', manyOperations(2400, 400))]
  const seen = []
  let cursor
  do {
    const { result } = await gateway.mcp().request('tools/list', { cursor })
    seen.push(...result.tools.map(({ name }) => name))
    cursor = result.nextCursor
    await changes.shift()?.()
  } while (cursor)
  expect(seen).toEqual(Array.from({ length: 2800 }, (_, n) => `m_get_item_${String(n).padStart(4, '0')}`))
})
