import { isDeepStrictEqual } from 'node:util'
import type { Listing, Tool } from '../model/edition.ts'
import { isJsonNumber, stringifyExact } from '../model/exact-json.ts'
import { asArray, asObject, getOwn, type JsonObject } from '../model/json.ts'
import { compareNumbers } from '../model/numbers.ts'
import { inBatches, pace } from '../model/pace.ts'
import { runInTurns, type Steps } from '../model/steps.ts'
import type { Catalog } from './catalog.ts'
import { listingOverride } from './listing-overrides.ts'

const LISTINGS_PER_READ = 500
const LOWER_BOUNDS = ['minimum', 'exclusiveMinimum', 'minLength', 'minItems']
const UPPER_BOUNDS = ['maximum', 'exclusiveMaximum', 'maxLength', 'maxItems']

export interface ToolChange {
  name: string
  source: string
  change: 'added' | 'changed' | 'removed'
  /** Why a call that worked before may now fail. Empty if none would. */
  breaking: string[]
}

/** How the tools that callers see differ between two revisions. */
export async function diffCatalogs(before: Catalog, after: Catalog): Promise<ToolChange[]> {
  const changes: ToolChange[] = []
  // A source's presets change only those of its tools that have these arguments.
  const changedPairs: { old: Tool; current: Tool; isCertain: boolean }[] = []
  const removed: ToolChange[] = []
  function* compareNames(): Steps {
    for (const current of after.tools) {
      const old = before.tool(current.name)
      if (!old) changes.push(toolChange(current, 'added', []))
      else if (differ(old, current)) changedPairs.push({ old, current, isCertain: true })
      else if (before.presets.keys.get(old.source) !== after.presets.keys.get(current.source))
        changedPairs.push({ old, current, isCertain: false })
      yield
    }
    for (const old of before.tools) {
      if (!after.tool(old.name)) removed.push(toolChange(old, 'removed', ['the tool is gone']))
      yield
    }
  }
  const differ = (old: Tool, current: Tool): boolean =>
    old !== current &&
    (overrideOf(before, old) !== overrideOf(after, current) || !isDeepStrictEqual(old, current))

  const giveWay = pace()
  await runInTurns(compareNames(), giveWay)
  for (const batch of inBatches(changedPairs, LISTINGS_PER_READ)) {
    const oldListings = await before.listings(batch.map((pair) => pair.old))
    const currentListings = await after.listings(batch.map((pair) => pair.current))
    for (const [index, current] of currentListings.entries()) {
      const [tool] = current
      const old = oldListings[index] ?? current
      if (batch[index]?.isCertain || !isDeepStrictEqual(old, current))
        changes.push(toolChange(tool, 'changed', breakingChanges(old, current)))
    }
    await giveWay()
  }
  return [...changes, ...removed]
}

function toolChange({ name, source }: Tool, change: ToolChange['change'], breaking: string[]): ToolChange {
  return { name, source, change, breaking }
}

function overrideOf(catalog: Catalog, tool: Tool): string {
  return listingOverride(getOwn(catalog.manifest.tools, tool.name))
}

function breakingChanges([oldTool, old]: [Tool, Listing], [tool, current]: [Tool, Listing]): string[] {
  const reasons = schemaRestrictions(old.inputSchema, current.inputSchema, '')
  for (const name of Object.keys(old.inputSchema.properties)) {
    if (!getOwn(current.inputSchema.properties, name)) reasons.push(`the argument ${name} is gone`)
  }
  if (oldTool.readOnly && !tool.readOnly) reasons.push('it is no longer read-only')
  if (oldTool.family !== tool.family) reasons.push(`it moved to the family ${tool.family}`)
  return reasons
}

/** The ways in which the current schema refuses values that the old one accepted. */
function schemaRestrictions(old: JsonObject, current: JsonObject, path: string): string[] {
  return [
    ...typeRestrictions(old, current, path),
    ...enumRestrictions(old, current, path),
    ...boundRestrictions(old, current, path),
    ...nestedRestrictions(old, current, path),
  ]
}

function typeRestrictions(old: JsonObject, current: JsonObject, path: string): string[] {
  if (!current.type) return []
  const types: unknown[] = [current.type].flat()
  const isAllowed = (type: unknown): boolean =>
    types.includes(type) || (type === 'integer' && types.includes('number'))
  return [old.type].flat().every(isAllowed) ? [] : [`${path} must now be ${types.join(' or ')}`]
}

function enumRestrictions(old: JsonObject, current: JsonObject, path: string): string[] {
  if (!current.enum) return []
  if (!old.enum) return [`${path} now takes only listed values`]
  const choices = new Set(asArray(current.enum).map((choice) => stringifyExact(choice)))
  const lost = asArray(old.enum)
    .map((choice) => stringifyExact(choice))
    .filter((choice) => !choices.has(choice))
  return lost.length > 0 ? [`${path} no longer takes ${lost.slice(0, 5).join(', ')}`] : []
}

function boundRestrictions(old: JsonObject, current: JsonObject, path: string): string[] {
  const hasMoved = (bound: string, direction: 1 | -1): boolean => {
    const [before, now] = [old[bound], current[bound]]
    return isJsonNumber(now) && (!isJsonNumber(before) || direction * compareNumbers(now, before) > 0)
  }
  const raised = LOWER_BOUNDS.filter((bound) => hasMoved(bound, 1))
  const lowered = UPPER_BOUNDS.filter((bound) => hasMoved(bound, -1))
  return [...raised, ...lowered].map((bound) => `${path} now has ${bound} ${stringifyExact(current[bound])}`)
}

function nestedRestrictions(old: JsonObject, current: JsonObject, path: string): string[] {
  if (!old.properties && !old.items) return []
  const reasons: string[] = []
  const pathTo = (name: string): string => (path ? `${path}.${name}` : name)
  for (const name of asArray(current.required)) {
    if (!asArray(old.required).includes(name)) reasons.push(`${pathTo(String(name))} is now required`)
  }
  for (const [name, oldProperty] of Object.entries(asObject(old.properties))) {
    const currentProperty = getOwn(asObject(current.properties), name)
    reasons.push(...schemaRestrictions(asObject(oldProperty), asObject(currentProperty), pathTo(name)))
  }
  if (old.items)
    reasons.push(...schemaRestrictions(asObject(old.items), asObject(current.items), `${path}[]`))
  return reasons
}
