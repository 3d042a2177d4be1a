import PQueue from 'p-queue'
import { packageFile } from '../../config/package-files.ts'
import type { Settings } from '../../config/settings.ts'
import { runInThread } from '../../workers/thread.ts'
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

/** Has `performJob` run somewhere, and gives up when the signal aborts. */
export type JobRunner = (job: ImportJob, signal: AbortSignal) => Promise<ChangeReport>

/** On a thread of its own, so that requests go on. */
export function runJobInThread(job: ImportJob, signal: AbortSignal): Promise<ChangeReport> {
  return runInThread(packageFile('dist/import-worker.js'), job, signal)
}

/** Imports for a running gateway, one at a time. */
export class ImportJobs {
  private readonly queue = new PQueue({ concurrency: 1 })
  private readonly stopping = new AbortController()

  constructor(private readonly runJob: JobRunner) {}

  run(job: ImportJob): Promise<ChangeReport> {
    return this.queue.add(() => this.runJob(job, this.stopping.signal))
  }

  async close(): Promise<void> {
    const timer = setTimeout(() => this.stopping.abort(), GRACE_MS)
    await this.queue.onIdle()
    clearTimeout(timer)
  }
}
