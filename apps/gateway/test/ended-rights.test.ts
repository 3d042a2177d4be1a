import { beforeAll, describe, expect, test } from 'vitest'
import { eventually, twoSources } from './harness/hosting.ts'
import { startIssuer } from './harness/issuer.ts'
import { sendJson } from './harness/stand-in.ts'

const MINUTE = 60_000
let box
let issuer
let server

beforeAll(async () => {
  const sources = await twoSources()
  sources.upstream.handle = (_, response) => sendJson(response, Array(5000).fill('salary'))
  box = sources.box
  issuer = await startIssuer([])
  server = await box.serve(['--oidc-issuer', issuer.url, '--oidc-audience', 'tools'])
  await box.ok(['view', 'set', 'team', '--family', 'orchard'])
  await box.clock.advance(1000)
})

/** Makes a call whose reply is cut, and gives a function that tells the status of its link. */
async function linkStatus(key, tool = 'orchard_list_trees') {
  const client = server.mcp('/mcp', { key })
  await eventually(client.names).toContain(tool)
  const [link] = /http\S+/.exec((await client.call(tool)).text)
  const status = async () => (await fetch(link, { method: 'HEAD' })).status
  expect(await status()).toBe(200)
  return status
}

describe('a result link ends', () => {
  test("with a person's token", async () => {
    const exp = Math.floor(box.clock.now() / 1000) + 60
    const status = await linkStatus(await issuer.sign({ aud: 'tools', scope: 'family:orchard', exp }))
    await box.clock.advance(2 * MINUTE)
    expect(await status()).toBe(404)
  })

  test('when its key expires', async () => {
    const status = await linkStatus(await box.ok(['key', 'create', 'brief', '--expires', '1min']))
    await box.clock.advance(2 * MINUTE)
    expect(await status()).toBe(404)
  })

  test.each([
    ['revoked', [], 'orchard_list_trees', ['key', 'revoke', 'revoked']],
    [
      'narrowed',
      ['--view', 'team'],
      'orchard_list_trees',
      ['view', 'set', 'team', '--exclude', 'orchard_list_trees'],
    ],
    ['disabled', [], 'orchard_list_crates', ['tool', 'set', 'orchard_list_crates', '--disable']],
    ['removed', [], 'harbour_list_boats', ['remove', 'harbour']],
  ])('when the right to its tool is %s', async (name, flags, tool, change) => {
    const status = await linkStatus(await box.ok(['key', 'create', name, ...flags]), tool)
    await box.ok(change)
    await eventually(status).toBe(404)
  })
})

test('an ended session stays ended, and an idle one stays good', async () => {
  const [ended, idle] = [1, 2].map(() => server.mcp('/mcp', { revision: '2025-06-18' }))
  await Promise.all([ended.initialize(), idle.initialize()])
  await fetch(`${server.url}/mcp`, { method: 'DELETE', headers: ended.headers() })
  await box.clock.advance(400 * 24 * 60 * MINUTE)
  const statuses = [(await ended.request('tools/list')).status, (await idle.request('tools/list')).status]
  expect(statuses).toEqual([404, 200])
})
