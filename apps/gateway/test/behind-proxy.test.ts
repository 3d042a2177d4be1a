import { request } from 'undici'
import { beforeAll, expect, test } from 'vitest'
import { freePort, twoSources } from './harness/hosting.ts'
import { sendJson } from './harness/stand-in.ts'

const PUBLIC_URL = 'https://tools.example.test/gateway'
const APP = 'https://app.example.test'
let box
let key
let address

/** `fetch` would not send a Host header of our choosing. */
async function ask(path, headers = {}, options = {}) {
  const given = { host: 'tools.example.test', authorization: `Bearer ${key}`, ...headers }
  const {
    statusCode,
    headers: answered,
    body,
  } = await request(address + path, { headers: given, ...options })
  return { status: statusCode, headers: answered, text: await body.text() }
}

beforeAll(async () => {
  const sources = await twoSources()
  box = sources.box
  sources.upstream.handle = (_, response) => sendJson(response, Array(5000).fill('a long reply'))
  const port = await freePort()
  address = `http://127.0.0.1:${port}`
  ;({ key } = await box.serve([
    ...['--port', `${port}`, '--public-url', `${PUBLIC_URL}/`, '--allowed-hosts', 'gateway.internal'],
    ...['--cors-origins', `${APP}/, chrome-extension://abc`],
  ]))
})

test('links are made from the public URL, whichever name was asked', async () => {
  const { families } = JSON.parse((await ask('/mcp/family/', { host: 'gateway.internal:8787' })).text)
  expect(families[0].url).toBe(`${PUBLIC_URL}/mcp/family/harbour`)
  expect(JSON.parse((await ask('/api/openapi.json')).text).servers).toEqual([{ url: PUBLIC_URL }])

  const { text } = await ask('/api/tools/orchard_list_trees/call', {}, { method: 'POST' })
  const link = /https:\/\/[^\s"]+/.exec(text)[0]
  expect(link.startsWith(`${PUBLIC_URL}/results/`)).toBe(true)
  expect(JSON.parse((await ask(link.slice(PUBLIC_URL.length), { authorization: '' })).text)).toHaveLength(
    5000,
  )
})

test('a Host that is not ours is refused, except by the probes', async () => {
  const refused = await ask('/mcp/family/', { host: 'other.test' })
  expect([refused.status, refused.text.includes('--public-url')]).toEqual([403, true])
  expect((await ask('/readyz', { host: 'other.test' })).status).toBe(200)
})

test.each([
  [APP, 200, APP],
  ['chrome-extension://abc', 200, 'chrome-extension://abc'],
  ['https://tools.example.test', 200, undefined],
  ['https://other.test', 403, undefined],
  [`${APP}.other.test`, 403, undefined],
  ['null', 403, undefined],
])('a request from the origin %s gets %i', async (origin, status, allowed) => {
  const response = await ask('/mcp/family/', { origin })
  expect([response.status, response.headers['access-control-allow-origin']]).toEqual([status, allowed])
})

test('a preflight needs no key, and a refusal can be read by the page', async () => {
  const asking = {
    origin: APP,
    authorization: '',
    'access-control-request-headers': 'authorization, mcp-method',
  }
  const preflight = await ask('/mcp', asking, { method: 'OPTIONS' })
  expect(preflight.status).toBe(204)
  expect(preflight.headers['access-control-allow-headers']).toBe('authorization, mcp-method')
  const { status, headers } = await ask('/mcp', asking, { method: 'POST' })
  expect([status, headers['access-control-allow-origin']]).toEqual([401, APP])
  expect(headers['access-control-expose-headers']).toContain('www-authenticate')
})

test('CORS is off unless an origin is named', async () => {
  const plain = await box.serve()
  const { status, headers } = await plain.get('/mcp/family/', key, { origin: APP })
  expect([status, headers.get('access-control-allow-origin')]).toEqual([403, null])
})

test.each([
  ['--cors-origins', 'localhost:3000'],
  ['--cors-origins', 'https://*.example.test'],
  ['--allowed-hosts', 'https://gateway.internal'],
])('%s %s, which could never match, is refused at start', async (flag, value) => {
  await expect(box.serve([flag, value])).rejects.toThrow(`"${value}" is not one`)
})
