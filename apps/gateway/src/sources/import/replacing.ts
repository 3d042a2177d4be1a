/** An import replaces a source without `--name` only if it comes from the same place. Anything else is a conflict. */

import { isDeepStrictEqual } from 'node:util'
import { type Draft, identityKey, type Source, ToolprismError } from '@toolprism/catalog'
import { SHARED } from '../../credentials/vault.ts'
import type { Workspace } from '../../workspace.ts'
import { isSameScheme } from '../changes/source-secrets.ts'
import type { PendingSource } from '../kinds/source-kind.ts'
import { briefLocation, locationText, originsOf } from '../kinds/source-kinds.ts'

/** The same address, and still the same API. */
export function requireSameApi(existing: Source, source: PendingSource, draft: Draft): void {
  // Uploads have no address, so two are told apart by where their calls go.
  const isOtherUpload = source.location.type === 'upload' && !hasSameServers(existing, draft)
  if (locationText(existing) !== locationText(source) || isOtherUpload)
    throw conflict(existing, `is from another place (${briefLocation(existing)})`)
  if (!isSameApi(existing, draft))
    throw conflict(existing, `is a different API ("${existing.edition.title}")`)
}

export function hasSameServers({ edition }: Source, draft: Draft): boolean {
  return isDeepStrictEqual(edition.servers, JSON.parse(JSON.stringify(draft.servers)))
}

/** It has the same title, or mostly the same operations. */
export function isSameApi({ edition: { tools, title } }: Source, draft: Draft): boolean {
  const before = new Set(tools.flatMap((tool) => [identityKey(tool), tool.original]))
  const shared = draft.tools.filter(
    (tool) => before.has(identityKey(tool)) || (tool.original && before.has(tool.original)),
  )
  return title === draft.title || shared.length * 2 >= Math.min(tools.length, draft.tools.length)
}

/** A server of a client's file: it was last imported from that file, or nothing about it would change. */
export async function requireSameServer(
  workspace: Workspace,
  existing: Source,
  source: PendingSource,
  path: string,
): Promise<void> {
  if ((await workspace.store.database.get(memoOf(existing))) === listing(existing, path)) return
  const stored = await workspace.vault.openIfPossible({ sourceId: existing.id, principalId: SHARED })
  // Format 1 did not record which file gave a secret, so a new value for one of those tells nothing.
  const known = stored.filter((secret) => !secret.isFromFormat1)
  const changesSecret = Object.entries(source.secrets).some(([scheme, value]) =>
    known.some((secret) => isSameScheme(secret.scheme, scheme) && secret.value !== value.trim()),
  )
  // Format 1 stored headers such as `X-Author` as secrets.
  const isStored = ([name, value]: [string, string]): boolean =>
    stored.some((secret) => isSameScheme(secret.scheme, `header:${name}`) && secret.value === value)
  const plainHeaders = ({ settings }: Pick<Source, 'settings'>): object =>
    Object.fromEntries(Object.entries(settings.headers ?? {}).filter((header) => !isStored(header)))
  const isSame = isDeepStrictEqual(
    [existing.location, plainHeaders(existing)],
    [source.location, plainHeaders(source)],
  )
  if (!isSame || changesSecret)
    throw conflict(existing, 'differs from this entry and is not known to come from this file')
}

export function recordServerList({ store }: Workspace, source: Source, path: string): Promise<void> {
  return store.database.set(memoOf(source), listing(source, path))
}

function memoOf({ name }: Source): string {
  return `server list of ${name}`
}

/** It includes where the source's calls go, so that it says nothing of another source that later has the name. */
function listing(source: Source, path: string): string {
  return JSON.stringify([path, originsOf(source)])
}

function conflict({ name }: Source, why: string): ToolprismError {
  const advice = `Give --name with a new name, or --name ${name} to replace it.`
  return new ToolprismError('conflict', `would replace the source ${name}, which ${why}. ${advice}`)
}
