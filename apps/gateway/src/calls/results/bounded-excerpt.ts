/** A caller chooses what a `select` costs. So it gets a moment on the serving thread, and then a thread of its own. */

import { createContext, Script } from 'node:vm'
import { ToolprismError } from '@toolprism/catalog'
import PQueue from 'p-queue'
import { packageFile } from '../../config/package-files.ts'
import { type Deadline, withDeadline } from '../../upstream/deadline.ts'
import { runInThread } from '../../workers/thread.ts'
import { type Excerpt, excerpt } from './excerpt.ts'

/** Parsing cannot be interrupted, so a longer text goes to a thread at once. */
const MAX_QUICK_LENGTH = 500_000
const MAX_QUICK_MS = 25
const MAX_THREAD_MS = 5000
const MAX_WAIT_AND_RUN_MS = 30_000
const MAX_THREADS = 2

export type ExcerptJob = Parameters<typeof excerpt>

/** Only for its timeout: the code that runs is ours. */
const timed = { script: new Script('work()'), context: createContext({ work: undefined }) }
const threads = new PQueue({ concurrency: MAX_THREADS })

export async function boundedExcerpt(...job: ExcerptJob): Promise<Excerpt> {
  const [whole, { select }] = job
  if (!select) return excerpt(...job)
  const quick = whole.length <= MAX_QUICK_LENGTH ? excerptIfQuick(job) : undefined
  return quick ?? excerptInThread(job)
}

function excerptIfQuick(job: ExcerptJob): Excerpt | undefined {
  timed.context.work = () => excerpt(...job)
  try {
    return timed.script.runInContext(timed.context, { timeout: MAX_QUICK_MS })
  } catch (error) {
    if (codeOf(error) === 'ERR_SCRIPT_EXECUTION_TIMEOUT') return undefined
    throw error
  } finally {
    timed.context.work = undefined
  }
}

async function excerptInThread(job: ExcerptJob): Promise<Excerpt> {
  const file = packageFile('dist/excerpt-worker.js')
  const run = (outer: AbortSignal): Promise<Excerpt> =>
    withDeadline(deadlineIn(MAX_THREAD_MS), outer, (signal) => runInThread(file, job, signal))
  try {
    return await withDeadline(deadlineIn(MAX_WAIT_AND_RUN_MS), undefined, (signal) =>
      threads.add(() => run(signal), { signal }),
    )
  } catch (failure) {
    throw codeOf(failure) === 'ERR_WORKER_OUT_OF_MEMORY' ? tooCostly('it ran out of memory') : failure
  }
}

function deadlineIn(ms: number): Deadline {
  return { ms, error: () => tooCostly(`it did not end within ${ms / 1000} s`) }
}

function tooCostly(cause: string): ToolprismError {
  return new ToolprismError('too_large', `select failed: ${cause}. Use a simpler one.`)
}

function codeOf(error: unknown): string | undefined {
  return (error as NodeJS.ErrnoException | undefined)?.code
}
