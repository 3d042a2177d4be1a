/** The functions of the JMESPath specification. */

import {
  type Budget,
  bytesOfIndexNames,
  didYouMean,
  getOwn,
  isJsonNumber,
  isText,
  type JsonNumber,
  type JsonObject,
  ToolprismError,
} from '@toolprism/catalog/values'
import { absolute, average, rounded, sum } from './arithmetic.ts'
import { arrayBytes, CHARACTER_BYTES, objectBytes, textOf } from './memory.ts'
import { areEqual, orderOf, toNumber, typeOf, type ValueType } from './values.ts'

/** An argument written with `&`. */
type Expression = (value: unknown) => unknown
type ArgumentType = ValueType | 'any' | 'array of numbers' | 'array of strings'

interface SelectFunction {
  /** For each argument, the types that it may have. */
  takes: ArgumentType[][]
  /** Whether the last argument may be given many times. */
  repeats?: true
  /** The memory that it needs, if that grows with its arguments. */
  bytes?(...given: never[]): number
  /** It also gets the memory that is left, after its arguments, if it counts for itself. */
  countsMemory?: true
  run(...given: never[]): unknown
}

const SORTABLE: ArgumentType[] = ['array of numbers', 'array of strings']
const BY_KEY: ArgumentType[][] = [['array'], ['expression']]

const FUNCTIONS: Record<string, SelectFunction> = {
  abs: { takes: [['number']], run: absolute },
  avg: { takes: [['array of numbers']], bytes: objectPerItem, run: average },
  ceil: { takes: [['number']], run: (value: JsonNumber) => rounded(value, 'ceil') },
  contains: { takes: [['array', 'string'], ['any']], run: contains },
  ends_with: { takes: [['string'], ['string']], run: (text: string, end: string) => text.endsWith(end) },
  floor: { takes: [['number']], run: (value: JsonNumber) => rounded(value, 'floor') },
  join: {
    takes: [['string'], ['array of strings']],
    bytes: (glue: string, texts: string[]) =>
      CHARACTER_BYTES * texts.reduce((length, text) => length + text.length + glue.length, 0),
    run: (glue: string, texts: string[]) => texts.join(glue),
  },
  keys: { takes: [['object']], bytes: itemPerMember, run: Object.keys },
  length: { takes: [['string', 'array', 'object']], run: lengthOf },
  map: {
    takes: [['expression'], ['array']],
    bytes: (_: Expression, items: unknown[]) => arrayBytes(items.length),
    run: (each: Expression, items: unknown[]) => items.map(each),
  },
  max: { takes: [SORTABLE], bytes: objectPerItem, run: (items: unknown[]) => extreme(1, items) },
  max_by: {
    takes: BY_KEY,
    bytes: objectPerItem,
    run: (items: unknown[], keyOf: Expression) => extreme(1, items, keyOf),
  },
  merge: {
    takes: [['object']],
    repeats: true,
    bytes: (...objects: JsonObject[]) =>
      objects.reduce((bytes, object) => bytes + objectPerItem(Object.keys(object)), 0) +
      bytesOfIndexNames(namesOf(objects)),
    run: (...objects: JsonObject[]) => Object.fromEntries(objects.flatMap(Object.entries)),
  },
  min: { takes: [SORTABLE], bytes: objectPerItem, run: (items: unknown[]) => extreme(-1, items) },
  min_by: {
    takes: BY_KEY,
    bytes: objectPerItem,
    run: (items: unknown[], keyOf: Expression) => extreme(-1, items, keyOf),
  },
  not_null: {
    takes: [['any']],
    repeats: true,
    run: (...values: unknown[]) => values.find((value) => value !== null) ?? null,
  },
  reverse: {
    takes: [['string', 'array']],
    bytes: (value: string | unknown[]) => arrayBytes(value.length * 2),
    run: reversed,
  },
  sort: { takes: [SORTABLE], bytes: objectPerItem, run: sorted },
  sort_by: { takes: BY_KEY, bytes: objectPerItem, run: sorted },
  starts_with: {
    takes: [['string'], ['string']],
    run: (text: string, start: string) => text.startsWith(start),
  },
  sum: { takes: [['array of numbers']], bytes: objectPerItem, run: sum },
  to_array: {
    takes: [['any']],
    bytes: () => arrayBytes(1),
    run: (value: unknown) => (Array.isArray(value) ? value : [value]),
  },
  to_number: { takes: [['any']], run: toNumber },
  to_string: { takes: [['any']], countsMemory: true, run: textOf },
  type: { takes: [['any']], run: typeOf },
  values: { takes: [['object']], bytes: itemPerMember, run: Object.values },
}

/** What can be checked before there is a value. */
export function checkCall(name: string, argumentCount: number): SelectFunction {
  const called = getOwn(FUNCTIONS, name)
  if (!called) {
    const hint = didYouMean(name, Object.keys(FUNCTIONS))
    throw new ToolprismError('invalid', `there is no function ${name}()${hint && ` (${hint.trim()})`}`)
  }
  const { takes, repeats } = called
  if (argumentCount === takes.length || (repeats && argumentCount > takes.length)) return called
  const wanted = `${repeats ? 'at least ' : ''}${takes.length} argument${takes.length === 1 ? '' : 's'}`
  throw new ToolprismError('invalid', `${name}() takes ${wanted}, not ${argumentCount}`)
}

export function callFunction(name: string, given: unknown[], memory: Budget): unknown {
  const { takes, bytes, countsMemory, run } = checkCall(name, given.length)
  for (const [index, value] of given.entries()) {
    const allowed = takes[Math.min(index, takes.length - 1)] ?? []
    if (allowed.some((type) => hasType(value, type))) continue
    const wanted = `Argument ${index + 1} of ${name}() must be of type ${allowed.join(' or ')}`
    throw new ToolprismError('invalid', `${wanted}, and is ${describeType(value)}.`)
  }
  if (bytes) memory.spend(bytes(...(given as never[])))
  return run(...((countsMemory ? [...given, memory] : given) as never[]))
}

function objectPerItem(items: unknown[]): number {
  return arrayBytes(items.length) + items.length * objectBytes(1)
}

function itemPerMember(object: JsonObject): number {
  return arrayBytes(Object.keys(object).length)
}

function hasType(value: unknown, type: ArgumentType): boolean {
  if (type === 'array of numbers') return Array.isArray(value) && value.every(isJsonNumber)
  if (type === 'array of strings') return Array.isArray(value) && value.every(isText)
  return type === 'any' ? typeOf(value) !== 'expression' : typeOf(value) === type
}

function describeType(value: unknown): string {
  if (!Array.isArray(value) || value.length === 0) return typeOf(value)
  return `array of ${[...new Set(value.map(typeOf))].join(' and ')}`
}

function contains(subject: string | unknown[], wanted: unknown): boolean {
  if (Array.isArray(subject)) return subject.some((item) => areEqual(item, wanted))
  return isText(wanted) && subject.includes(wanted)
}

function lengthOf(value: string | unknown[] | JsonObject): number {
  if (typeof value === 'string') return countCodePoints(value)
  return Array.isArray(value) ? value.length : Object.keys(value).length
}

function countCodePoints(text: string): number {
  let count = 0
  for (const _ of text) count++
  return count
}

function reversed(value: string | unknown[]): string | unknown[] {
  return typeof value === 'string' ? [...value].reverse().join('') : value.toReversed()
}

function withKeys(items: unknown[], keyOf: Expression = (item) => item): { item: unknown; key: unknown }[] {
  const keys = items.map(keyOf)
  if (SORTABLE.some((type) => hasType(keys, type))) return items.map((item, at) => ({ item, key: keys[at] }))
  const found = [...new Set(keys.map(typeOf))].join(' and ')
  throw new ToolprismError(
    'invalid',
    `The values to order by must be all numbers or all strings, and are ${found}.`,
  )
}

function sorted(items: unknown[], keyOf?: Expression): unknown[] {
  return withKeys(items, keyOf)
    .sort((a, b) => orderOf(a.key, b.key) ?? 0)
    .map(({ item }) => item)
}

/** The first of the greatest items, or of the least with a `sign` of -1. */
function extreme(sign: 1 | -1, items: unknown[], keyOf?: Expression): unknown {
  if (items.length === 0) return null
  const keyed = withKeys(items, keyOf)
  return keyed.reduce((best, next) => (sign * (orderOf(next.key, best.key) ?? 0) > 0 ? next : best)).item
}

function* namesOf(objects: JsonObject[]): Generator<string> {
  for (const object of objects) yield* Object.keys(object)
}
