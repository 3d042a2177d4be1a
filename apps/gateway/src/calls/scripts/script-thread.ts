/** The serving thread's side of a script's worker: it passes messages on, and is the watchdog. */

import type { Worker } from 'node:worker_threads'
import { cancelled, type Signal, systemCodeOf } from '@toolprism/catalog'
import { buffersIn } from '../../workers/job.ts'
import { LIMIT_CAUSES } from './limit-causes.ts'
import type { CallAnswer, FromWorker, ScriptCall, ScriptEnd, ScriptLimits, ToWorker } from './messages.ts'

const WATCH_MS = 50
/** The worker keeps to the limits itself, and knows the line. The watchdog is for when it cannot. */
const GRACE_MS = 250

export interface ScriptListener {
  onStart(): void
  /** `answer` resolves when the worker has taken the answer, or the script has ended. */
  onCall(call: ScriptCall, answer: (answer: CallAnswer) => Promise<void>): void
  onLog(text: string): void
}

export function runOnWorker(
  worker: Worker,
  { code, limits, signal }: { code: string; limits: ScriptLimits; signal: Signal },
  listener: ScriptListener,
): Promise<ScriptEnd> {
  return new Promise((resolve, reject) => {
    const unreceived = new Map<number, () => void>()
    let watchdog: NodeJS.Timeout | undefined
    let outOfMemoryAt = Infinity
    let hasEnded = false

    const stopListening = (): void => {
      hasEnded = true
      clearInterval(watchdog)
      signal.removeEventListener('abort', onAbort)
      worker.off('message', onMessage).off('error', onError).off('exit', onExit)
      for (const release of unreceived.values()) release()
    }
    const end = (ending: ScriptEnd): void => {
      stopListening()
      resolve(ending)
    }
    const stop = (cause: string): void => end({ failure: { cause }, leftCalls: [], isWorkerReusable: false })
    const onAbort = (): void => stop(cancelled().message)
    const onExit = (): void => stop('The gateway is shutting down.')
    const onError = (error: Error): void => {
      stopListening()
      if (systemCodeOf(error) === 'ERR_WORKER_OUT_OF_MEMORY') stop(LIMIT_CAUSES.memory(limits))
      else reject(error)
    }

    const watch = (busyBefore: number): void => {
      const startedAt = performance.now()
      watchdog = setInterval(() => {
        const busyMs = worker.performance.eventLoopUtilization().active - busyBefore
        if (performance.now() > outOfMemoryAt + GRACE_MS) stop(LIMIT_CAUSES.memory(limits))
        else if (busyMs > limits.scriptCompute + GRACE_MS) stop(LIMIT_CAUSES.compute(limits))
        else if (performance.now() - startedAt > limits.scriptTime + GRACE_MS) stop(LIMIT_CAUSES.time(limits))
      }, WATCH_MS)
      listener.onStart()
    }
    const answer = async (given: CallAnswer): Promise<void> => {
      if (hasEnded) return
      worker.postMessage({ type: 'answer', ...given } satisfies ToWorker, buffersIn(given.body, 1))
      await new Promise<void>((release) => unreceived.set(given.id, release))
    }
    const onMessage = (message: FromWorker): void => {
      if (message.type === 'started') watch(message.busyMs)
      else if (message.type === 'call') listener.onCall(message, answer)
      else if (message.type === 'received') unreceived.get(message.id)?.()
      else if (message.type === 'log') listener.onLog(message.text)
      else if (message.type === 'outOfMemory') outOfMemoryAt = performance.now()
      else end(message)
    }

    if (signal.aborted) return onAbort()
    signal.addEventListener('abort', onAbort)
    worker.on('message', onMessage).on('error', onError).on('exit', onExit)
    worker.postMessage({ type: 'start', code, limits } satisfies ToWorker)
  })
}
