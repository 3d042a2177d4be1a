import { join } from 'node:path'
import { beforeAll, describe, expect, test } from 'vitest'
import { api } from './harness/documents.ts'
import { eventually } from './harness/hosting.ts'
import { literalAnswer } from './harness/literal-server.js'
import { ROOT, sandbox } from './harness/sandbox.ts'
import { standIn } from './harness/stand-in.ts'

const GIVEN = '{"id":9007199254740993,"a":1.123456789012345678,"b":1e400,"c":0.1000000000000000055}'
const CHOICES = '"enum":[9007199254740993]'
const INITIALIZE =
  '{"jsonrpc":"2.0","id":0,"method":"initialize","params":{"protocolVersion":"2025-03-26","capabilities":{},"clientInfo":{"name":"t","version":"1"}}}'
const LIST = '{"jsonrpc":"2.0","id":1,"method":"tools/list"}'
const callOf = (name) =>
  `{"jsonrpc":"2.0","id":2,"method":"tools/call","params":{"name":"${name}","arguments":${GIVEN}}}`
const box = sandbox()
const bank = await standIn()
let server

function literalHttpServer(contentType, frame) {
  return standIn((request, response) => {
    const answer = request.method === 'POST' && literalAnswer(request.body.toString())
    if (answer) response.writeHead(200, { 'content-type': contentType }).end(frame(answer))
    else response.writeHead(request.method === 'POST' ? 202 : 405).end()
  })
}

async function post(path, body) {
  const headers = server.mcp('/mcp', { revision: '2025-03-26' }).headers()
  return (await fetch(server.url + path, { method: 'POST', headers, body })).text()
}

async function overStdio(message) {
  return box.ok(['stdio', '--no-starter'], { input: `${INITIALIZE}\n${message}\n` })
}

beforeAll(async () => {
  const plain = await literalHttpServer('application/json', (answer) => answer)
  const twoLines = (answer) => `event: message\r\ndata: ${answer.replace(',', ',\r\ndata: ')}\r\n\r\n`
  const events = await literalHttpServer('text/event-stream', twoLines)
  await box.ok(['import', '--name', 'plain', '--mcp', plain.url])
  await box.ok(['import', '--name', 'events', '--mcp', events.url])
  const script = join(ROOT, 'apps/gateway/test/harness/literal-server.js')
  await box.ok(['import', '--name', 'command', '--', process.execPath, script])

  const id = { name: 'id', in: 'path', schema: { type: 'integer', enum: ['ID'] } }
  const query = { name: 'a', in: 'query', schema: { type: 'number', enum: ['A', 2] } }
  const header = { name: 'c', in: 'header', schema: { type: 'number' } }
  const requestBody = {
    content: { 'application/json': { schema: { properties: { b: { type: 'number' } } } } },
  }
  const operation = { operationId: 'pay', parameters: [id, query, header], requestBody }
  const document = JSON.stringify(api({ 'POST /pay/{id}': operation }))
    .replace('"ID"', '9007199254740993')
    .replace('"A"', '1.123456789012345678')
  server = await box.serve()
  await post('/api/sources', `{"name":"bank","document":${document},"settings":{"baseUrl":"${bank.url}"}}`)
})

describe.each([
  ['one request', (name) => post('/mcp', callOf(name))],
  ['a batch', (name) => post('/mcp', `[${callOf(name)}]`)],
  ['stdio', (name) => overStdio(callOf(name))],
  ['the management API', (name) => post(`/api/tools/${name}/call`, `{"arguments":${GIVEN}}`)],
  ['the command line', async (name) => (await box.ok(['call', name, GIVEN, '--json'])).replace(/\s/g, '')],
])('through %s', (_, call) => {
  test('an API gets every digit', async () => {
    bank.requests.length = 0
    await call('bank_pay')
    const [{ url, headers, body }] = bank.requests
    expect([url, headers.c, body.toString()]).toEqual([
      '/pay/9007199254740993?a=1.123456789012345678',
      '0.1000000000000000055',
      '{"b":1e400}',
    ])
  })

  test.each(['plain', 'events', 'command'])(
    'every digit goes to the MCP server %s and back',
    async (source) => {
      const answer = await call(`${source}_echo`)
      expect(answer).toContain(`"structuredContent":${GIVEN}`)
      expect(answer.split(`"_meta":${GIVEN}`)).toHaveLength(3)
    },
  )
})

test.each([
  ['one request', () => post('/mcp', LIST)],
  ['a batch', () => post('/mcp', `[${LIST}]`)],
  ['stdio', () => overStdio(LIST)],
])('a list through %s has the digits of each document and server', async (_, list) => {
  expect((await list()).split(CHOICES)).toHaveLength(5)
})

test('a signature, a definition and an override keep the digits', async () => {
  expect(await box.ok(['search', 'bank pay'])).toContain('a?: 1.123456789012345678|2')
  expect(await box.ok(['show', 'bank_pay'])).toMatch(/\s9007199254740993\s/)
  await box.ok(['tool', 'set', 'bank_pay', '--description', 'Pays a bill'])
  await eventually(() => post('/mcp/family/bank', LIST)).toMatch(/Pays a bill.*\[9007199254740993\]/)
})

test("a server's list keeps its digits on the way to the import's thread", async () => {
  const built = await box.built.serve()
  const { httpStatus } = await built.api('POST', '/sources/plain/refresh', {}, server.key)
  expect(httpStatus).toBe(200)
  expect(await box.ok(['show', 'plain_echo'])).toMatch(/\s9007199254740993\s/)
})

test('a long number is no string to a built-in tool', async () => {
  expect(await post('/api/tools/bank_pay/call', '{"select":1e400}')).toContain('expected string')
  const search = callOf('search_tools').replace(GIVEN, '{"query":1e400}')
  expect(await post('/mcp/agent', search)).toContain('expected string')
})
