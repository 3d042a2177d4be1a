import { beforeAll, expect, test } from 'vitest'
import { eventually, newKey, twoSources } from './harness/hosting.ts'
import { startIssuer } from './harness/issuer.ts'
import { sendJson } from './harness/stand-in.ts'

let box
let upstream
let issuer
let server

const tokenOf = (sub, claims = {}) => issuer.sign({ aud: 'tools', scope: 'family:*', sub, ...claims })

beforeAll(async () => {
  ;({ box, upstream } = await twoSources())
  issuer = await startIssuer([])
  server = await box.serve(['--oidc-issuer', issuer.url, '--oidc-audience', 'tools'])
})

test('a person and a key can each own a credential, and others get the shared one', async () => {
  const key = await newKey(server, 'ada')
  await box.ok(['secret', 'set', 'harbour'], { input: 'shared-token' })
  await box.ok(['secret', 'set', 'harbour', '--key', 'ada'], { input: 'token-of-the-key' })
  await server.api('PUT', '/sources/harbour/secret', { secret: 'token-of-the-person', key: 'oidc:ada' })

  for (const token of [await tokenOf('ada'), key, await tokenOf('ben')])
    await server.mcp('/mcp', { key: token }).call('harbour_list_boats')
  expect(upstream.requests.slice(-3).map(({ headers }) => headers.authorization)).toEqual([
    'Bearer token-of-the-person',
    'Bearer token-of-the-key',
    'Bearer shared-token',
  ])
  const owners = async () => new Set((await box.json(['secret', 'list'])).map(({ key }) => key))
  expect(await owners()).toEqual(new Set([null, 'ada', 'oidc:ada']))

  const removal = ['secret', 'remove', 'harbour', '--key', 'oidc:ada']
  expect(await box.run(removal)).toMatchObject({ code: 1, stderr: expect.stringContaining('--oidc-issuer') })
  await box.ok([...removal, '--oidc-issuer', issuer.url])
  expect(await owners()).toEqual(new Set([null, 'ada']))
})

test("a person's results and log entries are theirs under any of their tokens", async () => {
  upstream.handle = (_, response) =>
    sendJson(
      response,
      Array.from({ length: 5000 }, (_, id) => ({ id })),
    )
  const as = async (sub, jti) => server.mcp('/mcp/agent', { key: await tokenOf(sub, { jti }) })
  const { text } = await (await as('cleo', 'first')).call('call_tool', { name: 'orchard_list_trees' })
  const reading = { id: /"id":"(\w+)"/.exec(text)[1], select: '[-1].id' }

  expect((await (await as('cleo', 'second')).call('read_result', reading)).text).toBe('4999')
  expect((await (await as('dora', 'first')).call('read_result', reading)).text).toMatch(/no such result/)
  await eventually(
    async () => (await server.api('GET', '/calls?tool=orchard_list_trees')).calls,
  ).toMatchObject([{ key: 'oidc:cleo' }])
})
