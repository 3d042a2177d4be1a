/** Runs one piece of work on a thread of its own. A `ToolprismError` comes back as one, and any other with its stack. */

import { once } from 'node:events'
import { parentPort, Worker, workerData } from 'node:worker_threads'
import { type ErrorCode, ToolprismError } from '@toolprism/catalog/values'

type ThreadAnswer<Result> = { result: Result } | { error: { code: ErrorCode; message: string } }

/** `file` is a module that calls `answerInThread`. The thread is ended when the signal aborts. */
export async function runInThread<Result>(
  file: string,
  input: unknown,
  signal: AbortSignal,
): Promise<Result> {
  signal.throwIfAborted()
  const worker = new Worker(file, { workerData: input })
  const answering = once(worker, 'message', { signal }) as Promise<[ThreadAnswer<Result>]>
  const [answer] = await answering.finally(() => signal.aborted && worker.terminate())
  if ('error' in answer) throw new ToolprismError(answer.error.code, answer.error.message)
  return answer.result
}

export async function answerInThread<Input, Result>(work: (input: Input) => Promise<Result>): Promise<void> {
  let answer: ThreadAnswer<Result>
  try {
    answer = { result: await work(workerData) }
  } catch (error) {
    if (!(error instanceof ToolprismError)) throw error
    answer = { error: { code: error.code, message: error.message } }
  }
  parentPort?.postMessage(answer)
}
