import { type ComponentChildren, createContext } from 'preact'
import { useContext, useLayoutEffect, useRef, useState } from 'preact/hooks'

export interface ActionOptions<T> {
  /** Names it among the running changes, such as "Revoke ci". */
  title: string
  /** It changes nothing, so leaving stops it through its signal. */
  onlyReads?: boolean | undefined
  /** What follows on the page, such as closing or going elsewhere. It is not called once the user has left. */
  onDone?: ((result: T) => void) | undefined
  onFail?: ((error: Error) => void) | undefined
  /** What the user must still see of the result after leaving, such as a new key. */
  showResult?: ((result: T) => ComponentChildren) | undefined
}

export interface Action<T> {
  run(work: (signal: AbortSignal) => Promise<T>): Promise<void>
  isBusy: boolean
  error: Error | undefined
  clearError(): void
}

/** The dialog that a form is in. */
export const InDialog = createContext<{ title: string; close(): void } | undefined>(undefined)

/** Takes over a change whose form or page has gone. */
export const LeftRunning = createContext<(title: string, outcome: Promise<ComponentChildren>) => void>(
  () => {},
)

/**
 * Something that the user starts. It runs once at a time, and keeps its failure for showing. A change cannot be
 * called back, so one that is left goes to the list of running changes.
 */
export function useAction<T>(options: ActionOptions<T>): Action<T> {
  const [state, setState] = useState<{ isBusy: boolean; error?: Error }>({ isBusy: false })
  const leaveRunning = useContext(LeftRunning)
  const running = useRef<AbortController | undefined>(undefined)
  const latest = useRef(options)
  latest.current = options
  useLayoutEffect(() => () => running.current?.abort(), [])

  // The page is read again after a failure, and that may take the form away, with its message.
  const isInDialog = useContext(InDialog) !== undefined
  const shownError = useRef(state.error)
  shownError.current = isInDialog || options.onlyReads ? undefined : state.error
  useLayoutEffect(() => {
    const page = location.hash
    return () => {
      if (shownError.current && location.hash === page)
        leaveRunning(latest.current.title, Promise.reject(shownError.current))
    }
  }, [])

  async function run(work: (signal: AbortSignal) => Promise<T>): Promise<void> {
    if (running.current) return
    running.current = new AbortController()
    const { signal } = running.current
    const { title, onlyReads, showResult } = options
    setState({ isBusy: true })
    // As a promise also if `work` throws at once.
    const outcome = (async () => work(signal))()
    if (!onlyReads) {
      const handOver = (): void =>
        leaveRunning(
          title,
          outcome.then((result) => showResult?.(result)),
        )
      signal.addEventListener('abort', handOver)
    }
    const [settled] = await Promise.allSettled([outcome])
    running.current = undefined
    if (signal.aborted) return
    setState({ isBusy: false, error: settled.status === 'rejected' ? settled.reason : undefined })
    if (settled.status === 'fulfilled') latest.current.onDone?.(settled.value)
    else latest.current.onFail?.(settled.reason)
  }

  return { run, isBusy: state.isBusy, error: state.error, clearError: () => setState({ isBusy: false }) }
}
