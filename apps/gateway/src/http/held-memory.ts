/** What a request holds is counted against its caller until its connection is done with it. */

import { MAX_TIMER_MS, type Signal } from '@toolprism/catalog'
import type { Settings } from '../config/settings.ts'
import type { Gateway } from '../gateway.ts'
import type { FairShare, Room } from '../workers/fair-share.ts'
import type { HttpContext } from './context.ts'
import { whenClosed } from './when-closed.ts'

/** The system's buffers take a shorter answer at once. */
const MIN_COUNTED_BYTES = 64 * 1024

export function roomUntilClosed(c: HttpContext, share: FairShare, callerId: string): Room {
  const room = share.roomFor(callerId)
  whenClosed(c.env.outgoing, () => room.close())
  return room
}

/** Closes the connection if its client takes nothing of the answer for `--timeout`. */
export function dropIfUnread(
  { env: { incoming, outgoing } }: HttpContext,
  { timeout }: Pick<Settings, 'timeout'>,
): void {
  if (outgoing.listenerCount('timeout') > 0) return
  const { socket } = incoming
  const drop = (): unknown => socket.writableLength > 0 && socket.destroy()
  outgoing.setTimeout(Math.min(timeout, MAX_TIMER_MS), drop)
}

/** Counts an answer until the client has read it. Unread ones make the caller's next large replies and pages wait. */
export class UnreadAnswer {
  private room: Room | undefined
  private bytes = 0

  constructor(
    private readonly c: HttpContext,
    private readonly gateway: Gateway,
  ) {}

  /** Waits for room before an answer is built. */
  reserve(bytes: number, signal: Signal): Promise<void> {
    return this.ownRoom().take(bytes, signal, this.gateway.workspace.settings.timeout)
  }

  /** For each piece that is written. */
  add(bytes: number): void {
    this.bytes += bytes
    if (this.bytes < MIN_COUNTED_BYTES) return
    const room = this.ownRoom()
    room.resize(Math.max(room.size, this.bytes))
    dropIfUnread(this.c, this.gateway.workspace.settings)
  }

  private ownRoom(): Room {
    this.room ??= roomUntilClosed(this.c, this.gateway.capacity.replies, this.c.get('caller').principal.id)
    return this.room
  }
}
