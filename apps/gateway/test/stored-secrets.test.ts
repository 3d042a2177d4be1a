/** Where a secret is stored, where it may go, and who may see it. */
import { readFileSync } from 'node:fs'
import { describe, expect, test } from 'vitest'
import { api, ORCHARD } from './harness/documents.ts'
import { newKey, twoSources } from './harness/hosting.ts'
import { commandGateway, faultyServer, sessionServer } from './harness/mcp-servers.ts'
import { sandbox } from './harness/sandbox.ts'
import { sendJson, standIn } from './harness/stand-in.ts'

const TOKEN = 'Zx81kQp0Lm93TtYw27AbCdEf'
const HEX = '0a1b2c3d4e5f60718293a4b5c6d7e8f9'
const backupOf = async (box) => readFileSync((await box.json(['backup', 'copy.db'])).file, 'latin1')
const envOf = async (box) => JSON.parse(await box.ok(['call', 'mine_surroundings'])).env

describe("a command's variables", () => {
  test('are encrypted unless they are plainly no secret, and redacted only if they are credentials', async () => {
    const box = sandbox()
    const variables = [
      'DB_PASS=made-up-one',
      'STRIPE=made-up-two',
      'PGPASSWORD=postgres',
      'PORT=5432',
      'NOTES=/srv/notes',
    ]
    const flags = [...variables.flatMap((variable) => ['--env', variable]), '--plain-env', 'THEME=dark-green']
    await box.ok(['import', '--name', 'mine', ...flags, ...faultyServer(box, 'mine').commandLine])
    const exported = await box.ok(['export'])
    expect(`${exported}${await backupOf(box)}`).not.toContain('made-up')
    expect(exported).toMatch(/PORT: '5432'.*NOTES: \/srv\/notes.*THEME: dark-green/s)
    expect(await box.json(['apply', box.write('exported.yaml', exported)])).toMatchObject({
      published: false,
      secrets: [],
    })
    const fresh = sandbox({ MINE_DB_PASS: 'made-up-one', MINE_STRIPE: 'two', MINE_PGPASSWORD: 'postgres' })
    await fresh.ok(['apply', fresh.write('exported.yaml', exported)])
    expect(await envOf(fresh)).toMatchObject({ DB_PASS: '[redacted]', PGPASSWORD: 'postgres' })
    expect(await envOf(box)).toMatchObject({
      DB_PASS: '[redacted]',
      STRIPE: 'made-up-two',
      PGPASSWORD: 'postgres',
    })

    await box.ok(['secret', 'set', 'mine', '--scheme', 'env:PGPASSWORD'], { input: 'postgres' })
    expect((await envOf(box)).PGPASSWORD).toBe('[redacted]')
  })

  test.each([
    ['folder', { cwd: '/' }],
    ['variables', { env: { SHOP_TOKEN: 'made-up-token', NODE_OPTIONS: '--no-warnings' } }],
  ])('a change of its %s withholds its secrets, and a dry run of that starts nothing', async (_, change) => {
    const box = sandbox()
    const server = faultyServer(box, 'mine')
    const mine = { ...server.entry, env: { SHOP_TOKEN: 'made-up-token' } }
    const apply = (entry, ...flags) =>
      box.run(['apply', box.write('toolprism.json', { sources: { mine: entry } }), ...flags])
    expect((await apply(mine, '--dry-run')).stderr).toContain('does not start')
    expect(server.starts()).toEqual([])
    await apply(mine)
    expect((await apply({ ...mine, ...change }, '--dry-run')).code).toBe(0)
    expect(server.starts()).toHaveLength(1)

    expect((await apply({ ...mine, ...change })).stdout).toContain('toolprism secret confirm mine')
    expect(await envOf(box)).not.toHaveProperty('SHOP_TOKEN')
    await box.ok(['secret', 'confirm', 'mine'])
    expect((await envOf(box)).SHOP_TOKEN).toBe('[redacted]')
  })

  test('and its arguments hold no password in an export or a backup, and each keeps its own value', async () => {
    const box = sandbox()
    const { command, args } = faultyServer(box, 'mine').entry
    const env = {
      JDBC_URL: 'jdbc:oracle:thin:scott/made-up-1@db.invalid',
      CURL_OPTS: '-u scott:made-up-2',
      MYSQL_OPTIONS: '-pmade-up',
      lic: 'made-up-lower',
      LIC: 'made-up-upper',
    }
    const more = ['{"apiKey":"made-up-3"}', '-u', 'scott:made-up-4', '-pmade-up-5']
    await box.ok([
      'import',
      box.write('mcp.json', { mcpServers: { mine: { command, args: [...args, ...more], env } } }),
    ])
    const exported = await box.ok(['export'])
    expect(`${exported}${await backupOf(box)}`).not.toContain('made-up')
    expect(await box.json(['apply', box.write('exported.yaml', exported)])).toMatchObject({
      published: false,
    })
    expect(await envOf(box)).toMatchObject({ lic: 'made-up-lower', LIC: 'made-up-upper' })
  })

  test('its stderr is shown only to an admin', async () => {
    const { gateway, mcp, box } = await commandGateway()
    const member = gateway.mcp('/mcp', { key: await newKey(gateway, 'member') })
    const { text } = await member.call('mine_crash')
    expect([text.includes('exited with code 3'), text.includes('coal')]).toEqual([true, false])
    await box.clock.advance(1000)
    expect((await mcp.call('mine_crash')).text).toContain('out of coal')
  })
})

describe('a token in an address', () => {
  async function shop() {
    const box = sandbox()
    const upstream = await standIn((_, response) =>
      sendJson(response, [], 200, { link: '<?page=2>; rel="next"' }),
    )
    await box.ok([
      'import',
      box.write('orchard.json', ORCHARD),
      '--base-url',
      `${upstream.url}/hooks/${TOKEN}`,
    ])
    return { box, upstream }
  }

  test('is sent, and is in no note or backup', async () => {
    const { box, upstream } = await shop()
    const { stderr } = await box.run(['call', 'orchard_list_trees'])
    expect(stderr).toMatch(/"page":"2".*\/hooks\/\[redacted\]\/trees/)
    expect(upstream.requests[0].path).toBe(`/hooks/${TOKEN}/trees`)
    expect(await backupOf(box)).not.toContain(TOKEN)
    expect((await box.run(['backup', 'second.db'])).stderr).toContain('Keep the master key')
  })

  test('is redacted in a successful reply, unlike an id', async () => {
    const { box, upstream } = await shop()
    const id = crypto.randomUUID()
    upstream.handle = ({ path }, response) => sendJson(response, { path })
    await box.ok(['configure', 'orchard', '--base-url', `${upstream.url}/token/${TOKEN}/boards/${id}`])
    expect(await box.ok(['call', 'orchard_list_trees'])).toBe(
      `{"path":"/token/[redacted]/boards/${id}/trees"}`,
    )
  })

  test.each([`/${TOKEN}`, `/docs/${TOKEN}.json`, `/${HEX}/orchard.json`, `/orchard.json?${TOKEN}`])(
    'of the document at %s is in no export, name or backup',
    async (path) => {
      const [box, host] = [sandbox(), await standIn((_, response) => sendJson(response, ORCHARD))]
      await box.ok(['import', host.url + path])
      const exported = await box.ok(['export'])
      expect(`${exported}${await backupOf(box)}`).not.toMatch(new RegExp(`${TOKEN}|${HEX}|zx81`, 'i'))
      expect(await box.json(['apply', box.write('exported.yaml', exported)])).toMatchObject({
        published: false,
      })
      expect(host.requests.at(-1).url).toBe(path)
    },
  )

  test.each([
    ['./v1', `/t/${TOKEN}/docs/v1/trees`],
    ['..', `/t/${TOKEN}/trees`],
    [`/t/${TOKEN}/v2`, `/t/${TOKEN}/v2/trees`],
    ['/v3', '/v3/trees'],
  ])('of a document with the server %s is sent, and is in no backup', async (url, called) => {
    const host = await standIn((_, response) => sendJson(response, { ...ORCHARD, servers: [{ url }] }))
    const box = sandbox()
    await box.ok(['import', `${host.url}/t/${TOKEN}/docs/orchard.json`])
    await box.ok(['call', 'orchard_list_trees'])
    expect(host.requests.at(-1).path).toBe(called)
    expect(await backupOf(box)).not.toContain(TOKEN)
  })

  test("in a server variable goes where a file's settings send it if it is new, but not where the document does", async () => {
    const [box, home, other] = [sandbox(), await standIn(), await standIn()]
    const callWith = async (url, { url: address }, instance) => {
      box.write('orchard.json', { ...ORCHARD, servers: [{ url }] })
      const serverVariables = { port: new URL(address).port, instance }
      const orchard = { file: 'orchard.json', allowPrivate: true, serverVariables }
      await box.ok(['apply', box.write('toolprism.json', { sources: { orchard } })])
      return (await box.run(['call', 'orchard_list_trees'])).code
    }
    const byPort = 'http://127.0.0.1:{port}/{instance}'
    expect(await callWith(byPort, home, TOKEN)).toBe(0)
    expect(await callWith(byPort, other, HEX)).toBe(0)
    expect(await callWith(`${home.url}/{instance}`, other, `${HEX}1`)).toBe(1)
    expect([home, other].map(({ requests }) => requests.map(({ path }) => path))).toEqual([
      [`/${TOKEN}/trees`],
      [`/${HEX}/trees`],
    ])
  })

  test('is left out of the query for a caller with a credential of its own', async () => {
    const { box, upstream } = await shop()
    const remote = await sessionServer()
    const rest = `project=${crypto.randomUUID()}`
    await box.ok(['configure', 'orchard', '--base-url', `${upstream.url}/?code=${TOKEN}&${rest}`])
    await box.ok(['import', '--name', 'remote', '--mcp', `${remote.url}?code=${TOKEN}&${rest}`])
    const keys = [await box.ok(['key', 'create', 'ann']), await box.ok(['key', 'create', 'bob'])]
    for (const source of ['orchard', 'remote'])
      await box.ok(['secret', 'set', source, '--key', 'ann'], { input: 'made-up-own' })
    const gateway = await box.serve()
    const queries = []
    for (const key of keys) {
      await gateway.mcp('/mcp', { key }).call('orchard_list_trees')
      expect((await gateway.mcp('/mcp', { key }).call('remote_whoami')).text).not.toContain(TOKEN)
      queries.push(...[upstream, remote].map(({ requests }) => requests.at(-1).url.split('?')[1]))
    }
    expect(queries).toEqual([rest, rest, `code=${TOKEN}&${rest}`, `code=${TOKEN}&${rest}`])
  })

  test('in a server variable does not follow the document to another origin until it is confirmed', async () => {
    const [box, home, other, docs] = [sandbox(), await standIn(), await standIn(), await standIn()]
    const moveTo = ({ url }) => {
      const servers = [{ url: `${url}/{token}`, variables: { token: { default: 'none' } } }]
      docs.handle = (_, response) => sendJson(response, { ...ORCHARD, servers })
    }
    const orchard = { url: `${docs.url}/orchard.json`, serverVariables: { token: TOKEN } }
    const apply = () => box.ok(['apply', box.write('toolprism.json', { sources: { orchard } })])
    const call = () => box.run(['call', 'orchard_list_trees'])
    moveTo(home)
    await apply()
    moveTo(other)
    expect(await box.ok(['refresh'])).toContain('toolprism secret confirm orchard')
    await apply()
    await box.ok(['configure', 'orchard', '--timeout', '5s'])
    expect((await call()).stderr).toContain('Nothing was sent')
    expect(other.requests).toEqual([])

    moveTo(home)
    await box.ok(['refresh'])
    expect((await call()).code).toBe(0)
    moveTo(other)
    await box.ok(['refresh'])
    await box.ok(['secret', 'confirm', 'orchard'])
    await call()
    expect(other.requests.map(({ path }) => path)).toEqual([`/${TOKEN}/trees`])
  })

  test('outlasts a change that is made under another master key, which cannot call the source', async () => {
    const { box, upstream } = await shop()
    const otherKey = { env: { TOOLPRISM_MASTER_KEY: 'another master key altogether' } }
    await box.ok(['configure', 'orchard', '--timeout', '5s'], otherKey)
    expect((await box.run(['call', 'orchard_list_trees'], otherKey)).stderr).toContain('another master key')
    await box.ok(['call', 'orchard_list_trees'])
    expect(upstream.requests.map(({ path }) => path)).toEqual([`/hooks/${TOKEN}/trees`])
  })
})

describe('a secret in a catalog file', () => {
  async function shop() {
    const [box, home, other] = [sandbox(), await standIn(), await standIn()]
    const serveFrom = ({ url }) =>
      box.write('shop.json', api({ 'GET /items': { operationId: 'list' } }, { servers: [{ url }] }))
    serveFrom(home)
    const apply = (bearer, ...flags) =>
      box.ok([
        'apply',
        box.write('toolprism.json', {
          sources: { shop: { file: 'shop.json', allowPrivate: true, secrets: { bearer } } },
        }),
        ...flags,
      ])
    const sentTo = async (upstream) => {
      await box.ok(['call', 'shop_list'])
      return upstream.requests.at(-1).headers.authorization
    }
    await apply('first-token')
    return { box, home, other, serveFrom, apply, sentTo }
  }

  test('replaces the stored one only when its own value changes, and says so', async () => {
    const { box, home, apply, sentTo } = await shop()
    await box.ok(['secret', 'set', 'shop'], { input: 'rotated-token' })
    expect(await apply('first-token')).not.toContain('credential')
    expect(await apply('second-token', '--dry-run')).toContain(
      'shop: the credential bearer would be replaced',
    )
    expect(await sentTo(home)).toBe('Bearer rotated-token')
    expect(await apply('second-token')).toContain('shop: the credential bearer was replaced')
    expect(await sentTo(home)).toBe('Bearer second-token')
  })

  test('does not follow the document to another origin, even with a new value', async () => {
    const { box, other, serveFrom, apply, sentTo } = await shop()
    serveFrom(other)
    for (const value of ['first-token', 'second-token']) {
      await apply(value)
      expect(await sentTo(other)).toBeUndefined()
    }
    await box.ok(['secret', 'confirm', 'shop'])
    expect(await sentTo(other)).toBe('Bearer second-token')
  })
})

test("the gateway's admin key is refused as a shared credential, however it is given", async () => {
  const { box, upstream } = await twoSources()
  const key = await box.ok(['key', 'create', 'ops', '--admin'])
  const file = box.write('toolprism.json', {
    sources: { orchard: { baseUrl: upstream.url, secrets: { bearer: key } } },
  })
  for (const [args, input] of [
    [['secret', 'set', 'orchard'], key],
    [['secret', 'set', 'orchard', '--scheme', 'header:Authorization'], `Bearer ${key}`],
    [['configure', 'orchard', '--header', `Authorization: Bearer ${key}`]],
    [['import', 'orchard.json', '--header', `X-Anything: ${key}`]],
    [['apply', file]],
    [['configure', 'orchard', '--base-url', `${upstream.url}/${key}`]],
    [['configure', 'orchard', '--server-variable', `account=${key}`]],
    [['import', 'orchard.json', '--base-url', `${upstream.url}/?k=${key}`]],
  ])
    expect(await box.run(args, { input })).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('--key ops'),
    })
  expect([await box.json(['secret', 'list']), await box.json(['history'])]).toMatchObject([
    [],
    [{ revision: 1 }],
  ])
  await box.ok(['secret', 'set', 'orchard', '--key', 'ops'], { input: key })
})

test('a redirect does not reach another port of a typed host, unless the source has --allow-private', async () => {
  const { box, upstream } = await twoSources()
  const neighbour = await standIn()
  upstream.handle = (_, response) => response.writeHead(302, { location: neighbour.url }).end()
  expect((await box.run(['call', 'orchard_list_trees'])).stderr).toContain('--allow-private')
  expect(neighbour.requests).toEqual([])
  await box.ok(['configure', 'orchard', '--allow-private'])
  expect(await box.ok(['call', 'orchard_list_trees'])).toBe('{"ok":true}')
})
