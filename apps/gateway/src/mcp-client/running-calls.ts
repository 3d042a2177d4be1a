/** Tells our own `fetch` whose call a request is. The SDK passes a call's headers on to it, and nothing else. */

const CALL_HEADER = 'toolprism-call'

/** The caller's id while its call runs. A server may keep the call's stream open afterwards, and then it is undefined. */
export type CallerOfStream = () => string | undefined

/** The calls of one connection. */
export class RunningCalls {
  /** By the value of the header. */
  private readonly callers = new Map<string, string>()
  private started = 0

  /** `send` must give these headers to the SDK. */
  async run<T>(callerId: string, send: (headers: Record<string, string>) => Promise<T>): Promise<T> {
    const call = String(this.started++)
    this.callers.set(call, callerId)
    try {
      return await send({ [CALL_HEADER]: call })
    } finally {
      this.callers.delete(call)
    }
  }

  /** Removes the header, so that no server sees it. */
  takeCaller(headers: Headers): CallerOfStream {
    const call = headers.get(CALL_HEADER) ?? ''
    headers.delete(CALL_HEADER)
    return () => this.callers.get(call)
  }
}
