/** A source keeps its tools when only a part of its document or its list can be read. */
import { rmSync } from 'node:fs'
import { beforeAll, describe, expect, test } from 'vitest'
import { api } from './harness/documents.ts'
import { sandbox } from './harness/sandbox.ts'
import { sendJson, standIn } from './harness/stand-in.ts'

const body = ($ref) => ({ content: { 'application/json': { schema: { $ref } } } })
const rootWith = (paths) => api({}, { paths: { '/health': { get: { operationId: 'health' } }, ...paths } })
const FILES = {
  '/shop.json': rootWith({ '/orders': { $ref: 'orders.json' } }),
  '/orders.json': {
    get: { operationId: 'list' },
    post: { operationId: 'create', requestBody: body('schemas.json#/Order') },
  },
  '/schemas.json': { Order: { type: 'object', properties: { size: { type: 'integer' } } } },
}

const revisionOf = async (box) => (await box.json(['history']))[0].revision

async function hosted(files) {
  const box = sandbox()
  const host = await standIn(({ path }, response) => {
    const file = files[path]
    if (typeof file === 'function') file(response)
    else sendJson(response, file ?? {}, file ? 200 : 404)
  })
  await box.ok(['import', `${host.url}/shop.json`])
  return { box, url: `${host.url}/shop.json` }
}

describe.each(['/orders.json', '/schemas.json'])('when %s', (part) => {
  const files = { ...FILES }
  let site
  beforeAll(async () => {
    site = await hosted(files)
    site.box.write('catalog.json', { sources: { shop: { url: site.url } } })
  })

  test.each(
    Object.entries({
      'answers 503': (response) => sendJson(response, {}, 503, { 'retry-after': '1' }),
      'is gone': undefined,
      'is an HTML page': (response) => response.end('<html>Sign in</html>'),
      "is an error's text": (response) => response.end('Service unavailable'),
      'is an error in JSON': { message: 'Too many requests' },
      'is empty': (response) => response.end(),
      'is cut short': (response) => response.end(JSON.stringify(FILES[part]).slice(0, 30)),
    }),
  )('%s, refresh, import and apply fail and change nothing', async (_, fault) => {
    const { box, url } = site
    files[part] = fault
    for (const args of [['refresh'], ['import', url], ['apply', 'catalog.json']]) {
      const { code, stdout, stderr } = await box.run(args)
      expect([code, stdout + stderr]).toEqual([
        1,
        expect.stringContaining(`incomplete: $ref ${part.slice(1)}`),
      ])
    }
    const { inputSchema } = await box.json(['show', 'shop_create'])
    expect([(await box.json(['tools'])).length, Object.keys(inputSchema.properties)]).toEqual([3, ['size']])
  })
})

test('a download that breaks off, or YAML that has lost its end, changes nothing', async () => {
  const start = `openapi: 3.1.0
paths:
  /a: {post: {requestBody: {$ref: '#/components/requestBodies/A'}}}
  /b: {get: {}}
`
  const whole = `${start}  /c: {get: {}}\ncomponents: {requestBodies: {A: {}}}\n`
  const files = { '/shop.json': (response) => response.end(whole) }
  const { box } = await hosted(files)
  const breakOff = (headers) => (response) =>
    response.writeHead(200, headers).write(start, () => response.destroy())
  for (const fault of [
    breakOff({ 'content-length': whole.length }),
    breakOff({}),
    (response) => response.end(start),
  ]) {
    files['/shop.json'] = fault
    expect([(await box.run(['refresh'])).code, await revisionOf(box)]).toEqual([1, 1])
  }
})

test('a local part that is missing, or an upload without its parts, changes nothing', async () => {
  const box = sandbox()
  const [root, orders] = Object.entries(FILES).map(([name, content]) => box.write(`api${name}`, content))
  await box.ok(['import', root])
  rmSync(orders)
  box.write('catalog.json', { sources: { shop: { file: root } } })
  for (const args of [
    ['import', root],
    ['import', 'api'],
    ['apply', 'catalog.json'],
  ]) {
    const { code, stdout, stderr } = await box.run(args)
    expect([code, stdout + stderr]).toEqual([1, expect.stringContaining('$ref orders.json does not exist')])
  }
  await (await box.serve()).api('POST', '/sources', { name: 'shop', document: FILES['/shop.json'] })
  expect(await revisionOf(box)).toBe(1)
})

test.each([1, 60])('a document that has always lacked %i parts can still change', async (total) => {
  const absent = Array.from({ length: total }, (_, n) => [`/absent${n}`, { $ref: `absent${n}.json` }])
  const files = { '/shop.json': rootWith({ ...Object.fromEntries(absent), '/old': { get: {} } }) }
  const { box } = await hosted(files)
  files['/shop.json'] = rootWith({ ...Object.fromEntries(absent), '/new': { get: { operationId: 'new' } } })
  await box.ok(['refresh'])
  expect((await box.json(['tools'])).map(({ name }) => name)).toEqual(['shop_health', 'shop_new'])
})

test('an MCP list whose second page fails changes nothing', async () => {
  const box = sandbox()
  const page = (name) => ({ tools: [{ name, inputSchema: { type: 'object' } }] })
  let secondPage = { result: page('second') }
  const server = await standIn(({ method, body }, response) => {
    const message = method === 'POST' ? JSON.parse(body) : {}
    if (message.id === undefined) return response.writeHead(method === 'POST' ? 202 : 405).end()
    const hello = {
      protocolVersion: '2025-06-18',
      capabilities: { tools: {} },
      serverInfo: { name: 's', version: '1' },
    }
    const answers = {
      initialize: { result: hello },
      'tools/list': message.params?.cursor ? secondPage : { result: { ...page('first'), nextCursor: '2' } },
    }
    const answer = answers[message.method] ?? { error: { code: -32601, message: 'Unknown' } }
    sendJson(response, { jsonrpc: '2.0', id: message.id, ...answer }, answer.status)
  })
  await box.ok(['import', '--name', 'paged', '--mcp', server.url])
  for (secondPage of [{ status: 503 }, { error: { code: -32601, message: 'Unknown' } }, { result: {} }])
    expect([(await box.run(['refresh'])).code, (await box.json(['tools'])).length]).toEqual([1, 2])
})

test.each([
  ['an operation', { get: { $ref: 'part.json' } }, { operationId: 'list' }],
  ['a parameter', { get: { parameters: [{ $ref: 'part.json' }] } }, { name: 'size', in: 'query' }],
  ['a request body', { post: { requestBody: { $ref: 'part.json' } } }, { content: { 'text/plain': {} } }],
  ['a schema', { post: { requestBody: body('part.json') } }, { properties: { error: { type: 'string' } } }],
])('an error in JSON in the place of %s changes nothing', async (_, pathItem, part) => {
  const files = { '/shop.json': rootWith({ '/orders': pathItem }), '/part.json': part }
  const { box } = await hosted(files)
  for (const error of [{ error: 'rate limited' }, { message: 'Slow down', code: 429 }]) {
    files['/part.json'] = error
    const { code, stdout, stderr } = await box.run(['refresh'])
    expect([code, stdout + stderr]).toEqual([1, expect.stringContaining('incomplete: $ref part.json')])
  }
  files['/part.json'] = part
  await box.ok(['refresh'])
  expect(await revisionOf(box)).toBe(1)
})
