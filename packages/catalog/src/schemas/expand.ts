import { ToolprismError } from '../model/errors.ts'
import type { JsonObject } from '../model/json.ts'
import { shorten } from '../model/prose.ts'
import { type Member, membersOf, portableObject } from './portable.ts'
import type { SchemaSet } from './schema-set.ts'

/** A step of a JSON Pointer, or an array index, that names no member. */
const KEYWORD_STEP = /^(?:properties|items|anyOf|additionalProperties|\d+|\[\d*\])(?=[./[]|$)/
const END_OF_STEP = /^([./[]|$)/

interface PathTarget {
  /** Undefined if the path names the whole schema. */
  part: Member | undefined
  /** The members inside it. */
  members: readonly Member[]
  /** The names of the members on the way to it, and its own. */
  walked: string[]
}

export interface ExpandedSchema {
  schema: JsonObject
  /** Paths that have more inside than is shown. */
  abridged: string[]
}

/**
 * A tool's input schema within a byte budget, or the part of it at a path such as `items.price`.
 * Arrays and unions need no step of their own, and a JSON Pointer into the schema works too.
 */
export function expandSchema(
  roots: readonly Member[],
  schemas: SchemaSet,
  path: string,
  budget: number,
): ExpandedSchema {
  const { part, members, walked } = findPart(roots, schemas, path)
  if (!part) return portableObject(members, schemas, budget)

  const whole = portableObject([part], schemas, budget)
  const partSchema = whole.schema.properties[part.name] ?? {}
  if (whole.abridged.length === 0 || members.length === 0) return { schema: partSchema, abridged: [] }
  // Sharing the budget among the members shows more than one depth for all of them would.
  const { schema, abridged } = portableObject(members, schemas, budget)
  const isList = [partSchema.type].flat().includes('array')
  return {
    schema: { description: partSchema.description, ...(isList ? { type: 'array', items: schema } : schema) },
    abridged: abridged.map((name) => [...walked, name].join('.')),
  }
}

function findPart(roots: readonly Member[], schemas: SchemaSet, path: string): PathTarget {
  let part: Member | undefined
  let members = roots
  const walked: string[] = []
  let rest = path.replace(/^[#/.]+/, '')
  while (rest !== '') {
    const member = memberAtStart(rest, members)
    const step = member?.name ?? KEYWORD_STEP.exec(rest)?.[0]
    if (step === undefined) throw noSuchPart(rest, walked, members)
    rest = rest.slice(step.length).replace(/^[./]/, '')
    if (!member) continue
    part = member
    walked.push(member.name)
    members = membersOf(member.schema, schemas)
  }
  return { part, members, walked }
}

/** A name may itself hold a dot or a slash, so the longest name that matches is taken. */
function memberAtStart(path: string, members: readonly Member[]): Member | undefined {
  const matching = members.filter(
    ({ name }) => name !== '' && path.startsWith(name) && END_OF_STEP.test(path.slice(name.length)),
  )
  return matching.sort((a, b) => b.name.length - a.name.length)[0]
}

function noSuchPart(rest: string, walked: string[], members: readonly Member[]): ToolprismError {
  const inside = shorten(members.map((member) => member.name).join(', '), 1500) || 'nothing'
  const where = walked.length > 0 ? walked.join('.') : 'The schema'
  return new ToolprismError('invalid', `${where} has no part "${shorten(rest, 100)}". It holds: ${inside}.`)
}
