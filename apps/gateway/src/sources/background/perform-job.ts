import { closeWorkspace, openWorkspace, type WorkspaceRuntime } from '../../open-workspace.ts'
import { applyCatalog } from '../catalog-file/apply.ts'
import type { ChangeReport } from '../changes/change-report.ts'
import { importSources } from '../import/import-sources.ts'
import { refreshSources } from '../refresh.ts'
import type { ImportJob } from './import-jobs.ts'

/** Does a job on a workspace of its own. Jobs come from requests and schedules, so none has host access. */
export async function performJob(job: ImportJob, runtime: WorkspaceRuntime): Promise<ChangeReport> {
  const { settings, actor, dryRun, preview } = job
  const workspace = await openWorkspace(settings, actor, runtime)
  try {
    if ('inputs' in job) return await importSources(workspace, job.inputs, 'denied', { dryRun, preview })
    if ('refresh' in job) return await refreshSources(workspace, [job.refresh], job)
    // Without host access, a path is only compared with the one that its source has already.
    const file = { text: job.catalogFile, label: 'The file', folder: process.cwd() }
    return await applyCatalog(workspace, file, 'denied', { dryRun, prune: job.prune })
  } finally {
    await closeWorkspace(workspace)
  }
}
