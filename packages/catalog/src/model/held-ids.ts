/**
 * Views and filters give rights by operation id too, and a generator may give an id to another endpoint next time.
 * So an id, like a name, stays with the endpoint that had it first.
 */

import { groupBy } from './json.ts'
import {
  defaultName,
  type GivenName,
  givenNameOf,
  identityKey,
  type NamingOptions,
  plainName,
} from './names.ts'

export function heldIdsOf({ heldIds, original }: GivenName): string[] {
  return heldIds ?? (original ? [original] : [])
}

/** The `heldIds` of each tool of a new import, given those of the imports before it. */
export function assignHeldIds(tools: readonly GivenName[], options: NamingOptions): (string[] | undefined)[] {
  const earlier = [...options.incumbents, ...options.retired]
  const earlierByName = groupBy(earlier, ({ name }) => name)
  const earlierByEndpoint = groupBy(earlier, identityKey)
  const alreadyHeld = new Set(earlier.flatMap(heldIdsOf))
  const withNewId = tools.filter(({ original }) => original && !alreadyHeld.has(original))

  // An export pins `shop_delete_1` to the endpoint that had `delete_1` first. The id goes with that name.
  const pinnedAgainstItsId = new Set(Object.values(options.pinned))
  for (const tool of tools) {
    if (pinnedAgainstItsId.has(tool.name) && tool.name === plainName(tool, options))
      pinnedAgainstItsId.delete(tool.name)
  }
  const newIdsByHolder = groupBy(withNewId, (tool) => {
    if (pinnedAgainstItsId.size === 0) return tool.name
    const nameFromId = plainName(tool, options)
    return pinnedAgainstItsId.has(nameFromId) ? nameFromId : tool.name
  })

  return tools.map((tool) => {
    const sameName = earlierByName.get(tool.name) ?? []
    const sameEndpoint = earlierByEndpoint.get(identityKey(tool)) ?? []
    const ids = new Set<string>()
    for (const given of [...sameName, ...sameEndpoint]) for (const id of heldIdsOf(given)) ids.add(id)
    for (const { original } of newIdsByHolder.get(tool.name) ?? []) ids.add(original)
    const holdsOnlyItsOwn = tool.original ? ids.size === 1 && ids.has(tool.original) : ids.size === 0
    return holdsOnlyItsOwn ? undefined : [...ids].sort()
  })
}

/** The names that earlier tools would have had with the other `prefix` setting, each made from the id that it holds. */
export function withOtherPrefix(
  earlier: readonly GivenName[],
  options: Pick<NamingOptions, 'source' | 'prefix'>,
): GivenName[] {
  return earlier.flatMap((given) => {
    const held = heldIdsOf(given)
    const original = held.includes(given.original) ? given.original : held[0]
    // One that holds no id would take the name of the tool that holds its id.
    if (given.original && original === undefined) return []
    return { ...givenNameOf(given), name: defaultName({ ...given, original: original ?? '' }, options) }
  })
}
