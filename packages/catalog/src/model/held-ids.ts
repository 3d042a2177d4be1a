/**
 * Views and filters give rights by operation id too, and a generator may give an id to another endpoint next time.
 * So an id, like a name, stays with the endpoint that had it first.
 */

import { groupBy } from './json.ts'
import { type GivenName, identityKey, type NamingOptions, plainName } from './names.ts'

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
  const newIdsByHolder = groupBy(withNewId, holderOfNewId(tools, options))

  return tools.map((tool) => {
    const before = [earlierByName.get(tool.name), earlierByEndpoint.get(identityKey(tool))]
    const kept = before.flatMap((found = []) => found.flatMap(heldIdsOf))
    const gained = (newIdsByHolder.get(tool.name) ?? []).map(({ original }) => original)
    const ids = [...new Set([...kept, ...gained])].sort()
    return ids.join() === tool.original ? undefined : ids
  })
}

/**
 * Gives the name of the tool that a new id stands for. That is its own tool, unless a catalog file pins the name that
 * is made from the id to another endpoint: that endpoint had the id when the file was exported.
 */
function holderOfNewId(tools: readonly GivenName[], options: NamingOptions): (tool: GivenName) => string {
  const pinned = new Set(Object.values(options.pinned))
  for (const tool of tools) if (tool.name === plainName(tool, options)) pinned.delete(tool.name)
  return (tool) => {
    const fromId = plainName(tool, options)
    return pinned.has(fromId) ? fromId : tool.name
  }
}
