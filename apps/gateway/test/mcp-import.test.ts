/** Adding MCP servers: by flag, from clients' files, and by the routes that may not add a command. */
import { readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { beforeAll, describe, expect, test } from 'vitest'
import { eventually } from './harness/hosting.ts'
import { faultyServer, sessionServer } from './harness/mcp-servers.ts'
import { sandbox } from './harness/sandbox.ts'
import { sendJson, standIn } from './harness/stand-in.ts'

const variable = (name) => `\${${name}}`

test('a command is imported with its variables, and a dry run stores nothing', async () => {
  const box = sandbox()
  const server = faultyServer(box, 'server')
  const flags = ['import', '--name', 'mine', '--env', 'DEPTH=a=b', '--env', 'COAL_TOKEN']
  const env = { COAL_TOKEN: 'anthracite-0451' }
  expect(await box.ok([...flags, '--dry-run', ...server.commandLine], { env })).toContain('+ mine_echo')
  expect(await box.ok([...flags, ...server.commandLine, '--name', 'a b;$HOME'], { env })).toContain(
    'Revision 1.',
  )
  const seen = JSON.parse(await box.ok(['call', 'mine_surroundings']))
  expect(seen).toMatchObject({
    args: ['--name', 'a b;$HOME'],
    env: { DEPTH: 'a=b', COAL_TOKEN: '[redacted]' },
  })
  expect(server.running()).toEqual([])
})

test('a server that gives no list is not added, and the error says why', async () => {
  const box = sandbox()
  const [dying, mute] = [faultyServer(box, 'dying', 'dying'), faultyServer(box, 'mute', 'mute')]
  const page = await standIn((_request, response) =>
    response.writeHead(200, { 'content-type': 'text/html' }).end('<p>'),
  )
  const elsewhere = await sessionServer()
  const moved = await standIn((_request, response) =>
    response.writeHead(307, { location: elsewhere.url }).end(),
  )
  for (const [args, cause, env] of [
    [['--', 'no-such-program'], 'could not be started: it was not found'],
    [dying.commandLine, 'exited with code 3. Its last output: out of coal'],
    [mute.commandLine, 'did not answer within 1 s', { TOOLPRISM_TIMEOUT: '1s' }],
    [['--mcp', page.url], 'not MCP'],
    [['--mcp', moved.url], 'redirect to another origin is not followed'],
  ]) {
    const { code, stderr } = await box.run(['import', '--name', 'bad', ...args], { env })
    expect([code, stderr]).toEqual([1, expect.stringContaining(cause)])
  }
  expect([await box.json(['sources']), mute.running(), elsewhere.requests]).toEqual([[], [], []])
})

test('Ctrl-C during an import ends the command', async () => {
  const box = sandbox()
  const mute = faultyServer(box, 'mute', 'mute')
  const { child, exited } = box.built.start(['import', '--name', 'mute', ...mute.commandLine])
  await eventually(() => mute.running()).toHaveLength(1)
  await (child.kill('SIGINT') && exited)
  await eventually(() => mute.running()).toEqual([])
})

test("a client's file is imported whole, and its secrets go to the encrypted store", async () => {
  const box = sandbox()
  const [local, broken, off] = [
    faultyServer(box, 'local'),
    faultyServer(box, 'broken', 'dying'),
    faultyServer(box, 'off'),
  ]
  const remote = await sessionServer()
  const secrets = ['in-variable', 'in-flag', 'in-database-url', 'in-header', 'in-query', 'in-shell']
  const more = ['--api-key', 'in-flag', 'postgres://miner:in-database-url@db/coal', variable('SHIFT:-night')]
  const mcpServers = {
    'Local Mine': {
      ...local.entry,
      args: [...local.entry.args, ...more],
      env: { API_KEY: 'in-variable', PORT: 80, PAT: '$SHELL_PAT' },
    },
    remote: {
      httpUrl: `${remote.url}?token=in-query&v=2`,
      headers: { Authorization: 'Bearer in-header' },
      excludeTools: ['drop'],
    },
    broken: broken.entry,
    off: { ...off.entry, disabled: true },
    odd: { args: [] },
  }
  const { code, stderr } = await box.run(['import', box.write('settings.json', { mcpServers })], {
    env: { SHELL_PAT: 'in-shell' },
  })
  expect([code, stderr]).toEqual([
    1,
    expect.stringMatching(/off: is disabled.*odd: has neither.*broken: .*code 3/s),
  ])
  const sources = await box.json(['sources'])
  expect(sources.map(({ name, state, tools }) => [name, state, tools])).toEqual([
    ['broken', 'unreachable', 0],
    ['local_mine', 'has_tools', 10],
    ['remote', 'has_tools', 1],
  ])
  expect(JSON.parse(await box.ok(['call', 'local_mine_surroundings']))).toMatchObject({
    args: ['--api-key', '[redacted]', '[redacted]', 'night'],
    env: { API_KEY: '[redacted]', PORT: '80', PAT: '[redacted]' },
  })
  expect(await box.ok(['call', 'remote_whoami'])).toBe('[redacted] /mcp?v=2&token=[redacted]')
  expect(remote.requests.at(-1)).toMatchObject({
    url: '/mcp?v=2&token=in-query',
    headers: { authorization: 'Bearer in-header' },
  })

  const stored = readdirSync(box.data).map((file) => readFileSync(join(box.data, file), 'latin1'))
  const shown = [...stored, stderr, JSON.stringify(sources), await box.ok(['export'])].join()
  expect(secrets.filter((secret) => shown.includes(secret))).toEqual([])
  expect(off.starts()).toEqual([])
})

test("VS Code's file may have comments, its own variables, and inputs that must be given later", async () => {
  const box = sandbox()
  const { command, args } = faultyServer(box, 'server').entry
  box.write('.env', 'SHIFT=night\r\n')
  const entry = {
    command,
    args: [...args, variable('workspaceFolder')],
    envFile: `${variable('workspaceFolder')}/.env`,
    env: { TOKEN: variable('input:token') },
  }
  const file = box.write(
    '.vscode/mcp.json',
    `\ufeff// ours\r\n{ "servers": { "mine": ${JSON.stringify(entry)}, }, }`,
  )
  expect((await box.run(['import', file])).stderr).toContain('toolprism secret set mine --scheme env:TOKEN')
  const seen = JSON.parse(await box.ok(['call', 'mine_surroundings']))
  expect([seen.args, seen.env.SHIFT, seen.env.TOKEN]).toEqual([[box.folder], 'night', undefined])
})

describe('through a running gateway', () => {
  const box = sandbox()
  let gateway
  const stateOf = async (name) =>
    (await gateway.api('GET', '/sources')).sources.find((source) => source.name === name)?.state
  beforeAll(async () => {
    gateway = await box.serve(['--max-reply', '1MB'])
  })

  test('no command comes from a URL, a scan, an upload, a refresh or an applied file', async () => {
    const server = faultyServer(box, 'server')
    const list = { mcpServers: { mine: server.entry } }
    let served = { tools: [{ name: 'dig', inputSchema: { type: 'object' } }] }
    const host = await standIn((_request, response) => sendJson(response, served))
    await gateway.api('POST', '/sources', { name: 'listed', url: host.url })
    served = list
    box.write('folder/servers.json', list)
    const refusals = [
      (await box.run(['import', host.url])).stderr,
      (await box.run(['import', 'folder'])).stderr,
      await gateway.api('POST', '/sources', { document: list }),
      await gateway.api('POST', '/sources/listed/refresh'),
    ]
    for (const refusal of refusals) expect(JSON.stringify(refusal)).toContain('MCP servers')
    const file = JSON.stringify({ sources: list.mcpServers })
    expect((await gateway.api('POST', '/apply', { file, dryRun: true })).httpStatus).toBe(400)
    expect([server.starts(), await gateway.mcp().names()]).toEqual([[], ['listed_dig']])
  })

  test('a server that wants a credential is added without tools, and asked again once it has one', async () => {
    const server = await sessionServer()
    server.admits = ({ headers }) =>
      /^Bearer (shared|personal)-pass$/.test(headers.authorization) ? 200 : 401
    const { failures } = await gateway.api('POST', '/sources', { name: 'locked', mcp: server.url })
    expect(failures[0].reason).toContain('toolprism secret set locked')
    expect(await stateOf('locked')).toBe('needs_credential')
    await gateway.api('PUT', '/sources/locked/secret', { secret: 'wrong-pass' })
    await box.clock.advanceUntil(eventually(() => stateOf('locked')).toBe('refused'))
    await gateway.api('PUT', '/sources/locked/secret', { secret: 'shared-pass' })
    await box.clock.advanceUntil(eventually(() => gateway.mcp().names()).toContain('locked_whoami'))

    const { key } = await gateway.api('POST', '/keys', { name: 'own' })
    await gateway.api('PUT', '/sources/locked/secret', { secret: 'personal-pass', key: 'own' })
    for (const [as, sent] of [
      [key, 'personal-pass'],
      [gateway.key, 'shared-pass'],
    ]) {
      expect((await gateway.mcp('/mcp', { key: as }).call('locked_whoami')).text).toBe(
        'Bearer [redacted] /mcp',
      )
      expect(server.requests.findLast(({ body }) => body.includes('whoami')).headers.authorization).toBe(
        `Bearer ${sent}`,
      )
    }

    const other = await sessionServer()
    await gateway.api('POST', '/sources', { name: 'locked', mcp: other.url })
    expect((await gateway.mcp().call('locked_whoami')).text).toBe('undefined /mcp')
    expect(other.requests.filter(({ headers }) => headers.authorization)).toEqual([])
  })

  test('an OAuth token that the server refuses is renewed, and the call is sent again', async () => {
    let issued = 0
    const issuer = await standIn((_request, response) =>
      sendJson(response, { access_token: `token-${++issued}` }),
    )
    const server = await sessionServer()
    let oldest = 1
    server.admits = ({ headers }) => (Number(headers.authorization?.split('-')[1]) >= oldest ? 200 : 401)
    const oauth2 = JSON.stringify({ client_id: 'mine', client_secret: 'pit-secret', token_url: issuer.url })
    const file = JSON.stringify({ sources: { signed: { mcp: server.url, secrets: { oauth2 } } } })
    await gateway.api('POST', '/apply', { file })
    await box.clock.advanceUntil(eventually(() => gateway.mcp().names()).toContain('signed_whoami'))
    oldest = 2
    expect([(await gateway.mcp().call('signed_whoami')).text, issued]).toEqual(['Bearer [redacted] /mcp', 2])
  })

  test('a forgotten session is opened again unseen, and a broken or huge reply fails at once', async () => {
    const server = await sessionServer()
    await gateway.api('POST', '/sources', { name: 'plain', mcp: server.url })
    const mcp = gateway.mcp()
    await mcp.call('plain_whoami')
    server.sessions.clear()
    expect((await mcp.call('plain_whoami')).text).toBe('undefined /mcp')
    expect((await mcp.call('plain_drop')).text).toContain('broke before the server answered')
    expect((await mcp.call('plain_whoami', { pad: 2_000_000 })).text).toContain('--max-reply')
    expect((await mcp.call('plain_whoami')).isError).toBeUndefined()
  })
})
