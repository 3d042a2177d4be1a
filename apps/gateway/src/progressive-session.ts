import type { ProgressiveSession } from '@toolprism/views'
import type { CallContext } from './request-context.ts'
import type { Workspace } from './workspace.ts'

/** How long a search waits for a client to list again. One that never does pays this on each new find. */
const MAX_HOLD_MS = { knownToRefresh: 5000, unknown: 1500 }
const POLL_MS = 20
const DEFAULT_SETTLE_MS = 300

/** A session's found tools are in the store, because the client's next request may reach another replica. */
export function progressiveSession(
  { store: { sessions }, clock }: Workspace,
  sessionId: string,
  { caller, plan: { profile } }: CallContext,
): ProgressiveSession {
  async function waitUntilListed(version: number, signal: AbortSignal): Promise<void> {
    const deadline =
      clock.monotonic.now() + (profile?.refreshes ? MAX_HOLD_MS.knownToRefresh : MAX_HOLD_MS.unknown)
    while (clock.monotonic.now() < deadline && !signal.aborted) {
      await clock.sleep(POLL_MS)
      const { listed } = await sessions.found(sessionId)
      if (listed >= version) return clock.sleep(profile?.settleMs ?? DEFAULT_SETTLE_MS)
    }
  }

  return {
    async list() {
      const { tools, version, listed } = await sessions.found(sessionId)
      if (listed < version) await sessions.markListed(sessionId, version)
      return tools
    },
    async add(names, { announceChange, signal }) {
      const version = await sessions.add(sessionId, caller.principal.id, names)
      if (!version || !announceChange) return
      await announceChange()
      await waitUntilListed(version, signal)
    },
  }
}
