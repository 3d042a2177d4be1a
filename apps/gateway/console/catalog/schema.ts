/** Reads the portable JSON Schema in which the gateway describes a tool's arguments. */

/** How each bound is said, with the singular of what it counts. */
const BOUNDS = {
  minimum: ['At least'],
  exclusiveMinimum: ['More than'],
  maximum: ['At most'],
  exclusiveMaximum: ['Less than'],
  multipleOf: ['A multiple of'],
  minLength: ['At least', 'character'],
  maxLength: ['At most', 'character'],
  minItems: ['At least', 'item'],
  maxItems: ['At most', 'item'],
  minProperties: ['At least', 'field'],
  maxProperties: ['At most', 'field'],
}

export interface Schema extends Partial<Record<keyof typeof BOUNDS, unknown>> {
  type?: string | string[]
  description?: string
  format?: string
  enum?: unknown[]
  default?: unknown
  items?: Schema
  prefixItems?: Schema[]
  anyOf?: Schema[]
  properties?: Record<string, Schema>
  additionalProperties?: Schema
  required?: string[]
}

export interface Parameter {
  name: string
  schema: Schema
  isRequired: boolean
}

/** The required ones first. */
export function parametersOf({ properties = {}, required = [] }: Schema): Parameter[] {
  return Object.entries(properties)
    .map(([name, schema]) => ({ name, schema, isRequired: required.includes(name) }))
    .sort((a, b) => Number(b.isRequired) - Number(a.isRequired))
}

/** The forms that a value may take: each branch of a union, or the schema itself. */
export function formsOf(schema: Schema): Schema[] {
  const { anyOf, type, enum: choices } = schema
  return anyOf ? anyOf.flatMap((branch) => formsOf({ type, enum: choices, ...branch })) : [schema]
}

export function typeOf(schema: Schema): string {
  const names = formsOf(schema).flatMap(({ type = 'any', items }) =>
    [type].flat().map((name) => (name === 'array' && items ? `array of ${itemTypeOf(items)}` : name)),
  )
  return [...new Set(names)].join(' | ')
}

function itemTypeOf(items: Schema): string {
  const type = typeOf(items)
  return type.includes(' | ') ? `(${type})` : type
}

/** Every value that is allowed, if they can be listed. */
export function choicesOf(schema: Schema): unknown[] | undefined {
  const listed = formsOf(schema).flatMap(
    ({ enum: choices, type }) => choices ?? [type].flat().flatMap(valuesOfType),
  )
  return listed.includes(undefined) ? undefined : [...new Set(listed)]
}

function valuesOfType(type: string | undefined): unknown[] {
  if (type === 'boolean') return [true, false]
  return [type === 'null' ? null : undefined]
}

/** What the schema asks of the value itself, as sentences. Numbers are written by `JSON.stringify`, with every digit. */
export function rulesOf(schema: Schema): string[] {
  const choices = schema.enum?.map((choice) => JSON.stringify(choice))
  const bounds = Object.entries(BOUNDS).flatMap(([keyword, [words, unit]]) => {
    const bound = schema[keyword as keyof typeof BOUNDS]
    if (bound === undefined) return []
    return `${words} ${JSON.stringify(bound)}${unit ? ` ${unit}${bound === 1 ? '' : 's'}` : ''}.`
  })
  return [
    ...(choices ? [`${choices.length === 1 ? 'Exactly' : 'One of'} ${choices.join(', ')}.`] : []),
    ...bounds,
    ...(schema.format ? [`Format: ${schema.format}.`] : []),
    ...(schema.default === undefined ? [] : [`Default ${JSON.stringify(schema.default)}.`]),
  ]
}
