/** Where a tool declares the argument that a rule names. A field that it does not declare may be ignored upstream. */

import type { Schema } from '../model/schema.ts'
import { sendsMembers } from '../requests/argument-format.ts'
import type { Argument } from '../requests/arguments.ts'
import type { Callable } from '../requests/bind-arguments.ts'
import { bodyMembers } from '../requests/body-members.ts'
import { isNameOf } from '../requests/presets.ts'
import type { SchemaSet } from '../schemas/schema-set.ts'

export interface Place {
  argument: Argument
  /** The fields that lead from the argument's value to the one that is meant. */
  fields: string[]
}

/** Whether a rule's `when` can name this. It may be an alias, a field of the body, or a dotted name. */
export function hasArgument(callable: Callable, name: string): boolean {
  return placesOf(callable, name).length > 0
}

export function placesOf(callable: Callable, name: string): Place[] {
  const places: Place[] = []
  for (const argument of callable.all) {
    if (isNameOf(name, argument)) {
      places.push({ argument, fields: [] })
      continue
    }
    const outer = [argument.name, argument.original].find((own) => name.startsWith(`${own}.`))
    let fields: string[] | undefined
    if (outer) fields = fieldsTo(name.slice(outer.length + 1), argument.schema, callable.schemas, true)
    else if (sendsMembers(argument, callable))
      fields = fieldsTo(name, argument.schema, callable.schemas, false)
    if (fields) places.push({ argument, fields })
  }
  return places
}

/** With `takesFreeForm`, an object that declares no field has any. */
function fieldsTo(
  name: string,
  schema: Schema,
  schemas: SchemaSet,
  takesFreeForm: boolean,
): string[] | undefined {
  const members = bodyMembers(schema, schemas)
  if (members.some((member) => member.name === name)) return [name]
  for (const member of members.filter((outer) => name.startsWith(`${outer.name}.`))) {
    const inner = fieldsTo(name.slice(member.name.length + 1), member.schema, schemas, true)
    if (inner) return [member.name, ...inner]
  }
  const { type = ['object'], additionalProperties } = schemas.flatten(schema)
  const holdsFields = type.includes('object') || type.includes('array')
  const isFreeForm = holdsFields && (members.length === 0 || Boolean(additionalProperties))
  return takesFreeForm && isFreeForm ? name.split('.') : undefined
}
