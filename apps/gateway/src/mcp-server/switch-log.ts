import type { Clock } from '@toolprism/catalog'
import type { ViewPlan } from '@toolprism/views'
import { LRUCache } from 'lru-cache'
import type { Log } from '../config/log.ts'
import { clientLabel, type RequestContext } from '../request-context.ts'

/** Logs why a client gets agent mode: once for each connection, and once a minute for a client that makes none. */
export class SwitchLog {
  private readonly recent: LRUCache<string, true>

  constructor(
    private readonly log: Log,
    clock: Clock,
  ) {
    this.recent = new LRUCache({ max: 1000, ttl: 60_000, perf: clock.monotonic })
  }

  note(
    { caller, client, address }: Omit<RequestContext, 'requestId'>,
    { mode, switched }: ViewPlan,
    method: string,
  ): void {
    if (!switched) return
    const entry = {
      key: caller.principal.name,
      client: clientLabel(client),
      view: address.path,
      mode,
      reason: switched,
    }
    const name = JSON.stringify(entry)
    if (this.recent.has(name) && method !== 'initialize' && method !== 'server/discover') return
    this.recent.set(name, true)
    this.log.info(entry, 'serving agent mode')
  }
}
