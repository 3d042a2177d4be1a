import { once } from 'node:events'
import { createServer } from 'node:http'
import type { AddressInfo } from 'node:net'
import { setTimeout as sleep } from 'node:timers/promises'
import { getRequestListener } from '@hono/node-server'
import { messageOf, ToolprismError } from '@toolprism/catalog'
import { Metrics } from '../activity/metrics.ts'
import { Authenticator } from '../auth/authenticator.ts'
import type { Log } from '../config/log.ts'
import { openGateway } from '../gateway.ts'
import { Streams } from '../mcp-server/streams.ts'
import { repeat } from '../repeat.ts'
import { ImportJobs } from '../sources/background/import-jobs.ts'
import type { Workspace } from '../workspace.ts'
import { createApp } from './app.ts'

const STREAM_CHECK_MS = 250
/** Longer than the idle time of common proxies, so that they close first. */
const KEEP_ALIVE_MS = 75_000
const SHUTDOWN_GRACE_MS = 2000

export interface RunningServer {
  url: string
  tools: number
  /** Takes no more requests, lets running ones finish, and writes what is waiting. */
  stop(): Promise<void>
}

export async function startServer(workspace: Workspace, log: Log): Promise<RunningServer> {
  const { settings, store } = workspace
  const metrics = new Metrics()
  const gateway = await openGateway(workspace, log, { onCall: (call) => metrics.call(call) })
  const authenticator = new Authenticator(store.keys, settings)
  const [streams, imports] = [new Streams(), new ImportJobs()]
  let isStopping = false
  const app = createApp({ gateway, authenticator, streams, metrics, imports, isStopping: () => isStopping })

  const server = createServer(
    { keepAliveTimeout: KEEP_ALIVE_MS },
    getRequestListener(app.fetch, { hostname: settings.host }),
  )
  await once(server.listen(settings.port, settings.host), 'listening').catch((error) => {
    const cause = error.code === 'EADDRINUSE' ? 'it is in use. Choose another with --port' : messageOf(error)
    throw new ToolprismError(
      'unavailable',
      `Cannot listen on ${settings.host} port ${settings.port}: ${cause}.`,
    )
  })
  gateway.run()
  const stopChecks = repeat(STREAM_CHECK_MS, () => streams.check(), gateway.serverOptions.onError)

  const { address, port } = server.address() as AddressInfo
  const host = ['0.0.0.0', '::'].includes(address)
    ? 'localhost'
    : address.includes(':')
      ? `[${address}]`
      : address
  return {
    url: settings.publicUrl ?? `http://${host}:${port}`,
    tools: gateway.catalog().tools.length,
    async stop() {
      isStopping = true
      // A request that a proxy sends just as the port closes is lost, so the proxy gets time to notice first.
      await sleep(settings.drain)
      const closed = once(server.close(), 'close')
      await stopChecks()
      streams.close()
      const sweeping = setInterval(() => server.closeIdleConnections(), 50)
      const giveUp = setTimeout(
        () => server.closeAllConnections(),
        gateway.longestCallMs() + SHUTDOWN_GRACE_MS,
      )
      await closed
      clearInterval(sweeping)
      clearTimeout(giveUp)
      await imports.close()
      await gateway.close()
    },
  }
}
