/** The properties of a body that is one argument: those of an object, of a union's branches, or of a list's items. */

import type { Budget } from '../model/budget.ts'
import { isObject } from '../model/json.ts'
import type { Schema } from '../model/schema.ts'
import { hasOnlyType, type SchemaSet } from '../schemas/schema-set.ts'
import type { Argument } from './arguments.ts'
import { problemsOf } from './check-value.ts'

interface FixedMembers {
  schemas: SchemaSet
  preset: { inBody: ReadonlyMap<string, { value: unknown }>; fixedParameters: readonly { name: string }[] }
}

/** Each as the argument that it would be, if the body were spread. */
export function bodyMembers(body: Schema, schemas: SchemaSet): Argument[] {
  const options = new Map<string, Schema[]>()
  for (const { properties = {} } of bodyParts(body, schemas)) {
    for (const [name, schema] of Object.entries(properties)) {
      const known = options.get(name)
      if (known) known.push(schema)
      else options.set(name, [schema])
    }
  }
  return [...options].map(([name, anyOf]) => ({
    name,
    original: name,
    schema: anyOf.length > 1 ? { anyOf } : (anyOf[0] ?? {}),
    required: false,
    target: 'field',
  }))
}

/** The flat schemas whose properties are the body's members: its own, its branches' and its items'. */
export function bodyParts(body: Schema, schemas: SchemaSet): Set<Schema> {
  // The set grows while it is read.
  const parts = new Set([schemas.flatten(body)])
  for (const { anyOf = [], items } of parts) {
    for (const inner of items ? [...anyOf, items] : anyOf) parts.add(schemas.flatten(inner))
  }
  return parts
}

/** The schema as a caller sees it. */
export function withoutMembers(body: Schema, names: readonly string[], schemas: SchemaSet): Schema {
  const copies = new Map<Schema, Schema>()
  const copyOf = (schema: Schema): Schema => {
    const flat = schemas.flatten(schema)
    const known = copies.get(flat)
    if (known) return known
    const copy = { ...flat }
    copies.set(flat, copy)
    const { properties, required, anyOf, items } = flat
    if (properties)
      copy.properties = Object.fromEntries(
        Object.entries(properties).filter(([name]) => !names.includes(name)),
      )
    if (required) copy.required = required.filter((name) => !names.includes(name))
    if (anyOf) copy.anyOf = anyOf.map(copyOf)
    if (items) copy.items = copyOf(items)
    return copy
  }
  return copyOf(body)
}

/** The body as it is sent. One that was left out is made, unless parameters carry the same values already. */
export function withFixedMembers(
  given: unknown,
  body: Schema,
  { schemas, preset: { inBody, fixedParameters } }: FixedMembers,
  steps: Budget,
): unknown {
  const flat = schemas.flatten(body)
  const isCarried = (name: string): boolean => fixedParameters.some((parameter) => parameter.name === name)
  const isMade = hasOnlyType(flat, 'object') && ![...inBody.keys()].every(isCarried)
  const fits = (value: unknown, schema: Schema): boolean =>
    problemsOf(value, schema, schemas, '', steps).length === 0

  const add = (value: unknown, part: Schema): unknown => {
    steps.spend(1)
    if (Array.isArray(value)) {
      const items = part.items ?? part.anyOf?.find((branch) => branch.items)?.items
      return items ? value.map((item) => add(item, schemas.flatten(items))) : value
    }
    if (!isObject(value)) return value
    const entries = [...inBody].map(([name, fixed]): [string, unknown] => [name, fixed.value])
    const withAll = { ...value, ...Object.fromEntries(entries) }
    if (!part.anyOf || fits(withAll, part)) return withAll
    // The caller may have chosen a branch that has no place for some of them.
    for (const { properties = {} } of part.anyOf) {
      const own = entries.filter(([name]) => Object.hasOwn({ ...part.properties, ...properties }, name))
      const withOwn = { ...value, ...Object.fromEntries(own) }
      if (fits(withOwn, part)) return withOwn
    }
    return withAll
  }
  return add(given ?? (isMade ? {} : given), flat)
}
