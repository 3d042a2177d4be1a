import { beforeAll, expect, test } from 'vitest'
import { inParallel, newKey, twoSources } from './harness/hosting.ts'

let box
let upstream
let server

const call = (key, tool = 'orchard_list_trees', gateway = server) => gateway.mcp('/mcp', { key }).call(tool)
const admitted = (results) => results.filter((result) => !result.isError).length

beforeAll(async () => {
  ;({ box, upstream } = await twoSources())
  server = await box.serve()
})

test.each([
  ['min', 60],
  ['hour', 3600],
  ['day', 86_400],
])(
  'a rate of 25/%s admits exactly 25 of many at once, and tells the rest when to retry',
  async (unit, seconds) => {
    const key = await newKey(server, unit, { rate: `25/${unit}` })
    upstream.requests.length = 0
    box.clock.pause()
    const results = await inParallel(60, 30, () => call(key))
    expect([admitted(results), upstream.requests.length]).toEqual([25, 25])
    expect(results.find((result) => result.isError).text).toContain(`Retry after ${seconds} s`)
    await box.clock.advance(20_000)
    expect((await call(key)).text).toContain(`Retry after ${seconds - 20} s`)
    expect(await server.mcp('/mcp', { key }).names()).toHaveLength(6)
  },
)

test('a rate by the second refuses, and then admits again', async () => {
  const key = await newKey(server, 'second', { rate: '1/s' })
  box.clock.pause()
  await call(key)
  await box.clock.advance(999)
  expect((await call(key)).text).toContain('Retry after 1 s')
  await box.clock.advance(1)
  expect((await call(key)).text).toBe('{"ok":true}')
})

test("a source's rate holds for all keys together, and what it refuses costs a key nothing", async () => {
  await server.api('PATCH', '/sources/harbour', { rate: '10/hour' })
  const keys = [
    await newKey(server, 'one', { rate: '50/hour' }),
    await newKey(server, 'two', { rate: '50/hour' }),
  ]
  const results = await inParallel(40, 20, (n) => call(keys[n % 2], 'harbour_list_boats'))
  expect(admitted(results)).toBe(10)
  expect(results.find((result) => result.isError).text).toMatch(/source .* 10\/hour.* Retry after \d+ s/)
  expect(admitted(await inParallel(110, 20, (n) => call(keys[n % 2])))).toBe(90)
})

test('a call with wrong arguments costs nothing', async () => {
  const key = await newKey(server, 'clumsy', { rate: '1/day' })
  expect((await call(key, 'orchard_plant_tree')).text).toContain('kind')
  expect((await call(key)).isError).toBeUndefined()
})

test('lists and searches have a limit of their own for each key', async () => {
  const gateway = await box.serve(['--discovery-rate', '3/hour', '--call-rate', '2/hour'])
  const key = await newKey(server, 'curious')
  const client = gateway.mcp('/mcp', { key })
  await client.names()
  await client.json('search_tools', { query: 'trees' })
  expect((await gateway.get('/mcp/family', key)).status).toBe(200)

  await expect(client.names()).rejects.toThrow(/--discovery-rate.*Retry after \d+ s/)
  expect((await client.call('search_tools', { query: 'trees' })).text).toContain('--discovery-rate')
  expect((await client.call('read_result', { id: 'a' })).text).toContain('--discovery-rate')
  const refused = await gateway.get('/mcp/family', key)
  expect([refused.status, Number(refused.headers.get('retry-after')) > 3500]).toEqual([429, true])
  expect((await gateway.get('/mcp/family', server.key)).status).toBe(200)
  expect(admitted(await inParallel(4, 4, () => call(key, undefined, gateway)))).toBe(2)
})

test.each([
  ['the connection', [], 429],
  ['X-Forwarded-For behind a trusted proxy', ['--trust-proxy'], 401],
])('failed sign-ins are slowed by the address of %s', async (_, flags, fromElsewhere) => {
  const gateway = await box.serve(flags)
  const attempt = (key, from) => gateway.get('/mcp/family', key, { 'x-forwarded-for': from })
  const answers = await inParallel(25, 5, (n) => attempt(`tp_wrong${n}`, `192.0.2.${n}, 198.51.100.1`))
  const slowed = answers.filter(({ status }) => status === 429)
  expect(slowed.map(({ headers }) => headers.has('retry-after'))).toEqual(Array(5).fill(true))
  expect((await attempt(server.key, '198.51.100.1')).status).toBe(200)
  expect((await attempt('tp_wrong', '198.51.100.2')).status).toBe(fromElsewhere)
})
