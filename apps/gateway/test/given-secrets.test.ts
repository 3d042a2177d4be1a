/** Which secret counts when files, imports and commands all give one. */
import { describe, expect, test } from 'vitest'
import { api } from './harness/documents.ts'
import { faultyServer, sessionServer } from './harness/mcp-servers.ts'
import { sandbox } from './harness/sandbox.ts'
import { sendJson, standIn } from './harness/stand-in.ts'

const SHOP = api({ 'GET /items': { operationId: 'list' } })

/** An API that answers with the headers that it got. */
async function shop(env = {}) {
  const box = sandbox(env)
  const upstream = await standIn(({ headers }, response) => sendJson(response, headers))
  box.write('shop.json', SHOP)
  const apply = (entry, file = 'toolprism.json', ...flags) => {
    const sources = { shop: { file: 'shop.json', baseUrl: upstream.url, ...entry } }
    return box.ok(['apply', box.write(file, { sources }), ...flags])
  }
  const echoed = async () => JSON.parse(await box.ok(['call', 'shop_list']))
  const sent = () => echoed().then(() => upstream.requests.at(-1).headers)
  return { box, upstream, apply, echoed, sent }
}

describe('a catalog file', () => {
  test("makes a credential of a header whose variable's name marks one", async () => {
    const { box, upstream, apply, echoed } = await shop({ SHOP_TOKEN: 'made-up-1', TENANT: 'north-1' })
    await apply({ headers: { 'X-Shop': `\${SHOP_TOKEN}`, 'X-Tenant': `\${TENANT}` } })
    expect(await echoed()).toMatchObject({ 'x-shop': '[redacted]', 'x-tenant': 'north-1' })

    const key = await box.ok(['key', 'create', 'ann'])
    await box.ok(['secret', 'set', 'shop', '--key', 'ann'], { input: 'made-up-own' })
    await (await box.serve()).mcp('/mcp', { key }).call('shop_list')
    const { headers } = upstream.requests.at(-1)
    expect([headers['x-shop'], headers['x-tenant']]).toEqual([undefined, 'north-1'])
  })

  test('that later declares a header as a secret has it redacted', async () => {
    const { apply, echoed } = await shop({ TENANT: 'north-1' })
    await apply({ headers: { 'X-Tenant': `\${TENANT}` } })
    await apply({ secrets: { 'header:X-Tenant': `\${TENANT}` } })
    expect((await echoed())['x-tenant']).toBe('[redacted]')
  })

  test('does not undo the secret of another file, nor a rotation after it has moved', async () => {
    const { box, apply, sent } = await shop()
    const give = (bearer, file) => apply({ secrets: { bearer } }, file)
    await give('made-up-a', 'a.json')
    expect(await give('made-up-b', 'b.json')).toContain('was replaced')
    expect(await give('made-up-a', 'a.json')).not.toContain('credential')
    expect((await sent()).authorization).toBe('Bearer made-up-b')
    await box.ok(['secret', 'set', 'shop'], { input: 'made-up-rotated' })
    await give('made-up-b', 'moved.json')
    expect((await sent()).authorization).toBe('Bearer made-up-rotated')
    expect(await give('made-up-c', 'a.json')).toContain('was replaced')
  })

  test("that changes the address does not send another file's secret there", async () => {
    const { box, upstream, apply, sent } = await shop()
    const switchTo = (stage, path = stage) =>
      apply({ baseUrl: `${upstream.url}/${path}`, secrets: { bearer: `made-up-${stage}` } }, `${stage}.json`)
    const rotate = () => box.ok(['secret', 'set', 'shop'], { input: 'made-up-rotated' })
    await switchTo('staging')
    await switchTo('prod')
    expect(await switchTo('staging')).toContain('bearer was replaced')
    expect((await sent()).authorization).toBe('Bearer made-up-staging')
    await rotate()
    await switchTo('prod')
    expect((await sent()).authorization).toBe('Bearer made-up-prod')
    await rotate()
    await switchTo('prod', 'prod-v2')
    expect((await sent()).authorization).toBe('Bearer made-up-rotated')
  })

  test('is exported so that a setting stays one, here and on another gateway', async () => {
    const { box, apply, echoed } = await shop({ TENANT: 'north-1', SHOP_TOKEN: 'made-up-1' })
    await apply({ headers: { 'X-Tenant': `\${TENANT}`, 'X-Shop': `\${SHOP_TOKEN}` } })
    const exported = box.write('exported.yaml', await box.ok(['export']))
    const expected = { 'x-tenant': 'north-1', 'x-shop': '[redacted]' }
    expect(await box.json(['apply', exported])).toMatchObject({ published: false, secrets: [] })
    expect(await echoed()).toMatchObject(expected)
    const fresh = sandbox({ SHOP_X_TENANT: 'north-1', SHOP_X_SHOP: 'made-up-1' })
    await fresh.ok(['apply', exported])
    expect(JSON.parse(await fresh.ok(['call', 'shop_list']))).toMatchObject(expected)
  })

  test('removes a header that it drops, but not one that is empty or that another gave', async () => {
    const { box, apply, sent } = await shop({ TENANT: 'north-1' })
    await apply({ headers: { 'X-Tenant': `\${TENANT}`, 'X-Key': 'made-up-1', 'X-Token': 'made-up-2' } })
    await box.ok(['configure', 'shop', '--header', 'X-Secret: made-up-3'])
    const entry = { headers: { 'X-Token': `\${UNSET_TOKEN:-}` } }
    expect(await apply(entry, 'toolprism.json', '--dry-run')).toContain('header:X-Tenant would be removed')
    expect(await sent()).toHaveProperty('x-tenant')
    await apply(entry)
    expect(Object.keys(await sent()).filter((name) => name.startsWith('x-'))).toEqual(['x-token', 'x-secret'])
  })
})

describe("a client's file", () => {
  test.each(['bearer', 'header:authorization'])(
    'undoes a rotation of %s only when its own value changes',
    async (scheme) => {
      const [box, remote] = [sandbox(), await sessionServer()]
      const importWith = (token) => {
        const mcpServers = { remote: { url: remote.url, headers: { Authorization: `Bearer ${token}` } } }
        return box.ok(['import', box.write('mcp.json', { mcpServers })])
      }
      const sent = async () => {
        await box.ok(['call', 'remote_whoami'])
        return remote.requests.at(-1).headers.authorization
      }
      await importWith('made-up-1')
      await box.ok(['secret', 'set', 'remote', '--scheme', scheme], { input: 'Bearer made-up-rotated' })
      expect(await sent()).toBe('Bearer made-up-rotated')
      remote.admits = ({ headers }) => (headers.authorization === 'Bearer made-up-1' ? 401 : 200)
      await importWith('made-up-1')
      expect(await sent()).toBe('Bearer made-up-rotated')
      expect(await importWith('made-up-2')).toContain('was replaced')
      expect(await sent()).toBe('Bearer made-up-2')
    },
  )

  test("counts a variable's name, and takes back a variable that it drops", async () => {
    const box = sandbox({ SHOP_TOKEN: 'made-up-1' })
    const { entry } = faultyServer(box, 'mine')
    const envAfter = async (env) => {
      await box.ok(['import', box.write('mcp.json', { mcpServers: { mine: { ...entry, env } } })])
      return JSON.parse(await box.ok(['call', 'mine_surroundings'])).env
    }
    expect((await envAfter({ SHOP: `\${SHOP_TOKEN}` })).SHOP).toBe('[redacted]')
    expect(await envAfter({})).not.toHaveProperty('SHOP')
  })
})

test('--unset fails for what the source does not have, and changes nothing', async () => {
  const { box, apply, sent } = await shop()
  await apply({ headers: { 'X-Key': 'made-up-1', 'X-Plot': 'north' } })
  for (const missing of ['header:X-Other', 'server-variable:region', 'timeout'])
    expect(await box.run(['configure', 'shop', '--unset', `header:X-Plot,${missing}`])).toMatchObject({
      code: 1,
      stderr: expect.stringContaining(`has no ${missing}`),
    })
  expect(await sent()).toHaveProperty('x-plot')
  await box.ok(['configure', 'shop', '--unset', 'header:x-key,header:x-plot'])
  expect(Object.keys(await sent()).filter((name) => name.startsWith('x-'))).toEqual([])
})
