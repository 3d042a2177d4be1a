import { expect, test } from 'vitest'
import { ORCHARD } from './harness/documents.ts'
import { faultyServer, sessionServer } from './harness/mcp-servers.ts'
import { sandbox } from './harness/sandbox.ts'
import { sendJson, standIn } from './harness/stand-in.ts'

const TOKEN = 'Zq8pear1x9kLm3Np7Rs5Tv2'
const COMMIT = '0a1b2c3d4e5f60718293a4b5c6d7e8f901234567'

test('a token in an address is sent, is shown nowhere, and outlasts giving back what is shown', async () => {
  const box = sandbox()
  const remote = await sessionServer()
  const host = await standIn(({ path, url }, response) =>
    path.endsWith('/orchard.json') ? sendJson(response, ORCHARD) : sendJson(response, { missing: url }, 404),
  )
  const confused = await standIn(({ url, body }, response) => {
    const { id } = JSON.parse(body.toString() || '{}')
    sendJson(response, { jsonrpc: '2.0', id, error: { code: -32601, message: `Nothing at ${url}` } })
  })
  const gateway = await box.serve()
  const document = `${host.url}/${COMMIT}/orchard.json?v=2`
  const address = ['--base-url', `${host.url}/bot1:${TOKEN}`, '--server-variable', `account=${TOKEN}`]
  const shown = [
    await box.ok(['import', `${document}&sig=${TOKEN}`, ...address]),
    await box.ok(['import', '--name', 'remote', '--mcp', `${remote.url}/${TOKEN}`]),
  ]
  for (const failing of [
    ['import', `${host.url}/gone.json?token=${TOKEN}`],
    ['import', `http://me:${TOKEN}@${new URL(host.url).host}/gone.json?token=${TOKEN}`],
    ['import', '--name', 'confused', '--mcp', `${confused.url}/${TOKEN}/mcp`],
    ['call', 'orchard_list_crates'],
  ]) {
    const { code, stderr } = await box.run(failing)
    expect(code).toBe(1)
    shown.push(stderr)
  }
  await gateway.api('PATCH', '/sources/remote', { headers: { 'X-Api-Key': TOKEN, 'X-Plot': 'north' } })
  for (const path of ['/sources', '/export', '/history', '/changes', '/doctor', '/secrets'])
    shown.push(JSON.stringify(await gateway.api('GET', path)))
  shown.push(await box.ok(['sources']), gateway.output.stderr)
  expect(shown.filter((text) => text.includes(TOKEN))).toEqual([])

  const [{ location, settings }] = (await gateway.api('GET', '/sources')).sources
  expect(location).toBe(`${document}&sig=\${ORCHARD_SIG}`)
  const { file } = await gateway.api('GET', '/export')
  const unchanged = { published: false, failures: [] }
  expect(await gateway.api('PATCH', '/sources/orchard', settings)).toMatchObject(unchanged)
  expect(await gateway.api('POST', '/apply', { file })).toMatchObject(unchanged)
  const exported = box.write('exported.yaml', file)
  expect(await box.json(['apply', exported])).toMatchObject(unchanged)
  expect(remote.requests.at(-1)).toMatchObject({
    path: `/mcp/${TOKEN}`,
    headers: { 'x-api-key': TOKEN, 'x-plot': 'north' },
  })
  expect(host.requests.map(({ path }) => path)).toContain(`/bot1:${TOKEN}/crates`)
  expect((await sandbox().run(['apply', exported])).stderr).toContain('REMOTE_PATH_TOKEN is not set')
}, 120_000)

test("of a client's file, a URL with a token leaves the arguments, and an empty credential is none", async () => {
  const box = sandbox()
  const [{ command, args }, remote] = [faultyServer(box, 'server').entry, await sessionServer()]
  const archive = `https://code.example/archive/${COMMIT}.zip`
  const mcpServers = {
    mine: { command, args: [...args, archive, `https://mcp.example/s/${TOKEN}/mcp`] },
    remote: { url: remote.url, headers: { Authorization: 'Bearer ', 'X-Api-Key': '', 'X-Token': null } },
  }
  await box.ok(['import', box.write('mcp.json', { mcpServers })])
  expect((await box.json(['export'])).sources.mine.args.slice(2)).toEqual([archive, `$\${ARG_4}`])
  expect(await box.json(['secret', 'list'])).toMatchObject([{ source: 'mine', scheme: 'env:ARG_4' }])
})

test('a variable or header that is newly given in plain replaces the secret of its name', async () => {
  const box = sandbox()
  const [server, remote] = [faultyServer(box, 'server'), await sessionServer()]
  const apply = (value) => {
    const sources = {
      mine: { ...server.entry, env: { REGION: value } },
      remote: { mcp: remote.url, headers: { 'X-Region': value } },
    }
    return box.ok(['apply', box.write('toolprism.json', { sources })], { env: { REGION: 'production' } })
  }
  const region = async () => JSON.parse(await box.ok(['call', 'mine_surroundings'])).env.REGION
  await apply(`\${REGION}`)
  await apply('trial')
  await box.ok(['call', 'remote_whoami'])
  expect([await region(), remote.requests.at(-1).headers['x-region']]).toEqual(['trial', 'trial'])

  await box.ok(['secret', 'set', 'mine', '--scheme', 'env:REGION'], { input: 'set-by-hand' })
  await apply('trial')
  expect(await region()).toBe('[redacted]')
}, 120_000)
