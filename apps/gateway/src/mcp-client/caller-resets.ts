/** Tells a caller that the process or session which held its state has been replaced. */

import type { Signal, Source } from '@toolprism/catalog'
import type { Store } from '@toolprism/catalog/store'
import { LRUCache } from 'lru-cache'
import type { Principal } from '../auth/principal.ts'
import type { McpConnection } from './connection.ts'

const MAX_REMEMBERED = 50_000
/** For so long, other gateways on the database know that a caller has had a connection. */
const REMEMBERED_MS = 7 * 86_400_000
const ELSEWHERE = 'the gateway has restarted, or another replica answers now'

/** The connection that a caller's last call used. */
interface LastUsed {
  connection: WeakRef<McpConnection>
  endedBecause?: string
  /** The note that its first call could not deliver. */
  untold?: string | undefined
}

export interface CallerUse {
  /** Names the source and the caller. */
  key: string
  source: Source
  principal: Principal
  connection: McpConnection
  /** A call that is cancelled or times out has no result to hold the note. */
  signal: Signal
  onNote(note: string): void
}

export class CallerResets {
  private readonly lastUsed = new LRUCache<string, LastUsed>({ max: MAX_REMEMBERED })

  constructor(private readonly counters: Store['counters']) {}

  /** `reason` completes a sentence after "because". The first one is kept until the caller is told. */
  onEnded(key: string, reason: string): void {
    const last = this.lastUsed.get(key)
    if (last) last.endedBecause ??= reason
  }

  /** Gives a note to the first call on a connection that replaces another. */
  async tell(use: CallerUse): Promise<void> {
    const { key, connection, signal } = use
    const last = this.lastUsed.get(key)
    const isSame = last?.connection.deref() === connection
    if (isSame && !last.untold) return
    const current: LastUsed = { connection: new WeakRef(connection) }
    this.lastUsed.set(key, current)
    const note = isSame ? last.untold : await this.noteAfter(last, use)
    if (!note) return
    use.onNote(note)
    signal.addEventListener('abort', () => {
      current.untold = note
    })
  }

  private async noteAfter(last: LastUsed | undefined, use: CallerUse): Promise<string | undefined> {
    const { source } = use
    const kind = source.location.type === 'command' ? 'process' : 'session'
    const wasSeen = await this.markAsSeen(use)
    if (!last && !wasSeen) return undefined
    const reason = last ? (last.endedBecause ?? 'the connection was lost') : ELSEWHERE
    return (
      `Your state in ${source.name} was reset: you have a new ${kind}, because ${reason}. ` +
      'What the server kept only in memory is gone. What it saved is still there.'
    )
  }

  /** Whether it was marked already. Each command, and each stdio client, expects to start afresh. */
  private async markAsSeen({ key, source, principal }: CallerUse): Promise<boolean> {
    if (principal.kind === 'local' && principal.id !== 'anonymous') return false
    const name = `connection ${source.id} ${key}`
    try {
      const earlier = await this.counters.take(name, 1, REMEMBERED_MS)
      if (earlier.admitted) return false
      // The time starts again with each connection.
      await this.counters.giveBack(name, earlier)
      await this.counters.take(name, 1, REMEMBERED_MS)
      return true
    } catch {
      // A call does not fail for want of a note.
      return false
    }
  }
}
