/** Every endpoint is called with real data. The harness checks each response against the OpenAPI document. */
import { expect, test } from 'vitest'
import { checkResponse, operationAt } from './harness/api-contract.ts'
import { askingGateway, idIn } from './harness/approvals.ts'
import { startCompany } from './harness/company.ts'
import { connectingGateway } from './harness/connecting.ts'
import { contentGateway } from './harness/content-gateway.ts'
import { api, HARBOUR } from './harness/documents.ts'
import { eventually, newKey, twoSources } from './harness/hosting.ts'
import { FIRST_TOOLS, READS, releasedServer, tool } from './harness/releases.ts'
import { oauthClient } from './harness/sign-in.ts'

const exercised = new Set()

/** Makes requests that must succeed. `filled` names a list that must have entries, since an empty one proves little. */
function requestsTo(server) {
  return async (route, body = undefined, filled = undefined) => {
    const [method, path] = route.split(' ')
    const answer = await server.api(method, path, body)
    expect(answer.httpStatus, `${route}: ${answer.error?.message}`).toBe(200)
    if (filled) expect(answer[filled], route).not.toHaveLength(0)
    exercised.add((await operationAt(method, path)).operationId)
    return answer
  }
}

const listsAt = (server) => (path, field) => requestsTo(server)(`GET ${path}`, undefined, field)

test('sources, credentials and the catalog', async () => {
  const { box, upstream } = await twoSources()
  const server = await box.serve()
  const [request, list] = [requestsTo(server), listsAt(server)]
  const settings = { baseUrl: upstream.url, timeout: '5s', headers: { 'x-locale': 'en' } }
  await request('POST /sources', { name: 'dock', document: HARBOUR, settings, dryRun: true }, 'changes')
  await request('POST /sources', { name: 'dock', document: HARBOUR, settings }, 'sources')
  await request('POST /sources', { name: 'dock', document: api({ 'GET /a': { operationId: 'a' } }) })
  await request('POST /starter', {}, 'sources')
  await request('PATCH /sources/dock', { rate: '10/s', timeout: null }, 'sources')
  await request('PUT /sources/dock/secret', { secret: 'dock-token', scheme: 'bearer' })
  await request('POST /sources/dock/secret/confirm', {}, 'origins')
  await list('/secrets', 'secrets')
  await list('/sources', 'sources')
  await request('DELETE /sources/dock/secret')
  await request('DELETE /sources/dock', undefined, 'changes')
  await request('POST /rollback', {}, 'changes')
  await list('/history', 'revisions')
  await request('GET /export')
  const file = JSON.stringify({ views: { few: { families: ['orchard'] } }, keys: { ci: { view: 'few' } } })
  await request('POST /apply', { file }, 'keys')
})

test('tools, views and logs', async () => {
  const { box } = await twoSources()
  const server = await box.serve(['--log-arguments'])
  const [request, list] = [requestsTo(server), listsAt(server)]
  await list('/families', 'families')
  await request('PATCH /families/orchard', { aliases: ['garden'] }, 'aliases')
  await list('/tools', 'tools')
  await request('GET /tools/orchard_plant_tree')
  await request('PATCH /tools/orchard_plant_tree', { keywords: ['sow'], mark: 'harmless' }, 'keywords')
  await request('POST /tools/harbour_list_boats/call', {}, 'content')
  await request('POST /scripts/run', { code: 'return 1' }, 'content')
  await list('/search?query=plant+zebra', 'results')
  await list('/search?query=', 'families')
  const { findings } = await list('/doctor', 'findings')
  await request(`PATCH /doctor/findings/${findings[0].id}`, { dismissed: true })
  await request(
    'POST /doctor/score',
    { queries: [{ query: 'boats', relevant: 'orchard_plant_tree' }] },
    'misses',
  )

  await request('PUT /views/few', { families: ['orchard'], mode: 'agent', pinned: ['orchard_plant_tree'] })
  await request('PATCH /views/few', { instructions: 'Be kind.' })
  await list('/views', 'views')
  await request('POST /scope', { families: ['orchard'] }, 'listed')
  await request('GET /connect?client=claude-code&view=few')
  await request('DELETE /views/few')

  const agent = server.mcp('/mcp/agent')
  await agent.call('search_tools', { query: 'show the boats in the port' })
  await agent.call('call_tool', { name: 'harbour_list_boats' })
  await eventually(async () => (await request('GET /learned')).lessons).not.toHaveLength(0)
  await request('DELETE /learned')
  await list('/usage', 'usage')
  await list('/usage/series', 'points')
  for (const log of ['calls', 'changes']) {
    await list(`/${log}`, log)
    const response = await server.get(`/api/${log}/export`)
    const lines = (await response.text()).trim().split('\n')
    await checkResponse(
      'GET',
      `/${log}/export`,
      response.status,
      lines.map((line) => JSON.parse(line)),
    )
    exercised.add((await operationAt('GET', `/${log}/export`)).operationId)
  }
})

test('reviews and the log of a source', async () => {
  const { box, release, importing } = await releasedServer()
  await box.ok(importing('--review'))
  const server = await box.serve()
  const request = requestsTo(server)
  for (const verdict of ['reject', 'accept']) {
    release({ tools: [...FIRST_TOOLS, tool(`to_${verdict}`, READS)] })
    await request('POST /sources/files/refresh', {}, 'waiting')
    const { waiting } = await request('GET /sources/files/review')
    await request(`POST /sources/files/review/${verdict}`, { id: waiting.id })
  }
  await request('POST /tools/files_hello/call', { arguments: { stderr: ['hello\n'] } })
  await eventually(async () => (await request('GET /sources/files/log')).lines).not.toHaveLength(0)
})

test('prompts and resources', async () => {
  const { gateway } = await contentGateway()
  const [request, list] = [requestsTo(gateway), listsAt(gateway)]
  await list('/prompts', 'prompts')
  await request('POST /prompts/notes_sum_up/get', { arguments: { topic: 'a' } }, 'messages')
  const { resources } = await list('/resources', 'resourceTemplates')
  await request('POST /resources/read', { uri: resources[0].uri }, 'contents')
})

test('connections', async () => {
  const { server } = await connectingGateway()
  const request = requestsTo(server)
  await listsAt(server)('/connections', 'connections')
  await request('PUT /sources/shop/client', { clientId: 'mine', clientSecret: 'its-secret' })
  await request('POST /sources/shop/connection', {})
  await request('DELETE /sources/desk/connection')
})

test('keys, grants and people', async () => {
  const [{ box }, company] = [await twoSources(), await startCompany()]
  const server = await company.serve(box, ['--sign-in'])
  const [request, list] = [requestsTo(server), listsAt(server)]
  await request('POST /keys', { name: 'ci', families: ['orchard'], rate: '5/s', expires: '1d' })
  await request('PATCH /keys/ci', { readOnly: true })
  await request('DELETE /keys/ci')
  await list('/keys', 'keys')
  await (await oauthClient(server.url)).signIn(await newKey(server, 'member'))
  const { grants } = await list('/grants', 'grants')
  await request(`DELETE /grants/${grants[0].id}`)
  await company.signInToConsole(server, 'ben')
  await list('/people', 'people')
  await request('DELETE /people/oidc:ben')
  await request('POST /people/oidc:ben/allow', {})
})

test('rules and approvals', async () => {
  const { server, fell } = await askingGateway()
  const [request, list] = [requestsTo(server), listsAt(server)]
  const [first, second] = [idIn(await fell('1')), idIn(await fell('2'))]
  await list('/approvals', 'approvals')
  await request(`GET /approvals/${first}`)
  await request(`POST /approvals/${first}/approve`, {})
  await request(`POST /approvals/${second}/deny`, { reason: 'It is healthy.' })
  await request('POST /rules', { effect: 'deny', who: ['nobody'], when: { id: ['1', '2'] } }, 'ruleWarnings')
  await list('/rules', 'rules')
  await request('POST /rules/check', { tool: 'grove_fell', arguments: { id: '3' } })
  await request('PUT /rules/2', { effect: 'ask', approver: 'admin' }, 'rules')
  await request('POST /rules/2/move', { position: 1 }, 'rules')
  const { preview } = await request('DELETE /rules/1?dryRun=true')
  expect((await server.api('DELETE', `/rules/2?preview=${preview}`)).httpStatus).toBe(409)
  await request(`DELETE /rules/1?preview=${preview}`, undefined, 'rules')
})

test('the tests above have called every operation of the published document', async () => {
  const server = await (await twoSources()).box.serve()
  const { paths } = await server.api('GET', '/openapi.json')
  const published = Object.values(paths).flatMap(Object.values)
  expect(published.map(({ operationId }) => operationId).filter((id) => !exercised.has(id))).toEqual([])
})

test.each([
  ['an undocumented field', 200, { revoked: 'ci', at: 1 }, 'additional properties'],
  ['a missing field', 200, {}, "required property 'revoked'"],
  ['a wrong type', 200, { revoked: 1 }, 'must be string'],
  ['an unknown error code', 400, { error: { code: 'odd', message: '' } }, 'allowed values'],
])('the check notices %s', async (_, status, body, problem) => {
  await expect(checkResponse('DELETE', '/keys/ci', status, body)).rejects.toThrow(problem)
})
