/** The entry of the thread that `ImportJobs` starts. */
import { parentPort, workerData } from 'node:worker_threads'
import { ToolprismError } from '@toolprism/catalog'
import { closeWorkspace, openWorkspace } from '../../workspace.ts'
import { applyText } from '../catalog-file/apply.ts'
import { importSources } from '../import/import-sources.ts'
import { refreshSources } from '../refresh.ts'
import type { ImportJob, JobAnswer } from './import-jobs.ts'

async function perform(job: ImportJob): Promise<JobAnswer> {
  const { settings, actor, dryRun } = job
  const workspace = await openWorkspace(settings, actor)
  try {
    if ('catalogFile' in job)
      return { report: await applyText(workspace, job.catalogFile, { dryRun, prune: job.prune }) }
    if ('refresh' in job) return { report: await refreshSources(workspace, [job.refresh], dryRun) }
    return { report: await importSources(workspace, job.inputs, { dryRun }) }
  } finally {
    await closeWorkspace(workspace)
  }
}

function refusal(error: unknown): JobAnswer {
  if (!(error instanceof ToolprismError)) throw error
  return { error: { code: error.code, message: error.message } }
}

parentPort?.postMessage(await perform(workerData).catch(refusal))
