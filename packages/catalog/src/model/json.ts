import { hash } from 'node:crypto'
import { exactDigits, stringifyExact } from './exact-json.ts'

export type JsonObject = Record<string, unknown>

export function isObject(value: unknown): value is JsonObject {
  return typeof value === 'object' && value !== null && !Array.isArray(value)
}

export function asObject(value: unknown): JsonObject {
  return isObject(value) ? value : {}
}

export function asArray(value: unknown): unknown[] {
  return Array.isArray(value) ? value : []
}

/** YAML turns an unquoted `2.0` or `true` into something other than the text its author meant. */
export function asString(value: unknown): string {
  if (typeof value === 'string') return exactDigits(value) ?? value
  return typeof value === 'number' || typeof value === 'boolean' ? String(value) : ''
}

/** Documents also write their booleans as `"true"`, or as the `yes` and `no` of YAML 1.1. */
export function asBoolean(value: unknown): boolean | undefined {
  if (typeof value !== 'string') return typeof value === 'boolean' ? value : undefined
  return /^(true|yes|on)$/i.test(value) ? true : /^(false|no|off)$/i.test(value) ? false : undefined
}

/** Looks up a key that came from outside, where `constructor` must not find an inherited member. */
export function getOwn<T>(record: Readonly<Record<string, T>> | undefined, key: string): T | undefined {
  return record && Object.hasOwn(record, key) ? record[key] : undefined
}

/** Sets a key that came from outside, where `__proto__` must not replace the prototype. */
export function setOwn<T>(record: Record<string, T>, key: string, value: T): void {
  if (key !== '__proto__') record[key] = value
  else Object.defineProperty(record, key, { value, enumerable: true, writable: true, configurable: true })
}

export function mapValues<T, U>(
  record: Readonly<Record<string, T>>,
  change: (value: T, key: string) => U,
): Record<string, U> {
  const changed: Record<string, U> = {}
  for (const key of Object.keys(record)) setOwn(changed, key, change(record[key] as T, key))
  return changed
}

export function jsonBytes(value: unknown): number {
  return Buffer.byteLength(stringifyExact(value))
}

export function digest(text: string, length: number): string {
  return hash('sha256', text).slice(0, length)
}

export function withoutUndefined<T extends object>(record: T): T {
  return Object.fromEntries(Object.entries(record).filter(([, value]) => value !== undefined)) as T
}

export function groupBy<T>(items: Iterable<T>, keyOf: (item: T) => string): Map<string, T[]> {
  const groups = new Map<string, T[]>()
  for (const item of items) {
    const key = keyOf(item)
    const group = groups.get(key) ?? []
    group.push(item)
    groups.set(key, group)
  }
  return groups
}

/** Sets the members that are given, removes those that are `null`, and leaves the rest. */
export function withChanges(before: object, changes: object): JsonObject {
  const merged = Object.entries({ ...before, ...withoutUndefined(changes) })
  return Object.fromEntries(merged.filter(([, value]) => value !== null))
}

export function withoutEmptyLists<T extends object>(record: T): T {
  return Object.fromEntries(
    Object.entries(record).filter(([, value]) => !Array.isArray(value) || value.length > 0),
  ) as T
}
