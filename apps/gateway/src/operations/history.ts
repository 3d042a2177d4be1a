import { isDeepStrictEqual } from 'node:util'
import { getOwn, ToolprismError } from '@toolprism/catalog'
import { type ChangeReport, reportChange } from '../sources/changes/change-report.ts'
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
  /** Only the command line may bring back a command that was removed or changed. */
  mayAddCommands: boolean
}

/** Publishes an earlier catalog as a new revision, by default the one before. Keys and secrets stay as they are. */
export async function rollBack(
  workspace: Workspace,
  { revision: to, dryRun, mayAddCommands }: RollbackOptions,
): Promise<ChangeReport> {
  const editor = await editCatalog(workspace, dryRun)
  const target = to ?? editor.base.revision - 1
  const manifest = await workspace.store.revisions.manifest(target)
  if (!manifest) {
    const which = to === undefined ? 'no earlier revision' : `no revision ${to}`
    throw new ToolprismError('not_found', `There is ${which}. "toolprism history" lists those that are kept.`)
  }
  editor.edit((current) => {
    for (const [name, { location }] of mayAddCommands ? [] : Object.entries(manifest.sources)) {
      if (location.type !== 'command' || isDeepStrictEqual(location, getOwn(current.sources, name)?.location))
        continue
      const advice = `Only the command line may do that: toolprism rollback ${target}`
      throw new ToolprismError('forbidden', `This would bring back the command of ${name}. ${advice}`)
    }
    Object.assign(current, structuredClone(manifest))
  })
  return reportChange(workspace, editor.base, await editor.publish(`roll back to ${target}`))
}

/** A catalog that has had a source does not get the starter again, even when it is empty. */
export async function hasHadSource({ store }: Workspace): Promise<boolean> {
  const revisions = await store.revisions.history()
  return revisions.some(({ sources }) => sources > 0) || (revisions.at(-1)?.id ?? 1) > 1
}
