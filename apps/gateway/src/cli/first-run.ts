import { ToolprismError } from '@toolprism/catalog'
import type { Log } from '../config/log.ts'
import { hasHadSource } from '../operations/history.ts'
import { createKey } from '../operations/keys.ts'
import { importSources } from '../sources/import/import-sources.ts'
import { starterInputs } from '../sources/import/inputs.ts'
import type { Workspace } from '../workspace.ts'

/** How long a new MCP source may hold up the start. One that needs longer is asked again in the background. */
const START_TIMEOUT_MS = 10_000

export async function applyConfig(workspace: Workspace, log: Log): Promise<void> {
  const { config, prune, timeout } = workspace.settings
  if (!config) return
  const { applyFile } = await import('../sources/catalog-file/apply.ts')
  const settings = { ...workspace.settings, timeout: Math.min(timeout, START_TIMEOUT_MS) }
  const report = await applyFile({ ...workspace, settings }, config, { prune, isStart: true })
  const { revision, added, changed, removed, sources, entries, failures, ignored } = report
  log.info({ file: config, revision, added, changed, removed }, 'catalog file applied')
  // Nobody watches a start, and what it replaces may have been made in the console.
  const replaced = [
    ...sources.map(({ name, status }) => ({ input: name, reason: status })),
    ...entries.map(({ name, change }) => ({ input: name, reason: change })),
  ].filter(({ reason }) => reason !== 'added' && reason !== 'unchanged')
  const byCause = new Map<string, string[]>()
  for (const { input, reason } of [...failures, ...replaced, ...ignored])
    if (!byCause.get(reason)?.push(input)) byCause.set(reason, [input])
  for (const [cause, subjects] of byCause) log.warn({ subjects, cause }, 'catalog file')
}

export async function addStarterIfNew(workspace: Workspace): Promise<void> {
  if (workspace.settings.noStarter || (await hasHadSource(workspace))) return
  const [failure] = (await importSources(workspace, await starterInputs())).failures
  if (failure)
    throw new ToolprismError(
      'invalid',
      `The starter catalog cannot be added. ${failure.input}: ${failure.reason}`,
    )
}

/** The first admin key, if there has never been a key. Of replicas that start together, one makes it. */
export async function makeFirstKey(workspace: Workspace): Promise<string | undefined> {
  if (workspace.settings.noAuth || (await workspace.store.keys.all()).length > 0) return undefined
  try {
    return (await createKey(workspace, { name: 'admin', admin: true })).key
  } catch (error) {
    if (error instanceof ToolprismError && error.code === 'conflict') return undefined
    throw error
  }
}
