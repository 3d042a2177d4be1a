/** The operations for a master key that is missing, wrong or lost. */

import { sourceNameOf } from '@toolprism/catalog'
import type { SealedSecret } from '@toolprism/catalog/store'
import { masterKey } from '../credentials/master-key.ts'
import {
  problemOpening,
  refuseUnusableKey,
  removeCheckValue,
  removeCheckValueOfOtherKey,
  requireMasterKey,
  storeCheckValue,
} from '../credentials/master-key-check.ts'
import { inTransaction, logChange, type Workspace } from '../workspace.ts'

/** What the master key of this process does not open. */
export interface Unreadable {
  /** The names of the sources that it belongs to. */
  sources: string[]
  credentials: number
  /** How many revisions hold an address or a variable that it does not open. */
  revisions: number
}

/** A gateway must not start if it could call no source that needs a credential. */
export function checkMasterKey({ store, masterKey }: Workspace): Promise<void> {
  return requireMasterKey(store, masterKey)
}

/** So that a command which lacks the gateway's TOOLPRISM_MASTER_KEY makes no second key for the first secret. */
export function recordKeyOfGateway({ store, settings }: Workspace): Promise<void> {
  // The workspace's own key would refuse to encrypt beside the check value that this replaces.
  return settings.masterKey ? storeCheckValue(store, masterKey(settings)) : removeCheckValue(store)
}

/** The sources of the newest revision that cannot be called for want of the master key. */
export async function sourcesLockedOut(workspace: Workspace): Promise<string[]> {
  const { secrets, revisions } = workspace.store
  const locked = await unreadableAmong(workspace, await secrets.find())
  const withValues = await unreadableIn(workspace, (await revisions.latest()).id)
  return [...new Set([...locked.map(({ sourceId }) => sourceNameOf(sourceId)), ...withValues])].sort()
}

export async function findUnreadable(workspace: Workspace): Promise<Unreadable> {
  return summarize(await search(workspace))
}

/** For a master key that is lost. Afterwards a new one can be used. */
export async function removeUnreadable(workspace: Workspace): Promise<Unreadable> {
  const found = await search(workspace)
  const removed = summarize(found)
  await removeCheckValueOfOtherKey(workspace.store, workspace.masterKey)
  if (removed.sources.length === 0) return removed
  await inTransaction(workspace, async (inside) => {
    const { secrets, revisions } = inside.store
    for (const { sourceId, scheme, principalId, sealed } of found.secrets) {
      const [stored] = await secrets.find({ sourceId, scheme, principalId })
      if (stored?.sealed === sealed) await secrets.remove({ sourceId, scheme, principalId })
    }
    for (const [id, names] of found.revisions) {
      await revisions.rewrite(id, async (manifest) => {
        for (const name of names) delete manifest.sources[name]?.sealed
        return manifest
      })
    }
    await logChange(
      inside,
      'secret.remove',
      `what the master key does not open, of ${removed.sources.join(', ')}`,
    )
  })
  return removed
}

interface Found {
  secrets: SealedSecret[]
  /** The names of the sources, by revision. */
  revisions: Map<number, string[]>
}

async function search(workspace: Workspace): Promise<Found> {
  await refuseUnusableKey(workspace.masterKey)
  const { secrets, revisions } = workspace.store
  const found: Found = { secrets: [], revisions: new Map() }
  for (const sourceId of await secrets.sourceIds())
    found.secrets.push(...(await unreadableAmong(workspace, await secrets.find({ sourceId }))))
  for (const { id } of await revisions.history()) {
    const names = await unreadableIn(workspace, id)
    if (names.length > 0) found.revisions.set(id, names)
  }
  return found
}

function summarize({ secrets, revisions }: Found): Unreadable {
  const names = [...secrets.map(({ sourceId }) => sourceNameOf(sourceId)), ...[...revisions.values()].flat()]
  return { sources: [...new Set(names)].sort(), credentials: secrets.length, revisions: revisions.size }
}

async function unreadableIn(workspace: Workspace, revision: number): Promise<string[]> {
  const stored = await workspace.store.revisions.sealedValues(revision)
  const values = Object.entries(stored).map(([name, sealed]) => ({ name, sealed }))
  return (await unreadableAmong(workspace, values)).map(({ name }) => name)
}

async function unreadableAmong<T extends { sealed: string }>(
  { masterKey }: Workspace,
  values: T[],
): Promise<T[]> {
  const unreadable: T[] = []
  for (const value of values) if (await problemOpening(value.sealed, masterKey)) unreadable.push(value)
  return unreadable
}
