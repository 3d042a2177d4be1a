import { useEffect, useState } from 'preact/hooks'
import { type ApiError, request } from './api.ts'
import { onReload } from './reload.ts'

export interface Resource<T> {
  /** While a newer answer loads, this is the one before, so that the page does not flicker. */
  data: T | undefined
  /** With `data` too, the same thing could not be read again. What was typed into the page is then kept. */
  error: ApiError | undefined
  isLoading: boolean
  reload(): void
}

interface Answer<T> {
  question: string
  round: number
  data?: T | undefined
  error?: ApiError
}

/**
 * Reads a path, again whenever it or the gateway changes. Only the newest reading counts.
 * A question that is too long for an address goes in `body`.
 */
export function useResource<T>(path: string, delayMs = 0, body?: object): Resource<T> {
  const [round, setRound] = useState(0)
  const [answer, setAnswer] = useState<Answer<T>>()
  const reload = (): void => setRound((last) => last + 1)
  const question = JSON.stringify([path, body])

  useEffect(() => onReload(reload), [])
  useEffect(() => {
    const controller = new AbortController()
    const { signal } = controller
    function fail(error: ApiError): void {
      if (signal.aborted) return
      const stillHolds = (last?: Answer<T>): boolean => last?.question === question && error.status !== 404
      setAnswer((last) => ({ question, round, error, data: stillHolds(last) ? last?.data : undefined }))
    }
    const timer = setTimeout(() => {
      request<T>(body ? 'POST' : 'GET', path, { body, signal }).then(
        (data) => setAnswer({ question, round, data }),
        fail,
      )
    }, delayMs)
    return () => {
      clearTimeout(timer)
      controller.abort()
    }
  }, [question, round])

  const isLoading = answer?.question !== question || answer.round !== round
  return { data: answer?.data, error: isLoading ? undefined : answer?.error, isLoading, reload }
}
