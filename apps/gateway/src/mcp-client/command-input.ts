import type { Writable } from 'node:stream'
import type { JSONRPCMessage } from '@modelcontextprotocol/client'
import { stringifyExact } from '@toolprism/catalog'

/**
 * Writes messages to a command's stdin as fast as the command reads them. A request that is cancelled while it
 * waits is never written, so a command that has stopped reading holds no more than its running calls.
 */
export class CommandInput {
  /** In order, each with the function that ends its `send`. */
  private readonly waiting = new Map<JSONRPCMessage, () => void>()

  constructor(private readonly stdin: Writable) {
    stdin.on('drain', () => this.flush()).on('close', () => this.flush())
  }

  /** Resolves when the message has been written or dropped. */
  send(message: JSONRPCMessage): Promise<void> {
    return new Promise((resolve) => {
      const cancelled = this.requestCancelledBy(message)
      if (cancelled) {
        this.release(cancelled)
        return resolve()
      }
      this.waiting.set(message, resolve)
      this.flush()
    })
  }

  private requestCancelledBy(message: JSONRPCMessage): JSONRPCMessage | undefined {
    if (!('method' in message) || message.method !== 'notifications/cancelled') return undefined
    const id = message.params?.requestId
    return [...this.waiting.keys()].find((other) => 'method' in other && 'id' in other && other.id === id)
  }

  private flush(): void {
    for (const message of this.waiting.keys()) {
      if (this.stdin.writableNeedDrain) return
      if (this.stdin.writable) this.write(`${stringifyExact(message)}\n`)
      this.release(message)
    }
  }

  /** Each write wakes the command, which is costly. So what is sent in one turn of the event loop goes out together. */
  private write(line: string): void {
    const { stdin } = this
    if (!stdin.writableCorked) {
      stdin.cork()
      setImmediate(() => stdin.uncork())
    }
    stdin.write(line)
  }

  private release(message: JSONRPCMessage): void {
    this.waiting.get(message)?.()
    this.waiting.delete(message)
  }
}
