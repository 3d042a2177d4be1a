import { describeRuleChange, groupBy, ToolprismError } from '@toolprism/catalog'
import type { HostEnvironment } from '../config/host-access.ts'
import type { Log } from '../config/log.ts'
import { hasHadSource } from '../operations/history.ts'
import { checkMasterKey, sourcesLockedOut } from '../operations/master-key.ts'
import { describeSecretChange, logLostLimits } from '../sources/changes/change-report.ts'
import type { Workspace } from '../workspace.ts'

/** How long a new MCP source may hold up the start. One that needs longer is asked again in the background. */
const START_TIMEOUT_MS = 10_000

export async function checkBeforeServing(workspace: Workspace, log: Log): Promise<void> {
  await workspace.store.database.refuseIfMoved()
  await checkMasterKey(workspace)
  const sources = await sourcesLockedOut(workspace)
  if (sources.length > 0) log.warn({ sources }, 'some credentials were encrypted under another master key')
}

export async function applyConfig(workspace: Workspace, host: HostEnvironment, log: Log): Promise<void> {
  const { config, prune, timeout } = workspace.settings
  if (!config) return
  const { applyCatalog, readCatalogFile } = await import('../sources/catalog-file/apply.ts')
  const settings = { ...workspace.settings, timeout: Math.min(timeout, START_TIMEOUT_MS) }
  const file = await readCatalogFile(workspace, config, host)
  const report = await applyCatalog({ ...workspace, settings }, file, host, { prune, isStart: true })
  const { revision, added, changed, removed, sources, entries, failures, ignored } = report
  log.info({ file: config, revision, added, changed, removed }, 'catalog file applied')
  logLostLimits(report, log)
  for (const secret of report.secrets) log.warn({ cause: describeSecretChange(secret) }, 'catalog file')
  if (report.rules) log.warn({ changes: report.rules.map(describeRuleChange) }, 'catalog file')
  for (const { text } of report.keys ?? []) log.warn({ cause: text }, 'catalog file')
  // Nobody watches a start, and what it replaces may have been made in the console.
  const replaced = [
    ...sources.map(({ name, status }) => ({ input: name, reason: status })),
    ...entries.map(({ name, change }) => ({ input: name, reason: change })),
  ].filter(({ reason }) => reason !== 'added' && reason !== 'unchanged')
  for (const [cause, problems] of groupBy([...failures, ...replaced, ...ignored], ({ reason }) => reason))
    log.warn({ subjects: problems.map(({ input }) => input), cause }, 'catalog file')
}

export async function addStarterIfNew(workspace: Workspace): Promise<void> {
  if (workspace.settings.noStarter || (await hasHadSource(workspace))) return
  const { importSources } = await import('../sources/import/import-sources.ts')
  const { starterInputs } = await import('../sources/import/inputs.ts')
  const [failure] = (await importSources(workspace, await starterInputs(), 'denied')).failures
  if (failure)
    throw new ToolprismError(
      'invalid',
      `The starter catalog cannot be added. ${failure.input}: ${failure.reason}`,
    )
}
