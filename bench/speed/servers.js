// Starts the measured servers, each as a process of its own.
import { fork, spawn } from 'node:child_process'
import { once } from 'node:events'
import { closeSync, createReadStream, openSync, readFileSync } from 'node:fs'
import { connect, createServer } from 'node:net'
import { join } from 'node:path'
import { buffer } from 'node:stream/consumers'
import { setTimeout as sleep } from 'node:timers/promises'
import { fileURLToPath } from 'node:url'
import { CLI } from '../command.js'
import { installed, installedForPython } from '../packages.js'

const PROBE = new URL('probe.js', import.meta.url).href
/** The limits are counted as usual, but set so high that the benchmark never meets them. */
const GENEROUS = '100000000/min'
const MS_PER_TICK = 10
const running = new Set()
/** Variables such as NODE_EXTRA_CA_CERTS slow every start of Node, and would flatter each ratio of two starts. */
export const PLAIN_ENV = Object.fromEntries(
  Object.entries(process.env).filter(([name]) => !name.startsWith('NODE_')),
)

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

/** Resolves when the process that `launch(port, log)` returns is listening. */
async function listening(launch, logFile) {
  const port = await freePort()
  const log = openSync(logFile, 'w')
  const startedAt = performance.now()
  const child = launch(String(port), log)
  closeSync(log)
  running.add(child)
  const exited = once(child, 'exit').then(() => running.delete(child))
  const logText = () => readFileSync(logFile, 'utf8')
  while (!(await isListening(port))) {
    if (!running.has(child)) throw new Error(`${child.spawnargs.join(' ')} ended:\n${logText()}`)
    await sleep(5)
  }
  return {
    origin: `http://127.0.0.1:${port}`,
    child,
    startedAt,
    logText,
    logged: (pattern) => logged(logFile, pattern),
    stop: () => child.kill('SIGTERM') && exited,
  }
}

/** Starts a Node program. With a V8 flag among `nodeFlags`, the gateway cannot use its stored bytecode. */
export async function start(program, argumentsFor, logFile, { nodeFlags = [], env = {} } = {}) {
  const launch = (port, log) =>
    fork(program, argumentsFor(port), {
      execArgv: ['--import', PROBE, ...nodeFlags],
      env: { ...PLAIN_ENV, ...env },
      // One of the peers ends when its input does.
      stdio: ['pipe', 'ignore', log, 'ipc'],
    })
  const server = await listening(launch, logFile)
  const usage = ({ collect = false } = {}) =>
    server.child.send({ collect }) && once(server.child, 'message').then(([used]) => used)
  return { ...server, usage }
}

/** Starts any other program. Its `usage` has only `cpuMs`. */
export async function startCommand(command, argumentsFor, logFile, { env = {} } = {}) {
  const launch = (port, log) =>
    spawn(command, argumentsFor(port), { env: { ...PLAIN_ENV, ...env }, stdio: ['ignore', log, log] })
  const server = await listening(launch, logFile)
  return { ...server, usage: async () => ({ cpuMs: cpuMsOf(server.child.pid) }) }
}

/** The user and system time of a process's threads, as Linux counts it. Children that still run are left out. */
export function cpuMsOf(pid, { withEndedChildren = false } = {}) {
  const stat = readFileSync(`/proc/${pid}/stat`, 'utf8')
  // The second field is the program's name in brackets, and may hold spaces.
  const ticks = stat
    .slice(stat.lastIndexOf(')') + 2)
    .split(' ')
    .slice(11, withEndedChildren ? 15 : 13)
  return ticks.reduce((sum, count) => sum + Number(count), 0) * MS_PER_TICK
}

/** Runs a Python script that uses FastMCP. Its first argument is the port. */
export function startFastMcp(script, args, logFile) {
  const python = join(installedForPython('fastmcp==4.2.12'), 'python')
  const env = { FASTMCP_CHECK_FOR_UPDATES: 'off', DO_NOT_TRACK: '1', PYTHONDONTWRITEBYTECODE: '1' }
  return startCommand(python, (port) => [fileURLToPath(script), port, ...args], logFile, { env })
}

export async function startOurs({ data, key }, flags = [], env = {}) {
  const limits = ['--call-rate', GENEROUS, '--discovery-rate', GENEROUS]
  const argumentsFor = (port) => ['serve', '--data', data, '--port', port, ...limits, ...flags]
  return { ...(await start(CLI, argumentsFor, join(data, 'log'), { env })), key }
}

/** For timing a start: exactly as a user starts it, with no probe and no flag of Node. */
export async function startAsUser({ data, key }) {
  const argumentsFor = (port) => [CLI, 'serve', '--data', data, '--port', port]
  return { ...(await startCommand(process.execPath, argumentsFor, join(data, 'log'))), key }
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
