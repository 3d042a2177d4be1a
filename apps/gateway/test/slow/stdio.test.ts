import { beforeAll, describe, expect, test } from 'vitest'
import { HARBOUR, manyOperations, ORCHARD } from '../harness/documents.ts'
import { eventually } from '../harness/hosting.ts'
import { sandbox } from '../harness/sandbox.ts'
import { AGENT_TOOLS, overStdio, overStdioInProcess, SDK_LINES } from '../harness/sdk-clients.ts'
import { standIn } from '../harness/stand-in.ts'

const box = sandbox()
const upstream = await standIn()
const CLIENT = { protocolVersion: '2025-11-25', capabilities: {}, clientInfo: { name: 'test', version: '1' } }

beforeAll(async () => {
  box.write('apis/orchard.json', ORCHARD)
  box.write('apis/bulk.json', manyOperations(1001))
  await box.ok(['import', 'apis', '--base-url', upstream.url])
  await box.ok([
    'view',
    'set',
    'grower',
    '--mode',
    'agent',
    '--pin',
    'orchard_plant_tree',
    '--instructions',
    'Dig.',
  ])
})

const CALL_OF_CRATES = [
  { method: 'initialize', params: CLIENT },
  { method: 'tools/call', params: { name: 'orchard_list_crates' } },
]
const linesOf = (requests) =>
  requests.map((request, id) => `${JSON.stringify({ jsonrpc: '2.0', id, ...request })}\n`).join('')

/** Pipes text through the command, as a shell would. Every line of its stdout must be a message. */
async function piped(args, input, from = box.built) {
  const { code, stdout, stderr } = await from.run(['stdio', ...args], { input })
  const messages = stdout
    .split('\n')
    .filter(Boolean)
    .map((line) => JSON.parse(line))
  return { code, stderr, answerTo: (id) => messages.find((message) => message.id === id) }
}

describe.each(SDK_LINES)('the official %s client', (line) => {
  test('reads every page, calls a tool, and hears of an import', async () => {
    const client = await overStdio(line, box, [])
    expect(await client.names()).toHaveLength(1006)
    expect(await client.json('orchard_list_trees')).toEqual({ ok: true })
    await box.ok(['import', box.write('harbour.json', HARBOUR)])
    await eventually(() => client.changes).toBe(1)
    expect(await client.names()).toContain('harbour_list_boats')
    await box.ok(['remove', 'harbour'])
  })

  test('gets agent mode where its profile says so', async () => {
    const gemini = await overStdioInProcess(line, box, [], { name: 'gemini-cli-mcp-client' })
    expect(await gemini.names()).toEqual(AGENT_TOOLS)
    expect(gemini.client.getInstructions()).toContain('call_tool')
  })

  test('gets a saved view', async () => {
    const grower = await overStdioInProcess(line, box, ['--view', 'grower'])
    expect(await grower.names()).toEqual([...AGENT_TOOLS, 'orchard_plant_tree'])
    expect(grower.client.getInstructions()).toMatch(/^Dig\./)
  })

  test('grows its list within one family in progressive mode', async () => {
    // The 2.x client falls back to the older revision here, and how it does that depends on its own transport.
    const start = line === '2.x' ? overStdio : overStdioInProcess
    const client = await start(line, box, ['--family', 'orchard', '--mode', 'progressive'], {
      name: 'pi',
      refreshes: true,
    })
    expect(await client.names()).toEqual(['search_tools', 'read_result'])
    await client.json('search_tools', { query: 'plant a tree', limit: 1 })
    expect([client.changes, client.refreshed]).toEqual([
      1,
      ['search_tools', 'read_result', 'orchard_plant_tree'],
    ])
    await expect(client.json('bulk_get_item_0000')).rejects.toMatchObject({ code: -32602 })
  })
})

test('piped requests are answered before it exits, past a line that is not JSON', async () => {
  upstream.handle = (_request, response) => setTimeout(() => response.end('late'), 2500)
  const { code, answerTo } = await piped(['--family', 'orchard/crates'], `oops\n${linesOf(CALL_OF_CRATES)}`)
  expect([code, answerTo(1)?.result.content]).toEqual([0, [{ type: 'text', text: 'late' }]])
})

test('a signal ends it while a call is running', async () => {
  upstream.handle = () => {}
  const sent = upstream.requests.length
  const { child, exited } = box.built.start(['stdio', '--timeout', '10min'])
  child.stdin.end(linesOf(CALL_OF_CRATES))
  await eventually(() => upstream.requests.length).toBe(sent + 1)
  child.kill('SIGTERM')
  expect(await exited).toBe(0)
})

test('a new data folder gets the starter catalog', async () => {
  const requests = [{ method: 'initialize', params: CLIENT }, { method: 'tools/list' }]
  const { answerTo } = await piped(['--family', 'weather'], linesOf(requests), sandbox())
  expect(answerTo(1).result.tools[0].name).toMatch(/^weather_/)
})

test('an unknown view ends it at once, with the cause', async () => {
  expect(await piped(['--family', 'orchid'], '')).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('Did you mean orchard'),
  })
})
