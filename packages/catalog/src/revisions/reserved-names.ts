/**
 * A view, a rule or an override outlives the source whose tool it names. If that source is imported again, the name must go
 * to the same endpoint as before, or to none.
 */

import { heldIdsOf, withOtherPrefix } from '../model/held-ids.ts'
import { getOwn } from '../model/json.ts'
import type { Manifest } from '../model/manifest.ts'
import { type GivenName, givenNameOf } from '../model/names.ts'
import { matchesPattern, picksOneEndpoint, withoutLabelPrefix } from '../model/pattern.ts'
import type { Source } from './source.ts'

export interface EarlierNames {
  tools: readonly GivenName[]
  retired: readonly GivenName[]
}

/** Those of `names` that a view, a rule or an override picks out, by the name or by an operation id. */
export function namesInUse({ views, tools, rules = [] }: Manifest, names: readonly GivenName[]): GivenName[] {
  if (names.length === 0) return []
  const patterns = Object.values(views)
    .flatMap(({ include = [], exclude = [], pinned = [] }) => [...include, ...exclude, ...pinned])
    .concat(rules.flatMap((rule) => rule.tools ?? []))
    .map(withoutLabelPrefix)
    .filter(picksOneEndpoint)
  const exact = new Set(patterns)
  const withStars = [...exact].filter((pattern) => pattern.includes('*'))
  const isPicked = (label: string): boolean =>
    exact.has(label) || withStars.some((pattern) => matchesPattern(pattern, label))
  return names.filter(
    (given) => getOwn(tools, given.name) || [given.name, ...heldIdsOf(given)].some(isPicked),
  )
}

/** For a source that is removed. */
export function reserveNames(
  manifest: Manifest,
  { name, edition, settings: { prefix = true } }: Source,
): void {
  const names = namesInUse(manifest, [...edition.tools, ...edition.retired]).map(givenNameOf)
  if (names.length > 0) manifest.reservedNames = { ...manifest.reservedNames, [name]: { prefix, names } }
}

/** For a source that is back: its edition has the names now. */
export function releaseNames(manifest: Manifest, source: string): void {
  delete manifest.reservedNames?.[source]
  if (Object.keys(manifest.reservedNames ?? {}).length === 0) delete manifest.reservedNames
}

/** The names that a source's next import must respect. */
export function earlierNames(
  { reservedNames = {} }: Pick<Manifest, 'reservedNames'>,
  existing: Source | undefined,
  naming: { source: string; prefix: boolean },
): EarlierNames {
  const inStyle = (names: readonly GivenName[], prefix = true): readonly GivenName[] =>
    prefix === naming.prefix ? names : withOtherPrefix(names, naming)
  if (existing) {
    const { edition, settings } = existing
    return {
      tools: inStyle(edition.tools, settings.prefix),
      retired: inStyle(edition.retired, settings.prefix),
    }
  }
  const own = getOwn(reservedNames, naming.source)
  // Names without a prefix do not say whose they are, so a source of another name could take them.
  const unprefixed = Object.values(reservedNames).filter(
    (other) => other !== own && !other.prefix && !naming.prefix,
  )
  return { tools: inStyle(own?.names ?? [], own?.prefix), retired: unprefixed.flatMap(({ names }) => names) }
}
