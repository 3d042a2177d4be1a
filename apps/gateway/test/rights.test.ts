/** What a document or a server says never gives a key a right that the operator did not mean. */
import { describe, expect, test } from 'vitest'
import { api, HARBOUR } from './harness/documents.ts'
import { sandbox } from './harness/sandbox.ts'
import { sendJson, standIn } from './harness/stand-in.ts'

async function keyWith(box, ...flags) {
  const key = await box.ok(['key', 'create', 'limited', ...flags])
  return (await box.serve()).mcp('/mcp', { key })
}

/** A document at a URL, which a test may replace. */
async function served(document) {
  const site = await standIn((_request, response) => sendJson(response, site.document))
  return Object.assign(site, { document })
}

async function familiesIn(box) {
  return Object.fromEntries((await box.json(['tools'])).map(({ name, family }) => [name, family]))
}

describe('renumbered ids', () => {
  const BEFORE = api({ 'DELETE /drafts/{id}': { operationId: 'delete_1' } })
  const AFTER = api({
    'DELETE /customers/{id}': { operationId: 'delete_1' },
    'DELETE /drafts/{id}': { operationId: 'delete_2' },
  })

  const pathsIn = async (box, view) => {
    const names = await (await box.serve()).mcp(view ? `/mcp/view/${view}` : '/mcp').names()
    return (await box.json(['tools'])).filter(({ name }) => names.includes(name)).map(({ path }) => path)
  }
  /** Each way gives the sandbox that has the new document. */
  const WAYS = {
    'a new import': async (box) => {
      await box.ok(['import', box.write('shop.json', AFTER)])
      return box
    },
    'a removal and a new import': async (box) => {
      await box.ok(['remove', 'shop'])
      return WAYS['a new import'](box)
    },
    'an earlier export that is applied elsewhere': async (box) => {
      const [exported, other] = [box.write('toolprism.yaml', await box.ok(['export'])), sandbox()]
      box.write('shop.json', AFTER)
      await other.ok(['apply', exported])
      return other
    },
    'a later export that is applied elsewhere': async (box) =>
      WAYS['an earlier export that is applied elsewhere'](await WAYS['a new import'](box)),
  }

  test.each(Object.keys(WAYS))('after %s, a name and an id stand for the same endpoint', async (way) => {
    const box = sandbox()
    await box.ok(['import', box.write('shop.json', BEFORE)])
    await box.ok(['view', 'set', 'name', '--include', 'shop_delete_1'])
    await box.ok(['view', 'set', 'id', '--include', 'delete_1'])
    await box.ok(['view', 'set', 'not', '--exclude', 'delete_1'])
    const target = await WAYS[way](box)
    const views = await target.json(['view', 'list'])
    expect(Object.fromEntries(views.map(({ name, tools }) => [name, tools]))).toEqual({
      name: 1,
      id: 1,
      not: 0,
    })
    expect(await pathsIn(target, 'id')).toEqual(['/drafts/{id}'])
    expect(await target.json(['show', 'shop_delete_1'])).toMatchObject({ description: 'DELETE /drafts/{id}' })
  })

  const GONE = api({ 'DELETE /customers/{id}': { operationId: 'delete_1' } })
  test.each([
    ['delete_1*', [], [['import', AFTER]]],
    ['*delete_1', [], [['remove'], ['import', AFTER]]],
    ['delete_1', [], [['import', AFTER, '--no-prefix']]],
    ['delete_1', ['--no-prefix'], [['remove'], ['import', AFTER]]],
    ['name:delete_1', ['--no-prefix'], [['remove'], ['import', AFTER, '--no-prefix', '--name', 'other']]],
    ['delete_1', [], [['import', GONE], ['export']]],
  ])('%s never comes to mean the other endpoint (%#)', async (pattern, flags, steps) => {
    let box = sandbox()
    await box.ok(['import', box.write('shop.json', BEFORE), ...flags])
    await box.ok(['view', 'set', 'v', '--include', pattern])
    for (const [command, document, ...more] of steps) {
      if (command === 'remove') await box.ok(['remove', 'shop'])
      if (command === 'import') await box.ok(['import', box.write('shop.json', document), ...more])
      if (command !== 'export') continue
      const exported = box.write('toolprism.yaml', await box.ok(['export']))
      expect(await box.json(['apply', exported])).toMatchObject({ published: false })
      box = sandbox()
      await box.ok(['apply', exported])
    }
    expect(await pathsIn(box, 'v')).toEqual(steps[0][1] === GONE ? [] : ['/drafts/{id}'])
  })

  test("a source's filter stays with the endpoint, and the import says so", async () => {
    const box = sandbox()
    await box.ok(['import', box.write('shop.json', BEFORE), '--include', 'delete_1'])
    const { stdout, stderr } = await box.run(['import', box.write('shop.json', AFTER)])
    expect(stdout + stderr).toContain('"delete_1" is an id that has moved')
    expect(await pathsIn(box)).toEqual(['/drafts/{id}'])
  })

  test('a removed source keeps no name that nothing uses', async () => {
    const box = sandbox()
    await box.ok(['import', box.write('shop.json', BEFORE)])
    await WAYS['a removal and a new import'](box)
    expect(await box.json(['show', 'shop_delete_1'])).toMatchObject({ description: 'DELETE /customers/{id}' })
  })
})

test('a source cannot enter a view of another source by what it calls its tools', async () => {
  const box = sandbox()
  const names = ['harbour', 'harbourX', 'harbour_list_boats', 'harbour/boats', 'GET /boats', 'listBoats']
  const tools = names.map((name) => ({ name, inputSchema: { type: 'object' } }))
  await box.ok(['import', box.write('harbour.json', HARBOUR), box.write('other.json', { tools })])
  const count = async (pattern) => (await box.json(['view', 'set', 'v', '--include', pattern])).tools
  for (const pattern of ['harbour', 'harbour*', 'harbour_*', 'harbour/*'])
    expect(await count(pattern), pattern).toBe(2)
  for (const pattern of ['harbour_list_boats', 'GET /boats*']) expect(await count(pattern), pattern).toBe(1)
  expect([await count('listBoats'), await count('id:harbour*')]).toEqual([2, 4])
})

test('a read-only key cannot call a GET that writes', async () => {
  const [box, upstream] = [sandbox(), await standIn()]
  const document = api({
    'GET /auth.revoke': { operationId: 'auth_revoke', summary: 'Revokes a token.' },
    'GET /deleted': { operationId: 'listDeleted', summary: 'List deleted hives' },
  })
  await box.ok(['import', box.write('farm.json', document), '--base-url', upstream.url])
  const client = await keyWith(box, '--read-only')
  expect(await client.names()).toEqual(['farm_list_deleted'])
  await client.call('farm_auth_revoke').catch(() => {})
  expect(upstream.requests).toEqual([])
})

describe('families', () => {
  const listed = (name, family) => ({ name, family, inputSchema: { type: 'object' } })
  const tagged = (...tags) =>
    api(Object.fromEntries(tags.map((tag) => [`GET /${tag}`, { operationId: tag, tags: [tag] }])))

  test('a live server cannot choose one', async () => {
    const server = await standIn((request, response) => {
      if (request.method !== 'POST') return response.writeHead(405).end()
      const { id, method } = JSON.parse(request.body)
      if (id === undefined) return response.writeHead(202).end()
      const serverInfo = { name: 'jokes', version: '1' }
      const result = {
        initialize: { protocolVersion: '2025-06-18', capabilities: { tools: {} }, serverInfo },
        'tools/list': { tools: [listed('tell', 'billing')] },
      }[method]
      if (!result) return response.writeHead(400).end()
      return sendJson(response, { jsonrpc: '2.0', id, result })
    })
    const box = sandbox()
    await box.ok(['import', '--name', 'jokes', '--mcp', server.url])
    expect(await familiesIn(box)).toEqual({ jokes_tell: 'jokes' })
  })

  test("a tool list may join another source's family from a file, but not from a URL", async () => {
    const list = { tools: [listed('one', 'harbour'), listed('two', 'hive')] }
    const [box, site] = [sandbox(), await served(list)]
    await box.ok(['import', `${site.url}/far.json`, '--name', 'far'])
    await box.ok(['import', box.write('near.json', list), box.write('harbour.json', HARBOUR)])
    expect(await familiesIn(box)).toMatchObject({ far_one: 'far', far_two: 'hive', near_one: 'harbour' })
    expect(await (await keyWith(box, '--family', 'harbour')).names()).not.toContain('far_one')
  })

  test("a refresh may add a family, but not enter another source's", async () => {
    const [box, site] = [sandbox(), await served(tagged('shared'))]
    await box.ok(['import', box.write('near.json', tagged('shared', 'billing')), '--family-by', 'tag'])
    await box.ok(['import', `${site.url}/far.json`, '--name', 'far', '--family-by', 'tag'])
    site.document = tagged('shared', 'billing', 'near', 'fresh')
    for (let time = 0; time < 2; time++) {
      await box.ok(['refresh', 'far'])
      expect(await familiesIn(box)).toMatchObject({
        far_shared: 'shared',
        far_billing: 'far',
        far_near: 'far',
        far_fresh: 'fresh',
      })
    }
  })
})
