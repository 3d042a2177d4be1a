import { ToolprismError } from '@toolprism/catalog'
import { type ErrorHandler, Hono } from 'hono'
import { etag } from 'hono/etag'
import { getPathNoStrict } from 'hono/utils/url'
import type { Metrics } from '../activity/metrics.ts'
import type { Authenticator } from '../auth/authenticator.ts'
import type { Log } from '../config/log.ts'
import { CLIENT_METADATA_PATH, clientMetadata } from '../credentials/consent/client-metadata.ts'
import type { Gateway } from '../gateway.ts'
import type { Forms } from '../mcp-server/forms/forms.ts'
import type { Streams } from '../mcp-server/streams.ts'
import { managementApi } from './api/management-api.ts'
import { connectionRoutes } from './connections/connection-routes.ts'
import { consoleApi } from './console/console-api.ts'
import { consoleFiles } from './console/console-files.ts'
import { type Env, type HttpContext, isMcpPath, STATUS } from './context.ts'
import { familiesRoute } from './families-route.ts'
import { McpRoute } from './mcp-route.ts'
import { authorizationServer } from './oauth/authorization-server.ts'
import { consoleSignIn } from './oauth/console-sign-in.ts'
import { IdentityCheck } from './oauth/identity-check.ts'
import { observe } from './observe.ts'
import type { OpenRequests } from './open-requests.ts'
import { originCheck } from './origin-check.ts'
import { sendResult } from './result-route.ts'
import { SharedSteps } from './shared-steps.ts'
import { adminOnly, signIn } from './sign-in.ts'
import { wellKnown } from './well-known.ts'

export interface AppParts {
  gateway: Gateway
  authenticator: Authenticator
  streams: Streams
  forms: Forms
  metrics: Metrics
  openRequests: OpenRequests
  isStopping(): boolean
}

export function createApp({
  gateway,
  authenticator,
  streams,
  forms,
  metrics,
  openRequests,
  isStopping,
}: AppParts): Hono<Env>['fetch'] {
  const { log } = gateway
  const { settings, store } = gateway.workspace
  const mcp = new McpRoute(gateway, openRequests, streams, forms)
  const identity = new IdentityCheck(gateway)
  const onError: ErrorHandler<Env> = (error, c) => failureResponse(c, error, log)
  const app = new Hono<Env>({ strict: false })
  const steps = new SharedSteps(app)

  steps.use((c) => observe(c, log, metrics))
  app.get('/healthz', (c) => c.json({ status: 'ok' }))
  app.get('/readyz', async (c) => {
    const isReady =
      !isStopping() &&
      (await store.revisions.latest().then(
        () => true,
        () => false,
      ))
    return isReady ? c.json({ status: 'ready' }) : c.json({ status: 'unavailable' }, 503)
  })

  steps.use(originCheck(settings))
  app.route('/.well-known', wellKnown(settings))
  app.get(CLIENT_METADATA_PATH, (c) => {
    const document = clientMetadata(settings.publicUrl)
    return document ? c.json(document) : c.notFound()
  })
  app.route('/', consoleFiles(settings))
  app.get('/results/:token', (c) => sendResult(c, gateway))
  app.route('/oauth/identity', identity.routes)
  app.route('/oauth/console', consoleSignIn(gateway, identity))
  if (settings.signIn) app.route('/oauth', authorizationServer(gateway, identity))
  app.route('/', connectionRoutes(gateway, identity))

  steps.use(signIn(authenticator, openRequests, gateway))
  app.get('/mcp/family', etag(), familiesRoute(gateway))
  app.delete('/mcp/*', (c) => mcp.delete(c))
  app.all('/mcp/*', (c) => mcp.get(c))

  app.route('/console/api', consoleApi(gateway))
  app.get('/metrics', adminOnly, async (c) => {
    const { text, contentType } = await metrics.render(gateway.catalog)
    return c.body(text, 200, { 'content-type': contentType })
  })
  app.use('/api/*', adminOnly)
  app.route('/api', managementApi(gateway))

  app.notFound((c) =>
    errorResponse(c, new ToolprismError('not_found', 'There is no such route. MCP clients connect to /mcp.')),
  )
  app.onError(onError)

  const answerMessage = steps.before((c) => mcp.post(c))
  const messages = new Hono<Env>({ strict: false }).onError(onError).post('*', answerMessage)
  return (request, env) => {
    const isMessage = request.method === 'POST' && isMcpPath(getPathNoStrict(request))
    return (isMessage ? messages : app).fetch(request, env)
  }
}

function failureResponse(c: HttpContext, error: Error, log: Log): Response {
  if (error instanceof ToolprismError) return errorResponse(c, error)
  const requestId = c.get('requestId')
  log.error({ err: error, requestId }, 'a request failed')
  const message = `Something went wrong. The log has request ${requestId}.`
  return c.json({ error: { code: 'internal', message } }, 500)
}

/** An MCP client gets a JSON-RPC error, so that it can show the message. */
function errorResponse(
  c: HttpContext,
  { code, message, fields, retryAfterSeconds }: ToolprismError,
): Response {
  if (retryAfterSeconds) c.header('retry-after', String(retryAfterSeconds))
  if (code === 'too_large') c.header('connection', 'close')
  const isRpc = c.req.method === 'POST' && c.req.path.startsWith('/mcp')
  return c.json(
    isRpc
      ? { jsonrpc: '2.0', id: null, error: { code: -32000, message } }
      : { error: { code, message, fields } },
    STATUS[code],
  )
}
