/** What JMESPath says of any value: its type, its truth, its equality and its order. */

import {
  compareNumbers,
  isJsonNumber,
  isObject,
  isText,
  type JsonNumber,
  numberInTypedText,
} from '@toolprism/catalog/values'

export type ValueType = 'number' | 'string' | 'boolean' | 'array' | 'object' | 'null' | 'expression'

export function typeOf(value: unknown): ValueType {
  if (value === null) return 'null'
  if (isJsonNumber(value)) return 'number'
  if (Array.isArray(value)) return 'array'
  return typeof value === 'function' ? 'expression' : (typeof value as ValueType)
}

export function isTrue(value: unknown): boolean {
  if (Array.isArray(value)) return value.length > 0
  if (isObject(value)) return Object.keys(value).length > 0
  return value !== null && value !== false && value !== ''
}

export function toNumber(value: unknown): JsonNumber | null {
  if (isJsonNumber(value)) return value
  return isText(value) ? (numberInTypedText(value) ?? null) : null
}

export function areEqual(a: unknown, b: unknown): boolean {
  if (a === b) return true
  if (isJsonNumber(a) && isJsonNumber(b)) return compareNumbers(a, b) === 0
  if (Array.isArray(a) && Array.isArray(b)) {
    return a.length === b.length && a.every((item, index) => areEqual(item, b[index]))
  }
  if (!isObject(a) || !isObject(b)) return false
  const names = Object.keys(a)
  if (names.length !== Object.keys(b).length) return false
  return names.every((name) => Object.hasOwn(b, name) && areEqual(a[name], b[name]))
}

/** Negative, zero or positive. Undefined unless both are numbers or both are strings. */
export function orderOf(a: unknown, b: unknown): number | undefined {
  if (isJsonNumber(a) && isJsonNumber(b)) return compareNumbers(a, b)
  return isText(a) && isText(b) ? compareCodePoints(a, b) : undefined
}

/** JavaScript's `<` compares UTF-16 units, which puts an emoji before some other characters. */
function compareCodePoints(a: string, b: string): number {
  let at = 0
  while (at < a.length && a.charCodeAt(at) === b.charCodeAt(at)) at++
  return (a.codePointAt(at) ?? -1) - (b.codePointAt(at) ?? -1)
}
