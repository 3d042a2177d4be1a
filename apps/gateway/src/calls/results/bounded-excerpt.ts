/** A caller chooses what a `select` costs. So it gets a moment on the serving thread, and then a thread of its own. */

import { createContext, Script } from 'node:vm'
import { ToolprismError } from '@toolprism/catalog'
import PQueue from 'p-queue'
import { packageFile } from '../../config/package-files.ts'
import { withDeadline } from '../../upstream/deadline.ts'
import { runInThread } from '../../workers/thread.ts'
import { type Excerpt, excerpt } from './excerpt.ts'

/** Parsing cannot be interrupted, so a longer text goes to a thread at once. */
const MAX_QUICK_LENGTH = 500_000
const MAX_QUICK_MS = 25
/** Includes the wait for a thread. */
const MAX_THREAD_MS = 5000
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
  const error = (): Error => tooCostly(`it did not end within ${MAX_THREAD_MS / 1000} s`)
  const file = packageFile('dist/excerpt-worker.js')
  try {
    return await withDeadline({ ms: MAX_THREAD_MS, error }, undefined, (signal) =>
      threads.add(() => runInThread<Excerpt>(file, job, signal), { signal }),
    )
  } catch (failure) {
    throw codeOf(failure) === 'ERR_WORKER_OUT_OF_MEMORY' ? tooCostly('it ran out of memory') : failure
  }
}

function tooCostly(cause: string): ToolprismError {
  return new ToolprismError('too_large', `select failed: ${cause}. Use a simpler one.`)
}

function codeOf(error: unknown): string | undefined {
  return (error as NodeJS.ErrnoException | undefined)?.code
}
