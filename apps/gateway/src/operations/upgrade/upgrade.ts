/**
 * The part of a migration that SQL cannot do. The migration to format 2 leaves a memo for each step, with the
 * last revision of format 1. The step to format 3 leaves a memo when it is done.
 * Each step is safe to interrupt, to repeat, and to run on two replicas at once.
 */

import type { Store } from '@toolprism/catalog/store'
import type { Workspace } from '../../workspace.ts'

/** Every command comes through here, and few have a step to do. So a step is loaded when it is due. */
const STEPS = {
  'upgrade limits to format 2': async () => (await import('./upgrade-limits.ts')).upgradeLimits,
  'upgrade the catalog to format 2': async () => (await import('./upgrade-catalog.ts')).upgradeCatalog,
  'upgrade secrets to format 2': async () => (await import('./upgrade-secrets.ts')).upgradeSecrets,
}

const MARKS_ARE_UPGRADED = 'marks are of format 3'

export async function needsUpgrade({ database }: Store): Promise<boolean> {
  for (const memo of Object.keys(STEPS)) if ((await database.get(memo)) !== undefined) return true
  return !(await database.get(MARKS_ARE_UPGRADED))
}

export async function upgradeStoredData(workspace: Workspace): Promise<void> {
  const { database, revisions } = workspace.store
  for (const [memo, load] of Object.entries(STEPS)) {
    const last = await database.get(memo)
    if (last === undefined || (await database.movedTo())) continue
    const ids = (await revisions.history()).map(({ id }) => id).filter((id) => id <= Number(last))
    const step = await load()
    if (await step(workspace, ids)) await database.delete(memo)
  }

  if ((await database.get(MARKS_ARE_UPGRADED)) || (await database.movedTo())) return
  const { upgradeMarks } = await import('./upgrade-marks.ts')
  await upgradeMarks(
    workspace,
    (await revisions.history()).map(({ id }) => id),
  )
  await database.set(MARKS_ARE_UPGRADED, 'yes')
}
