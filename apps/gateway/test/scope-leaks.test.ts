/**
 * What is out of scope leaks nowhere. A limited key must get the very answers that an unlimited key gets from
 * a twin gateway whose catalog has only the permitted tools.
 */
import { withoutEmptyLists } from '@toolprism/catalog'
import fc from 'fast-check'
import { beforeAll, expect, test } from 'vitest'
import { manyOperations } from './harness/documents.ts'
import { newKey } from './harness/hosting.ts'
import { messagesOf } from './harness/rpc.ts'
import { sandbox } from './harness/sandbox.ts'
import * as scopes from './harness/scopes.ts'
import { sendJson, standIn } from './harness/stand-in.ts'

const { FAMILIES, TOOLS, anyFamily, anyGroup, anyTool, perhapsMistyped, permitted } = scopes
const RUNS = Number(process.env.TOOLPRISM_TEST_RUNS ?? 20)
let upstream
let whole
let twin
let keys = 0

async function startGateway() {
  const box = sandbox()
  const files = FAMILIES.map((family) => box.write(`${family}.json`, scopes.documentOf(family)))
  await box.ok(['import', ...files, '--base-url', upstream.url])
  const rates = ['--discovery-rate', '100000/min', '--call-rate', '100000/min']
  const server = await box.serve([...rates, '--no-learning', '--no-result-links', '--log-level', 'warn'])
  for (const family of FAMILIES)
    await server.api('PATCH', `/families/${family}`, { aliases: [scopes.aliasOf(family)] })
  return { ...server, clock: box.clock }
}

beforeAll(async () => {
  upstream = await standIn(({ query }, response) =>
    sendJson(response, query.length ? Array(9000).fill('long') : {}),
  )
  ;[whole, twin] = await Promise.all([startGateway(), startGateway()])
})

const place = perhapsMistyped(fc.oneof(anyFamily, anyGroup))
const toolName = perhapsMistyped(anyTool.map(({ name }) => name))
const word = anyTool.chain((tool) =>
  fc.constantFrom(tool.word, tool.name, tool.group, tool.family, scopes.aliasOf(tool.family)),
)
const query = fc.array(perhapsMistyped(word), { maxLength: 2 }).map((words) => words.join(' '))
const path = fc.oneof(
  fc.constantFrom('/mcp', '/mcp/agent', '/mcp/progressive'),
  fc.constantFrom('/mcp/view/granted', '/mcp/view/other'),
  place.map((name) => `/mcp/family/${name}`),
)
const parameters = fc.oneof(
  fc.constant(''),
  fc.constantFrom('list', 'agent', 'progressive').map((mode) => `?mode=${mode}`),
  place.map((name) => `?family=${name}`),
)
const anyVisit = fc.record({
  ...{ path, parameters, query, toolName, place, tool: anyTool },
  revision: fc.constantFrom('2026-07-28', '2025-11-25'),
  narrows: fc.boolean(),
})

/** Everything that one key can learn on one route. */
async function transcript(
  server,
  key,
  { path, parameters, revision, query, toolName, place, tool, narrows },
) {
  const client = server.mcp(path + parameters, { key, revision })
  const call = (name, given = {}) => client.request('tools/call', { name, arguments: given })
  const get = async (route) => {
    const response = await server.get(route, key)
    return { status: response.status, body: await response.json() }
  }
  const search = async () => {
    const given = { query, limit: 25, ...(narrows && { family: place }) }
    const response = await client.post('tools/call', { name: 'search_tools', arguments: given })
    // A progressive search holds its answer until the client has listed again.
    const listed = await client.request('tools/list')
    return { listed, answer: await server.clock.advanceUntil(messagesOf(response)) }
  }
  const cursor = Buffer.from(`after:${tool.name}`).toString('base64url')
  const seen = {
    opening: await (revision.startsWith('2025') ? client.initialize() : client.request('server/discover')),
    list: await client.request('tools/list'),
    laterPage: await client.request('tools/list', { cursor }),
    search: await search(),
    definition: await call('get_tool', { name: toolName }),
    call: await call(toolName),
    callByName: await call('call_tool', { name: toolName }),
    families: await get('/mcp/family/'),
    family: await get(`/mcp/family/?family=${place}`),
    console: await Promise.all(
      [
        'choices',
        'families',
        `families/${tool.family}`,
        `view?view=${path}`,
        `tools?view=${path}`,
        `tools/${toolName}`,
      ].map((page) => get(`/console/api/${page}`)),
    ),
  }
  return JSON.parse(JSON.stringify(seen).replaceAll(server.url, ''), unranked)
}

/** How rare a word is, and so the order of results, is judged over the whole catalog. */
function unranked(name, value) {
  if (name === 'text' && value.startsWith('{"results"')) return JSON.parse(value, unranked)
  if (!['results', 'tools', 'families'].includes(name) || !Array.isArray(value)) return value
  return value.toSorted((a, b) => (a.name ?? a).localeCompare(b.name ?? b))
}

/** Makes the limited key, and leaves the twin only what that key may know of. */
async function arrange(grants, views) {
  const allowed = permitted(grants, grants.view ? permitted(views.granted) : TOOLS)
  const hidden = TOOLS.filter((tool) => !allowed.includes(tool))
  for (const family of FAMILIES)
    await twin.api('PATCH', `/sources/${family}`, { exclude: hidden.map(({ name }) => name) })
  for (const [name, generated] of Object.entries(views)) {
    const view = withoutEmptyLists(generated)
    const [all, own] = [permitted(view), permitted(view, allowed)]
    const instructions = `Use ${all.map((tool) => tool.word)}`
    await whole.api('PUT', `/views/${name}`, {
      ...view,
      pinned: all.filter((t) => view.pinned?.includes(t.name)).map((t) => t.name),
      instructions,
    })
    await twin.api('DELETE', `/views/${name}`)
    const pinned = own.filter((t) => view.pinned?.includes(t.name)).map((t) => t.name)
    if (own.length === all.length) await twin.api('PUT', `/views/${name}`, { ...view, pinned, instructions })
    else if (own.length > 0) await twin.api('PUT', `/views/${name}`, { ...view, pinned })
  }
  return { allowed, hidden, key: await newKey(whole, `key ${keys++}`, grants) }
}

const anyViews = fc.record({ granted: scopes.anyView, other: scopes.anyView })

test('a limited key cannot tell the catalog from one that has only its tools', {
  timeout: RUNS * 10_000,
}, async () => {
  const [writer, reader] = [await newKey(twin, 'writer'), await newKey(twin, 'reader', { readOnly: true })]
  const statuses = new Set()
  const visits = fc.array(anyVisit, { minLength: 4, maxLength: 4 })
  const property = fc.asyncProperty(scopes.anyGrants, anyViews, visits, async (grants, views, planned) => {
    const { allowed, hidden, key } = await arrange(grants, views)
    // A key may know that it is read-only.
    const unlimited = grants.readOnly || (grants.view && views.granted.readOnly) ? reader : writer
    const names = allowed.map(({ name }) => name).sort()
    expect(await whole.mcp('/mcp', { key }).names()).toEqual(
      names.length > 0 ? [...names, 'read_result'] : [],
    )
    // An admin goes first, to fill every cache with the whole catalog.
    await Promise.all(planned.map((visit) => transcript(whole, whole.key, visit)))
    upstream.requests.length = 0
    const compare = async (visit) => {
      const [seen, due] = await Promise.all([
        transcript(whole, key, visit),
        transcript(twin, unlimited, visit),
      ])
      expect(seen).toEqual(due)
      // An answer repeats the caller's own query, as a word that no result has.
      const words = hidden.map(({ word }) => word).filter((word) => word !== visit.query)
      const traces = words.filter((word) => JSON.stringify(seen).includes(word))
      expect(traces).toEqual([])
      statuses.add(`${seen.list.status} ${'result' in seen.call}`)
    }
    await Promise.all(planned.map(compare))
    expect(upstream.requests.filter(({ path }) => hidden.some(({ word }) => path === `/${word}`))).toEqual([])
  })
  await fc.assert(property, { seed: 7, numRuns: RUNS, endOnFailure: true })
  // The runs met calls that were made, calls that were refused, and routes that were not there.
  expect([...statuses]).toEqual(expect.arrayContaining(['200 true', '200 false', '404 false']))
})

test('a stored result is read only by its key, and only where its tool is in scope', async () => {
  const outcomes = new Set()
  const property = fc.asyncProperty(scopes.anyGrants, anyViews, anyTool, async (grants, views, tool) => {
    const { allowed, key } = await arrange(
      { ...grants, families: grants.families && [...grants.families, tool.family] },
      views,
    )
    const read = async (path, id) =>
      await whole
        .mcp(`${path}?mode=agent`, { key })
        .request('tools/call', { name: 'read_result', arguments: { id, select: '[0]' } })
    const store = async (as) =>
      /"id":"(\w+)"/.exec(
        (await whole.mcp('/mcp/agent', { key: as }).call(tool.name, { [tool.word]: 'all' })).text,
      )[1]
    expect(await read('/mcp', await store(whole.key))).toEqual(await read('/mcp', 'unknown'))
    if (!allowed.includes(tool)) return
    const id = await store(key)
    const isInView = permitted(views.other).includes(tool)
    const answer = await read('/mcp/view/other', id)
    if (isInView) expect(answer.result.content[0].text).toContain('long')
    else expect(answer).toEqual(await read('/mcp/view/other', 'unknown'))
    outcomes.add(isInView)
  })
  await fc.assert(property, { seed: 7, numRuns: RUNS, endOnFailure: true })
  expect(outcomes.size).toBe(2)
})

test("another key's session is unknown, and its cursor gives only one's own tools", async () => {
  const settings = { baseUrl: upstream.url }
  await whole.api('POST', '/sources', { name: 'bale', document: manyOperations(1100), settings })
  const key = await newKey(whole, 'borrower', { families: ['cobalt'] })
  const [lender, borrower] = [whole.key, key].map((as) =>
    whole.mcp('/mcp', { key: as, revision: '2025-11-25' }),
  )
  await lender.initialize()
  const { nextCursor: cursor } = (await lender.request('tools/list')).result
  expect((await lender.request('tools/list', { cursor })).result.tools.length).toBeGreaterThan(100)
  const { tools } = (await borrower.request('tools/list', { cursor })).result
  expect(tools.map(({ name }) => name)).toEqual(
    permitted({ families: ['cobalt'] })
      .map(({ name }) => name)
      .sort(),
  )
  borrower.session = lender.session
  expect((await borrower.request('tools/list')).status).toBe(404)
})
