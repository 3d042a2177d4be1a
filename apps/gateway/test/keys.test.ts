import { beforeAll, describe, expect, test } from 'vitest'
import { eventually, newKey, twoSources } from './harness/hosting.ts'
import { follow } from './harness/rpc.ts'
import { sandbox } from './harness/sandbox.ts'
import { sendJson } from './harness/stand-in.ts'

let box
let upstream
let server

const namesFor = (key, path = '/mcp') => server.mcp(path, { key }).names()
const statusFor = async (key) => (await server.get('/mcp/family', key)).status

beforeAll(async () => {
  ;({ box, upstream } = await twoSources())
  await box.ok(['view', 'set', 'lists', '--include', '*_list_*', '--exclude', 'orchard/crates'])
  server = await box.serve()
})

describe('a limited key', () => {
  test.each([
    ['--family harbour', ['harbour_book_berth', 'harbour_list_boats']],
    ['--family harbour,orchard/crates --read-only', ['harbour_list_boats', 'orchard_list_crates']],
    ['--view lists', ['harbour_list_boats', 'orchard_list_trees']],
    ['--view lists --family orchard', ['orchard_list_trees']],
  ])('made with %s has exactly its tools', async (flags, names) => {
    const key = await box.ok(['key', 'create', flags.replace(/\W/g, ''), ...flags.split(' ')])
    expect(await namesFor(key)).toEqual(names)
    await expect(server.mcp('/mcp', { key }).call('orchard_fell_tree', { id: '1' })).rejects.toThrow(
      'Unknown tool',
    )
    expect(upstream.requests.filter(({ method }) => method === 'DELETE')).toEqual([])
  })

  test('follows its saved view, and has no tools once that is gone', async () => {
    await server.api('PUT', '/views/shifting', { families: ['harbour'] })
    const key = await newKey(server, 'follower', { view: 'shifting' })
    await server.api('PUT', '/views/shifting', { groups: ['orchard/crates'] })
    expect(await namesFor(key)).toEqual(['orchard_list_crates'])
    await server.api('DELETE', '/views/shifting')
    expect(await namesFor(key)).toEqual([])
  })

  test('with a mistyped family gets a warning and no tools', async () => {
    const { stdout, stderr } = await box.run(['key', 'create', 'typo', '--family', 'harbor'])
    expect(stderr).toContain('harbour')
    expect(await namesFor(stdout.trim())).toEqual([])
  })

  test.each([
    [['both', '--admin', '--read-only'], 'cannot be limited'],
    [['astray', '--view', 'list'], 'lists'],
    [['slow', '--rate', '5/week'], 'a rate such as'],
    [['admin'], 'already a key named admin'],
  ])('is not made from %j', async (flags, message) => {
    const { code, stdout, stderr } = await box.run(['key', 'create', ...flags])
    expect([code, stdout]).toEqual([1, ''])
    expect(stderr).toContain(message)
  })
})

describe('the end of a key', () => {
  test('revoking ends its requests, open streams and running calls, and those of no other key', async () => {
    const [key, other] = [await newKey(server, 'leaver'), await newKey(server, 'stayer')]
    const listen = (as) =>
      server
        .mcp('/mcp', { key: as })
        .post('subscriptions/listen', { notifications: { toolsListChanged: true } })
    const session = server.mcp('/mcp', { key, revision: '2025-11-25' })
    await session.initialize()
    const opened = [await listen(key), await fetch(`${server.url}/mcp`, { headers: session.headers() })]
    for (const response of opened) expect(response.headers.get('content-type')).toContain('event-stream')
    const [streams, untouched] = [opened.map(follow), follow(await listen(other))]

    const { handle } = upstream
    upstream.handle = () => {}
    const running = session.call('harbour_list_boats').catch(() => 'cut')
    await eventually(() => upstream.requests.at(-1)?.closed).toBe(false)
    upstream.handle = handle

    // Both steps together take no more than the two seconds that the manual promises.
    box.clock.pause()
    await box.ok(['key', 'revoke', 'leaver'])
    await box.clock.advanceUntil(
      eventually(() => streams.map(({ ended }) => ended)).toEqual([true, true]),
      1200,
    )
    expect(await statusFor(key)).toBe(401)
    await box.clock.advanceUntil(eventually(() => upstream.requests.at(-1).closed).toBe(true), 800)
    expect(await running).toBe('cut')
    expect([await statusFor(key), await statusFor(other), untouched.ended]).toEqual([401, 200, false])
  })

  test('it expires, and is listed as expired', async () => {
    box.clock.pause()
    const [lasting, brief] = [
      await newKey(server, 'lasting', { expires: '30d' }),
      await newKey(server, 'brief', { expires: '1s' }),
    ]
    expect(await statusFor(brief)).toBe(200)
    await box.clock.advance(1000)
    expect(await statusFor(brief)).toBe(401)
    expect(await statusFor(lasting)).toBe(200)
    const keys = await box.json(['key', 'list'])
    expect(keys.find(({ name }) => name === 'brief').status).toBe('expired')
    expect(JSON.stringify(keys)).not.toContain('tp_')
  })
})

test("a key's own credential goes ahead of the shared one, and not to a later key of its name", async () => {
  upstream.handle = (_, response) => sendJson(response, {})
  const sentFor = async (key) => {
    await server.mcp('/mcp', { key }).call('orchard_list_trees')
    return upstream.requests.at(-1).headers.authorization
  }
  const [own, plain] = [await newKey(server, 'own'), await newKey(server, 'plain')]
  await box.ok(['secret', 'set', 'orchard'], { input: 'shared-token\n' })
  await box.ok(['secret', 'set', 'orchard', '--key', 'own'], { input: 'own-token\n' })
  expect([await sentFor(own), await sentFor(plain)]).toEqual(['Bearer own-token', 'Bearer shared-token'])

  await server.api('DELETE', '/keys/own')
  expect(await sentFor(await newKey(server, 'own'))).toBe('Bearer shared-token')
  expect((await server.api('GET', '/secrets')).secrets.map(({ key }) => key)).toEqual([null])
})

test.each(['key create wide', 'view set wide', 'stdio'])(
  '%s refuses an empty --family, which would give every tool',
  async (command) => {
    const { code, stderr } = await sandbox().run([...command.split(' '), '--family', ''])
    expect([code, stderr]).toEqual([1, expect.stringContaining('It names nothing')])
  },
)
