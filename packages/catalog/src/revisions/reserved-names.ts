/**
 * A view or an override outlives the source whose tool it names. If that source is imported again, the name must go
 * to the same endpoint as before, or to none.
 */

import { heldIdsOf } from '../model/held-ids.ts'
import type { Manifest } from '../model/manifest.ts'
import { type GivenName, givenNameOf } from '../model/names.ts'

/** Keeps those of a removed source's names that are still in use. */
export function reserveNames(manifest: Manifest, source: string, names: readonly GivenName[]): void {
  const views = Object.values(manifest.views)
  const patterns = views.flatMap(({ include = [], exclude = [], pinned = [] }) =>
    [include, exclude, pinned].flat(),
  )
  const inUse = new Set([
    ...Object.keys(manifest.tools),
    ...patterns.map((pattern) => pattern.replace(/^(name|id):/, '')),
  ])
  const reserved = names.filter((given) =>
    [given.name, ...heldIdsOf(given)].some((label) => inUse.has(label)),
  )
  if (reserved.length > 0)
    manifest.reservedNames = { ...manifest.reservedNames, [source]: reserved.map(givenNameOf) }
}

/** For a source that is back: its edition has the names now. */
export function releaseNames(manifest: Manifest, source: string): void {
  delete manifest.reservedNames?.[source]
  if (Object.keys(manifest.reservedNames ?? {}).length === 0) delete manifest.reservedNames
}
