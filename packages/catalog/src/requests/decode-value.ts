import type { Budget } from '../model/budget.ts'
import { ToolprismError } from '../model/errors.ts'
import { isExactNumber, isText, parseExact } from '../model/exact-json.ts'
import { getOwn, isObject, mapValues } from '../model/json.ts'
import { measureJson } from '../model/json-size.ts'
import { isWholeNumber, simplestNumber } from '../model/numbers.ts'
import type { Schema } from '../model/schema.ts'
import { type SchemaSet, typesOf } from '../schemas/schema-set.ts'

const MAX_VALUE_DEPTH = 128
const STEPS_PER_PARSED_VALUE = 4

/**
 * Decodes JSON inside strings, at any depth, wherever the schema allows no string. This is also how a
 * 64-bit integer given as a decimal string becomes a number. What does not decode is left for the check.
 */
export function decodeValue(value: unknown, schema: Schema, schemas: SchemaSet, steps: Budget): unknown {
  return decodeNested(value, [schema], { schemas, steps }, 0)
}

interface Decoding {
  schemas: SchemaSet
  steps: Budget
}

function decodeNested(given: unknown, candidates: Schema[], decoding: Decoding, depth: number): unknown {
  const { schemas, steps } = decoding
  if (candidates.length === 0 || depth > MAX_VALUE_DEPTH) return given
  steps.spend(candidates.length / 2)
  const flats = candidates.map((option) => schemas.flatten(option))
  const value = isText(given) && !flats.some(allowsString) ? decodeJson(given, steps) : given
  // Many APIs refuse an integer that is written as `5.0` or `1e3`.
  if (isExactNumber(value) && flats.some(wantsInteger) && isWholeNumber(value)) return simplestNumber(value)
  if (typeof value === 'number') return spelledAsChoice(value, flats)
  if (typeof value !== 'object' || value === null) return value

  const branches = [...new Set(flats.flatMap(withBranches))]
  steps.spend((branches.length * (1 + (Array.isArray(value) ? value : Object.keys(value)).length)) / 8)
  if (Array.isArray(value)) {
    return value.map((item, index) => {
      const inner = branches.flatMap((branch) => branch.prefixItems?.[index] ?? branch.items ?? [])
      return decodeNested(item, inner, decoding, depth + 1)
    })
  }
  if (!isObject(value)) return value
  return mapValues(value, (property, name) => {
    const inner = branches.flatMap(
      (branch) => getOwn(branch.properties, name) ?? (branch.additionalProperties || []),
    )
    return decodeNested(property, inner, decoding, depth + 1)
  })
}

/** A client in JavaScript turns the choice `1.10` into `1.1`, which an API may take for another version. */
function spelledAsChoice(value: number, flats: Schema[]): unknown {
  const choices = flats.flatMap(withBranches).flatMap((flat) => (flat.type ? [] : (flat.enum ?? [])))
  if (choices.includes(value)) return value
  return choices.find((choice) => isExactNumber(choice) && simplestNumber(choice) === value) ?? value
}

function withBranches(flat: Schema): Schema[] {
  return [flat, ...(flat.anyOf ?? []).flatMap(withBranches)]
}

function wantsInteger(flat: Schema): boolean {
  return typesOf(flat)?.includes('integer') ?? false
}

function allowsString(flat: Schema): boolean {
  return typesOf(flat)?.includes('string') ?? true
}

/**
 * The parsed value, or the text itself if it is not JSON. Its depth is checked here, because the
 * limit on the whole request does not apply inside a string.
 */
function decodeJson(text: string, steps: Budget): unknown {
  const { values, depth } = measureJson(text)
  steps.spend(values * STEPS_PER_PARSED_VALUE)
  let value: unknown
  try {
    value = parseExact(text)
  } catch (error) {
    if (error instanceof SyntaxError) return text
    throw error
  }
  if (depth <= MAX_VALUE_DEPTH) return value
  throw new ToolprismError(
    'invalid',
    `Nothing was sent. JSON inside a string may be nested ${MAX_VALUE_DEPTH} deep at most.`,
  )
}
