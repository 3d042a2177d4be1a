import { randomUUID } from 'node:crypto'
import type { Metrics } from '../activity/metrics.ts'
import type { Log } from '../config/log.ts'
import { type HttpContext, header } from './context.ts'
import { whenClosed } from './when-closed.ts'

/** nginx's status for a client that left before its answer. */
const CLIENT_CLOSED_REQUEST = 499
/** Asked all the time, by an orchestrator or by an open console. */
const PROBES = ['/healthz', '/readyz', '/console/api/me']

/** Gives a request an id, a log line and a count. */
export function observe(c: HttpContext, log: Log, metrics: Metrics): void {
  const given = header(c, 'x-request-id')
  const requestId = given && /^[\w.:-]{1,100}$/.test(given) ? given : randomUUID()
  const startedAt = performance.now()
  const { outgoing } = c.env
  c.set('requestId', requestId)
  outgoing.setHeader('x-request-id', requestId)
  whenClosed(outgoing, () => {
    const status = outgoing.headersSent ? outgoing.statusCode : CLIENT_CLOSED_REQUEST
    const { method } = c.req
    // A result link is itself a credential.
    const path = c.req.path.startsWith('/results/') ? '/results/' : c.req.path.slice(0, 200)
    const isProbe = status === 200 && PROBES.includes(path)
    metrics.request(path, status)
    log[isProbe ? 'debug' : 'info'](
      {
        requestId,
        method,
        path,
        status,
        key: c.get('caller')?.principal.name,
        ms: Math.round(performance.now() - startedAt),
      },
      'request',
    )
  })
}
