/** Puts a catalog file's sources into a change. Each error is collected with its source's line. */

import { isDeepStrictEqual } from 'node:util'
import { SET_AT_IMPORT, type Source, ToolprismError } from '@toolprism/catalog'
import type { ChangeSet } from '../changes/change-set.ts'
import type { PendingSource } from '../kinds/source-kind.ts'
import { canRefresh, changeTouchesHost, kindOf } from '../kinds/source-kinds.ts'
import type { DeclaredSource } from './declared-source.ts'
import type { UnchangedDocuments } from './unchanged-documents.ts'
import type { ValidationErrors } from './validation-errors.ts'

/** Puts every source that needs no download and no server. Returns the others. */
export async function putLocalSources(
  changeSet: ChangeSet,
  documents: UnchangedDocuments,
  sources: DeclaredSource[],
  errors: ValidationErrors,
  isStart: boolean,
): Promise<DeclaredSource[]> {
  const remote: DeclaredSource[] = []
  for (const source of sources) {
    const existing = existingAtSameLocation(changeSet, source)
    const changedSetting = SET_AT_IMPORT.find(
      (key) => !isDeepStrictEqual(source.settings[key], existing?.settings[key]),
    )
    const isUpToDate = isStart && canRefresh(source) && existing && !changedSetting
    await collectingErrors(errors, source.name, async () => {
      if (!source.mayBeRead && changedSetting)
        throw new ToolprismError(
          'invalid',
          `${changedSetting} can be changed only where the source is read again.`,
        )
      if (!source.mayBeRead || isUpToDate) changeSet.updateWithoutReading(source)
      else if (canRefresh(source)) remote.push(source)
      else await documents.put(source)
    })
  }
  errors.throwIfAny()
  return remote
}

export async function putRemoteSources(
  changeSet: ChangeSet,
  sources: DeclaredSource[],
  errors: ValidationErrors,
  isStart: boolean,
): Promise<void> {
  const started = sources.map((source) => ({ source, discovering: changeSet.refresh(source) }))
  for (const { source, discovering } of started) {
    await collectingErrors(errors, source.name, async () => {
      const discovery = await discovering
      if (existingAtSameLocation(changeSet, source)) return changeSet.putRefreshed(source, discovery)
      // An address or a command that has never answered is most likely mistyped.
      const failure = 'failure' in discovery ? discovery.failure : undefined
      if (!isStart && (failure?.state === 'unreachable' || failure?.state === 'not_understood')) throw failure
      await changeSet.put(source, discovery)
    })
  }
  errors.throwIfAny()
}

/** A variable that is given as a secret also changes what a command does. */
export function isChangedCommand(changeSet: ChangeSet, source: DeclaredSource): boolean {
  const changesSecrets = Object.keys(source.secrets).length > 0 || Boolean(source.droppedSchemes?.length)
  return (
    changeTouchesHost(changeSet.existing(source.name), source) ||
    (kindOf(source).touchesHost && changesSecrets)
  )
}

function existingAtSameLocation(changeSet: ChangeSet, { name, location }: PendingSource): Source | undefined {
  const existing = changeSet.existing(name)
  return isDeepStrictEqual(existing?.location, location) ? existing : undefined
}

export async function collectingErrors(
  errors: ValidationErrors,
  source: string,
  work: () => Promise<void>,
): Promise<void> {
  try {
    await work()
  } catch (error) {
    if (!(error instanceof ToolprismError) || error.code === 'unavailable') throw error
    errors.add(['sources', source], error.message)
  }
}
