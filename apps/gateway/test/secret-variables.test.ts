/** Secrets that only the name of a catalog file's variable gives away. */
import { readFileSync } from 'node:fs'
import { dirname } from 'node:path'
import { describe, expect, test } from 'vitest'
import { api, inQuery } from './harness/documents.ts'
import { MEMORY } from './harness/mcp-servers.ts'
import { sandbox } from './harness/sandbox.ts'
import { sendJson, standIn } from './harness/stand-in.ts'

const SECRET = 'hunter2-Xy7'
const VARIABLE = `\${SHOP_TOKEN}`
const backupOf = async (box) => readFileSync((await box.json(['backup', 'copy.db'])).file, 'latin1')

/** An API that repeats the URL of each request, with the status that the request asks for. */
async function shop(env = { SHOP_TOKEN: SECRET }) {
  const upstream = await standIn(({ url }, response) => {
    response.writeHead(url.includes('fail=') ? 400 : 200, { 'content-type': 'application/json' })
    response.end(JSON.stringify({ url }))
  })
  const box = sandbox()
  const file = box.write('shop.json', {
    ...api({ 'GET /trees': { operationId: 'list', parameters: [inQuery('account'), inQuery('fail')] } }),
    servers: [{ url: `${upstream.url}/{tenant}`, variables: { tenant: { default: 'all' } } }],
  })
  const write = (entry, others = {}) =>
    box.write('catalog.yaml', { sources: { shop: { file, allowPrivate: true, ...entry } }, ...others })
  const apply = (entry, ...flags) => box.ok(['apply', write(entry), ...flags], { env })
  const shown = async () => (await box.ok(['export'])) + (await box.ok(['sources', '--json']))
  return { box, upstream, env, write, apply, shown, sent: () => upstream.requests.at(-1).url }
}

const PLACES = [
  ['a fixed argument', (text) => ({ arguments: { account: `a-${text}` } })],
  ['a server variable', (text) => ({ serverVariables: { tenant: text } })],
  ["a base URL's path", (text, url) => ({ baseUrl: `${url}/v1/${text}` })],
  ["a base URL's query", (text, url) => ({ baseUrl: `${url}/v1?who=${text}` })],
]

describe.each(PLACES)('a variable in %s', (_, entryWith) => {
  test('is sent, encrypted, masked and redacted, also after other changes', async () => {
    const { box, upstream, apply, shown, sent } = await shop()
    const printed = [await apply(entryWith(VARIABLE, upstream.url), '--json')]
    const exported = box.write('exported.yaml', await box.ok(['export']))
    expect(await box.json(['apply', exported])).toMatchObject({ published: false })
    printed.push(await box.ok(['configure', 'shop', '--timeout', '9s', '--json']))
    printed.push(await box.ok(['import', 'shop.json', '--json']))
    printed.push(await box.ok(['call', 'shop_list']), await shown(), await backupOf(box))
    expect(sent()).toContain(SECRET)
    expect(printed.filter((text) => text.includes(SECRET))).toEqual([])
    expect(await box.ok(['export'])).toContain(VARIABLE)
  })

  test('is protected by the first start, if it was stored in plain, and also after a rollback', async () => {
    const { box, upstream, env, write, apply, shown } = await shop()
    await apply(entryWith(SECRET, upstream.url))
    expect(await shown()).toContain(SECRET)
    await box.serve(['--config', write(entryWith(VARIABLE, upstream.url))], { env })
    expect(await shown()).not.toContain(SECRET)
    expect((await box.ok(['rollback', '1', '--json'])) + (await shown())).not.toContain(SECRET)
  })

  test.each(['ACME', 'acme-web'])('is not redacted if it may be an id, such as %s', async (id) => {
    const { box, upstream, apply } = await shop({ PROJECT_KEY: id })
    await apply(entryWith(`\${PROJECT_KEY}`, upstream.url))
    expect(await box.ok(['call', 'shop_list'])).toContain(id)
    expect((await box.run(['call', 'shop_list', '{"fail":"yes"}'])).stderr).toContain(id)
    expect((await box.ok(['export'])).includes(id)).toBe(id === 'ACME')
  })
})

const RANDOM = 'bPxRfi3CYz9Kq7Lm2Vw8Tn4Ha'

test.each([
  ['ends in a line break', (url) => [{ baseUrl: `${url}/v1/${VARIABLE}` }, `${SECRET}\n`]],
  [
    'ends in a line break, as a server variable',
    () => [{ serverVariables: { tenant: VARIABLE } }, `${SECRET}\n`],
  ],
  ['has a slash', (url) => [{ baseUrl: `${url}/v1/${VARIABLE}` }, `${SECRET}/${RANDOM}`]],
  ['has an ampersand', (url) => [{ baseUrl: `${url}/v1?key=${VARIABLE}` }, `x1&${SECRET}`]],
  ['begins with the host', (url) => [{ baseUrl: `http://${VARIABLE}` }, `${new URL(url).host}/${SECRET}`]],
])('a value that %s stays secret in a URL', async (_, given) => {
  const { box, upstream, env, apply, shown, sent } = await shop({})
  const [entry, value] = given(upstream.url)
  env.SHOP_TOKEN = value
  const printed = [await apply(entry), (await box.run(['call', 'shop_list', '{"fail":"yes"}'])).stderr]
  printed.push(await shown(), await backupOf(box))
  expect(sent()).toContain(SECRET)
  expect(printed.filter((text) => text.includes(SECRET))).toEqual([])
  const exported = box.write('exported.yaml', await box.ok(['export']))
  expect(await box.json(['apply', exported], { env })).toMatchObject({ published: false })
})

test.each([`/${VARIABLE}/mcp?api_key=made-up-1`, `/mcp?who=${VARIABLE}&api_key=made-up-1`])(
  'the MCP address %s keeps both its secrets',
  async (path) => {
    const upstream = await standIn((_, response) => response.writeHead(401).end())
    const box = sandbox({ SHOP_TOKEN: SECRET })
    const file = box.write('catalog.yaml', { sources: { shop: { mcp: upstream.url + path } } })
    const printed = [(await box.run(['apply', file])).stderr, await box.ok(['export']), await backupOf(box)]
    expect(upstream.requests[0].url).toBe(path.replace(VARIABLE, SECRET))
    expect(printed.filter((text) => text.includes(SECRET) || text.includes('made-up-1'))).toEqual([])
    const again = await box.run(['apply', box.write('exported.yaml', printed[1]), '--json'])
    expect(JSON.parse(again.stdout)).toMatchObject({ published: false })
  },
)

test.each([
  ['a step', (url) => [`${url}/${VARIABLE}/openapi.json`, SECRET]],
  ['a step above the document', (url) => [`${url}/${VARIABLE}/`, SECRET]],
  ['all of it', (url) => [VARIABLE, `${url}/${SECRET}/openapi.json`]],
  ['all of it, with a random step', (url) => [VARIABLE, `${url}/${SECRET}/${RANDOM}/openapi.json`]],
])("a variable that fills %s in a document's URL stays out of its relative server", async (_, given) => {
  const document = { ...api({ 'GET /trees': { operationId: 'list' } }), servers: [{ url: './v1' }] }
  const upstream = await standIn(({ url }, response) =>
    sendJson(response, url.endsWith('openapi.json') ? document : {}),
  )
  const [url, value] = given(upstream.url)
  const box = sandbox({ SHOP_TOKEN: value })
  const printed = [await box.ok(['apply', box.write('catalog.yaml', { sources: { shop: { url } } })])]
  printed.push(await box.ok(['refresh', '--json']), await box.ok(['call', 'shop_list']), await backupOf(box))
  expect(upstream.requests.at(-1).url).toMatch(new RegExp(`^/${SECRET}/.*v1/trees$`))
  expect(printed.filter((text) => text.includes(SECRET))).toEqual([])
})

test.each([`/\${VERSION}/openapi.json?key=${VARIABLE}`, `/\${VERSION}/${VARIABLE}/openapi.json`])(
  'the server of the document at %s does not move with an ordinary variable',
  async (path) => {
    const document = api({ 'GET /trees': { operationId: 'list' } })
    const upstream = await standIn(({ url }, response) => {
      if (url.startsWith('/v2')) response.writeHead(503).end()
      else sendJson(response, { ...document, servers: [{ url: `${upstream.url}/v1` }] })
    })
    const box = sandbox({ SHOP_TOKEN: SECRET })
    const file = box.write('catalog.yaml', { sources: { shop: { url: upstream.url + path } } })
    await box.ok(['apply', file], { env: { VERSION: 'v1' } })
    await box.serve(['--config', file], { env: { VERSION: 'v2' } })
    await box.run(['call', 'shop_list'])
    expect(upstream.requests.map(({ url }) => url).filter((url) => url.includes('trees'))).toEqual([
      '/v1/trees',
    ])
  },
)

const overlayWith = (text) => ({
  overlay: '1.0.0',
  info: { title: 'Fixes', version: '1' },
  actions: [{ target: '$.info', update: { description: text } }],
})

test.each([
  ['an overlay', (text) => [{ overlay: overlayWith(text) }]],
  ['a title', (text) => [{ title: text }]],
  ['a rule', (text) => [{}, { rules: [{ tools: 'shop_list', when: { account: text }, effect: 'deny' }] }]],
])('%s takes no new credential, but a file whose value is stored still applies', async (_, partsWith) => {
  const { box, env, write } = await shop()
  const apply = (text) => box.run(['apply', write(...partsWith(text))], { env })
  const refused = await apply(VARIABLE)
  expect(refused).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('takes a credential from SHOP_TOKEN'),
  })
  expect(refused.stderr).not.toContain(SECRET)
  await apply(SECRET)
  const kept = await apply(VARIABLE)
  expect(kept).toMatchObject({ code: 0, stderr: expect.stringContaining('the secret name SHOP_TOKEN in') })
})

test('a variable with a name like a password may give the folder of a file', async () => {
  const { box, env, write } = await shop({})
  env.HOST_PWD = dirname(box.write('fix.json', overlayWith('Fixed')))
  const file = write({ file: `\${HOST_PWD}/shop.json`, overlay: `\${HOST_PWD}/fix.json` })
  expect(await box.json(['apply', file], { env })).toMatchObject({ added: 1 })
})

test("the shell's folder and the address of an OAuth provider are no secrets", async () => {
  const { box, env, write } = await shop({ PWD: '/srv/shop-2', OAUTH_ISSUER: `http://127.0.0.1:9/${RANDOM}` })
  const fixed = { arguments: { account: `\${PWD}` } }
  const file = write({ ...fixed, oauthIssuer: `\${OAUTH_ISSUER}` }, { tools: { shop_list: fixed } })
  await box.ok(['apply', file], { env })
  expect(await box.ok(['call', 'shop_list'])).toContain(encodeURIComponent(env.PWD))
})

test('the variable that an export writes for a random id does not make it a credential', async () => {
  const id = '3f2b8c1e-9d4a-4e7b-a6c5-0f1e2d3c4b5a'
  const { box, upstream, apply } = await shop({ SHOP_PATH_TOKEN: id })
  await apply({ baseUrl: `${upstream.url}/boards/\${SHOP_PATH_TOKEN}` })
  expect(await box.ok(['call', 'shop_list'])).toContain(id)
})

test('a masked base URL can be edited, and a masked argument is bound to its origin', async () => {
  const { box, upstream, apply, shown } = await shop()
  await apply({ baseUrl: `${upstream.url}/v1/${VARIABLE}`, arguments: { account: VARIABLE } })
  const other = await standIn((_, response) => sendJson(response, {}))
  await box.ok(['configure', 'shop', '--base-url', `${other.url}/v2/${VARIABLE}`])
  expect((await box.run(['call', 'shop_list'])).stderr).toContain('secret confirm shop')
  await box.ok(['secret', 'confirm', 'shop'])
  await box.ok(['call', 'shop_list'])
  expect(other.requests.map(({ url }) => url)).toEqual([`/v2/${SECRET}/trees?account=${SECRET}`])
  expect(await shown()).not.toContain(SECRET)
})

test("another file's argument stays masked, and a renamed variable is plain again", async () => {
  const { box, env, apply, shown } = await shop({ SHOP_TOKEN: SECRET, ACCOUNT: SECRET })
  const addSettings = (account) =>
    box.ok(['apply', box.write('more.yaml', { sources: { shop: { arguments: { account } } } })], { env })
  await apply({})
  await addSettings(VARIABLE)
  await apply({ timeout: '9s' })
  expect(await box.ok(['export'])).toContain(`account: ${VARIABLE}`)
  await addSettings(`\${ACCOUNT}`)
  expect(await shown()).toContain(SECRET)
})

test("a tool's argument takes no new credential, but a file whose value is stored still applies", async () => {
  const { box, env, write } = await shop()
  const apply = (account) =>
    box.run(['apply', write({}, { tools: { shop_list: { arguments: { account } } } })], { env })
  const refused = await apply(VARIABLE)
  expect(refused.code).toBe(1)
  expect(refused.stderr).toContain('tools.shop_list.arguments.account: takes a credential from SHOP_TOKEN')
  await apply(SECRET)
  const kept = await apply(VARIABLE)
  expect(kept.code).toBe(0)
  expect(kept.stderr).toContain("SHOP_TOKEN in tools.shop_list.arguments.account: a tool's values are not")
})

test('no message shows the arguments of a command that once had a secret as plain text', async () => {
  const box = sandbox({ SHOP_TOKEN: SECRET })
  const fileWith = (argument, name = 'catalog.yaml') => {
    const entry = { command: process.execPath, args: [MEMORY, argument], env: { A_TOKEN: 'made-up-1' } }
    return box.write(name, { sources: { shop: entry } })
  }
  await box.ok(['apply', fileWith(SECRET)])
  await box.ok(['apply', fileWith(VARIABLE)])
  const printed = [
    await box.ok(['secret', 'list', '--json']),
    await box.ok(['rollback', '--dry-run', '--json']),
    await box.ok(['rollback']),
    await box.ok(['secret', 'confirm', 'shop']),
    await box.ok(['secret', 'set', 'shop', '--scheme', 'env:A_TOKEN'], { input: 'made-up-2' }),
    await box.ok(['log', 'changes']),
    (await box.run(['apply', fileWith('other', 'other.yaml')])).stderr,
  ]
  expect(printed[2]).toMatch(/now goes to command:\S+ … \(\w{20}\).*secret confirm shop/)
  expect(printed.at(-1)).toContain('would replace the source')
  expect(printed.filter((text) => text.includes(SECRET))).toEqual([])
})

test("a rollback does not unmask the same token in a source's URL", async () => {
  const upstream = await standIn((_, response) => sendJson(response, api({ 'GET /trees': {} })))
  const box = sandbox({ SHOP_TOKEN: SECRET })
  for (const step of [SECRET, VARIABLE]) {
    const entry = { url: `${upstream.url}/${step}/openapi.json`, baseUrl: upstream.url }
    await box.ok(['apply', box.write('catalog.yaml', { sources: { shop: entry } })])
  }
  expect((await box.ok(['rollback', '1', '--json'])) + (await box.ok(['export']))).not.toContain(SECRET)
})
