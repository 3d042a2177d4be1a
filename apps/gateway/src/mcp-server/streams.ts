import { hasCode, ToolprismError } from '@toolprism/catalog'
import type { View } from '@toolprism/views'

const MAX_PER_PRINCIPAL = 500

/** An open stream on which a client waits for news of the list. */
export interface Stream {
  principalId: string
  /** The view as it is now. Throws once the session or the route is no longer good. */
  reopen(): Promise<View>
  announce(): void
  end(): void
}

/** Tells each stream when its own tools have changed, and ends it when its session or route is gone. */
export class Streams {
  private readonly open = new Map<Stream, string>()
  private readonly counts = new Map<string, number>()
  private isClosed = false

  /** Returns a function to call when the client has gone. */
  add(stream: Stream, view: View): () => void {
    if (this.isClosed) throw new ToolprismError('unavailable', 'The gateway is shutting down.')
    const count = this.counts.get(stream.principalId) ?? 0
    if (count >= MAX_PER_PRINCIPAL)
      throw new ToolprismError('rate_limited', `A key may have ${MAX_PER_PRINCIPAL} open streams.`, {
        retryAfterSeconds: 30,
      })
    this.counts.set(stream.principalId, count + 1)
    this.open.set(stream, listFingerprint(view))
    return () => this.forget(stream)
  }

  async check(): Promise<void> {
    for (const [stream, before] of [...this.open]) {
      try {
        const now = listFingerprint(await stream.reopen())
        if (now === before || !this.open.has(stream)) continue
        this.open.set(stream, now)
        stream.announce()
      } catch (error) {
        // A database that is away says nothing about the session.
        if (hasCode(error, 'unavailable')) continue
        // A family that is gone has changed the list too.
        if (hasCode(error, 'not_found')) stream.announce()
        this.forget(stream)
        stream.end()
        if (!(error instanceof ToolprismError)) throw error
      }
    }
  }

  close(): void {
    this.isClosed = true
    for (const stream of this.open.keys()) stream.end()
  }

  private forget(stream: Stream): void {
    if (!this.open.delete(stream)) return
    const left = (this.counts.get(stream.principalId) ?? 1) - 1
    if (left > 0) this.counts.set(stream.principalId, left)
    else this.counts.delete(stream.principalId)
  }
}

export function listFingerprint({ plan }: View): string {
  return [plan.selection.fingerprint, plan.mode, ...plan.pinned.map((tool) => tool.name)].join()
}
