import { ToolprismError } from '../model/errors.ts'
import type { JsonObject } from '../model/json.ts'
import { shorten } from '../model/prose.ts'
import { type Member, membersOf, portableObject } from './portable.ts'
import type { SchemaSet } from './schema-set.ts'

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
  let members = roots
  let part: Member | undefined
  const walked: string[] = []
  for (let rest = path.replace(/^[#/.]+/, ''); rest !== ''; ) {
    const next = members
      .filter(
        ({ name }) => name !== '' && rest.startsWith(name) && /^([./[]|$)/.test(rest.slice(name.length)),
      )
      .sort((a, b) => b.name.length - a.name.length)[0]
    const step =
      next?.name ?? /^(?:properties|items|anyOf|additionalProperties|\d+|\[\d*\])(?=[./[]|$)/.exec(rest)?.[0]
    if (step === undefined) throw noSuchPart(rest, walked, members)
    rest = rest.slice(step.length).replace(/^[./]/, '')
    if (!next) continue
    part = next
    walked.push(next.name)
    members = membersOf(next.schema, schemas)
  }
  if (!part) return portableObject(members, schemas, budget)

  const whole = portableObject([part], schemas, budget)
  const outline = whole.schema.properties[part.name] ?? {}
  if (whole.abridged.length === 0 || members.length === 0) return { schema: outline, abridged: [] }
  // Sharing the budget among the members shows more than one depth for all of them would.
  const { schema, abridged } = portableObject(members, schemas, budget)
  const isList = [outline.type].flat().includes('array')
  return {
    schema: { description: outline.description, ...(isList ? { type: 'array', items: schema } : schema) },
    abridged: abridged.map((name) => [...walked, name].join('.')),
  }
}

function noSuchPart(rest: string, walked: string[], members: readonly Member[]): ToolprismError {
  const inside = shorten(members.map((member) => member.name).join(', '), 1500) || 'nothing'
  const where = walked.length > 0 ? walked.join('.') : 'The schema'
  return new ToolprismError('invalid', `${where} has no part "${shorten(rest, 100)}". It holds: ${inside}.`)
}
