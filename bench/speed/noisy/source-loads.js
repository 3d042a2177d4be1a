// Loads that come from MCP sources.
import { text } from 'node:stream/consumers'
import { setTimeout as sleep } from 'node:timers/promises'
import { fileURLToPath } from 'node:url'
import { keepSending } from './noisy-caller.js'
import { answerTo, FLOODS, flood } from './rude-server.js'

const COMMAND = [process.execPath, fileURLToPath(new URL('rude-command.js', import.meta.url))]

/** One source for each kind of flood, all at once. The caller asks for progress, so that it is passed on. */
async function floodFrom(site, kinds, location) {
  for (const kind of kinds) await site.command('import', '--name', kind, ...location)
  const caller = await site.caller()
  const call = (kind) =>
    caller.rpc('tools/call', { name: `${kind}_flood`, arguments: { kind }, _meta: { progressToken: 1 } })
  return (signal) => Promise.all(kinds.map((kind) => keepSending(signal, 1, () => call(kind))))
}

function stdioFlood(site) {
  return floodFrom(site, [...Object.keys(FLOODS), 'stderr'], ['--', ...COMMAND])
}

async function httpFlood(site) {
  const url = await site.listen(async (request, response) => {
    if (request.method !== 'POST') return response.writeHead(405).end()
    const message = JSON.parse((await text(request).catch(() => '')) || '{}')
    if (!message.method || message.id === undefined) return response.writeHead(202).end()
    response.on('error', () => {}).writeHead(200, { 'content-type': 'text/event-stream' })
    const kind = message.params?.arguments?.kind
    if (kind) await flood(response, `data: ${FLOODS[kind](message)}\n\n`)
    response.end(`data: ${answerTo(message)}\n\n`)
  })
  return floodFrom(site, Object.keys(FLOODS), ['--mcp', `${url}/mcp`])
}

/** Calls of 2 MB to a server that has stopped reading them. Each is given up after a moment. */
async function unreadStdin(site) {
  await site.command('import', '--name', 'deaf', '--', ...COMMAND)
  const caller = await site.caller()
  await caller.call('deaf_deafen')
  const args = JSON.stringify({ text: 'x'.repeat(2_000_000) })
  return (signal) => keepSending(signal, 4, () => caller.call('deaf_deafen', args, AbortSignal.timeout(200)))
}

/** Calls to one tool of a command, again and again. */
function callsTo(tool, atOnce) {
  return async (site) => {
    await site.command('import', '--name', 'rude', '--', ...COMMAND)
    const caller = await site.caller()
    return (signal) => keepSending(signal, atOnce, () => Promise.all([caller.call(tool), sleep(500)]))
  }
}

export const SOURCE_LOADS = {
  'stdio-flood': stdioFlood,
  'http-flood': httpFlood,
  'unread-stdin': unreadStdin,
  'big-results': callsTo('rude_dump', 8),
  'long-list': callsTo('rude_swell', 1),
}
