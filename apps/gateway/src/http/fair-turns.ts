import type { MiddlewareHandler } from 'hono'
import type { ServingThread } from '../workers/serving-thread.ts'
import type { Env } from './context.ts'

/** When one principal sends many costly requests at once, others are served between them. */
export function fairTurns(thread: ServingThread): MiddlewareHandler<Env> {
  return async (c, next) => {
    await thread.turnFor(c.var.caller.principal.id)
    await next()
  }
}
