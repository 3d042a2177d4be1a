/** Runs commands in a data folder of its own. Everything it starts ends with the test file. */

import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { dirname, join } from 'node:path'
import { parseEnv } from 'node:util'
import { checkResponse } from './api-contract.ts'
import { atEnd } from './cleanup.ts'
import { testClock } from './clock.ts'
import { asChildProcess, inThisProcess } from './launchers.ts'
import { rpcClient } from './rpc.ts'

export { atEnd } from './cleanup.ts'
export { asChildProcess, CLI, ROOT } from './launchers.ts'

/**
 * By default commands run in this process, on a clock that the test can move. Those of `built` always start the
 * built command, on the same data and the real clock. That costs about a second each, so use it only for the
 * command under test. While it runs, do not read the database file with `fs`: that drops this process's locks.
 */
export function sandbox(sharedEnv = {}, launch = inThisProcess) {
  const clock = testClock()
  const folder = mkdtempSync(join(tmpdir(), 'toolprism-'))
  const data = join(folder, 'data')
  atEnd(() => rmSync(folder, { recursive: true, force: true }))

  function write(name, content) {
    const file = join(folder, name)
    mkdirSync(dirname(file), { recursive: true })
    writeFileSync(
      file,
      typeof content === 'string' || content instanceof Uint8Array ? content : JSON.stringify(content),
    )
    return file
  }

  // The wait for a server's late tools would add a second to each import.
  const settings = { TOOLPRISM_DATA: data, TOOLPRISM_MCP_SETTLE: '0' }
  const env = { PATH: process.env.PATH, HOME: folder, ...settings, ...sharedEnv }
  const host = { cwd: folder, env, clock }
  return { folder, data, clock, write, ...commands(launch, host), built: commands(asChildProcess(), host) }
}

function commands(launch, host) {
  function start(args, env = {}) {
    const started = launch(args, { ...host, env: { ...host.env, ...env } })
    const output = { stdout: '', stderr: '' }
    for (const name of ['stdout', 'stderr']) {
      started[name].setEncoding('utf8').on('data', (text) => {
        output[name] += text
      })
    }
    atEnd(() => {
      started.kill()
      return started.exited
    })
    return { ...started, output }
  }

  /** Runs a command to its end, whatever its exit code. */
  async function run(args, { input = '', env = {} } = {}) {
    const { stdin, output, exited } = start(args, env)
    stdin.on('error', () => {}).end(input)
    return { code: await exited, ...output }
  }

  /** Runs a command that must succeed, and returns its stdout. */
  async function ok(args, options = {}) {
    const { code, stdout, stderr } = await run(args, options)
    if (code !== 0) throw new Error(`toolprism ${args.join(' ')} exited with ${code}:\n${stderr}`)
    return stdout.trim()
  }

  /** Serves on a free port, without the starter unless asked. `key` is the first admin key, if one was made. */
  async function serve(args = [], { env = {}, starter = false } = {}) {
    const { child, stdout, output, exited, stop } = start(
      ['serve', '--port', '0', ...(starter ? [] : ['--no-starter']), ...args],
      env,
    )
    await new Promise((resolve, reject) => {
      stdout.on('data', () => output.stdout.includes('claude mcp add') && resolve())
      exited.then((code) => reject(new Error(`serve exited with ${code}:\n${output.stderr}`)), reject)
    })
    const url = /https?:\/\/\S+/.exec(output.stdout)[0]
    const keysFile = /\S+first-keys\.env/.exec(output.stdout)?.[0]
    const { TOOLPRISM_ADMIN_KEY: key, TOOLPRISM_KEY: clientKey } = keysFile
      ? parseEnv(readFileSync(keysFile, 'utf8'))
      : {}
    return {
      url,
      key,
      clientKey,
      child,
      output,
      exited,
      stop: () => {
        stop()
        return exited
      },
      mcp: (path = '/mcp', options = {}) => rpcClient(url + path, { key, ...options }),
      get: (path, as = key, headers = {}) =>
        fetch(url + path, { headers: { authorization: `Bearer ${as}`, ...headers } }),
      /** A request to the management API: its status beside the fields of its answer, which must fit the OpenAPI document. */
      api: async (method, path, body = undefined, as = key) => {
        const headers = { authorization: `Bearer ${as}`, 'content-type': 'application/json' }
        const response = await fetch(`${url}/api${path}`, { method, headers, body: JSON.stringify(body) })
        const answer = await response.json()
        await checkResponse(method, path, response.status, answer)
        return { ...answer, httpStatus: response.status }
      },
    }
  }

  const json = async (args, options) => JSON.parse(await ok([...args, '--json'], options))
  return { start, run, ok, json, serve }
}
