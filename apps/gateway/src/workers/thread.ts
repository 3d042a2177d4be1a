/** Runs one piece of work on a thread of its own. A `ToolprismError` comes back as one, and any other with its stack. */

import { once } from 'node:events'
import { parentPort, Worker, workerData } from 'node:worker_threads'
import { answerOf, type JobAnswer, resultOf } from './job.ts'

/**
 * `file` is a module that calls `answerInThread`. The thread is ended when the signal aborts.
 * `moved` is memory of the input that goes to the thread without a copy.
 */
export async function runInThread<Result>(
  file: string,
  input: unknown,
  signal: AbortSignal,
  moved: ArrayBuffer[] = [],
): Promise<Result> {
  signal.throwIfAborted()
  const worker = new Worker(file, { workerData: input, transferList: moved })
  const answering = once(worker, 'message', { signal }) as Promise<[JobAnswer<Result>]>
  const [answer] = await answering.finally(() => signal.aborted && worker.terminate())
  return resultOf(answer)
}

export async function answerInThread<Input, Result>(work: (input: Input) => Promise<Result>): Promise<void> {
  parentPort?.postMessage(await answerOf(() => work(workerData)))
}
