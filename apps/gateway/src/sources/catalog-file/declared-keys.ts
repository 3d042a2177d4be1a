/** The `keys` of a catalog file. A file says what a key may do. It never makes a key, and never revokes one. */

import { isDeepStrictEqual } from 'node:util'
import { type Catalog, didYouMean, getOwn } from '@toolprism/catalog'
import type { KeyRecord, Store } from '@toolprism/catalog/store'
import { Selection } from '@toolprism/views'
import {
  declaredKeys,
  grantsOf,
  isWider,
  type KeyScope,
  keyScopeOf,
  keyScopeText,
  storeDeclaredKeys,
} from '../../auth/key-scopes.ts'
import { keyStatus } from '../../auth/key-status.ts'
import { logChange, type Workspace } from '../../workspace.ts'
import type { InputProblem, KeyChange } from '../changes/change-report.ts'
import type { FileOwners } from './file-owners.ts'
import type { CatalogFile } from './file-schema.ts'
import type { ParsedFile } from './parse-file.ts'

export interface KeyOptions {
  dryRun?: boolean | undefined
  prune?: boolean | undefined
  isStart?: boolean
}

async function keysInUse({ keys }: Store): Promise<Map<string, KeyRecord>> {
  const inUse = (await keys.all()).filter(({ revokedAt }) => revokedAt === null)
  return new Map(inUse.map((key) => [key.name, key]))
}

/** Throws if the keys of the file cannot be set. `catalog` is the one that the file gives. */
export async function checkKeys(store: Store, { file, errors }: ParsedFile, catalog: Catalog): Promise<void> {
  if (!file.keys) return
  const { views } = catalog.manifest
  const [keys, declared] = [await keysInUse(store), await declaredKeys(store)]
  for (const [name, { admin = false, view }] of Object.entries(file.keys)) {
    const key = keys.get(name)
    if (key && key.admin !== admin) {
      const problem = key.admin
        ? 'is an admin key, so it needs "admin: true"'
        : 'is no admin key, and a file cannot make it one'
      errors.add(['keys', name], `${problem}. To change that, revoke the key first.`)
    }
    const wasTied = view === key?.view || view === declared.get(name)?.view
    if (view !== undefined && !wasTied && !getOwn(views, view))
      errors.add(
        ['keys', name, 'view'],
        `there is no saved view "${view}".${didYouMean(view, Object.keys(views))}`,
      )
  }
  errors.throwIfAny()
}

/** Call it in the transaction that publishes the file. */
export async function putKeys(
  workspace: Workspace,
  file: CatalogFile,
  owners: FileOwners,
  { dryRun, prune, isStart }: KeyOptions,
): Promise<KeyChange[]> {
  const { store } = workspace
  const [keys, before] = [await keysInUse(store), await declaredKeys(store)]
  const declared = new Map(before)
  const changes: KeyChange[] = []
  for (const name of before.keys()) {
    if (getOwn(file.keys, name) || !(prune || owners.isOnlyFromThisFile(`keys.${name}`))) continue
    declared.delete(name)
    const outcome = keys.has(name) ? ' It keeps its scope, and works until it is revoked.' : ''
    changes.push({ name, change: 'dropped', text: `The key ${name} is no longer declared.${outcome}` })
  }
  for (const [name, written] of Object.entries(file.keys ?? {})) {
    const scope = keyScopeOf(grantsOf(written))
    declared.set(name, scope)
    const key = keys.get(name)
    // Nobody watches a start, so the same file does not undo what someone has taken from a key since.
    const mayWiden = !isStart || !isDeepStrictEqual(before.get(name), scope)
    const change = changeOf(name, key && keyScopeOf(key), scope, mayWiden)
    if (change) changes.push(change)
    if (dryRun || !key || !change || change.change === 'kept') continue
    await store.keys.setGrants({ ...key, ...grantsOf(scope), admin: key.admin })
    await logChange(
      workspace,
      'key.update',
      `${name}: from (${keyScopeText(keyScopeOf(key))}) to (${keyScopeText(scope)})`,
    )
  }
  if (!dryRun && !isDeepStrictEqual(declared, before)) await storeDeclaredKeys(store, declared)
  return changes
}

function changeOf(
  name: string,
  current: KeyScope | undefined,
  scope: KeyScope,
  mayWiden: boolean,
): KeyChange | undefined {
  const wanted = `(${keyScopeText(scope)})`
  if (!current) {
    const command = `toolprism key create ${/^[\w.@+-]+$/.test(name) ? name : `"${name}"`}${scope.admin ? ' --admin' : ''}`
    return { name, change: 'missing', text: `The key ${name} ${wanted} is still to be created: ${command}` }
  }
  if (isDeepStrictEqual(current, scope)) return undefined
  const had = `(${keyScopeText(current)})`
  if (!isWider(scope, current))
    return { name, change: 'changed', text: `The key ${name} changes from ${had} to ${wanted}.` }
  if (mayWiden)
    return { name, change: 'widened', text: `The key ${name} gets WIDER, from ${had} to ${wanted}.` }
  return {
    name,
    change: 'kept',
    text: `The key ${name} stays ${had}. "toolprism apply" would widen it to ${wanted}.`,
  }
}

/** Families that do not exist, and with `prune` the keys that a file with `keys` lacks. */
export async function notesOnKeys(
  store: Store,
  { keys }: CatalogFile,
  catalog: Catalog,
  prune = false,
): Promise<InputProblem[]> {
  if (!keys) return []
  const everything = Selection.of(catalog, [])
  const unknown = Object.entries(keys).flatMap(([name, { families = [] }]) =>
    everything.unknownNames(families).map((reason) => ({ input: `a part of keys.${name}`, reason })),
  )
  const undeclared = prune ? [...(await keysInUse(store)).keys()].filter((name) => !getOwn(keys, name)) : []
  const reason = 'is not in the file. --prune revokes no key: "toolprism key revoke" does.'
  return [...unknown, ...undeclared.map((name) => ({ input: `keys.${name}`, reason }))]
}

/** The keys that are active or declared. One that exists is given as it is now, so that applying this changes no key. */
export async function exportedKeys({ store, clock }: Workspace): Promise<Record<string, KeyScope>> {
  const scopes = await declaredKeys(store)
  for (const [name, key] of await keysInUse(store))
    if (scopes.has(name) || keyStatus(key, clock.now()) === 'active') scopes.set(name, keyScopeOf(key))
  return Object.fromEntries(scopes)
}
