// Calls to an MCP source, beside the proxies that do only that. Clients reach all of them over HTTP.
import assert from 'node:assert/strict'
import { mkdtempSync } from 'node:fs'
import { join } from 'node:path'
import { fileURLToPath } from 'node:url'
import { toolprism } from '../command.js'
import { installed, installedForPython } from '../packages.js'
import { Client, LEGACY, MODERN } from './client.js'
import { table, target } from './report.js'
import { inRounds, WARM_UP_CALLS } from './rounds.js'
import { start, startCommand, startFastMcp, startOurs } from './servers.js'
import { replyTo } from './stand-in.js'

const SERVER = fileURLToPath(new URL('mcp-stand-in.js', import.meta.url))
const STDIO_FLOOR = fileURLToPath(new URL('stdio-floor.js', import.meta.url))
const COMMAND = [process.execPath, SERVER]
const FASTMCP_PROXY = new URL('fastmcp-proxy.py', import.meta.url)
const LOOPBACK_ONLY = new URL('loopback-only.js', import.meta.url).href
const SOURCE = 'bench'
const RESULTS = [
  { tool: 'small', title: 'a short result', textFor: (path) => path },
  { tool: 'large', title: 'a 15 KB result', textFor: replyTo },
]

/** By name, what starts each peer in front of the command. Each keeps one session, and logs only errors. */
const STDIO_PEERS = {
  'mcp-proxy (npm)': (log) => {
    const program = join(installed('mcp-proxy@6.11.8'), 'dist/bin/mcp-proxy.mjs')
    const flags = ['--host', '127.0.0.1', '--server', 'stream', '--no-eventStore', '--no-modern']
    return start(program, (port) => [...flags, '--port', port, '--', ...COMMAND], log)
  },
  'mcp-proxy (PyPI)': (log) => {
    const program = join(installedForPython('mcp-proxy==0.13.0'), 'mcp-proxy')
    const flags = ['--host', '127.0.0.1', '--log-level', 'ERROR']
    return startCommand(program, (port) => [...flags, '--port', port, '--', ...COMMAND], log)
  },
  supergateway: (log) => {
    const program = join(installed('supergateway@4.0.0'), 'dist/index.js')
    const command = COMMAND.map((word) => `'${word.replaceAll("'", "'\\''")}'`).join(' ')
    const flags = ['--outputTransport', 'streamableHttp', '--stateful', '--logLevel', 'none']
    const nodeFlags = ['--import', LOOPBACK_ONLY]
    return start(program, (port) => ['--stdio', command, ...flags, '--port', port], log, { nodeFlags })
  },
  FastMCP: (log) => startFastMcp(FASTMCP_PROXY, COMMAND, log),
}

export async function compareProxies(run) {
  const logOf = (name) => join(run.folder, `${name}.log`)
  const server = await start(SERVER, (port) => [port], logOf('server'))
  const alone = { name: 'The server alone, over HTTP', server, client: await legacyClient(server) }
  const url = `${server.origin}/mcp`

  const stdioPeers = []
  for (const [name, startPeer] of Object.entries(STDIO_PEERS))
    stdioPeers.push(await peer(name, startPeer(logOf(name))))
  const floor = await peer(
    'Floor',
    start(STDIO_FLOOR, (port) => [port, ...COMMAND], logOf('floor')),
  )
  await compare('stdio', [alone, floor], stdioPeers, await ours(run, ['--', ...COMMAND]), run)
  await stop([floor])

  // The other three serve HTTP only in front of a command.
  const httpPeers = [await peer('FastMCP', startFastMcp(FASTMCP_PROXY, [url], logOf('FastMCP')))]
  await compare('HTTP', [alone], httpPeers, await ours(run, ['--mcp', url]), run)
  await stop([alone])
}

const legacyClient = (server) => new Client(server, LEGACY).initialize()

async function peer(name, starting) {
  const server = await starting
  return { name, server, client: await legacyClient(server) }
}

/** One gateway, with a client of each protocol version. A write is logged before it is sent, and has no target. */
async function ours({ folder }, location) {
  const data = mkdtempSync(join(folder, 'data-'))
  await toolprism(data, ['import', '--name', SOURCE, ...location])
  const { stdout: key } = await toolprism(data, ['key', 'create', 'bench'])
  const server = await startOurs({ data, key })
  const read = (tool) => `${SOURCE}_${tool}`
  const write = (tool) => `${SOURCE}_${tool}_write`
  return [
    { name: `Toolprism, ${MODERN}`, server, client: new Client(server), nameOf: read, hasTarget: true },
    {
      name: `Toolprism, ${LEGACY}`,
      server,
      client: await legacyClient(server),
      nameOf: read,
      hasTarget: true,
    },
    { name: `Toolprism, ${MODERN}, a write`, server, client: new Client(server), nameOf: write },
  ]
}

/** The `baselines` show what this machine allows. They are not peers. */
async function compare(transport, baselines, peers, gateways, run) {
  for (const { tool, title, textFor } of RESULTS) {
    const runners = [...baselines, ...peers, ...gateways].map((one) => ({
      ...one,
      work: callingTool(one.client, one.nameOf?.(tool) ?? tool, textFor),
      warmUpRequests: one.server.child.spawnfile === process.execPath ? WARM_UP_CALLS : 0,
    }))
    const results = await inRounds(runners, { ...run, atOnce: 32 })
    const rows = results.map(({ name, cpuMs, perSecond }) => [name, cpuMs, perSecond])
    const heading = `A call to an MCP server over ${transport}, with ${title}, 32 at once`
    table(heading, ['', 'CPU, ms', 'Calls a second'], rows)
    const [fastest] = results
      .slice(baselines.length, -gateways.length)
      .toSorted((a, b) => b.perSecond - a.perSecond)
    for (const { name, perSecond } of results.filter(({ hasTarget }) => hasTarget))
      target(`${name}, calls a second against ${fastest.name}`, perSecond / fastest.perSecond, { least: 2 })
  }
  await stop([...peers, ...gateways])
}

/** Each call names another path, so a mixed-up answer shows. */
function callingTool(client, name, textFor) {
  let count = 0
  return async () => {
    const path = `/items/${count++}`
    const { content } = await client.request('tools/call', { name, arguments: { path } })
    if (content[0].text !== textFor(path)) assert.fail(content[0].text.slice(0, 300))
  }
}

async function stop(contenders) {
  await Promise.all(contenders.map(({ client }) => client.close()))
  await Promise.all([...new Set(contenders.map(({ server }) => server))].map((server) => server.stop()))
}
