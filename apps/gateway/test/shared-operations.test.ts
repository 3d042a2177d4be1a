/** The command line, `/api` and the console reach the same operations, so they must agree. */
import { beforeAll, expect, test } from 'vitest'
import { newKey, twoSources } from './harness/hosting.ts'

let box
let server

async function consoleApi(path, body = undefined, key = server.key) {
  const request = {
    method: body ? 'POST' : 'GET',
    headers: { authorization: `Bearer ${key}` },
    body: JSON.stringify(body),
  }
  const response = await fetch(`${server.url}/console/api${path}`, request)
  return { ...(await response.json()), httpStatus: response.status }
}

beforeAll(async () => {
  ;({ box } = await twoSources({ TOOLPRISM_MAX_QUERY: '30' }))
  server = await box.serve()
})

test('search gives the same results everywhere, within the same limit', async () => {
  const { results } = await server.mcp('/mcp/agent').json('search_tools', { query: 'tree' })
  expect(results).toHaveLength(3)
  expect((await box.json(['search', 'tree'])).results).toEqual(results)
  expect((await server.api('GET', '/search?query=tree')).results).toEqual(results)
  expect((await server.api('GET', '/search?query=tree&offset=1')).results).toEqual(results.slice(1))
  expect((await consoleApi('/search?query=tree')).results).toMatchObject(results)

  const long = 'x'.repeat(31)
  const refusal = { httpStatus: 413, error: { message: expect.stringContaining('--max-query') } }
  expect(await server.api('GET', `/search?query=${long}`)).toMatchObject(refusal)
  expect(await consoleApi(`/search?query=${long}`)).toMatchObject(refusal)
  expect(await box.run(['search', long])).toMatchObject({ code: 1, stderr: refusal.error.message })
})

test('show gives the same definition everywhere', async () => {
  const name = 'orchard_plant_tree'
  const definition = await server.mcp('/mcp/agent').json('get_tool', { name })
  expect(definition.inputSchema.required).toEqual(['kind'])
  expect(await box.json(['show', name])).toEqual(definition)
  expect(await server.api('GET', `/tools/${name}`)).toMatchObject(definition)
  expect({ ...(await consoleApi(`/tools/${name}`)).listing, endpoint: 'POST /trees' }).toEqual(definition)
})

test.each([
  [{ kind: 'fig' }, '{"ok":true}'],
  [{ kind: 'oak' }, expect.stringContaining('fig')],
])('a call with %j gives the same result everywhere', async (given, text) => {
  const result = await box.run(['call', 'orchard_plant_tree', JSON.stringify(given), '--json'])
  const answer = JSON.parse(result.stdout)
  expect(answer.content).toEqual([{ type: 'text', text }])
  const path = '/tools/orchard_plant_tree/call'
  expect(await server.api('POST', path, { arguments: given })).toEqual({ ...answer, httpStatus: 200 })
  expect((await consoleApi(path, { arguments: given })).result).toEqual(answer)
})

test("connect gives the same setup everywhere, and in the console only the caller's own tools", async () => {
  const setup = await box.json(['connect', 'codex', '--mode', 'agent', '--url', server.url])
  expect(setup).toMatchObject({ url: `${server.url}/mcp/agent`, mode: 'agent', tools: 6, listed: 3 })
  expect(await server.api('GET', '/connect?client=codex&mode=agent')).toEqual({ ...setup, httpStatus: 200 })
  const { forecast, httpStatus, ...configuration } = await consoleApi('/connect?client=codex&view=/mcp/agent')
  expect({ ...configuration, ...forecast }).toEqual(setup)

  const key = await newKey(server, 'sailor', { families: ['harbour'] })
  expect((await consoleApi('/connect?client=codex&view=/mcp', undefined, key)).forecast.tools).toBe(2)
  expect(
    (await consoleApi('/connect?client=codex&view=/mcp/family/orchard', undefined, key)).httpStatus,
  ).toBe(404)
})
