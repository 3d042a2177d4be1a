/** Tells `ServerHttp` whose call a request is. The SDK passes a call's headers on to it, and nothing else. */

import type { DeadlineTimer } from '../workers/deadline.ts'
import { InFlight } from '../workers/in-flight.ts'
import type { Asker } from './input-needed.ts'

const CALL_HEADER = 'toolprism-call'
/** Holds the JSON-RPC id of a call's request. */
export const REQUEST_HEADER = 'toolprism-request'
/** No server is sent these. */
export const OWN_HEADERS: readonly string[] = [CALL_HEADER, REQUEST_HEADER]

export interface RunningCall {
  callerId: string
  isWrite: boolean
  /** Whether its request has been written. Over HTTP, `ServerHttp` keeps this up to date. */
  progress: { isSent: boolean }
  /** Of the call's `--timeout`. */
  timer: DeadlineTimer
  asker: Asker
}

/** The caller's id while its call runs. A server may keep the call's stream open afterwards, and then it is undefined. */
export type CallerOfStream = () => string | undefined

/** Gives the call while it runs. */
export type CallOfRequest = () => RunningCall | undefined

/** The calls of one connection. */
export class RunningCalls {
  /** By the value of the header. */
  private readonly calls = new InFlight<string, RunningCall>()
  /** The value of the header, by the body of the request. */
  private readonly bodies = new Map<unknown, string | undefined>()
  private started = 0

  /** `send` must give these headers to the SDK. */
  async run<T>(call: RunningCall, send: (headers: Record<string, string>) => Promise<T>): Promise<T> {
    const id = String(this.started++)
    this.calls.set(id, call)
    try {
      return await send({ [CALL_HEADER]: id })
    } finally {
      this.calls.delete(id)
    }
  }

  /** For the older SSE transport, which drops a call's headers. Its request is known by its body. */
  async sendWithBody(
    body: string,
    headers: Record<string, string>,
    send: () => Promise<void>,
  ): Promise<void> {
    this.bodies.set(body, headers[CALL_HEADER])
    await send().finally(() => this.bodies.delete(body))
  }

  /** By the headers that `run` gave. */
  isWrite(headers: Readonly<Record<string, string>> = {}): boolean {
    const id = headers[CALL_HEADER]
    return id !== undefined && this.calls.get(id)?.isWrite !== false
  }

  /** Undefined for a request that is no call's. */
  callOf(headers: Headers, body?: unknown): CallOfRequest | undefined {
    const id = headers.get(CALL_HEADER) ?? (this.bodies.size > 0 ? this.bodies.get(body) : undefined)
    return id === undefined ? undefined : () => this.calls.get(id)
  }
}
