/** The operations on a source's change that waits for review. */

import {
  getOwn,
  type Source,
  type SourceRecord,
  type StoredEdition,
  ToolprismError,
} from '@toolprism/catalog'
import { editCatalog } from '../../edit-catalog.ts'
import { type ChangeReport, reportChange } from '../../sources/changes/change-report.ts'
import { variableOriginsAfter } from '../../sources/changes/variable-origins.ts'
import { type WaitingChange, waitingChanges, waitingId } from '../../sources/changes/waiting-change.ts'
import { sourceNamed, type Workspace } from '../../workspace.ts'
import type { TextChange } from './edition-texts.ts'

export interface Review extends WaitingChange {
  texts: TextChange[]
}

export type Verdict = 'accept' | 'reject'

/** Undefined if nothing waits. */
export async function showChange(workspace: Workspace, name: string): Promise<Review | undefined> {
  const catalog = await workspace.reader.latest()
  const source = sourceNamed(catalog, name)
  const [change] = await waitingChanges(workspace, catalog, [name])
  if (!change || !source.waiting) return undefined
  // It is loaded here, so that other commands start without the library that compares texts.
  const { changedTexts } = await import('./edition-texts.ts')
  return { ...change, texts: await changedTexts(workspace.store, name, source, source.waiting) }
}

/** Publishes the change with this `id`, or marks it as rejected. The source is not read again, and not restarted. */
export async function decideChange(
  workspace: Workspace,
  name: string,
  verdict: Verdict,
  id: string,
): Promise<ChangeReport> {
  const editor = await editCatalog(workspace)
  const source = sourceNamed(editor.base, name)
  const { waiting } = source
  if (!waiting) throw nothingWaits(name)
  if (waitingId(source) !== id) throw changedAgain(name)
  editor.edit(({ sources }) => {
    const record = getOwn(sources, name)
    const isAsShown =
      record?.id === source.id &&
      record.edition === source.editionId &&
      record.waiting?.edition === waiting.editionId
    if (!isAsShown) throw changedAgain(name)
    if (verdict === 'accept') publishWaiting(record, source, waiting)
    else record.waiting = { edition: waiting.editionId, isRejected: true }
  })
  const publication = await editor.publish(`${verdict} a change of ${name}`)
  return reportChange(workspace, editor.base, publication, [name])
}

function publishWaiting(record: SourceRecord, source: Source, { editionId, edition }: StoredEdition): void {
  const before = { ...source, settings: record.settings, variableOrigins: record.variableOrigins }
  record.variableOrigins = variableOriginsAfter(before, { ...before, editionId, edition }, false)
  record.edition = editionId
  delete record.waiting
}

export function nothingWaits(name: string): ToolprismError {
  return new ToolprismError('not_found', `No change of ${name} waits for review.`)
}

function changedAgain(name: string): ToolprismError {
  return new ToolprismError(
    'conflict',
    `What waits for ${name} is not the change that was shown, so nothing was done. Review it again.`,
  )
}
