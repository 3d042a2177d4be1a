import { execFileSync } from 'node:child_process'
import { beforeAll, expect, test } from 'vitest'
import { HARBOUR, manyOperations, ORCHARD } from './harness/documents.ts'
import { rpcClient } from './harness/rpc.ts'
import { sandbox } from './harness/sandbox.ts'

const box = sandbox()
const URL = 'http://127.0.0.1:8787/mcp/family/orchard?mode=list'
const bearer = (reference) => ({ Authorization: `Bearer ${reference}` })
let server

beforeAll(async () => {
  box.write('apis/orchard.json', ORCHARD)
  box.write('apis/harbour.json', HARBOUR)
  box.write('apis/bulk.json', manyOperations(1500))
  await box.ok(['import', 'apis'])
  await box.ok([
    'view',
    'set',
    'grower',
    '--family',
    'orchard',
    '--mode',
    'agent',
    '--pin',
    'orchard_plant_tree',
  ])
  await box.ok(['view', 'set', 'orchard', '--family', 'orchard'])
  await box.ok(['view', 'set', 'listed', '--family', 'orchard', '--mode', 'list'])
  server = await box.serve()
})

/** The words that a program is given when a shell runs the text, with the key in its environment. */
const wordsOf = (text) =>
  execFileSync('/bin/sh', ['-c', `printf '%s\\n' ${text}`], {
    encoding: 'utf8',
    env: { MY_KEY: 'tp_secret' },
  })
    .trim()
    .split('\n')
const added = (program) => [
  ...[program, 'mcp', 'add', '--scope', 'user', '--transport', 'http', 'farm', URL],
  ...['--header', `Authorization: Bearer \${MY_KEY}`],
]
const editorHeaders = bearer(`\${env:MY_KEY}`)

test.each([
  ['claude-code', wordsOf, added('claude')],
  ['gemini', wordsOf, added('gemini')],
  [
    'pi',
    wordsOf,
    ['pi', 'mcp', 'add', 'farm', '--url', URL, '--exposure', 'direct', '--bearer-token-env-var', 'MY_KEY'],
  ],
  [
    'codex',
    (text) => text.split('\n'),
    ['[mcp_servers.farm]', `url = "${URL}"`, 'bearer_token_env_var = "MY_KEY"'],
  ],
  [
    'opencode',
    JSON.parse,
    { mcp: { farm: { type: 'remote', url: URL, oauth: false, headers: bearer('{env:MY_KEY}') } } },
  ],
  ['cursor', JSON.parse, { mcpServers: { farm: { url: URL, headers: editorHeaders } } }],
  ['vscode', JSON.parse, { servers: { farm: { type: 'http', url: URL, headers: editorHeaders } } }],
])(
  'stdout is the configuration of %s, which names the variable and not the key',
  async (id, read, expected) => {
    const flags = ['--family', 'orchard', '--mode', 'list', '--name', 'farm', '--key-variable', 'MY_KEY']
    const { stdout, stderr } = await box.run(['connect', id, ...flags], { env: { MY_KEY: 'tp_secret' } })
    expect(read(stdout.trim())).toEqual(expected)
    expect(stderr).toMatch(/a list of 4 tools, which costs about \d+ tokens/)
    expect(stderr.includes('has not been tested')).toBe(id === 'cursor' || id === 'vscode')
    expect(await box.ok(['connect', id, '--no-auth'])).not.toMatch(/bearer|KEY/i)
  },
)

test.each([
  ['gemini', 'gemini-cli-mcp-client', [], '/mcp', 'agent'],
  ['claude', 'claude-code', [], '/mcp', 'list'],
  ['VS Code', 'other', [], '/mcp/agent', 'agent'],
  ['VS Code', 'other', ['--family', 'Orchard, harbour'], '/mcp/family/orchard,harbour?mode=agent', 'agent'],
  ['cursor', 'other', [], '/mcp/agent', 'agent'],
  ['cursor', 'other', ['--view', 'orchard'], '/mcp/view/orchard?mode=agent', 'agent'],
  ['cursor', 'other', ['--view', 'listed'], '/mcp/view/listed', 'list'],
  ['cursor', 'other', ['--mode', 'progressive'], '/mcp/progressive', 'progressive'],
  ['pi', 'pi', ['--family', 'orchard/trees'], '/mcp/family/orchard/trees', 'list'],
  ['pi', 'pi', ['--family', 'orchard/trees,harbour'], '/mcp?family=orchard/trees,harbour', 'list'],
  ['cursor', 'other', ['--view', 'grower'], '/mcp/view/grower', 'agent'],
  ['codex', 'codex-mcp-client', ['--mode', 'progressive'], '/mcp/progressive', 'agent'],
  ['opencode', 'opencode', ['--mode', 'progressive'], '/mcp/progressive', 'progressive'],
])(
  'the cost foretold to %s (%s) with %j is what %s then serves',
  async (typed, client, flags, route, mode) => {
    const told = await box.json(['connect', typed, '--url', `${server.url}/mcp/`, ...flags])
    expect(told).toMatchObject({ url: server.url + route, mode })
    const connected = rpcClient(told.url, { key: server.key, client, revision: '2025-11-25' })
    await connected.initialize()
    expect(
      Math.abs(Buffer.byteLength(JSON.stringify(await connected.tools())) / 4 - told.tokens),
    ).toBeLessThan(2)
  },
)

test('VS Code asks for the key, and hides it', async () => {
  const { stdout, stderr } = await box.run(['connect', 'vscode'])
  const { inputs, servers } = JSON.parse(stdout)
  expect(inputs).toMatchObject([{ type: 'promptString', id: 'toolprism-key', password: true }])
  expect(servers.toolprism.headers).toEqual(bearer(`\${input:toolprism-key}`))
  expect(stderr).toContain('asks for the key')
  expect(stderr).not.toContain('TOOLPRISM_KEY')
})

test('each view has a name of its own, which leaves room for the longest name of a tool', async () => {
  const families = [
    'web',
    'agent',
    'web,npm',
    'web-npm',
    'web_npm',
    'web/npm',
    'web/npm,a',
    'a'.repeat(40),
    '果園',
    '港',
  ]
  const scopes = [
    [],
    ...families.flatMap((name) => [
      ['--family', name],
      ['--view', name],
    ]),
  ]
  const elsewhere = sandbox()
  const names = new Map()
  for (const scope of scopes)
    for (const mode of [[], ['--mode', 'list'], ['--mode', 'agent']]) {
      const { name } = await elsewhere.json(['connect', 'codex', ...scope, ...mode])
      const longestTool = mode[1] === 'agent' && scope[0] !== '--view' ? 'search_tools' : 't'.repeat(48)
      expect(`mcp__${name}__${longestTool}`).toMatch(/^mcp__[a-z\d][a-z\d-]*__\w+$/)
      expect(`mcp__${name}__${longestTool}`.length).toBeLessThanOrEqual(64)
      names.set([...scope, ...mode].join(' '), name)
    }
  expect(new Set(names.values()).size).toBe(names.size)
  expect(Object.fromEntries(names)).toMatchObject({
    '': 'toolprism',
    '--mode agent': 'toolprism-agent',
    '--family web': 'tp-web',
    '--family web --mode agent': 'toolprism-web-agent',
  })
})

test('a switch to agent mode is explained', async () => {
  expect((await box.run(['connect', 'gemini'])).stderr).toMatch(
    /1,506 tools in agent mode.*\n.*1506 tools, and gemini takes at most 480/,
  )
})

test('a costly list comes with the way out', async () => {
  expect((await box.run(['connect', 'claude-code'])).stderr).toContain('--mode agent')
  expect((await box.run(['connect', 'claude-code', '--family', 'orchard'])).stderr).not.toContain(
    '--mode agent',
  )
})

test("the address follows the server's settings", async () => {
  const urlWith = async (env) => (await box.json(['connect', 'codex'], { env })).url
  expect(await urlWith({ TOOLPRISM_HOST: '0.0.0.0', TOOLPRISM_PORT: '9000' })).toBe(
    'http://localhost:9000/mcp',
  )
  expect(await urlWith({ TOOLPRISM_PUBLIC_URL: 'https://example.com/tools/' })).toBe(
    'https://example.com/tools/mcp',
  )
})

test('a gateway on another machine gets a configuration without a cost', async () => {
  const { stdout, stderr } = await sandbox().run([
    'connect',
    'codex',
    '--url',
    'https://example.com',
    '--view',
    'x',
  ])
  expect(stdout).toContain('url = "https://example.com/mcp/view/x"')
  expect(stderr).toContain('cost is not known')
})

test.each([
  [['codx'], 'Did you mean codex'],
  [['codex', '--family', 'orchid'], 'Did you mean orchard'],
  [['codex', '--view', 'growr'], 'Did you mean grower'],
  [['codex', '--view', 'grower', '--family', 'orchard'], 'cannot be used with'],
  [['codex', '--key-variable', 'tp_secret'], 'not the key itself'],
  [['pi', '--name', 'a; b'], '--name must be'],
  [['pi', '--url', 'http://example.com/mcp/agent'], "the gateway's own address"],
])('%j prints no configuration, and says why', async (args, message) => {
  expect(await box.run(['connect', ...args])).toEqual({
    code: 1,
    stdout: '',
    stderr: expect.stringContaining(message),
  })
})
