// An MCP server over stdio that misbehaves on request. It keeps a journal in the folder that it is given,
// and reads its fault and any more tools from there.
import { spawn } from 'node:child_process'
import { appendFileSync, existsSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { createInterface } from 'node:readline'

const folder = process.argv[2]
const read = (name) => (existsSync(join(folder, name)) ? readFileSync(join(folder, name), 'utf8') : '')
const note = (entry) =>
  appendFileSync(join(folder, 'journal'), `${JSON.stringify({ ...entry, at: Date.now() })}\n`)
const text = (value) => ({ content: [{ type: 'text', text: value }] })
const fault = read('fault')

function send(message) {
  if (fault === 'noisy') process.stdout.write('Listening…\n{"level":"info"}\n\n42\n')
  process.stdout.write(`${JSON.stringify({ jsonrpc: '2.0', ...message })}\n`)
}

function die() {
  process.stderr.write(`out of coal (${process.env.COAL_TOKEN})\n`, () => process.exit(3))
}

const calls = {
  pid: () => text(String(process.pid)),
  echo: (_, line) => text(line),
  give: ({ result }) => result,
  surroundings: () => text(JSON.stringify({ env: process.env, args: process.argv.slice(3) })),
  fill: ({ length }) => text('x'.repeat(length)),
  crash: die,
  wait: () => {},
  freeze: () => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 120_000) && undefined,
  refuse: () => ({ error: { code: -32001, message: 'the boiler is cold' } }),
  announce: () => send({ method: 'notifications/tools/list_changed' }) ?? text('announced'),
}

function page({ cursor = '0' } = {}) {
  if (read('fault') === 'garbled') return { tools: 'many' }
  if (read('fault') === 'circling') return { tools: [], nextCursor: '1' }
  const names =
    read('fault') === 'empty' ? [] : [...Object.keys(calls), ...read('more').split(' ').filter(Boolean)]
  if (fault === 'brief' && names.length - Number(cursor) <= 2) setTimeout(die, 50)
  const end = Number(cursor) + 2
  const tools = names.slice(Number(cursor), end).map((name) => ({ name, inputSchema: { type: 'object' } }))
  return { tools, ...(end < names.length && { nextCursor: String(end) }) }
}

/** Much of everything, then the answer, and then it exits at once. */
function flood(id, progressToken) {
  for (let progress = 0; progress < 2000; progress++) {
    process.stderr.write('warning: tick\n')
    process.stdout.write('debug: tick\n')
    send({ method: 'notifications/progress', params: { progressToken, progress } })
  }
  send({ id, result: text('done') })
  process.stdout.write('', () => process.exit())
}

function answer({ id, method, params }, line) {
  if (method === 'notifications/cancelled') return note({ cancelled: params.requestId })
  if (id === undefined || fault === 'mute') return
  if (method === 'tools/call' && fault === 'flooding') return flood(id, params._meta.progressToken)
  if (method === 'tools/call') note({ called: params.name, id })
  const introduction = {
    protocolVersion: '2025-06-18',
    capabilities: { tools: { listChanged: true } },
    serverInfo: { name: 'faulty', version: '1' },
  }
  const results = { initialize: () => introduction, 'tools/list': () => page(params), ping: () => ({}) }
  const result = (results[method] ?? calls[params.name])(params?.arguments, line)
  if (result) send(result.error ? { id, ...result } : { id, result })
}

note({ started: process.pid })
if (fault === 'stubborn') {
  const stay = 'process.on("SIGTERM", () => {}); setTimeout(() => {}, 120000)'
  note({ helper: spawn(process.execPath, ['-e', stay], { stdio: 'inherit' }).pid })
  process.on('SIGTERM', () => {})
}
if (fault === 'stubborn' || fault === 'mute') setTimeout(() => {}, 120_000)
if (fault === 'dying') die()
else createInterface({ input: process.stdin }).on('line', (line) => answer(JSON.parse(line), line))
