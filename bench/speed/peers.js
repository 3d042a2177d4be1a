// Calls and pages beside the floor and the peers. All serve GitHub's current document.
import assert from 'node:assert/strict'
import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { installed } from '../packages.js'
import { applyRules, importCatalog, storeCredential } from './catalogs.js'
import { Client, LEGACY, MODERN } from './client.js'
import { table, target } from './report.js'
import { inRounds, WARM_UP_CALLS } from './rounds.js'
import { startFastMcp, startFloor, startOurs, startPeer } from './servers.js'
import { calling, indented, listing } from './work.js'

/** Pages come after the calls, so each server's code for HTTP is warm already. */
const WARM_UP_PAGES = 10_000
/** The peer's pages are slow, and its work for each of a thousand tools warms up in fewer requests. */
const PEER_WARM_UP_PAGES = 1000

/** A team's rules. The measured call is allowed by the second-to-last one, for its arguments. */
const rulesFor = ({ source }) => [
  { who: ['group:contractors'], tools: [`${source}/orgs`, `${source}/teams`], effect: 'deny' },
  { who: ['group:admins'], tools: [source], effect: 'allow' },
  { who: ['ci'], tools: [`${source}/actions`, `${source}/checks`], effect: 'allow' },
  { who: ['ci'], effect: 'deny' },
  { tools: ['DELETE /orgs/*'], effect: 'deny' },
  { tools: ['*_secret*'], effect: 'ask' },
  { tools: [`${source}/repos`], when: { repo: ['payroll', '*-private', 'security-*'] }, effect: 'deny' },
  { tools: [`${source}/pulls`], when: { base: ['main', 'release-*'] }, effect: 'ask' },
  { tools: [`${source}/repos`], when: { owner: 'octo', repo: 'infra-*' }, effect: 'ask' },
  { tools: ['PUT *', 'PATCH *', 'DELETE *'], effect: 'ask' },
  { tools: [source], when: { owner: ['octo', 'octo-labs'], repo: ['repo-*', 'docs'] }, effect: 'allow' },
  { tools: [`${source}/repos`], when: { owner: '*' }, effect: 'deny' },
]

export async function comparePeers(run) {
  const document = join(installed('@octokit/openapi@24.0.0'), 'generated/api.github.com.json')
  const [modern, legacy] = await gatewayWithRules(run, document)
  const [withCredential] = await gatewayWithRules(run, document, storeCredential)
  const floor = await floorFor(run, modern)
  const peer = await nodePeer(run, document)
  const fastMcp = await pythonPeer(run, document)

  await compareCalls(run, { floor, peers: [peer, fastMcp], ours: [modern, legacy], withCredential })
  await comparePagesInTurn(run, [floor, peer, modern, legacy])
  await comparePagesAtOnce(run, [floor, modern, legacy])

  const all = [floor, peer, fastMcp, modern, legacy, withCredential]
  await Promise.all(all.map(({ client }) => client.close()))
  await Promise.all([...new Set(all.map(({ server }) => server))].map((server) => server.stop()))
}

/** One server, as a contender for each era of the protocol. */
async function gatewayWithRules(run, document, prepare = () => {}) {
  const catalog = await importCatalog(run, [document])
  const rules = rulesFor(catalog.called)
  await applyRules(catalog, rules)
  prepare(catalog)
  const server = await startOurs(catalog)
  const tool = catalog.called.name
  const clients = [new Client(server), await new Client(server, LEGACY).initialize()]
  await assert.rejects(calling(clients[0], tool)('stranger'), new RegExp(`denied by rule ${rules.length}`))
  return clients.map((client) => ({ name: `Toolprism, ${client.revision}`, server, client, tool }))
}

async function floorFor({ folder, upstream }, { client, tool }) {
  const pageFile = join(folder, 'page.json')
  const { tools } = await client.request('tools/list')
  assert.equal(tools.length, 1000, 'the rules must leave a full page')
  writeFileSync(pageFile, JSON.stringify(tools))
  const server = await startFloor(folder, upstream, pageFile)
  return { name: 'Floor', server, client: new Client(server), tool }
}

async function nodePeer({ folder, upstream }, document) {
  const server = await startPeer(folder, upstream, document)
  const client = await new Client(server, LEGACY).initialize()
  await client.request('tools/list')
  // The peer sends the stream's headers only with its first result.
  client.listen()
  const warmUpPages = PEER_WARM_UP_PAGES
  return { name: 'openapi-mcp-server', server, client, tool: 'repos-get', format: indented, warmUpPages }
}

async function pythonPeer({ folder, upstream }, document) {
  const script = new URL('fastmcp-openapi.py', import.meta.url)
  const server = await startFastMcp(script, [upstream, document], join(folder, 'fastmcp-log'))
  return { name: 'FastMCP', server, client: new Client(server, MODERN), tool: 'reposget', warmUpCalls: 0 }
}

async function compareCalls(run, { floor, peers, ours, withCredential }) {
  const contenders = [floor, ...peers, ...ours, { ...withCredential, name: 'Toolprism, with a credential' }]
  const runners = contenders.map((one) => ({
    ...one,
    work: calling(one.client, one.tool, one.format),
    warmUpRequests: one.warmUpCalls ?? WARM_UP_CALLS,
  }))
  const results = await inRounds(runners, { ...run, atOnce: 32 })
  const resultOf = ({ client }) => results.find((result) => result.client === client)
  const againstFloor = ({ cpuMs }) => cpuMs / resultOf(floor).cpuMs
  table(
    'A call with a 15 KB reply, 32 at once',
    ['', 'CPU, ms', 'Against the floor', 'Calls a second'],
    results.map((one) => [one.name, one.cpuMs, againstFloor(one), one.perSecond]),
  )
  const fastest = Math.max(...peers.map((peer) => resultOf(peer).perSecond))
  for (const one of ours.map(resultOf)) {
    target(`${one.name}, CPU against the floor`, againstFloor(one), { most: 1.7 })
    target(`${one.name}, calls a second against the faster peer`, one.perSecond / fastest, { least: 1.5 })
  }
}

async function listInRounds(contenders, run) {
  const runners = contenders.map(async (one) => ({
    ...one,
    work: await listing(one.client),
    warmUpRequests: one.warmUpPages ?? WARM_UP_PAGES,
  }))
  return inRounds(await Promise.all(runners), run)
}

async function comparePagesInTurn(run, contenders) {
  const results = await listInRounds(contenders, { ...run, atOnce: 1 })
  const pace = ({ work, perSecond }) => work.count * perSecond
  table(
    'A page of tools, one at a time',
    ['', 'Tools', 'KB', 'CPU, ms', 'Time per tool, µs'],
    results.map((one) => [one.name, one.work.count, one.work.bytes / 1000, one.cpuMs, 1e6 / pace(one)]),
  )
  const [floor, peer, ...ours] = results
  for (const one of ours) {
    target(`${one.name}, CPU against the floor`, one.cpuMs / floor.cpuMs, { most: 2 })
    target(`${one.name}, speed per tool against the peer`, pace(one) / pace(peer), { least: 10 })
  }
}

async function comparePagesAtOnce(run, contenders) {
  const results = await listInRounds(contenders, { ...run, atOnce: 16 })
  const rows = results.map(({ name, cpuMs, perSecond }) => [name, cpuMs, perSecond])
  table('A page of tools, 16 at once', ['', 'CPU, ms', 'Pages a second'], rows)
  const [floor, ...ours] = results
  for (const { name, cpuMs } of ours)
    target(`${name}, CPU against the floor`, cpuMs / floor.cpuMs, { most: 1.4 })
}
