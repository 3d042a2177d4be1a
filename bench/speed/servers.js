// Starts the measured servers, each as a process of its own.
import { fork } from 'node:child_process'
import { once } from 'node:events'
import { closeSync, createReadStream, openSync, readFileSync } from 'node:fs'
import { connect, createServer } from 'node:net'
import { join } from 'node:path'
import { buffer } from 'node:stream/consumers'
import { setTimeout as sleep } from 'node:timers/promises'
import { fileURLToPath } from 'node:url'
import { CLI } from '../command.js'
import { installed } from '../packages.js'

const PROBE = new URL('probe.js', import.meta.url).href
/** The limits are counted as usual, but set so high that the benchmark never meets them. */
const GENEROUS = '100000000/min'
const running = new Set()

process.on('exit', () => {
  for (const child of running) child.kill('SIGKILL')
})

export async function freePort() {
  const server = createServer()
  await once(server.listen(0, '127.0.0.1'), 'listening')
  const { port } = server.address()
  await once(server.close(), 'close')
  return port
}

function isListening(port) {
  const socket = connect(port, '127.0.0.1')
  return once(socket, 'connect')
    .then(
      () => true,
      () => false,
    )
    .finally(() => socket.destroy())
}

/** Resolves when the log gains a line that matches. It reads each line once, since the log grows fast. */
async function logged(file, pattern) {
  for (let start = 0; ; await sleep(100)) {
    const added = await buffer(createReadStream(file, { start }))
    if (pattern.test(added.toString())) return
    start += added.lastIndexOf('\n') + 1
  }
}

async function start(program, argumentsFor, logFile, { nodeFlags = [], env = {} } = {}) {
  const port = await freePort()
  const log = openSync(logFile, 'w')
  const startedAt = performance.now()
  const child = fork(program, argumentsFor(String(port)), {
    execArgv: ['--expose-gc', '--import', PROBE, ...nodeFlags],
    env: { ...process.env, ...env },
    stdio: ['ignore', 'ignore', log, 'ipc'],
  })
  closeSync(log)
  running.add(child)
  const exited = once(child, 'exit').then(() => running.delete(child))
  const logText = () => readFileSync(logFile, 'utf8')
  while (!(await isListening(port))) {
    if (!running.has(child)) throw new Error(`${program} ended:\n${logText()}`)
    await sleep(5)
  }
  return {
    origin: `http://127.0.0.1:${port}`,
    child,
    startedAt,
    logText,
    logged: (pattern) => logged(logFile, pattern),
    usage: ({ collect = false } = {}) =>
      child.send({ collect }) && once(child, 'message').then(([usage]) => usage),
    stop: () => child.kill('SIGTERM') && exited,
  }
}

export async function startOurs({ data, key }, flags = []) {
  const limits = ['--call-rate', GENEROUS, '--discovery-rate', GENEROUS]
  const argumentsFor = (port) => ['serve', '--data', data, '--port', port, ...limits, ...flags]
  return { ...(await start(CLI, argumentsFor, join(data, 'log'))), key }
}

/** With its default limits, in a heap of 1 GB. */
export function startWithDefaults(data, flags, env) {
  const argumentsFor = (port) => ['serve', '--data', data, '--port', port, ...flags]
  return start(CLI, argumentsFor, join(data, 'log'), { nodeFlags: ['--max-old-space-size=1024'], env })
}

export function startFloor(folder, upstream, pageFile) {
  const program = fileURLToPath(new URL('floor.js', import.meta.url))
  return start(program, (port) => [port, upstream, pageFile], join(folder, 'floor-log'))
}

export function startPeer(folder, upstream, document) {
  const program = join(installed('@ivotoby/openapi-mcp-server@1.16.1'), 'bin/mcp-server.js')
  const source = ['--api-base-url', upstream, '--openapi-spec', document]
  const flags = ['--transport', 'http', '--host', '127.0.0.1', '--verbose', 'false']
  return start(program, (port) => [...source, ...flags, '--port', port], join(folder, 'peer-log'))
}
