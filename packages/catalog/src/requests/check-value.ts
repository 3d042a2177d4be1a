/**
 * The validator judges one value at a time, and the walk is ours. Left to walk by itself, it takes
 * exponential time on a recursive union and quadratic time on `uniqueItems` and long enums.
 */
import { type Schema as ValidatorSchema, validate } from '@cfworker/json-schema'
import { exactDigits } from '../model/exact-json.ts'
import { getOwn, isObject } from '../model/json.ts'
import { didYouMean } from '../model/nearest.ts'
import { shorten } from '../model/prose.ts'
import { BOUNDS, type Schema } from '../model/schema.ts'
import type { SchemaSet } from '../schemas/schema-set.ts'

const MAX_PROBLEMS = 6
const NO_REFERENCES = Object.create(null)
const prepared = new WeakMap<Schema, { keywords: ValidatorSchema; choices: Set<string> | undefined }>()

interface Fault {
  steps: (string | number)[]
  keyword: string
  /** Most faults are of a union's other branches, and are never worded. */
  text: () => string
}

/** What is wrong with a value, each problem led by its place. Empty if the value fits. */
export function problemsOf(value: unknown, schema: Schema, schemas: SchemaSet, place: string): string[] {
  const problems = new Walk(schemas).faults(value, schema).map(({ steps, text }) => {
    const where = [place, ...steps.map(String)].filter(Boolean).join('.') || 'arguments'
    return `${shorten(where, 300)}: ${text()}`
  })
  return [...new Set(problems)]
}

class Walk {
  private readonly judged = new Map<Schema, Map<unknown, Fault[]>>()

  constructor(private readonly schemas: SchemaSet) {}

  faults(value: unknown, schema: Schema): Fault[] {
    const flat = this.schemas.flatten(schema)
    if (value === null && flat.nullable) return []
    if (!flat.anyOf && !flat.allOf && !flat.if && !flat.not) return this.plainFaults(value, flat)

    const judged = this.judged.get(flat) ?? new Map<unknown, Fault[]>()
    const known = judged.get(value)
    if (known) return known
    // A schema that leads back to itself for the same value asks nothing more of it.
    this.judged.set(flat, judged.set(value, []))
    const faults = [...this.plainFaults(value, flat), ...this.combinedFaults(value, flat)]
    judged.set(value, faults.slice(0, MAX_PROBLEMS))
    return faults.slice(0, MAX_PROBLEMS)
  }

  private fits(value: unknown, schema: Schema): boolean {
    return this.faults(value, schema).length === 0
  }

  private plainFaults(value: unknown, flat: Schema): Fault[] {
    const faults = ownFaults(value, flat)
    if (typeof value !== 'object' || value === null) return faults

    const { contains, propertyNames } = flat
    if (contains && Array.isArray(value) && !value.some((item) => this.fits(item, contains))) {
      faults.push(fault('contains', 'lacks an item of the kind that it must contain.'))
    }
    for (const [step, inner] of Array.isArray(value) ? value.entries() : Object.entries(value)) {
      if (faults.length >= MAX_PROBLEMS) break
      const schema =
        typeof step === 'number'
          ? (flat.prefixItems?.[step] ?? flat.items)
          : (getOwn(flat.properties, step) ?? flat.additionalProperties)
      const isBarred =
        schema === false || (propertyNames && isObject(value) && !this.fits(step, propertyNames))
      const found = isBarred ? [unexpected(flat)] : schema ? this.faults(inner, schema) : []
      for (const one of found) faults.push({ ...one, steps: [step, ...one.steps] })
    }
    return faults.slice(0, MAX_PROBLEMS)
  }

  private combinedFaults(value: unknown, flat: Schema): Fault[] {
    const consequence = flat.if && (this.fits(value, flat.if) ? flat.then : flat.else)
    return [
      ...(flat.not && this.fits(value, flat.not) ? [fault('not', 'is not allowed here.')] : []),
      ...[consequence ?? [], flat.allOf ?? []].flat().flatMap((part) => this.faults(value, part)),
      ...(flat.anyOf ? this.unionFaults(value, flat.anyOf) : []),
    ]
  }

  /** Only the faults of the branches that the value was most likely meant for. */
  private unionFaults(value: unknown, branches: Schema[]): Fault[] {
    let nearest: Fault[][] = []
    let least = Infinity
    for (const branch of branches) {
      const faults = this.faults(value, branch)
      if (faults.length === 0) return []
      const distance = Math.max(...faults.map(remoteness))
      if (distance < least) [nearest, least] = [[], distance]
      if (distance === least) nearest.push(faults)
    }
    const lead = nearest.length > 1 ? [fault('anyOf', 'fits none of its allowed shapes.')] : []
    return [...lead, ...nearest.flat()]
  }
}

/** A wrong type rules a branch out, and so does a wrong value of the property that tells branches apart. */
function remoteness({ keyword, steps }: Fault): number {
  if (keyword === 'type' && steps.length === 0) return 2
  return Number(keyword === 'enum' && steps.length === 1)
}

function fault(keyword: string, text: string | (() => string)): Fault {
  return { steps: [], keyword, text: typeof text === 'string' ? () => text : text }
}

function unexpected({ properties = {} }: Schema): Fault {
  return fault('additionalProperties', () => {
    const allowed = shorten(Object.keys(properties).join(', '), 600)
    return `is not allowed here.${allowed && ` Allowed: ${allowed}.`}`
  })
}

/** What is wrong with the value itself, apart from what is inside it. */
function ownFaults(given: unknown, flat: Schema): Fault[] {
  const { keywords, choices } = prepare(flat)
  const digits = exactDigits(given)
  const value = digits === undefined ? given : Number(digits)
  const faults = validate(value, keywords, '2020-12', NO_REFERENCES, false)
    .errors.slice(0, MAX_PROBLEMS)
    .map(({ keyword, error }) => fault(keyword, () => reworded(keyword, error, flat)))
  if (choices && !choices.has(canonical(value)))
    faults.push(fault('enum', () => choose(value, flat.enum ?? [])))
  if (flat.uniqueItems && Array.isArray(value) && new Set(value.map(canonical)).size < value.length) {
    faults.push(fault('uniqueItems', 'may not hold the same item twice.'))
  }
  return faults
}

function prepare(flat: Schema): NonNullable<ReturnType<typeof prepared.get>> {
  const known = prepared.get(flat)
  if (known) return known
  const { type, required, dependentRequired } = flat
  const bounds = Object.fromEntries(BOUNDS.map((bound) => [bound, flat[bound]]))
  const keywords = {
    type: type && flat.nullable ? [...type, 'null'] : type,
    required,
    dependentRequired,
    ...bounds,
  }
  const result = {
    keywords: keywords as ValidatorSchema,
    choices: flat.enum && new Set(flat.enum.map(canonical)),
  }
  prepared.set(flat, result)
  return result
}

/** The same text for equal values, whatever the order of their keys. */
function canonical(value: unknown): string {
  if (Array.isArray(value)) return `[${value.map(canonical)}]`
  if (!isObject(value)) return JSON.stringify(value)
  const members = Object.entries(value).map(([name, inner]) => `${JSON.stringify(name)}:${canonical(inner)}`)
  return `{${members.sort()}}`
}

function choose(value: unknown, choices: unknown[]): string {
  const listed = shorten(choices.map((choice) => JSON.stringify(choice)).join(', '), 600)
  const hint = typeof value === 'string' && choices.length > 8 ? didYouMean(value, choices.map(String)) : ''
  return `must be one of ${listed}.${hint}`
}

function reworded(keyword: string, error: string, flat: Schema): string {
  if (keyword === 'exclusiveMinimum') return `must be greater than ${flat.exclusiveMinimum}.`
  return error
    .replace(/^Instance type "(\w+)" is invalid\. Expected (.*)\.$/, 'must be $2, not "$1".')
    .replace(/^Instance does not have required property (.*)\.$/, 'needs the property $1.')
    .replace(/^Instance /, '')
}
