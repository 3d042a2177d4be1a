import { getOwn, type Manifest, ToolprismError } from '@toolprism/catalog'
import type { HostAccess } from '../config/host-access.ts'
import { type ChangeReport, reportChange } from '../sources/changes/change-report.ts'
import { canRefresh, changeTouchesHost } from '../sources/kinds/source-kinds.ts'
import { editCatalog, type Workspace } from '../workspace.ts'

export interface RevisionEntry {
  revision: number
  at: string
  actor: string
  summary: string
  sources: number
  tools: number
}

/** Newest first. */
export async function listRevisions({ store }: Workspace): Promise<RevisionEntry[]> {
  const revisions = await store.revisions.history()
  return revisions.map(({ id, at, ...rest }) => ({ revision: id, ...rest, at: new Date(at).toISOString() }))
}

export interface RollbackOptions {
  revision?: number | undefined
  dryRun?: boolean | undefined
}

/** Publishes an earlier catalog as a new revision, by default the one before. Keys and secrets stay as they are. */
export async function rollBack(
  workspace: Workspace,
  { revision: to, dryRun }: RollbackOptions,
  hostAccess: HostAccess,
): Promise<ChangeReport> {
  const editor = await editCatalog(workspace, { dryRun, replacesAll: true })
  const target = to ?? editor.base.revision - 1
  const manifest = await workspace.store.revisions.manifest(target)
  if (!manifest) {
    const which = to === undefined ? 'no earlier revision' : `no revision ${to}`
    throw new ToolprismError('not_found', `There is ${which}. "toolprism history" lists those that are kept.`)
  }
  editor.edit((current) => {
    if (hostAccess === 'denied') refuseReturningCommands(current, manifest, target)
    Object.assign(current, { reservedNames: undefined }, structuredClone(manifest))
  })
  return reportChange(workspace, editor.base, await editor.publish(`roll back to ${target}`))
}

/** A command that was removed or changed would run again. A file is not read, so it may return. */
function refuseReturningCommands(current: Manifest, target: Manifest, revision: number): void {
  for (const [name, source] of Object.entries(target.sources)) {
    if (!canRefresh(source) || !changeTouchesHost(getOwn(current.sources, name), source)) continue
    const advice = `Only the command line may do that: toolprism rollback ${revision}`
    throw new ToolprismError('forbidden', `This would bring back the command of ${name}. ${advice}`)
  }
}

/** A catalog that has had a source does not get the starter again, even when it is empty. */
export async function hasHadSource({ store }: Workspace): Promise<boolean> {
  const revisions = await store.revisions.history()
  return revisions.some(({ sources }) => sources > 0) || (revisions.at(-1)?.id ?? 1) > 1
}
