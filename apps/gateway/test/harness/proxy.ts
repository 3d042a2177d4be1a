import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { delimiter, join } from 'node:path'
import { onTestFinished } from 'vitest'
import { eventually, freePort } from './hosting.ts'
import { ROOT } from './sandbox.ts'

/** HAProxy on loopback until the test ends, with the file that docker compose gives it. Returns its URL. */
export async function startProxy(replicas) {
  const [REPLICA_1, REPLICA_2] = replicas.map(({ url }) => new URL(url).host)
  const PROXY_ADDRESS = `127.0.0.1:${await freePort()}`
  const PATH = [process.env.PATH, '/usr/sbin'].join(delimiter)
  const proxy = spawn('haproxy', ['-db', '-f', join(ROOT, 'deploy/haproxy.cfg')], {
    env: { PATH, PROXY_ADDRESS, REPLICA_1, REPLICA_2 },
    stdio: 'ignore',
  })
  await once(proxy, 'spawn').catch(() => {
    throw new Error('HAProxy is not installed. Install it, or put it on the PATH.')
  })
  onTestFinished(() => proxy.kill('SIGKILL'))
  await eventually(() => fetch(`http://${PROXY_ADDRESS}/readyz`)).toBeInstanceOf(Response)
  return `http://${PROXY_ADDRESS}`
}
