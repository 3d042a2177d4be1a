/**
 * Tells work that it must stop. On Node 20 each `AbortSignal` gets hidden classes of its own, and the two that a call
 * needs would be a tenth of its cost. So calls use a `Stopper`, and libraries get `asAbortSignal(signal)`.
 */

/** The part of `AbortSignal` that our own code uses. Each listener is called at most once. */
export interface Signal {
  readonly aborted: boolean
  readonly reason: unknown
  throwIfAborted(): void
  addEventListener(type: 'abort', listener: () => void, options?: { once: true }): void
  removeEventListener(type: 'abort', listener: () => void): void
}

/** A signal and its controller in one. Pass it on as a `Signal`. */
export class Stopper implements Signal {
  aborted = false
  reason: unknown
  private readonly listeners: (() => void)[] = []
  private controller: AbortController | undefined

  abort(reason: unknown = new DOMException('This operation was aborted', 'AbortError')): void {
    if (this.aborted) return
    this.aborted = true
    this.reason = reason
    // One at a time, since a listener may remove a later one.
    while (this.listeners.length > 0) tell(this.listeners.shift())
    this.controller?.abort(reason)
  }

  throwIfAborted(): void {
    if (this.aborted) throw this.reason
  }

  addEventListener(_type: 'abort', listener: () => void): void {
    if (!this.aborted && !this.listeners.includes(listener)) this.listeners.push(listener)
  }

  removeEventListener(_type: 'abort', listener: () => void): void {
    const at = this.listeners.indexOf(listener)
    if (at >= 0) this.listeners.splice(at, 1)
  }

  /** Made when it is first asked for. */
  get abortSignal(): AbortSignal {
    this.controller ??= new AbortController()
    if (this.aborted) this.controller.abort(this.reason)
    return this.controller.signal
  }
}

/** As with `AbortSignal`, a listener's error is an uncaught one, and the other listeners are still told. */
function tell(listener: (() => void) | undefined): void {
  try {
    listener?.()
  } catch (error) {
    queueMicrotask(() => {
      throw error
    })
  }
}

export function asAbortSignal(signal: Signal): AbortSignal {
  if (signal instanceof AbortSignal) return signal
  if (signal instanceof Stopper) return signal.abortSignal
  throw new TypeError('A signal must be an AbortSignal or a Stopper')
}
