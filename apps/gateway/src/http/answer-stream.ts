/** The answer to one call. It is plain JSON, unless something must go ahead of it. Then it becomes an event stream. */

import type { ServerResponse } from 'node:http'
import type { HttpContext } from './context.ts'
import type { UnreadAnswer } from './held-memory.ts'
import { whenClosed } from './when-closed.ts'

const KEEP_ALIVE_MS = 15_000
/** A 2025 client may give up on a request whose headers are late, so after this long the stream opens anyway. */
const OPEN_AFTER_MS = 1000

export class AnswerStream {
  private readonly opening: NodeJS.Timeout | undefined
  private isOpen = false

  constructor(
    private readonly c: HttpContext,
    private readonly unread: UnreadAnswer,
    { isModern }: { isModern: boolean },
  ) {
    if (!isModern) this.opening = setTimeout(() => this.open(), OPEN_AFTER_MS)
  }

  /** For the JSON of a notification or a request. After the end, it is dropped. */
  send(message: string): void {
    this.open()
    if (sendEvent(this.c, message)) this.unread.add(Buffer.byteLength(message))
  }

  /** A cancelled call has no answer. */
  end(answer: string | Buffer | undefined): void {
    const { outgoing } = this.c.env
    clearTimeout(this.opening)
    if (answer === undefined || this.isOpen) {
      if (answer === undefined) this.open()
      else this.send(answer.toString())
      outgoing.end()
      return
    }
    const length = Buffer.byteLength(answer)
    this.unread.add(length)
    outgoing.writeHead(200, { 'content-type': 'application/json', 'content-length': length })
    outgoing.end(answer)
  }

  private open(): void {
    if (this.isOpen || this.c.env.outgoing.writableEnded) return
    this.isOpen = true
    openEventStream(this.c)
  }
}

/** Sends the headers now, and keeps the connection from looking idle. */
export function openEventStream(c: HttpContext): void {
  const { outgoing } = c.env
  outgoing.writeHead(200, {
    'content-type': 'text/event-stream',
    'cache-control': 'no-cache, no-transform',
    'x-accel-buffering': 'no',
  })
  write(outgoing, ': open\n\n')
  const keepAlive = setInterval(() => write(outgoing, ': keepalive\n\n'), KEEP_ALIVE_MS).unref()
  whenClosed(outgoing, () => clearInterval(keepAlive))
}

/** False if the response has ended. */
export function sendEvent({ env }: HttpContext, message: string): boolean {
  return write(env.outgoing, `event: message\ndata: ${message}\n\n`)
}

function write(outgoing: ServerResponse, text: string): boolean {
  if (outgoing.writableEnded || outgoing.destroyed) return false
  outgoing.write(text)
  return true
}
