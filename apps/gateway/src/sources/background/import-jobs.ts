import { once } from 'node:events'
import { Worker } from 'node:worker_threads'
import { type ErrorCode, ToolprismError } from '@toolprism/catalog'
import { packageFile } from '../../config/package-files.ts'
import type { Settings } from '../../config/settings.ts'
import type { ChangeReport } from '../changes/change-report.ts'
import type { ImportInput } from '../import/inputs.ts'
import type { RefreshRequest } from '../refresh.ts'

/** At shutdown. A download may hang for minutes, and an import is safe to end at any moment. */
const GRACE_MS = 2000

export type ImportJob = { settings: Settings; actor: string; dryRun?: boolean | undefined } & (
  | { inputs: ImportInput[] }
  | { refresh: RefreshRequest }
  | { catalogFile: string; prune: boolean | undefined }
)

export type JobAnswer = { report: ChangeReport } | { error: { code: ErrorCode; message: string } }

/** Imports for a running gateway: one at a time, each on a thread of its own, so that requests go on. */
export class ImportJobs {
  private last: Promise<unknown> = Promise.resolve()
  private readonly stopping = new AbortController()

  run(job: ImportJob): Promise<ChangeReport> {
    const report = this.last.then(() => onThread(job, this.stopping.signal))
    this.last = report.catch(() => {})
    return report
  }

  async close(): Promise<void> {
    const timer = setTimeout(() => this.stopping.abort(), GRACE_MS)
    await this.last
    clearTimeout(timer)
  }
}

async function onThread(job: ImportJob, signal: AbortSignal): Promise<ChangeReport> {
  signal.throwIfAborted()
  const worker = new Worker(packageFile('dist/import-worker.js'), { workerData: job })
  const answering = once(worker, 'message', { signal }) as Promise<[JobAnswer]>
  const [answer] = await answering.finally(() => signal.aborted && worker.terminate())
  if ('error' in answer) throw new ToolprismError(answer.error.code, answer.error.message)
  return answer.report
}
