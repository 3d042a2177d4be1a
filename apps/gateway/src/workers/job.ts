/** The side of the pool that runs in a worker. */

import { parentPort } from 'node:worker_threads'
import { Budget, formatSize, ToolprismError } from '@toolprism/catalog/values'

/** Bytes or characters. Work on less is done on the serving thread, where it costs less than sending it away. */
export const LARGE_BYTES = 256 * 1024

/** Its input and result are copied between threads, so they are plain data. A `Buffer` arrives as a `Uint8Array`. */
export interface Job<Input, Result> {
  name: string
  /** It pays `memory` for what it builds, where that may be much more than its input. */
  run(input: Input, memory: Budget): Result
}

export interface JobMessage<Input = unknown> {
  name: string
  input: Input
  subject: string
  workerMemory: number
}

export type JobAnswer<Result> =
  { result: Result } | { error: Pick<ToolprismError, 'code' | 'message' | 'fields'> }

/** A `ToolprismError` goes back as one. Any other error ends the worker, and reaches the pool with its stack. */
export function serveJobs(jobs: Job<never, unknown>[]): void {
  parentPort?.on('message', async ({ name, input, subject, workerMemory }: JobMessage<never>) => {
    const job = jobs.find((candidate) => candidate.name === name)
    if (!job) throw new TypeError(`There is no job ${name}`)
    const memory = new Budget(workerMemory, () => outOfMemory(subject, workerMemory))
    const answer = await answerOf(() => job.run(input, memory))
    parentPort?.postMessage(answer, [...new Set(buffersIn(answer, 5))])
  })
}

export async function answerOf<Result>(work: () => Result | Promise<Result>): Promise<JobAnswer<Result>> {
  try {
    return { result: await work() }
  } catch (error) {
    if (!(error instanceof ToolprismError)) throw error
    return { error: { code: error.code, message: error.message, fields: error.fields } }
  }
}

export function resultOf<Result>(answer: JobAnswer<Result>): Result {
  if ('result' in answer) return answer.result
  const { code, message, fields } = answer.error
  throw new ToolprismError(code, message, { fields })
}

export function outOfMemory(subject: string, workerMemory: number): ToolprismError {
  return new ToolprismError(
    'too_large',
    `${subject} needs more than ${formatSize(workerMemory)} (--worker-memory).`,
  )
}

/** Shares the bytes, and copies nothing. */
export function asBuffer(bytes: Uint8Array): Buffer {
  return Buffer.isBuffer(bytes) ? bytes : Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length)
}

/** The memory of the large bytes in a value, to be handed over. A short `Buffer` shares its memory with others. */
export function buffersIn(value: unknown, depth: number): ArrayBuffer[] {
  if (value instanceof Uint8Array) return value.length > LARGE_BYTES ? [value.buffer as ArrayBuffer] : []
  if (depth === 0 || typeof value !== 'object' || value === null) return []
  return Object.values(value).flatMap((part) => buffersIn(part, depth - 1))
}
