import { TurnQueue } from '@toolprism/catalog'
import type { MiddlewareHandler } from 'hono'
import { LRUCache } from 'lru-cache'
import type { Env } from './context.ts'

/** When one principal sends many costly requests at once, others are served between them. */
export function fairTurns(): MiddlewareHandler<Env> {
  const turns = new LRUCache<string, TurnQueue>({ max: 10_000, memoMethod: () => new TurnQueue() })
  return async (c, next) => {
    await turns.memo(c.var.caller.principal.id).wait()
    await next()
  }
}
