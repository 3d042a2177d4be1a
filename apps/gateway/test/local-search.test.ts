/** The `search` command builds no gateway, so its answers are compared with those of one. */
import { expect, test } from 'vitest'
import { api, HARBOUR, inQuery, ORCHARD } from './harness/documents.ts'
import { sandbox } from './harness/sandbox.ts'
import { sendJson, standIn } from './harness/stand-in.ts'

test('the command answers as a gateway does, with rules, credentials and limits', async () => {
  const box = sandbox()
  const shop = api({
    'GET /carts': { operationId: 'listCarts', parameters: [inQuery('token'), inQuery('size')] },
  })
  const files = Object.entries({ shop, orchard: ORCHARD, harbour: HARBOUR }).map(([name, document]) =>
    box.write(`${name}.json`, document),
  )
  await box.ok(['import', ...files, '--base-url', 'https://farm.example'])
  await box.ok(['secret', 'set', 'shop', '--scheme', 'query:token'], { input: 'token-of-the-shop' })
  await box.ok(['rules', 'add', 'deny', '--tools', 'orchard_fell_tree'])
  const server = await box.serve()

  for (const query of ['list carts', 'fell a tree', 'berht', '']) {
    const { httpStatus, ...expected } = await server.api('GET', `/search?query=${query}`)
    expect(await box.json(['search', query]), query).toEqual(expected)
  }
  expect(await box.ok(['search', 'list carts', '--limit', '1'])).toContain('(size?: string)')
  expect(await box.ok(['search', 'fell a tree'])).not.toContain('orchard_fell_tree')
  expect((await box.run(['search', 'tree '.repeat(5000)])).stderr).toContain('--max-query')
})

test('the command uses what several callers have taught, unless learning is off', async () => {
  const box = sandbox()
  const upstream = await standIn((_, response) => sendJson(response, []))
  await box.ok(['import', box.write('orchard.json', ORCHARD), '--base-url', upstream.url])
  const server = await box.serve()
  for (const name of ['first', 'second', 'third']) {
    const agent = server.mcp('/mcp/agent', { key: await box.ok(['key', 'create', name]) })
    await agent.call('search_tools', { query: 'crates harvest' })
    await agent.call('orchard_list_crates')
  }
  await server.stop()

  expect(await box.ok(['search', 'harvest'])).toContain('orchard_list_crates')
  expect(await box.ok(['search', 'harvest', '--no-learning'])).toBe('')
})
