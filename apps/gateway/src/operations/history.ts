import {
  type Catalog,
  describeRuleChange,
  diffRules,
  getOwn,
  type Manifest,
  type PreviewOptions,
  type SourceRecord,
  ToolprismError,
} from '@toolprism/catalog'
import { KeyLabels } from '../auth/key-labels.ts'
import { keyStatus } from '../auth/key-status.ts'
import type { HostAccess } from '../config/host-access.ts'
import { withSecretVariables } from '../credentials/secret-variables.ts'
import { editCatalog } from '../edit-catalog.ts'
import { isServer } from '../mcp-client/server-target.ts'
import { refuseChangedRoots } from '../sources/changes/caller-settings.ts'
import { type ChangeReport, reportChange } from '../sources/changes/change-report.ts'
import { nextRefresh } from '../sources/changes/source-states.ts'
import { canRefresh, changeTouchesHost } from '../sources/kinds/source-kinds.ts'
import type { Workspace } from '../workspace.ts'

const MAX_NAMED_RULES = 50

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
  const labels = await KeyLabels.read({ store })
  return revisions.map(({ id, at, actor, ...rest }) => ({
    revision: id,
    actor: labels.shortest(actor),
    ...rest,
    at: new Date(at).toISOString(),
  }))
}

export interface RollbackOptions extends PreviewOptions {
  revision?: number | undefined
  /** Removes the refresh schedule of each source that the rollback changes, which would otherwise undo it. */
  stopRefresh?: boolean | undefined
  /** Needed if it changes rules, unless `preview` is given. */
  confirm?: boolean | undefined
}

/** A source that the gateway will read again by itself. */
export interface ComingRefresh {
  source: string
  /** Its schedule. An MCP server without one is read when it announces new tools. */
  every: string | null
  /** Null if it is due now, or has no schedule. */
  next: string | null
}

export interface RollbackReport extends ChangeReport {
  refreshes: ComingRefresh[]
  /** The keys that are tied to a view which the rollback adds, changes or removes. */
  tiedKeys: { name: string; view: string }[]
}

/** Publishes an earlier catalog as a new revision, by default the one before. Keys and secrets stay as they are. */
export async function rollBack(
  workspace: Workspace,
  { revision: to, dryRun, preview, stopRefresh, confirm }: RollbackOptions,
  hostAccess: HostAccess,
): Promise<RollbackReport> {
  const editor = await editCatalog(workspace, { dryRun, preview, replacesAll: true })
  const target = to ?? editor.base.revision - 1
  const manifest = await workspace.store.revisions.manifest(target)
  if (!manifest) {
    const which = to === undefined ? 'no earlier revision' : `no revision ${to}`
    throw new ToolprismError('not_found', `There is ${which}. "toolprism history" lists those that are kept.`)
  }
  editor.edit((current) => {
    if (hostAccess === 'denied') refuseReturningCommands(current, manifest, target)
    if (!dryRun && !confirm && preview === undefined) refuseChangedRules(current, manifest, target)
    const restored = structuredClone(manifest)
    for (const [name, record] of stopRefresh ? Object.entries(restored.sources) : []) {
      if (record.edition !== getOwn(current.sources, name)?.edition) delete record.settings.refresh
    }
    for (const [name, record] of Object.entries(restored.sources)) {
      const now = getOwn(current.sources, name)
      record.waiting = waitingAfterRollback(now, record)
      if (now) keepSecretsMasked(now, record)
    }
    Object.assign(current, { reservedNames: undefined, rules: undefined }, restored)
  })
  const publication = await editor.publish(`roll back to ${target}`)
  const report = await reportChange(workspace, editor.base, publication)
  return {
    ...report,
    refreshes: await comingRefreshes(workspace, editor.base, publication.catalog),
    tiedKeys: await keysTiedToChangedViews(workspace, report),
  }
}

/** The earlier revision may be from before a variable's name marked one of its values as a secret. */
function keepSecretsMasked({ location, settings }: SourceRecord, restored: SourceRecord): void {
  restored.settings = withSecretVariables(restored.settings, settings.secretVariables)
  const old = restored.location
  if ('written' in location && 'url' in old && old.url === location.url) old.written ??= location.written
}

/** A rollback does not take the source itself back. What waits now still does, and a change that was accepted waits again. */
function waitingAfterRollback(
  current: SourceRecord | undefined,
  restored: SourceRecord,
): SourceRecord['waiting'] {
  if (current?.id !== restored.id || current.location.type !== restored.location.type) return restored.waiting
  if (current.waiting) return current.waiting.edition === restored.edition ? undefined : current.waiting
  return current.edition === restored.edition ? undefined : restored.waiting
}

async function comingRefreshes(
  { store }: Workspace,
  before: Catalog,
  after: Catalog,
): Promise<ComingRefresh[]> {
  const refreshes: ComingRefresh[] = []
  for (const source of after.sources.values()) {
    const { name, editionId, location, settings } = source
    const isReadAgain = canRefresh(source) && (settings.refresh || isServer(location))
    if (!isReadAgain || before.sources.get(name)?.editionId === editionId) continue
    const next = await nextRefresh(store, source)
    refreshes.push({
      source: name,
      every: settings.refresh ?? null,
      next: next ? new Date(next).toISOString() : null,
    })
  }
  return refreshes
}

async function keysTiedToChangedViews(
  { store, clock }: Workspace,
  { entries }: ChangeReport,
): Promise<RollbackReport['tiedKeys']> {
  const changed = new Set(entries.map(({ name }) => name))
  const active = (await store.keys.all()).filter((key) => keyStatus(key, clock.now()) === 'active')
  return active.flatMap(({ name, view }) => (view && changed.has(`views.${view}`) ? [{ name, view }] : []))
}

/** Whoever undoes an import may not know that a deny rule has been added since. */
function refuseChangedRules(current: Manifest, target: Manifest, revision: number): void {
  const changes = diffRules(current.rules, target.rules)
  if (changes.length === 0) return
  const more = changes.length - MAX_NAMED_RULES
  const lines = [
    `Going back to revision ${revision} changes the rules:`,
    ...changes.slice(0, MAX_NAMED_RULES).map((change) => `  ${describeRuleChange(change)}`),
    ...(more > 0 ? [`  … and ${more} more, which a dry run lists`] : []),
    `Nothing was changed. To confirm it, run "toolprism rollback ${revision} --yes", or send "confirm": true to /api.`,
  ]
  throw new ToolprismError('conflict', lines.join('\n'))
}

/** A command that was removed or changed would run again. A file is not read, so it may return. */
function refuseReturningCommands(current: Manifest, target: Manifest, revision: number): void {
  for (const [name, source] of Object.entries(target.sources)) {
    refuseChangedRoots(getOwn(current.sources, name)?.settings, source.settings, 'denied')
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
