import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import Ajv from 'ajv'
import { load } from 'js-yaml'
import { describe, expect, test, vi } from 'vitest'
import { api, HARBOUR, ORCHARD } from './harness/documents.ts'
import { eventually } from './harness/hosting.ts'
import { faultyServer, sessionServer } from './harness/mcp-servers.ts'
import { ROOT, sandbox } from './harness/sandbox.ts'
import { standIn } from './harness/stand-in.ts'

const FARM = `
sources:
  orchard:
    file: apis/orchard.json
    baseUrl: \${ORCHARD_URL:-http://127.0.0.1:9}
    exclude: [orchard_fell_tree]
    headers:
      X-Version: 1.10
      X-Tenant: \${TENANT}
    secrets:
      bearer: \${ORCHARD_TOKEN}
tools:
  orchard_list_trees:
    description: Every tree, at \${no} cost.
families:
  orchard:
    aliases: [garden]
views:
  picking:
    groups: [orchard/crates]
`
const env = { ORCHARD_TOKEN: 'pear-token', TENANT: 'north-field' }
const namesIn = async (box) => (await box.json(['tools'])).map(({ name }) => name)

function farm() {
  const box = sandbox()
  box.write('setup/apis/orchard.json', ORCHARD)
  box.write('setup/toolprism.yaml', `\`\`\`yaml${FARM}\`\`\`\n`)
  return box
}

test('apply makes the catalog match, changes nothing twice, and removes sources only with --prune', async () => {
  const box = farm()
  const upstream = await standIn()
  const apply = (...flags) =>
    box.json(['apply', 'setup/toolprism.yaml', ...flags], { env: { ...env, ORCHARD_URL: upstream.url } })
  await box.ok(['import', box.write('harbour.json', HARBOUR)])
  expect(await apply()).toMatchObject({ revision: 2, added: 3, ignored: [{ input: 'harbour' }] })
  expect(await apply()).toMatchObject({ revision: 2, published: false, entries: [] })
  await box.ok(['call', 'orchard_list_crates'])
  expect(upstream.requests[0].headers).toMatchObject({
    authorization: 'Bearer pear-token',
    'x-version': '1.10',
    'x-tenant': 'north-field',
  })

  box.write('setup/toolprism.yaml', FARM.replace(/ +exclude.*\n/, '').replace('picking', 'packing'))
  const tried = await apply('--prune', '--dry-run')
  expect(tried).toMatchObject({ published: false, added: 1, removed: 2 })
  expect(tried.entries).toEqual([
    { name: 'views.picking', change: 'removed' },
    { name: 'views.packing', change: 'added' },
  ])
  expect(tried.changes).toContainEqual(
    expect.objectContaining({ name: 'harbour_list_boats', breaking: ['the tool is gone'] }),
  )
  expect(await apply('--prune')).toMatchObject({ revision: 3, added: 1, removed: 2 })
})

test('a start removes the entries that the file dropped, keeps those made elsewhere, and logs both', async () => {
  const box = farm()
  await box.ok(['apply', 'setup/toolprism.yaml'], { env })
  await box.ok(['import', box.write('harbour.json', HARBOUR)])
  await box.ok(['view', 'set', 'sailing', '--family', 'harbour'])
  await box.ok(['tool', 'set', 'orchard_list_crates', '--keywords', 'boxes'])
  await box.ok(['family', 'set', 'orchard', '--aliases', 'grove'])
  box.write('setup/toolprism.yaml', FARM.replace(/views:.*/s, ''))
  const gateway = await box.serve(['--config', 'setup/toolprism.yaml'], { env })
  await gateway.stop()
  const warnings = gateway.output.stderr.split('\n').filter((line) => line.includes('"subjects"'))
  expect(warnings.map((line) => JSON.parse(line))).toMatchObject([
    { cause: 'removed', subjects: ['views.picking'] },
    { cause: 'changed', subjects: ['families.orchard'] },
    {
      cause: expect.stringContaining('--prune'),
      subjects: ['harbour', 'views.sailing', 'tools.orchard_list_crates'],
    },
  ])
  expect((await box.json(['apply', 'setup/toolprism.yaml', '--prune'], { env })).entries).toEqual([
    { name: 'views.sailing', change: 'removed' },
    { name: 'tools.orchard_list_crates', change: 'removed' },
  ])
}, 120_000)

test('an export gives another catalog the same names, and holds no secret', async () => {
  const box = farm()
  const [server, remote] = [faultyServer(box, 'server'), await sessionServer()]
  const more = {
    mine: { ...server.entry, args: [...server.entry.args, `\${PIT_KEY}`, `$\${literal}`] },
    remote: { mcp: `${remote.url}/\${PATH_TOKEN}` },
    web: { starter: true },
  }
  const secrets = { ...env, PIT_KEY: 'pit-secret', PATH_TOKEN: 'path-secret' }
  await box.ok(['apply', 'setup/toolprism.yaml'], { env })
  // The operation keeps the name that it had under its old id.
  box.write('setup/apis/orchard.json', JSON.stringify(ORCHARD).replace('listCrates', 'crateIndex'))
  await box.ok(['apply', 'setup/toolprism.yaml'], { env })
  await box.ok(['apply', box.write('more.json', { sources: more })], { env: secrets })

  await box.ok(['export', 'setup/exported.yaml'])
  const path = join(box.folder, 'setup/exported.yaml')
  const text = readFileSync(path, 'utf8')
  expect(Object.values(secrets).filter((secret) => text.includes(secret))).toEqual([])
  expect(load(text).sources.orchard).toMatchObject({
    file: 'apis/orchard.json',
    names: { 'GET /crates': 'orchard_list_crates' },
  })
  const given = {
    env: {
      PATH_TOKEN: 'path-secret',
      MINE_PIT_KEY: 'pit-secret',
      ORCHARD_BEARER: 'pear-token',
      ORCHARD_X_TENANT: 'x',
    },
  }
  expect(await box.json(['apply', path, '--prune'], given)).toMatchObject({ published: false })

  const other = sandbox()
  await other.ok(['apply', path], given)
  expect(await other.json(['tools'])).toEqual(await box.json(['tools']))
  expect(await other.ok(['export'])).toBe(await box.ok(['export']))
  expect(JSON.parse(await other.ok(['call', 'mine_surroundings'])).args).toEqual([
    '[redacted]',
    `\${literal}`,
  ])

  const schema = JSON.parse(readFileSync(join(ROOT, 'toolprism.schema.json'), 'utf8'))
  expect(schema, 'run: toolprism export --schema toolprism.schema.json').toEqual(
    await box.json(['export', '--schema']),
  )
  const isValid = new Ajv({ allowUnionTypes: true }).compile(schema)
  expect([text, FARM, FARM.replace('baseUrl', 'baseURL')].map((file) => isValid(load(file)))).toEqual([
    true,
    true,
    false,
  ])
}, 120_000)

test.each([
  [
    'toolprism.yaml',
    'sources:\n  orchard:\n    file: o.json\n    headers: {<<: {X-A: 1.10}, X-B: True, X-C: 007}',
  ],
  [
    'toolprism.json',
    '// A comment\n{"sources": {"orchard": {"file": "o.json", "headers": {"X-A": 1.10, "X-B": "True", "X-C": "007",}}}}',
  ],
])('a header in %s is sent as it was written, with or without quotes', async (name, text) => {
  const box = sandbox()
  box.write('o.json', ORCHARD)
  await box.ok(['apply', box.write(name, text)])
  expect((await box.json(['sources']))[0].settings.headers).toEqual({
    'X-A': '1.10',
    'X-B': 'True',
    'X-C': '007',
  })
})

describe('a mistake is reported with its line, and nothing changes', () => {
  const box = farm()
  const server = faultyServer(box, 'server')
  test.each([
    ['baseUrl', 'base_url', 'line 5: sources.orchard.base_url: is not a known key. Did you mean baseUrl?'],
    ['views:', 'veiws:', 'line 19: veiws: is not a known key. Did you mean views?'],
    ['groups:', 'group:', 'line 21: views.picking.group: is not a known key. Did you mean groups?'],
    ['ORCHARD_TOKEN', 'UNSET', 'line 11: sources.orchard.secrets.bearer: The variable UNSET is not set.'],
    ['exclude: [orchard_fell_tree]', 'timeout: 30', 'line 6: sources.orchard.timeout: must be a duration'],
    ['orchard.json', 'gone.json', 'line 3: sources.orchard: apis/gone.json does not exist.'],
    ['{TENANT}', '{TEN ANT}', 'line 9: sources.orchard.headers.X-Tenant: A variable is written'],
    ['bearer:', 'bearr:', 'line 3: sources.orchard: orchard has no scheme "bearr"'],
    ['    exclude', '\texclude', 'is not valid YAML on line 6'],
  ])('%s as %s', async (right, wrong, message) => {
    const text = FARM.replace('\ntools:', `\n  mine: ${JSON.stringify(server.entry)}\ntools:`).replace(
      right,
      wrong,
    )
    // As Windows saves it.
    box.write('setup/wrong.yaml', `\ufeff${text.replaceAll('\n', '\r\n')}`)
    const { code, stderr } = await box.run(['apply', 'setup/wrong.yaml'], { env })
    expect([code, stderr]).toEqual([1, expect.stringContaining(message)])
    expect(server.starts()).toEqual([])
  })

  test('a new command that does not start', async () => {
    box.write('setup/wrong.yaml', FARM.replace('\ntools:', '\n  mine: {command: no-such-program}\ntools:'))
    expect((await box.run(['apply', 'setup/wrong.yaml'], { env })).stderr).toContain(
      'line 12: sources.mine: The command',
    )
    expect([await box.json(['history']), await box.json(['secret', 'list'])]).toEqual([[], []])
  })
})

test('replicas start together on one file, also while a server is down, and fetch its tools later', async () => {
  const box = farm()
  const [late, known] = [await sessionServer(), faultyServer(box, 'known')]
  late.admits = () => 503
  const more = `  late: {mcp: "${late.url}"}\n  known: ${JSON.stringify(known.entry)}\n`
  box.write('setup/toolprism.yaml', FARM.replace('\ntools:', `\n${more}tools:`))
  const serve = () => box.serve(['--config', 'setup/toolprism.yaml', '--no-auth'], { env, starter: true })
  const replicas = await Promise.all([serve(), serve()])
  expect(await box.json(['history'])).toHaveLength(1)
  expect(await replicas[1].mcp('/mcp/view/picking').names()).toEqual(['orchard_list_crates'])
  late.admits = () => 200
  for (const replica of replicas)
    await box.clock.advanceUntil(eventually(() => replica.mcp().names()).toContain('late_whoami'))

  await Promise.all(replicas.map((replica) => replica.stop()))
  const starts = known.starts().length
  expect(await (await serve()).mcp().names()).toEqual(await namesIn(box))
  expect(known.starts()).toHaveLength(starts)
}, 120_000)

test('a file applied through the API reads no variable and no path of the host', async () => {
  vi.stubEnv('HOST_SECRET', 'of-the-host')
  const box = sandbox({ HOST_SECRET: 'of-the-host' })
  const [gateway, remote] = [await box.serve(), await sessionServer()]
  const apply = (sources) => gateway.api('POST', '/apply', { file: JSON.stringify({ sources }) })
  await gateway.api('POST', '/sources', { name: 'uploaded', document: api({ 'GET /a': {}, 'GET /b': {} }) })
  for (const entry of [
    { file: box.write('orchard.json', ORCHARD) },
    { mcp: remote.url, headers: { 'X-A': `\${HOST_SECRET}` } },
  ])
    expect(JSON.stringify(await apply({ entry }))).toContain('on the command line')
  expect(remote.requests).toEqual([])
  await apply({ remote: { mcp: remote.url, include: ['whoami'] }, uploaded: { exclude: ['GET /b'] } })
  expect(await gateway.mcp().names()).toEqual(['remote_whoami', 'uploaded_get_a'])
})
