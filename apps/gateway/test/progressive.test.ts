import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client'
import { beforeAll, describe, expect, test } from 'vitest'
import { HARBOUR, manyOperations, ORCHARD } from './harness/documents.ts'
import { sandbox } from './harness/sandbox.ts'
import { AGENT_TOOLS, overHttp, SDK_LINES } from './harness/sdk-clients.ts'
import { standIn } from './harness/stand-in.ts'

const box = sandbox()
const upstream = await standIn()
const PLANT = { query: 'plant a tree', limit: 1 }
let server

beforeAll(async () => {
  box.write('apis/orchard.json', ORCHARD)
  box.write('apis/harbour.json', HARBOUR)
  box.write('apis/bulk.json', manyOperations(225))
  await box.ok(['import', 'apis', '--base-url', upstream.url])
  server = await box.serve()
})

/** A search waits for its client to list again, which these clients never do. */
const searchWithoutListing = (client, args) => box.clock.advanceUntil(client.call('search_tools', args))

async function session(path = '/mcp/progressive', options = {}) {
  const client = server.mcp(path, { revision: '2025-11-25', ...options })
  await client.initialize()
  return client
}

describe.each(SDK_LINES)('the official %s client', (line) => {
  const connect = (options = {}) =>
    overHttp(line, `${server.url}/mcp/progressive`, { key: server.key, refreshes: true, ...options })

  test('starts with a search that names the categories and gives examples', async () => {
    const [search, ...others] = await (await connect()).tools()
    expect([search.name, others]).toEqual(['search_tools', []])
    expect(search.description).toContain('orchard (trees, crates)')
    expect(search.description).toContain("'orchard list trees' or 'harbour list boats'")
  })

  test('has a found tool in its list when the search returns, and keeps it', async () => {
    const client = await connect({ name: 'pi' })
    expect((await client.json('search_tools', PLANT)).results).toMatchObject([
      { name: 'orchard_plant_tree', description: expect.any(String), inputSchema: { required: ['kind'] } },
    ])
    expect(client.refreshed).toEqual(['search_tools', 'orchard_plant_tree'])
    await client.json('search_tools', { query: 'book a berth', limit: 1 })
    expect(client.refreshed).toEqual(['search_tools', 'orchard_plant_tree', 'harbour_book_berth'])
    expect(await client.json('orchard_plant_tree', { kind: 'fig' })).toEqual({ ok: true })
    expect(await (await connect()).names()).toEqual(['search_tools'])
  })

  test('hears of a change only when there is one', async () => {
    const client = await connect()
    for (const query of [PLANT, PLANT, { query: 'xylophone' }]) await client.json('search_tools', query)
    expect(client.changes).toBe(1)
  })

  test('can call a tool before it is found', async () => {
    const client = await connect()
    expect(await client.json('harbour_list_boats')).toEqual({ ok: true })
    expect(await client.names()).toEqual(['search_tools'])
  })

  test('gets agent mode as a client that never refreshes', async () => {
    expect(await (await connect({ name: 'codex-mcp-client' })).names()).toEqual(AGENT_TOOLS)
  })
})

test("the change travels on the search's own stream, and a client that ignores it still gets its answer", async () => {
  const client = await session()
  const { notifications, result } = await box.clock.advanceUntil(
    client.request('tools/call', {
      name: 'search_tools',
      arguments: PLANT,
    }),
  )
  expect(notifications).toMatchObject([{ method: 'notifications/tools/list_changed' }])
  expect(result.content[0].text).toContain('orchard_plant_tree')
})

test('a 2026 client that cannot fall back is sent to /mcp/agent', async () => {
  for (const method of ['server/discover', 'tools/list']) {
    expect(await server.mcp('/mcp/progressive').request(method)).toMatchObject({
      status: 400,
      error: { message: expect.stringContaining('/mcp/agent') },
    })
  }
  const pinned = new Client(
    { name: 'test', version: '1' },
    { versionNegotiation: { mode: { pin: '2026-07-28' } } },
  )
  const requestInit = { headers: { authorization: `Bearer ${server.key}` } }
  const transport = new StreamableHTTPClientTransport(new URL('/mcp/progressive', server.url), {
    requestInit,
  })
  await expect(pinned.connect(transport)).rejects.toThrow(/2026-07-28 forbids.*\/mcp\/agent/)
})

test('a session finds nothing outside its route or its key', async () => {
  const key = await box.ok(['key', 'create', 'reader', '--read-only'])
  const client = await session('/mcp/family/orchard?mode=progressive', { key })
  await searchWithoutListing(client, { query: 'list trees boats plant', limit: 25 })
  expect((await client.names()).sort()).toEqual(['orchard_list_crates', 'orchard_list_trees', 'search_tools'])
})

test('searches at the same moment all count, and the list stops at the 200 newest tools', async () => {
  const client = await session()
  const browse = (offset) => searchWithoutListing(client, { query: '', family: 'bulk', limit: 25, offset })
  await browse(0)
  await Promise.all([25, 50, 75, 100, 125, 150, 175, 200].map(browse))
  const expected = Array.from({ length: 200 }, (_, n) => `bulk_get_item_${String(n + 25).padStart(4, '0')}`)
  expect((await client.names()).sort()).toEqual([...expected, 'search_tools'])
})

test('another replica lists what a session has found, less what has left the catalog', async () => {
  const client = await session()
  await searchWithoutListing(client, { query: 'list crates boats', limit: 2 })
  await box.ok(['tool', 'set', 'orchard_list_crates', '--disable'])
  const there = (await box.serve()).mcp('/mcp/progressive', { key: server.key, revision: '2025-11-25' })
  there.session = client.session
  expect(await there.names()).toEqual(['search_tools', 'harbour_list_boats'])
})
