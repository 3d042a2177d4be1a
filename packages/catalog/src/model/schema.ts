import type { JsonNumber } from './exact-json.ts'

export type SchemaType = 'string' | 'number' | 'integer' | 'boolean' | 'object' | 'array' | 'null'

export const NUMBER_BOUNDS = [
  'minimum',
  'maximum',
  'exclusiveMinimum',
  'exclusiveMaximum',
  'multipleOf',
] as const
export const COUNT_BOUNDS = [
  'minLength',
  'maxLength',
  'minItems',
  'maxItems',
  'minProperties',
  'maxProperties',
] as const
export const BOUNDS = [...NUMBER_BOUNDS, ...COUNT_BOUNDS] as const
const BOUND_NAMES: ReadonlySet<string> = new Set(BOUNDS)

/** Few schemas have one, and this is much quicker than looking for each. */
export function hasBounds(schema: object): boolean {
  return Object.keys(schema).some((keyword) => BOUND_NAMES.has(keyword))
}

/**
 * A schema as stored: one dialect, whichever the document used. `$ref` is a key of the source's
 * definitions, every union is an `anyOf`, and `null` is only ever allowed through `nullable`.
 */
export interface Schema extends Partial<Record<(typeof BOUNDS)[number], JsonNumber>> {
  $ref?: string
  type?: SchemaType[]
  nullable?: true
  readOnly?: true
  description?: string
  /** The description was written for a model, so it is shortened only where there is no room for it. */
  isVerbatim?: true
  /** `binary` marks bytes, which callers give as base64. `byte` marks base64 that is sent as it is. */
  format?: string
  default?: unknown
  enum?: unknown[]
  uniqueItems?: true
  properties?: Record<string, Schema>
  required?: string[]
  additionalProperties?: Schema | false
  items?: Schema
  prefixItems?: Schema[]
  allOf?: Schema[]
  anyOf?: Schema[]
  /** Checked, never listed. */
  not?: Schema
  if?: Schema
  then?: Schema
  else?: Schema
  contains?: Schema
  propertyNames?: Schema
  dependentRequired?: Record<string, string[]>
}

export type Definitions = Record<string, Schema>

export const CONDITIONS = ['not', 'if', 'then', 'else', 'contains', 'propertyNames'] as const
