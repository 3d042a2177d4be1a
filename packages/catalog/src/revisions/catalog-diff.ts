import { isDeepStrictEqual } from 'node:util'
import type { Listing, Tool } from '../model/edition.ts'
import { asArray, asObject, getOwn, type JsonObject } from '../model/json.ts'
import { inBatches } from '../model/pace.ts'
import type { Catalog } from './catalog.ts'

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
  const note = ({ name, source }: Tool, change: ToolChange['change'], breaking: string[]): number =>
    changes.push({ name, source, change, breaking })
  const differing: [Tool, Tool][] = []
  for (const tool of after.tools) {
    const old = before.tool(tool.name)
    const overrides = [before, after].map((catalog) => getOwn(catalog.manifest.tools, tool.name)?.description)
    if (!old) note(tool, 'added', [])
    else if (old !== tool && (!isDeepStrictEqual(old, tool) || overrides[0] !== overrides[1]))
      differing.push([old, tool])
  }
  for (const batch of inBatches(differing, 500)) {
    const olds = await before.listings(batch.map(([old]) => old))
    const news = await after.listings(batch.map(([, tool]) => tool))
    for (const [index, now] of news.entries()) note(now[0], 'changed', breakages(olds[index] ?? now, now))
  }
  for (const tool of before.tools) if (!after.tool(tool.name)) note(tool, 'removed', ['the tool is gone'])
  return changes
}

function breakages([oldTool, old]: [Tool, Listing], [tool, now]: [Tool, Listing]): string[] {
  const reasons = narrowings(old.inputSchema, now.inputSchema, '')
  for (const name of Object.keys(old.inputSchema.properties)) {
    if (!getOwn(now.inputSchema.properties, name)) reasons.push(`${name} is gone`)
  }
  if (oldTool.readOnly && !tool.readOnly) reasons.push('it is no longer read-only')
  if (oldTool.family !== tool.family) reasons.push(`it moved to the family ${tool.family}`)
  return reasons
}

const LOWER_BOUNDS = ['minimum', 'exclusiveMinimum', 'minLength', 'minItems']
const UPPER_BOUNDS = ['maximum', 'exclusiveMaximum', 'maxLength', 'maxItems']

function narrowings(old: JsonObject, now: JsonObject, place: string): string[] {
  const reasons: string[] = []
  const inside = (name: string): string => (place ? `${place}.${name}` : name)
  const types = [now.type].flat()
  const lostTypes = [old.type]
    .flat()
    .filter((type) => !types.includes(type) && !(type === 'integer' && types.includes('number')))
  if (now.type && lostTypes.length > 0) reasons.push(`${place} must now be ${types.join(' or ')}`)

  const choices = new Set(asArray(now.enum).map((choice) => JSON.stringify(choice)))
  const lost = asArray(old.enum)
    .map((choice) => JSON.stringify(choice))
    .filter((choice) => !choices.has(choice))
  if (now.enum && !old.enum) reasons.push(`${place} now takes only listed values`)
  if (now.enum && lost.length > 0) reasons.push(`${place} no longer takes ${lost.slice(0, 5).join(', ')}`)

  const tighter = [
    ...LOWER_BOUNDS.filter((bound) => Number(now[bound]) > Number(old[bound] ?? -Infinity)),
    ...UPPER_BOUNDS.filter((bound) => Number(now[bound]) < Number(old[bound] ?? Infinity)),
  ]
  for (const bound of tighter) reasons.push(`${place} now has ${bound} ${now[bound]}`)
  if (!old.properties && !old.items) return reasons

  for (const name of asArray(now.required)) {
    if (!asArray(old.required).includes(name)) reasons.push(`${inside(String(name))} is now required`)
  }
  for (const [name, property] of Object.entries(asObject(old.properties))) {
    reasons.push(
      ...narrowings(asObject(property), asObject(getOwn(asObject(now.properties), name)), inside(name)),
    )
  }
  if (old.items) reasons.push(...narrowings(asObject(old.items), asObject(now.items), `${place}[]`))
  return reasons
}
