import type { Signal } from '@toolprism/catalog'
import type { ProgressiveSession } from '@toolprism/views'
import type { CallContext } from './request-context.ts'
import type { Workspace } from './workspace.ts'

/** How long a search waits for a client to list again. One that never does pays this on each new find. */
const MAX_HOLD_MS = { knownToRefresh: 5000, unknown: 1500 }
const POLL_MS = 20
const DEFAULT_SETTLE_MS = 300

/** A session's found tools are in the store, because the client's next request may reach another replica. */
export class ProgressiveSessions {
  /** By principal: how many of its searches wait for a client to list again. */
  private readonly waiting = new Map<string, number>()

  constructor(private readonly workspace: Pick<Workspace, 'store' | 'clock'>) {}

  session(sessionId: string, context: CallContext): ProgressiveSession {
    const { sessions } = this.workspace.store
    const principalId = context.caller.principal.id
    return {
      async list() {
        const { tools, version, listed } = await sessions.found(sessionId)
        if (listed < version) await sessions.markListed(sessionId, version)
        return tools
      },
      add: async (names, { announceChange, signal }) => {
        const version = await sessions.add(sessionId, principalId, names)
        if (!version || !announceChange) return
        await announceChange()
        this.countWaiting(principalId, 1)
        try {
          await this.waitUntilListed(sessionId, version, context, signal)
        } finally {
          this.countWaiting(principalId, -1)
        }
      },
    }
  }

  private async waitUntilListed(
    sessionId: string,
    version: number,
    { caller, plan: { profile } }: CallContext,
    signal: Signal,
  ): Promise<void> {
    const { store, clock } = this.workspace
    const deadline =
      clock.monotonic.now() + (profile?.refreshes ? MAX_HOLD_MS.knownToRefresh : MAX_HOLD_MS.unknown)
    while (clock.monotonic.now() < deadline && !signal.aborted) {
      // Together, a principal's searches ask the store about as often as one would.
      const pauseMs = POLL_MS * (this.waiting.get(caller.principal.id) ?? 1)
      await clock.sleep(Math.min(pauseMs, deadline - clock.monotonic.now()))
      const { listed } = await store.sessions.found(sessionId)
      if (listed >= version) return clock.sleep(profile?.settleMs ?? DEFAULT_SETTLE_MS)
    }
  }

  private countWaiting(principalId: string, change: number): void {
    const count = (this.waiting.get(principalId) ?? 0) + change
    if (count > 0) this.waiting.set(principalId, count)
    else this.waiting.delete(principalId)
  }
}
