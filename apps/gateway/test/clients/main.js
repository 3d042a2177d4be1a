/** Runs inside the network namespace that `scripts/test-clients.js` makes. Prints the tables of `docs/testing.md`. */
import { randomUUID } from 'node:crypto'
import { mkdirSync, mkdtempSync, readFileSync, rmSync, symlinkSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { converse } from './conversation.js'
import { listen, toolprismIn } from './processes.js'
import { REAL_CLIENTS } from './real-clients.js'

const PAGE_SIZE = 1000
const LAST = { tool: 'zapier_list_exposed_actions', query: 'zapier list exposed actions' }
const ROUTES = [
  { goal: LAST },
  {
    scope: ['--family', 'spotify'],
    goal: { tool: 'spotify_get_available_markets', query: 'available markets' },
  },
  { flags: ['--mode', 'agent'], goal: LAST },
  { flags: ['--mode', 'progressive'], goal: LAST },
  // What auto mode spares a client. It is reported, and may fail.
  { flags: ['--mode', 'list'], goal: LAST, isControl: true },
]

const [packages, documents, ...chosen] = process.argv.slice(2)
const work = mkdtempSync(join(tmpdir(), 'toolprism-clients-'))
const toolprism = toolprismIn(work)

const toolNames = (...flags) => JSON.parse(toolprism.run('tools', ...flags, '--json')).map(({ name }) => name)

function importStandardCatalog(baseUrl) {
  const folder = join(work, 'standard')
  mkdirSync(folder)
  const files = readFileSync('bench/catalogs/standard.tsv', 'utf8')
    .trim()
    .split('\n')
    .map((line) => {
      const [name, path] = line.split('\t')
      symlinkSync(join(documents, path), join(folder, `${name}.json`))
      return join(folder, `${name}.json`)
    })
  toolprism.run('import', ...files, '--base-url', baseUrl)
  const names = toolNames()
  const pageOf = (index) => Math.floor(index / PAGE_SIZE)
  if (pageOf(names.indexOf(LAST.tool)) !== pageOf(names.length - 1))
    throw new Error(`${LAST.tool} is not on the last page.`)
}

/** The mode as the model saw it, so that the gateway's own word is not taken for it. */
function modeOf({ tools }) {
  const declares = (name) => tools.some((tool) => tool.name?.endsWith(name))
  return declares('call_tool') ? 'agent' : declares('search_tools') ? 'progressive' : 'list'
}

/** How many of the tools a request names, with or without the client's prefix. */
function countNamed({ body }, names, server) {
  const prefix = new RegExp(`^.*?${server.replaceAll('-', '[-_]')}_+`)
  const words = body.toString().match(/[\w-]+/g)
  const named = new Set(words.map((word) => word.replace(prefix, '')))
  return names.filter((name) => named.has(name)).length
}

async function startsWithoutGateway(client) {
  const stopped = await listen()
  stopped.stop()
  const flags = ['--url', stopped.url, '--family', 'spotify', '--json']
  const printed = JSON.parse(toolprism.run('connect', client.id, ...flags))
  const folder = join(work, `${client.id}-off`)
  const requests = await converse(client, { packages, folder, printed, key, goal: { ...LAST, answer } })
  return requests.length > 0
}

const number = (value) => value.toLocaleString('en-US')
const row = (...cells) => console.log(`| ${cells.join(' | ')} |`)

let answer
const upstream = await listen((_request, response) =>
  response.writeHead(200, { 'content-type': 'application/json' }).end(JSON.stringify({ answer })),
)
importStandardCatalog(upstream.url)
const key = toolprism.run('key', 'create', 'clients')
const gateway = await toolprism.serve()

row('Client', 'Version', 'Route', 'Mode served', 'Bytes in the first model request', 'Tool reached')
console.log('|---|---|---|---|--:|---|')
try {
  for (const client of REAL_CLIENTS.filter(({ id }) => chosen.includes(id))) {
    for (const [index, { scope = [], flags = [], goal, isControl }] of ROUTES.entries()) {
      answer = randomUUID()
      const printed = JSON.parse(
        toolprism.run('connect', client.id, '--url', gateway.url, ...scope, ...flags, '--json'),
      )
      const requests = await converse(client, {
        packages,
        folder: join(work, `${client.id}-${index}`),
        printed,
        key,
        goal: { ...goal, answer },
      })
      const [first] = requests
      const mode = first && modeOf(first)
      const isReached = requests.some(({ results }) => results.some((result) => result.includes(answer)))
      const lost = mode === 'list' ? printed.tools - countNamed(first, toolNames(...scope), printed.name) : 0
      if (!isControl && (!isReached || lost > 0 || mode !== printed.mode)) process.exitCode = 1
      row(
        client.id,
        client.package.split('@').at(-1),
        `\`${printed.url.slice(gateway.url.length)}\``,
        !first || mode === printed.mode ? printed.mode : `${mode}, not ${printed.mode}`,
        first ? number(first.body.length) : 'no request',
        `${isReached ? 'yes' : 'no'}${lost > 0 ? `; ${number(lost)} tools lost` : ''}`,
      )
    }
    if (!(await startsWithoutGateway(client))) {
      console.error(`${client.id} does not start while the gateway is off.`)
      process.exitCode = 1
    }
  }
} finally {
  await gateway.stop()
  upstream.stop()
}
if (process.exitCode) console.error(`Some runs failed. Their logs and model requests are in ${work}.`)
else rmSync(work, { recursive: true })
