import { TimeSlices } from '@toolprism/catalog'
import type { MiddlewareHandler } from 'hono'
import { LRUCache } from 'lru-cache'
import type { Env } from './context.ts'

const SLICE_MS = 4

/** When one principal sends many costly requests at once, others are served between them. */
export function fairTurns(): MiddlewareHandler<Env> {
  const slices = new LRUCache<string, TimeSlices>({ max: 10_000, memoMethod: () => new TimeSlices(SLICE_MS) })
  return async (c, next) => {
    await slices.memo(c.var.caller.principal.id).wait()
    await next()
  }
}
