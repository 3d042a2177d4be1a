import { ToolprismError } from '@toolprism/catalog'

/** Runs work under a signal that aborts after a time, or when `outer` does. */
export async function withDeadline<T>(
  limit: { ms: number; message: string | (() => string) },
  outer: AbortSignal | undefined,
  work: (signal: AbortSignal) => Promise<T>,
): Promise<T> {
  const controller = new AbortController()
  const cancel = (): void => controller.abort(new ToolprismError('upstream', 'The call was cancelled.'))
  const { message } = limit
  const expire = (): void =>
    controller.abort(new ToolprismError('upstream', typeof message === 'string' ? message : message()))
  const timer = setTimeout(expire, Math.min(limit.ms, 2 ** 31 - 1))
  if (outer?.aborted) cancel()
  outer?.addEventListener('abort', cancel)
  try {
    controller.signal.throwIfAborted()
    return await work(controller.signal)
  } catch (error) {
    throw controller.signal.aborted ? controller.signal.reason : error
  } finally {
    clearTimeout(timer)
    outer?.removeEventListener('abort', cancel)
  }
}

/** Stops waiting when the signal aborts. The work itself goes on, for others who share it. */
export function untilAborted<T>(work: Promise<T>, signal: AbortSignal): Promise<T> {
  return new Promise((resolve, reject) => {
    const abandon = (): void => reject(signal.reason)
    if (signal.aborted) abandon()
    signal.addEventListener('abort', abandon, { once: true })
    work.then(resolve, reject).finally(() => signal.removeEventListener('abort', abandon))
  })
}
