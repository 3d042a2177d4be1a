/** What the gateway gives the console. The pages themselves are tested by `npm run test:browser`. */
import { expect, test } from 'vitest'
import { HARBOUR, ORCHARD } from './harness/documents.ts'
import { sandbox } from './harness/sandbox.ts'
import { standIn } from './harness/stand-in.ts'

const PATH_TOKEN = 'bot0123456789abcdef'
const upstream = await standIn()
const gateway = await sandbox().serve()
const settings = {
  baseUrl: `${upstream.url}/inventory-service/${PATH_TOKEN}`,
  headers: { 'X-Tenant': 'north-field' },
}
await gateway.api('POST', '/sources', { name: 'orchard', document: ORCHARD, settings })
await gateway.api('POST', '/sources', { name: 'harbour', document: HARBOUR, settings })
await gateway.api('PUT', '/views/boats', { families: ['harbour'] })
const { key } = await gateway.api('POST', '/keys', { name: 'picker', families: ['orchard'], readOnly: true })

const read = async (path, as = key) => (await gateway.get(`/console/api${path}`, as)).json()
const call = (tool, body = {}) =>
  fetch(`${gateway.url}/console/api/tools/${tool}/call`, {
    method: 'POST',
    headers: { authorization: `Bearer ${key}` },
    body: JSON.stringify(body),
  })

test('the files need no key and carry a strict policy; the data needs one', async () => {
  for (const path of ['/', '/console/main.js', '/console/main.css', '/console/icon.svg']) {
    const { status, headers } = await fetch(gateway.url + path)
    expect(status).toBe(200)
    expect(headers.get('content-security-policy')).toMatch(/^default-src 'none'; script-src 'self';/)
    expect(headers.get('content-security-policy')).not.toMatch(/unsafe|\*|https?:/)
    const again = await fetch(gateway.url + path, { headers: { 'if-none-match': headers.get('etag') } })
    expect(again.status).toBe(304)
  }
  expect((await fetch(`${gateway.url}/console/api/families`)).status).toBe(401)
})

test('only a browser without a key is sent from /mcp/family/ to the console', async () => {
  const open = (headers) => fetch(`${gateway.url}/mcp/family/`, { headers, redirect: 'manual' })
  expect((await open({ accept: 'text/html' })).headers.get('location')).toBe('/#/families')
  expect((await open({ accept: 'application/json' })).status).toBe(401)
  expect((await open({ accept: 'text/html', authorization: `Bearer ${key}` })).status).toBe(200)
})

test.for([
  '/choices',
  '/families',
  '/families/orchard',
  '/view',
  '/sources/orchard',
  '/tools',
  '/search?query=list+boat+plant',
])('%s tells an ordinary key nothing beyond its scope', async (path) => {
  const answer = JSON.stringify(await read(path))
  expect(answer).toContain('orchard')
  expect(answer).not.toMatch(/harbour|plant_tree|fell_tree|"admin"|view\/boats|"boats"|bot0123/i)
})

test.for([
  ['/families/', 'harbour'],
  ['/sources/', 'harbour'],
  ['/tools/', 'harbour_list_boats'],
  ['/view?view=/mcp/view/', 'boats'],
])('%s answers for what is out of scope as for what does not exist', async ([path, name]) => {
  const { error } = await read(path + name)
  const missing = await read(`${path}qqq`)
  expect({ ...error, message: error.message.replace(name, 'qqq') }).toEqual(missing.error)
  expect(await read(path + name, gateway.key)).not.toHaveProperty('error')
})

test('a trial stays within the scope of both the key and the view', async () => {
  expect((await call('orchard_plant_tree', { arguments: { kind: 'fig' } })).status).toBe(404)
  expect((await call('orchard_list_trees', { view: '/mcp/family/orchard/crates' })).status).toBe(404)
  expect(upstream.requests).toEqual([])
})

test("a trial hides from an ordinary key what the source's settings add", async () => {
  const { requests } = await (await call('orchard_list_trees')).json()
  expect(upstream.requests).toMatchObject([
    { url: `/inventory-service/${PATH_TOKEN}/trees`, headers: { 'x-tenant': 'north-field' } },
  ])
  expect(requests[0].url).toBe(`${upstream.url}/inventory-service/[redacted]/trees`)
  expect(requests[0].headers).toContainEqual(['x-tenant', '[redacted]'])
})

test('a listing is what an MCP client gets, and a page past the end is the last', async () => {
  const [listed] = await gateway.mcp('/mcp', { key }).tools()
  expect((await read(`/tools/${listed.name}`)).listing).toEqual(listed)
  expect(await read('/tools?page=99')).toMatchObject({ page: 1, total: 2 })
})
