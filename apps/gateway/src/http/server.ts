import { once } from 'node:events'
import { createServer, type Server } from 'node:http'
import type { AddressInfo, Socket } from 'node:net'
import { setFlagsFromString } from 'node:v8'
import { getRequestListener } from '@hono/node-server'
import { messageOf, ToolprismError } from '@toolprism/catalog'
import { Metrics } from '../activity/metrics.ts'
import { Authenticator } from '../auth/authenticator.ts'
import { ConsoleSessionVerifier } from '../auth/console-sessions.ts'
import { AccessTokenVerifier } from '../auth/grants/access-tokens.ts'
import { OidcVerifier } from '../auth/oidc.ts'
import { listeningUrl } from '../config/settings.ts'
import { Gateway, type GatewayOptions } from '../gateway.ts'
import { Forms } from '../mcp-server/forms/forms.ts'
import { Streams } from '../mcp-server/streams.ts'
import { repeat } from '../workers/repeat.ts'
import type { Workspace } from '../workspace.ts'
import { createApp } from './app.ts'
import { OpenRequests } from './open-requests.ts'

const CHECK_MS = 250
const SESSION_CHECK_MS = 2000
const PEOPLE_CHECK_MS = 60_000
/** Longer than the idle time of common proxies, so that they close first. */
const KEEP_ALIVE_MS = 75_000
const SHUTDOWN_GRACE_MS = 2000

export interface RunningServer {
  url: string
  tools: number
  /** Takes no more requests, lets running ones finish, and writes what is waiting. */
  stop(): Promise<void>
}

export async function startServer(workspace: Workspace, options: GatewayOptions): Promise<RunningServer> {
  const { settings, store, clock } = workspace
  const metrics = new Metrics()
  const gateway = await Gateway.open(workspace, { ...options, onCall: (call) => metrics.call(call) })
  await gateway.connections.loadClient()
  const { issuer } = gateway.people
  const authenticator = new Authenticator(store.keys, settings, clock, [
    new ConsoleSessionVerifier(workspace, gateway.people),
    ...(settings.signIn ? [new AccessTokenVerifier(workspace, gateway.grantHolders)] : []),
    ...(issuer ? [new OidcVerifier(issuer, gateway.people, settings, clock)] : []),
  ])
  const onError = (error: unknown): void =>
    gateway.log.error({ err: error }, 'an open request cannot be checked')
  const streams = new Streams(store.sessions, settings.maxStreams)
  const openRequests = new OpenRequests(authenticator, clock, onError, (id) => streams.checkAgain(id))
  const forms = new Forms(gateway)
  let isStopping = false
  const app = createApp({
    gateway,
    authenticator,
    streams,
    forms,
    metrics,
    openRequests,
    isStopping: () => isStopping,
  })

  const server = createServer(
    { keepAliveTimeout: KEEP_ALIVE_MS },
    getRequestListener(app, { hostname: settings.host }),
  )
  const closeUnusedConnections = trackConnections(server)
  await once(server.listen(settings.port, settings.host), 'listening').catch((error) => {
    const cause = error.code === 'EADDRINUSE' ? 'it is in use. Choose another with --port' : messageOf(error)
    throw new ToolprismError(
      'unavailable',
      `Cannot listen on ${settings.host} port ${settings.port}: ${cause}.`,
    )
  })
  keepRequestsYoung()
  gateway.start()
  if (settings.oidcClientId && !settings.oidcGroups)
    gateway.log.warn('people who sign in get no tools until --oidc-groups maps their groups')
  const checks = [
    repeat(clock, CHECK_MS, () => openRequests.checkAll(), onError),
    repeat(
      clock,
      CHECK_MS,
      () => streams.follow(gateway.catalog, gateway.credentialArguments.version),
      onError,
    ),
    repeat(clock, PEOPLE_CHECK_MS, () => gateway.people.endLapsed(), onError),
    repeat(clock, SESSION_CHECK_MS, () => streams.endWithTheirSessions(), onError),
  ]

  const { address, port } = server.address() as AddressInfo
  return {
    url: settings.publicUrl ?? listeningUrl(address, port),
    tools: gateway.catalog.tools.length,
    async stop() {
      isStopping = true
      // A request that a proxy sends just as the port closes is lost, so the proxy gets time to notice first.
      await clock.sleep(settings.drain)
      const closed = once(server.close(), 'close')
      streams.close()
      forms.close()
      await Promise.all(checks.map((stop) => stop()))
      const sweeping = setInterval(closeUnusedConnections, 50)
      const giveUp = setTimeout(() => server.closeAllConnections(), gateway.maxCallMs() + SHUTDOWN_GRACE_MS)
      const deadline = performance.now() + gateway.maxCallMs()
      await closed
      await forms.endHeldCalls(Math.max(0, deadline - performance.now()))
      clearInterval(sweeping)
      clearTimeout(giveUp)

      await gateway.close()
    },
  }
}

/**
 * V8 sees a request's objects survive a collection while they wait for an API, and from then on creates them in the old
 * heap. There they keep their whole request in memory until a full collection, which adds a fifth to a call's cost.
 * A changed flag makes V8 reject cached code, so this comes after the start. Worker threads then start a little slower.
 */
function keepRequestsYoung(): void {
  setFlagsFromString('--no-allocation-site-pretenuring')
}

/** Returns a function that closes those with no request. Node does not count one as idle before its first byte. */
function trackConnections(server: Server): () => void {
  const sockets = new Set<Socket>()
  server.on('connection', (socket) => {
    sockets.add(socket.once('close', () => sockets.delete(socket)))
  })
  return () => {
    server.closeIdleConnections()
    for (const socket of sockets) if (socket.bytesRead === 0) socket.destroy()
  }
}
