import { digitsOf, isJsonNumber } from '../model/exact-json.ts'
import { getOwn, type JsonObject, mapValues, setOwn } from '../model/json.ts'
import { compareNumbers, isWholeNumber } from '../model/numbers.ts'
import { BOUNDS, CONDITIONS, type Definitions, type Schema, type SchemaType } from '../model/schema.ts'

/** Bounds the work on documents whose unions all refer to each other. */
const MAX_FLATTEN_STEPS = 5000
const MAX_MERGE_DEPTH = 200
/** Where two schemas both have one of these, the later one's value is simply taken. */
const DESCRIBING_KEYWORDS = new Set(['description', 'isVerbatim', 'default', 'nullable', 'readOnly'])

interface MergeState {
  ancestors: Set<Schema>
  steps: number
  /** How often a cycle or a limit stopped the merge. A result that depends on such a cut is not cached. */
  cuts: number
}

function newMergeState(): MergeState {
  return { ancestors: new Set(), steps: 0, cuts: 0 }
}

/** The definitions of one source, expanded one level at a time. */
export class SchemaSet {
  private readonly mergedCache = new WeakMap<Schema, Schema>()
  private readonly flatCache = new WeakMap<Schema, Schema>()
  /** By a schema's `properties`, which all references to it share. */
  private readonly readOnlyCache = new WeakMap<object, readonly string[]>()

  constructor(readonly definitions: Definitions) {}

  /**
   * The schema with its own `$ref` and `allOf` merged in, and read-only properties left out. Its union
   * branches are flat too; its properties and items are not. A remaining `allOf` only adds conditions.
   */
  flatten(schema: Schema): Schema {
    if (!isCombined(schema) && !schema.properties) return schema
    let flat = this.flatCache.get(schema)
    if (!flat) {
      flat = this.withoutReadOnly(this.merge(schema, newMergeState()), { steps: 0 })
      this.flatCache.set(schema, flat)
      if (isCombined(flat) || flat.properties) this.flatCache.set(flat, flat)
    }
    return flat
  }

  private merge(schema: Schema, state: MergeState): Schema {
    if (!isCombined(schema)) return schema
    const known = this.mergedCache.get(schema)
    if (known) return known
    const isCycle = state.ancestors.has(schema)
    if (!isCycle) state.steps++
    if (isCycle || state.steps > MAX_FLATTEN_STEPS || state.ancestors.size > MAX_MERGE_DEPTH) {
      state.cuts++
      return {}
    }

    const cutsBefore = state.cuts
    const { $ref, allOf = [], anyOf } = schema
    const parts = $ref ? [getOwn(this.definitions, $ref) ?? {}, ...allOf] : allOf
    state.ancestors.add(schema)
    const local = withoutCombinators(schema)
    if (anyOf) local.anyOf = anyOf.map((branch) => this.merge(branch, state))
    const merged = intersectAll([...parts.map((part) => this.merge(part, state)), local])
    const result = merged.type?.length === 1 && merged.type[0] === 'string' ? withTextChoices(merged) : merged
    state.ancestors.delete(schema)
    if (state.cuts === cutsBefore) this.mergedCache.set(schema, result)
    return result
  }

  /** A union and its branches describe one object, so what one of them makes read-only, the other cannot require. */
  private withoutReadOnly(schema: Schema, budget: { steps: number }, outerReadOnly: string[] = []): Schema {
    budget.steps++
    if (budget.steps > MAX_FLATTEN_STEPS) return {}
    const ownReadOnly = this.readOnlyNames(schema)
    const result = Object.assign({}, schema)
    if (!schema.anyOf && ownReadOnly.length + outerReadOnly.length === 0) return result
    const readOnly = new Set(ownReadOnly)
    if (schema.anyOf) {
      const readOnlyForBranches = [...outerReadOnly, ...readOnly]
      result.anyOf = schema.anyOf.map((branch) => this.withoutReadOnly(branch, budget, readOnlyForBranches))
      for (const branch of result.anyOf) this.flatCache.set(branch, branch)
    }
    if (readOnly.size > 0) {
      result.properties = {}
      for (const [name, property] of Object.entries(schema.properties ?? {}))
        if (!readOnly.has(name)) setOwn(result.properties, name, property)
    }
    if (schema.required) {
      const inBranches = (schema.anyOf ?? []).flatMap((branch) => this.readOnlyNames(branch))
      const notRequired = new Set([...outerReadOnly, ...readOnly, ...inBranches])
      result.required = schema.required.filter((name) => !notRequired.has(name))
    }
    return result
  }

  private readOnlyNames({ properties }: Schema): readonly string[] {
    if (!properties) return []
    const known = this.readOnlyCache.get(properties)
    if (known) return known
    let cuts = 0
    const names = Object.keys(properties).filter((name) => {
      const property = properties[name] ?? {}
      if (property.readOnly || !isCombined(property)) return property.readOnly
      const state = newMergeState()
      const { readOnly } = this.merge(property, state)
      cuts += state.cuts
      return readOnly
    })
    // As in `merge`, an answer that depends on a cut is not kept.
    if (cuts === 0) this.readOnlyCache.set(properties, names)
    return names
  }
}

function isCombined(schema: Schema): boolean {
  return Boolean(schema.$ref || schema.allOf || schema.anyOf)
}

function withoutCombinators(schema: Schema): Schema {
  const rest: JsonObject = {}
  for (const keyword of Object.keys(schema) as (keyof Schema)[])
    if (keyword !== '$ref' && keyword !== 'allOf' && keyword !== 'anyOf') rest[keyword] = schema[keyword]
  return rest
}

/** For a string whose choices were written apart from its type, so that `1.10` was read as a number. */
function withTextChoices(schema: Schema): Schema {
  if (!schema.enum && !schema.anyOf) return schema
  const asText = (part: Schema): Schema =>
    part.enum
      ? { ...part, enum: part.enum.map((choice) => (isJsonNumber(choice) ? digitsOf(choice) : choice)) }
      : part
  return { ...asText(schema), ...(schema.anyOf && { anyOf: schema.anyOf.map(asText) }) }
}

/** By halves, so that the properties of many parts are not copied once for each part. */
function intersectAll(parts: Schema[]): Schema {
  if (parts.length <= 2) return parts.reduce(intersect)
  const half = Math.floor(parts.length / 2)
  return intersect(intersectAll(parts.slice(0, half)), intersectAll(parts.slice(half)))
}

/** One schema that says what both say. Where they only describe, the later wins. */
function intersect(first: Schema, second: Schema): Schema {
  const both: Schema = Object.assign({}, first, second)
  // The usual case: `first` is what a reference points to, and `second` is the little that stood beside it.
  if (Object.keys(second).every((keyword) => DESCRIBING_KEYWORDS.has(keyword))) return both
  const allOfBoth = (a: Schema, b: Schema): Schema => (a === b ? a : { allOf: [a, b] })
  if (first.type && second.type) both.type = commonTypes(first.type, second.type)
  if (first.required && second.required) both.required = [...new Set([...first.required, ...second.required])]
  if (first.items && second.items) both.items = allOfBoth(first.items, second.items)
  if (first.properties && second.properties) {
    const later = mapValues(second.properties, (property, name) =>
      allOfBoth(getOwn(first.properties, name) ?? property, property),
    )
    both.properties = { ...first.properties, ...later }
  }
  if (first.enum && second.enum) {
    const earlier = new Set(first.enum)
    const common = second.enum.filter((value) => earlier.has(value))
    if (common.length > 0) both.enum = common
  }
  for (const bound of BOUNDS) {
    const a = first[bound]
    const b = second[bound]
    if (a === undefined || b === undefined) continue
    const [lower, higher] = compareNumbers(a, b) < 0 ? [a, b] : [b, a]
    both[bound] = /min/i.test(bound) ? higher : lower
  }
  const extraParts = new Set([...(first.allOf ?? []), ...(second.allOf ?? [])])
  if (first.anyOf && second.anyOf && first.anyOf !== second.anyOf) extraParts.add({ anyOf: first.anyOf })
  // Conditions cannot be merged: one schema's `else` would be paired with the other's `if`.
  if (hasConditions(first) && hasConditions(second)) {
    extraParts.add(conditionsOf(first))
    Object.assign(both, conditionsOf(second))
  }
  if (extraParts.size > 0) both.allOf = [...extraParts]
  return both
}

const CONDITION_KEYWORDS = [...CONDITIONS, 'dependentRequired'] as const

function hasConditions(schema: Schema): boolean {
  return CONDITION_KEYWORDS.some((keyword) => schema[keyword])
}

function conditionsOf(schema: Schema): Schema {
  return Object.fromEntries(CONDITION_KEYWORDS.map((keyword) => [keyword, schema[keyword]]))
}

/** Types that contradict each other are a document's way to override, so the later ones win. */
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

function typeOfValue(value: unknown): SchemaType {
  if (value === null) return 'null'
  if (isJsonNumber(value)) return 'number'
  return Array.isArray(value) ? 'array' : (typeof value as SchemaType)
}

export function isOfType(value: unknown, type: SchemaType): boolean {
  return type === 'integer' ? isJsonNumber(value) && isWholeNumber(value) : typeOfValue(value) === type
}

export function hasOnlyType(flat: Schema, type: SchemaType): boolean {
  const types = typesOf(flat)
  return types?.length === 1 && types[0] === type
}

export function allowsNull(flat: Schema): boolean {
  return Boolean(flat.nullable || flat.anyOf?.some((branch) => branch.nullable))
}

/** Drops the repeats among the values of an `enum` or the branches of a union. */
export function distinctByJson<T>(values: readonly T[]): T[] {
  if (values.every((value) => typeof value === 'string')) return [...new Set(values)]
  return [...new Map(values.map((value) => [JSON.stringify(value), value])).values()]
}
