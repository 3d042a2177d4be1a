// A long run of mixed requests, with clients that leave midway. Any other failure ends the benchmark.
import assert from 'node:assert/strict'
import { setTimeout as sleep } from 'node:timers/promises'
import { fileURLToPath } from 'node:url'
import { COLLECTIONS } from '../collections.js'
import { toolprism } from '../command.js'
import { importCatalog } from './catalogs.js'
import { Client, LEGACY } from './client.js'
import { figure, megabytes, table, target } from './report.js'
import { load } from './rounds.js'
import { startOurs } from './servers.js'
import { calling, listing, listingFamilies, QUERIES, search } from './work.js'

const STDIO_SERVER = fileURLToPath(
  import.meta.resolve('@modelcontextprotocol/server-everything/dist/index.js'),
)
const STAGES = 10
const WARM_UP_STAGES = 2
const MAX_DRAIN_MS = 15_000

export async function soak(run) {
  for (const name of ['standard', ...run.collections.slice(1)]) await soakOn(run, COLLECTIONS[name])
}

async function soakOn(run, { files }) {
  const catalog = await importCatalog(run, files())
  await toolprism(catalog.data, ['import', '--name', 'stdio', '--', process.execPath, STDIO_SERVER])
  const server = await startOurs(catalog, ['--mcp-idle', '5s'])
  const clients = [new Client(server), await new Client(server, LEGACY).initialize()]
  const tools = JSON.parse((await toolprism(catalog.data, ['tools', '--json'])).stdout).length
  const mix = (await Promise.all(clients.map((client) => mixFor(client, catalog.called, tools)))).flat()
  let sent = 0
  // A stride with no factor in common with the mix's length visits all of it, out of order.
  const next = () => mix[(sent++ * 37) % mix.length]()
  const stages = []
  for (let stage = 1; stage <= STAGES; stage++) {
    await load(next, 32, () => sent < (run.requests * stage) / STAGES)
    stages.push({ sent, ...(await server.usage({ collect: true })) })
  }
  await Promise.all(clients.map((client) => client.close()))
  const left = await drained(server)
  await server.stop()

  table(
    `${figure(sent)} mixed requests on ${figure(catalog.tools)} tools`,
    ['After', 'Resident memory, MB', 'Live memory, MB'],
    stages.map((stage) => [stage.sent, megabytes(stage.rss), megabytes(stage.live)]),
  )
  const [warm, last] = [stages[WARM_UP_STAGES - 1], stages.at(-1)]
  target('live memory, last against warm', last.live / warm.live, { most: 1.1 })
  target('resident memory, last against warm', last.rss / warm.rss, { most: 1.2 })
  const complaints = server.logText().match(/"level":"(warn|error)"/g) ?? []
  target('warnings and errors in the log', complaints.length, { most: 0, unit: '' })
  target('sockets and processes left', left, { most: 0, unit: '' })
}

/** A hundred requests, each kind as often as its share. */
async function mixFor(client, { name, family, group }, tools) {
  const call = calling(client, name)
  const agent = (tool, args) =>
    client.request('tools/call', { name: tool, arguments: args }, { path: '/mcp/agent' })
  const answers = (pattern, ask) => async () => assert.match((await ask()).content.at(-1).text, pattern)
  const leaving = (ask) => () =>
    ask({ signal: AbortSignal.timeout(10) }).catch((error) => assert.equal(error.name, 'TimeoutError'))
  const dropping = (method, params) => async () =>
    (await client.post(method, params)).body.on('error', () => {}).destroy()
  const isModern = client.revision !== LEGACY
  let turn = 0
  const shares = [
    [54, call],
    [4, answers(/hello/, () => agent('stdio_echo', { message: 'hello' }))],
    [8, () => search(client, QUERIES[turn++ % QUERIES.length])],
    [6, answers(/inputSchema/, () => agent('get_tool', { name }))],
    [
      6,
      answers(/"\/repos\/a\/b"/, () =>
        agent('call_tool', { name, arguments: { owner: 'a', repo: 'b' }, select: 'path' }),
      ),
    ],
    [1, answers(/read_result/, () => agent(name, { owner: 'large', repo: 'b' }))],
    [3, answers(/repo/, () => agent(name, { owner: 'a' }))],
    [2, answers(new RegExp(name), () => agent('call_tool', { name: `${name}x` }))],
    [1, await listing(client)],
    [5, await listing(client, { path: `/mcp/family/${family}/${group}` })],
    [2, await listingFamilies(client, tools)],
    [2, async () => assert((await client.request(isModern ? 'server/discover' : 'ping')) !== undefined)],
    [4, leaving((options) => call('slow', options))],
    [1, dropping('tools/list', {})],
    [
      1,
      isModern
        ? dropping('subscriptions/listen', { notifications: { toolsListChanged: true } })
        : () => client.leaveStream(),
    ],
  ]
  return shares.flatMap(([share, work]) => Array(share).fill(work))
}

/** What stays open once the clients have gone and idle connections have had time to close. */
async function drained(server) {
  for (let waited = 0; ; waited += 500) {
    const { sockets, processes } = await server.usage()
    if (sockets + processes === 0 || waited >= MAX_DRAIN_MS) return sockets + processes
    await sleep(500)
  }
}
