import { Server } from '@modelcontextprotocol/sdk/server/index.js'
import { StreamableHTTPServerTransport } from '@modelcontextprotocol/sdk/server/streamableHttp.js'
import { CallToolRequestSchema, ListToolsRequestSchema } from '@modelcontextprotocol/sdk/types.js'
import { expect, test } from 'vitest'
import { api, HARBOUR } from '../../test/harness/documents.ts'
import { sendJson, standIn } from '../../test/harness/stand-in.ts'
import { visit } from './browser.ts'
import { orchardGateway } from './orchard.ts'

const { gateway, upstream } = await orchardGateway()
const sourceNames = async () => (await gateway.api('GET', '/sources')).sources.map(({ name }) => name)
const file = (name, buffer) => ({ name, mimeType: 'application/json', buffer })

test('an upload is previewed before it is stored, and gets a credential', async () => {
  const user = await visit(gateway)
  await user.open('sources')
  await user.press('Add a source')
  await user.press('Upload')
  await user.fill({ 'Base URL': upstream.url })
  for (const [buffer, message] of [
    [Buffer.from('<html>'), 'is an HTML page'],
    [Buffer.from('{"title":"café"}', 'latin1'), 'is not UTF-8 text'],
    [Buffer.alloc(9_000_000, ' '), '--max-request'],
  ]) {
    await user.field('Document').setInputFiles(file('marina.json', buffer))
    await user.press('Preview')
    await user.sees(message)
  }
  await user
    .field('Document')
    .setInputFiles(file('marina.json', Buffer.from(`\ufeff${JSON.stringify(HARBOUR)}`)))
  await user.press('Preview')
  await user.sees('2 tools added, 0 changed, 0 removed')
  expect(await sourceNames()).not.toContain('marina')
  await user.press('Import')

  await user.press('Set a credential for marina')
  await user.field('Sent as').selectOption('A header')
  await user.fill({ 'Its name': 'X-Pass', Secret: 'mooring-1234' })
  await user.press('Store')
  await user.sees('header:X-Pass')
  await gateway.api('POST', '/tools/marina_list_boats/call', {})
  expect(upstream.requests.at(-1).headers['x-pass']).toBe('mooring-1234')

  await user.fill({ Timeout: '5s' })
  await user.press('Save')
  await user.sees('Saved.')
  const { sources } = await gateway.api('GET', '/sources')
  expect(sources.find(({ name }) => name === 'marina').settings).toEqual({
    baseUrl: upstream.url,
    timeout: '5s',
  })
  await user.press('Remove marina')
  await user.press('Remove')
  await user.sees('3 sources')
})

test('a source added by URL is refreshed and rolled back, each after a preview', async () => {
  let operation = 'listBees'
  const host = await standIn((_request, response) =>
    sendJson(response, api({ [`GET /${operation}`]: { operationId: operation } })),
  )
  const tools = async () => (await gateway.api('GET', '/tools?family=hive')).tools.map(({ name }) => name)
  const user = await visit(gateway)
  await user.open('sources')
  await user.press('Add a source')
  await user.fill({ URL: `${host.url}/hive.json` })
  await user.press('Preview')
  await user.press('Import')
  await user.sees('Read from')
  const [{ revision }] = (await gateway.api('GET', '/history')).revisions

  operation = 'listWasps'
  await user.press('Refresh hive')
  await user.sees('hive_list_bees the tool is gone')
  expect(await tools()).toEqual(['hive_list_bees'])
  await user.press('Refresh')
  await expect.poll(tools).toEqual(['hive_list_wasps'])

  await user.open('history')
  await user.press(`Roll back to revision ${revision}`)
  await user.sees('hive_list_wasps the tool is gone')
  await user.press('Roll back')
  await user.sees(`roll back to ${revision}`)
  expect(await tools()).toEqual(['hive_list_bees'])
})

test('an MCP server that wants a credential says so, and gives its tools once it has one', async () => {
  const host = await standIn(async (request, response) => {
    if (request.headers.authorization !== 'Bearer let-me-in') return sendJson(response, {}, 401)
    if (request.method !== 'POST') return sendJson(response, {}, 405)
    const server = new Server({ name: 'bell', version: '1' }, { capabilities: { tools: {} } })
    const inputSchema = { type: 'object', properties: { times: { type: 'integer' } } }
    server.setRequestHandler(ListToolsRequestSchema, () => ({ tools: [{ name: 'ringBell', inputSchema }] }))
    server.setRequestHandler(CallToolRequestSchema, ({ params }) => ({
      content: [{ type: 'text', text: 'dong '.repeat(params.arguments.times) }],
    }))
    const transport = new StreamableHTTPServerTransport({ enableJsonResponse: true })
    await server.connect(transport)
    await transport.handleRequest(response.req, response, JSON.parse(request.body))
  })
  const user = await visit(gateway)
  await user.open('sources')
  await user.press('Add a source')
  await user.press('MCP server')
  await user.fill({ URL: `${host.url}/mcp`, Name: 'tower' })
  await user.press('Preview')
  await user.press('Import')
  await user.sees('Needs a credential')
  await user.open('tools?source=tower')
  await user.sees('401')

  await user.open('sources/tower')
  await user.press('Set a credential for tower')
  await user.fill({ Secret: 'let-me-in' })
  await user.press('Store')
  await user.sees('1 tool')
  await expect.poll(async () => (await gateway.api('GET', '/tools/tower_ring_bell')).httpStatus).toBe(200)
  await user.open('tools/tower_ring_bell')
  await user.fill({ 'times integer': '2' })
  await user.press('Call…')
  await user.press('Send the call')
  await user.sees('dong dong')
  await user.sees('"name": "ringBell"')
})

test('a saved view is made, edited without loss, and removed', async () => {
  const saved = async () => (await gateway.api('GET', '/views')).views
  const user = await visit(gateway)
  await user.open('views')
  await user.sees('There are no saved views yet')
  await user.press('Create a view')
  await user.fill({
    Name: 'picking',
    Families: 'orchard/trees, harbour,',
    'Leave out': '*_fell_*',
    'Pinned tools': 'orchard_list_trees',
  })
  await user.field('Mode').selectOption('agent')
  await user.press('Save')
  await user.sees('4 tools, ')

  await user.press('Edit picking')
  await user.field('Only tools that change nothing').check()
  await user.press('Save')
  await user.sees('2 read-only tools')
  expect(await saved()).toMatchObject([
    {
      families: ['harbour'],
      groups: ['orchard/trees'],
      exclude: ['*_fell_*'],
      pinned: ['orchard_list_trees'],
      mode: 'agent',
    },
  ])
  await user.press('Remove picking')
  await user.press('Remove')
  await expect.poll(saved).toEqual([])
})

test('activity charts the calls, pages through the log, and the doctor reports', async () => {
  const { key } = await gateway.api('POST', '/keys', { name: 'busy' })
  const user = await visit(gateway)
  await user.open('activity?key=busy')
  await user.sees('No calls in this time')
  for (const page of [...Array(29).fill(1), 'two'])
    await gateway.mcp('/mcp', { key }).call('orchard_list_trees', { page })
  await expect.poll(async () => (await gateway.api('GET', '/calls?key=busy')).calls.length).toBe(30)

  await user.press('Reload')
  await expect.poll(user.text).toMatch(/Calls\s+30\s+Errors\s+1\s+Error rate\s+3\.3%/)
  await user.page.getByRole('img', { name: 'The most were 1 error' }).waitFor()
  expect(await user.page.getByRole('table', { name: 'Busiest' }).innerText()).toMatch(
    /orchard_list_trees\s+30\s+1/,
  )
  const rows = () => user.page.getByRole('table', { name: 'Call log' }).locator('tbody tr').count()
  const firstPage = await rows()
  await user.page.getByRole('link', { name: 'Older' }).click()
  await expect.poll(rows).toBe(30 - firstPage)
  await user.field('Outcome').selectOption('Invalid arguments')
  await expect.poll(rows).toBe(1)

  await user.open('doctor')
  await user.sees('It has no operations, so it gives no tools.')
})
