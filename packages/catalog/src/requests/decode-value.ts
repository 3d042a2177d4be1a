import { ToolprismError } from '../model/errors.ts'
import { exactDigits, parseExact } from '../model/exact-json.ts'
import { getOwn, isObject, mapValues } from '../model/json.ts'
import type { Schema } from '../model/schema.ts'
import { type SchemaSet, typesOf } from '../schemas/schema-set.ts'

const MAX_DEPTH = 128

/**
 * Decodes JSON inside strings, at any depth, wherever the schema allows no string. This is also how a
 * 64-bit integer given as a decimal string becomes a number. What does not decode is left for the check.
 */
export function decodeValue(value: unknown, schema: Schema, schemas: SchemaSet): unknown {
  return decode(value, [schema], schemas, 0)
}

function decode(given: unknown, options: Schema[], schemas: SchemaSet, depth: number): unknown {
  if (options.length === 0 || depth > MAX_DEPTH) return given
  const flats = options.map((option) => schemas.flatten(option))
  const value = typeof given === 'string' && !flats.some(allowsString) ? decodeJson(given) : given
  if (typeof value !== 'object' || value === null) return value

  const branches = [...new Set(flats.flatMap(withBranches))]
  if (Array.isArray(value)) {
    return value.map((item, index) => {
      const inner = branches.flatMap((branch) => branch.prefixItems?.[index] ?? branch.items ?? [])
      return decode(item, inner, schemas, depth + 1)
    })
  }
  if (!isObject(value)) return value
  return mapValues(value, (property, name) => {
    const inner = branches.flatMap(
      (branch) => getOwn(branch.properties, name) ?? (branch.additionalProperties || []),
    )
    return decode(property, inner, schemas, depth + 1)
  })
}

function withBranches(flat: Schema): Schema[] {
  return [flat, ...(flat.anyOf ?? []).flatMap(withBranches)]
}

function allowsString(flat: Schema): boolean {
  return typesOf(flat)?.includes('string') ?? true
}

/** The value that a text spells, or the text itself if it is not JSON. The request's own limit cannot see into it. */
export function decodeJson(text: string): unknown {
  let value: unknown
  try {
    value = exactDigits(text) ? text : parseExact(text)
  } catch {
    return text
  }
  if (!nestsDeeper(value, MAX_DEPTH)) return value
  throw new ToolprismError(
    'invalid',
    `Nothing was sent. JSON inside a string may be nested ${MAX_DEPTH} deep at most.`,
  )
}

function nestsDeeper(value: unknown, most: number): boolean {
  if (typeof value !== 'object' || value === null) return false
  return most === 0 || Object.values(value).some((inner) => nestsDeeper(inner, most - 1))
}
