import { getOwn, mapValues } from '../model/json.ts'
import { BOUNDS, CONDITIONS, type Definitions, type Schema, type SchemaType } from '../model/schema.ts'

/** Bounds the work on documents whose unions all refer to each other. */
const MAX_STEPS = 5000
const MAX_DEPTH = 200

interface Walk {
  open: Set<Schema>
  steps: number
  /** How often a cycle was cut. A result that depends on a cut holds only where it was reached. */
  cuts: number
}

/** The definitions of one source, expanded one level at a time. */
export class SchemaSet {
  private readonly whole = new WeakMap<Schema, Schema>()
  private readonly flat = new WeakMap<Schema, Schema>()

  constructor(private readonly definitions: Definitions) {}

  /**
   * The schema with its own `$ref` and `allOf` merged in, and read-only properties left out. Its union
   * branches are flat too; its properties and items are not. A remaining `allOf` only adds conditions.
   */
  flatten(schema: Schema): Schema {
    let flat = this.flat.get(schema)
    if (!flat) {
      flat = this.writable(this.merged(schema, { open: new Set(), steps: 0, cuts: 0 }), { steps: 0 })
      this.flat.set(schema, flat).set(flat, flat)
    }
    return flat
  }

  private merged(schema: Schema, walk: Walk): Schema {
    if (!schema.$ref && !schema.allOf && !schema.anyOf) return schema
    const known = this.whole.get(schema)
    if (known) return known
    if (walk.open.has(schema) || ++walk.steps > MAX_STEPS || walk.open.size > MAX_DEPTH) {
      walk.cuts++
      return {}
    }

    const cutsBefore = walk.cuts
    const { $ref, allOf = [], anyOf, ...rest } = schema
    const parts = $ref ? [getOwn(this.definitions, $ref) ?? {}, ...allOf] : allOf
    walk.open.add(schema)
    const local: Schema = anyOf ? { ...rest, anyOf: anyOf.map((branch) => this.merged(branch, walk)) } : rest
    const result = intersectAll([...parts.map((part) => this.merged(part, walk)), local])
    walk.open.delete(schema)
    if (walk.cuts === cutsBefore) this.whole.set(schema, result)
    return result
  }

  /** A union and its branches describe one object, so what one of them makes read-only, the other cannot require. */
  private writable(schema: Schema, budget: { steps: number }, outer: string[] = []): Schema {
    if (++budget.steps > MAX_STEPS) return {}
    const result = { ...schema }
    const hidden = new Set(this.readOnlyNames(schema))
    if (schema.anyOf) {
      const around = [...outer, ...hidden]
      result.anyOf = schema.anyOf.map((branch) => this.writable(branch, budget, around))
      for (const branch of result.anyOf) this.flat.set(branch, branch)
    }
    if (hidden.size > 0) {
      const entries = Object.entries(schema.properties ?? {})
      result.properties = Object.fromEntries(entries.filter(([name]) => !hidden.has(name)))
    }
    if (schema.required) {
      const inBranches = (schema.anyOf ?? []).flatMap((branch) => this.readOnlyNames(branch))
      const unsent = new Set([...outer, ...hidden, ...inBranches])
      result.required = schema.required.filter((name) => !unsent.has(name))
    }
    return result
  }

  private readOnlyNames({ properties = {} }: Schema): string[] {
    return Object.entries(properties).flatMap(([name, property]) => (this.isReadOnly(property) ? name : []))
  }

  private isReadOnly(schema: Schema): boolean {
    if (schema.readOnly) return true
    return this.merged(schema, { open: new Set(), steps: 0, cuts: 0 }).readOnly === true
  }
}

/** By halves, so that the properties of many parts are not copied once for each part. */
function intersectAll(parts: Schema[]): Schema {
  if (parts.length <= 2) return parts.reduce(intersect)
  const half = parts.length >> 1
  return intersect(intersectAll(parts.slice(0, half)), intersectAll(parts.slice(half)))
}

/** One schema that says what both say. Where they only describe, the later wins. */
function intersect(first: Schema, second: Schema): Schema {
  const both: Schema = { ...first, ...second }
  const together = (a: Schema, b: Schema): Schema => (a === b ? a : { allOf: [a, b] })
  if (first.type && second.type) both.type = commonTypes(first.type, second.type)
  if (first.required && second.required) both.required = [...new Set([...first.required, ...second.required])]
  if (first.items && second.items) both.items = together(first.items, second.items)
  if (first.properties && second.properties) {
    const later = mapValues(second.properties, (property, name) =>
      together(getOwn(first.properties, name) ?? property, property),
    )
    both.properties = { ...first.properties, ...later }
  }
  if (first.enum && second.enum) {
    const earlier = new Set(first.enum)
    const common = second.enum.filter((value) => earlier.has(value))
    if (common.length > 0) both.enum = common
  }
  for (const bound of BOUNDS) {
    const [a, b] = [first[bound], second[bound]]
    if (a !== undefined && b !== undefined) both[bound] = /min/i.test(bound) ? Math.max(a, b) : Math.min(a, b)
  }
  const further = new Set([...(first.allOf ?? []), ...(second.allOf ?? [])])
  if (first.anyOf && second.anyOf && first.anyOf !== second.anyOf) further.add({ anyOf: first.anyOf })
  // Conditions cannot be merged: one schema's `else` would answer to the other's `if`.
  if (hasConditions(first) && hasConditions(second)) {
    further.add(conditionsOf(first))
    Object.assign(both, conditionsOf(second))
  }
  if (further.size > 0) both.allOf = [...further]
  return both
}

const UNMERGED = [...CONDITIONS, 'dependentRequired'] as const

function hasConditions(schema: Schema): boolean {
  return UNMERGED.some((keyword) => schema[keyword])
}

function conditionsOf(schema: Schema): Schema {
  return Object.fromEntries(UNMERGED.map((keyword) => [keyword, schema[keyword]]))
}

/** Types that contradict each other are a document's way to override, so the later ones stand. */
function commonTypes(first: SchemaType[], second: SchemaType[]): SchemaType[] {
  const narrowed = second.map((type) => (type === 'number' && first.includes('integer') ? 'integer' : type))
  const common = narrowed.filter((type) => first.includes(type))
  return common.length > 0 ? [...new Set(common)] : second
}

const impliedTypes = new WeakMap<Schema, SchemaType[] | undefined>()

/** The types that a flat schema allows or implies; undefined if it allows any. */
export function typesOf(flat: Schema): SchemaType[] | undefined {
  if (flat.type) return flat.type
  if (flat.properties || flat.additionalProperties) return ['object']
  if (flat.items || flat.prefixItems) return ['array']
  if (flat.format === 'binary') return ['string']
  if (!impliedTypes.has(flat)) {
    const implied = flat.enum?.map(typeOfValue) ?? flat.anyOf?.flatMap(typesOf)
    impliedTypes.set(flat, implied?.every((type) => type !== undefined) ? [...new Set(implied)] : undefined)
  }
  return impliedTypes.get(flat)
}

export function typeOfValue(value: unknown): SchemaType {
  if (value === null) return 'null'
  return Array.isArray(value) ? 'array' : (typeof value as SchemaType)
}
