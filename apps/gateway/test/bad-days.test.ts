/** What was confirmed stays: through a rollback, a damaged revision, a clock that jumps and another command's defaults. */
import { describe, expect, test } from 'vitest'
import { api } from './harness/documents.ts'
import { eventually, sql, twoSources } from './harness/hosting.ts'
import { sendJson } from './harness/stand-in.ts'

const [MINUTE, HOUR, DAY] = [60_000, 3_600_000, 86_400_000]
const ON_SQLITE = { TOOLPRISM_DATABASE_URL: '' }
const loggedCalls = (box) => box.json(['log', 'calls', '--since', '9999d'])

describe('a secret', () => {
  const sentBy = async (box, upstream, tool) => {
    await box.ok(['call', tool])
    return upstream.requests.at(-1).headers.authorization
  }

  test('belongs to its source, and follows it through rollbacks', async () => {
    const { box, upstream } = await twoSources()
    const add = (path) =>
      box.ok([
        'import',
        box.write('shop.json', api({ [`GET /${path}`]: { operationId: path } })),
        '--base-url',
        upstream.url,
      ])
    await add('orders')
    await box.ok(['secret', 'set', 'shop'], { input: 'first-token' })
    await box.ok(['rollback', '1'])
    expect(await box.json(['secret', 'list'])).toEqual([])
    await add('pages')
    expect(await sentBy(box, upstream, 'shop_pages')).toBeUndefined()
    await box.ok(['secret', 'set', 'shop'], { input: 'second-token' })
    await box.ok(['rollback', '2'])
    expect(await sentBy(box, upstream, 'shop_orders')).toBe('Bearer first-token')
    await box.ok(['rollback', '4'])
    expect(await sentBy(box, upstream, 'shop_pages')).toBe('Bearer second-token')
  })

  test.each([
    ['import', ['import', 'orchard.json', '--name', 'new']],
    ['configure', ['configure', 'orchard']],
  ])('that cannot be stored keeps the revision of its %s from being published', async (_, command) => {
    const { box, upstream } = await twoSources(ON_SQLITE)
    sql(box, "create trigger refuse before insert on secrets begin select raise(fail, 'refused'); end")
    const flags = ['--header', 'X-Api-Key: made-up-key', '--base-url', `${upstream.url}/v2`]
    expect(await box.run([...command, ...flags])).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('refused'),
    })
    expect(await box.json(['history'])).toHaveLength(1)
  })
})

test.each([
  ['has lost its tools', "delete from editions where facts like '%shop_pages%'"],
  ['has damaged tools', "update editions set facts = '{' where facts like '%shop_pages%'"],
  ['is damaged', "update revisions set manifest = '{\"sour' where id = 2"],
])('a revision that %s says so, and a rollback leaves it', async (_, damage) => {
  const { box } = await twoSources(ON_SQLITE)
  await box.ok(['secret', 'set', 'orchard'], { input: 'kept-token' })
  await box.ok(['import', box.write('shop.json', api({ 'GET /pages': { operationId: 'pages' } }))])
  sql(box, damage)
  expect((await box.run(['tools'])).stderr).toMatch(
    /Revision 2 of the catalog cannot be read.*toolprism rollback/,
  )
  await box.ok(['rollback'])
  expect([(await box.json(['tools'])).length, (await box.json(['secret', 'list'])).length]).toEqual([6, 1])
  expect((await box.run(['rollback', '2'])).code).toBe(1)
  expect(await box.json(['tools'])).toHaveLength(6)
})

test('a gateway follows a database that went back, also to a revision number that it has served', async () => {
  const { box } = await twoSources(ON_SQLITE)
  await box.ok(['tool', 'set', 'harbour_list_boats', '--disable'])
  const server = await box.serve()
  const [client, agent] = [server.mcp('/mcp/family/harbour'), server.mcp('/mcp/agent')]
  expect(await client.names()).toEqual(['harbour_book_berth'])
  box.clock.pause()
  sql(box, 'delete from revisions where id = 2')
  await box.clock.advance(1)
  await box.ok(['tool', 'set', 'harbour_book_berth', '--disable'])
  await box.clock.advanceUntil(eventually(() => client.names()).toEqual(['harbour_list_boats']))
  expect((await agent.json('search_tools', { query: 'list boats' })).results[0].name).toBe(
    'harbour_list_boats',
  )
})

describe('a write', () => {
  test('is in the call log before it is sent, and once afterwards', async () => {
    const { box, upstream } = await twoSources()
    const server = await box.serve()
    let during
    upstream.handle = async (_, response) => {
      during = await loggedCalls(box)
      sendJson(response, {})
    }
    await server.mcp().call('orchard_fell_tree', { id: '7' })
    expect(during).toMatchObject([{ tool: 'orchard_fell_tree', outcome: 'unknown' }])
    await eventually(() => loggedCalls(box)).toMatchObject([{ outcome: 'ok', status: 200 }])
  })

  test('is not sent if it cannot be logged, while a read is', async () => {
    const { box, upstream } = await twoSources(ON_SQLITE)
    const client = (await box.serve()).mcp()
    sql(box, "create trigger refuse before insert on calls begin select raise(fail, 'refused'); end")
    expect((await client.call('orchard_fell_tree', { id: '7' })).text).toContain('Nothing was sent')
    await client.call('orchard_list_trees')
    expect(upstream.requests.map(({ method }) => method)).toEqual(['GET'])
  })
})

describe('the stored limits', () => {
  /** Lets a gateway run for a time. It prunes once a minute. */
  async function pruneAfter(box, ms) {
    const server = await box.serve()
    await box.clock.advance(ms)
    await server.stop()
  }

  test('keep the history through a command that gives none, and a dry run stores none', async () => {
    const { box } = await twoSources()
    await box.ok(['import', 'orchard.json', '--history', '25'])
    await box.ok(['import', 'orchard.json', '--history', '2', '--dry-run'])
    for (let n = 0; n < 26; n++) await box.ok(['view', 'set', 'v', '--instructions', `${n}`])
    expect(await box.json(['history'])).toHaveLength(25)
  })

  test('keep the call log through a gateway that gives no retention', async () => {
    const { box } = await twoSources()
    await box.ok(['call', 'orchard_list_trees'])
    await (await box.serve(['--retention', '365d'])).stop()
    await pruneAfter(box, 40 * DAY)
    expect(await loggedCalls(box)).toHaveLength(1)
    await pruneAfter(box, 330 * DAY)
    expect(await loggedCalls(box)).toEqual([])
  })

  test('a clock that is far ahead empties no log, until a gateway has run on it for a day', async () => {
    const { box } = await twoSources()
    await box.ok(['call', 'orchard_list_trees'])
    box.clock.jump(400 * DAY)
    await box.ok(['view', 'set', 'v', '--read-only'])
    for (const ms of [MINUTE, 20 * HOUR]) await pruneAfter(box, ms)
    expect([(await loggedCalls(box)).length, (await box.json(['log', 'changes'])).length > 0]).toEqual([
      1,
      true,
    ])
    await pruneAfter(box, 5 * HOUR)
    expect(await loggedCalls(box)).toEqual([])
  })
})

test.each([
  ['1/min', MINUTE],
  ['1/hour', HOUR],
])('after the clock is set back, a key with %s waits for one window at most', async (rate, windowMs) => {
  const { box } = await twoSources()
  const key = await box.ok(['key', 'create', 'slow', '--rate', rate])
  const client = (await box.serve()).mcp('/mcp', { key })
  const call = async () => (await client.call('orchard_list_trees')).text
  box.clock.jump(DAY)
  await call()
  box.clock.jump(-DAY)
  expect(Number(/Retry after (\d+) s/.exec(await call())[1])).toBeLessThanOrEqual(windowMs / 1000)
  await box.clock.advance(windowMs)
  expect(await call()).toBe('{"ok":true}')
})
