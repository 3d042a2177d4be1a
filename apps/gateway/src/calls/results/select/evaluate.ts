/** Evaluates JMESPath by its specification. Beyond that, `<` and `>` also order strings. */

import {
  type Budget,
  bytesOfIndexNames,
  getOwn,
  isJsonNumber,
  isObject,
  isText,
  shorten,
  ToolprismError,
} from '@toolprism/catalog/values'
import { callFunction } from './functions.ts'
import { arrayBytes, objectBytes } from './memory.ts'
import type { Comparison, SelectNode } from './syntax-tree.ts'
import { areEqual, isTrue, orderOf, toNumber } from './values.ts'

/** `memory` pays for every value that is built on the way, also for those that are dropped again. */
export function evaluate(node: SelectNode, value: unknown, memory: Budget): unknown {
  memory.spend(bytesBuiltBy(node, value))
  switch (node.type) {
    case 'current':
      return value
    case 'literal':
      return node.value
    case 'field':
      return isObject(value) ? (getOwn(value, node.name) ?? null) : null
    case 'objectValues':
      return isObject(value) ? Object.values(value) : null
    case 'index':
      return Array.isArray(value) ? (value.at(node.index) ?? null) : null
    case 'slice':
      return Array.isArray(value) ? slice(value, node.start, node.stop, node.step) : null
    case 'flatten':
      return Array.isArray(value) ? value.flat() : null
    case 'filter':
      return Array.isArray(value)
        ? value.filter((item) => isTrue(evaluate(node.condition, item, memory)))
        : null
    case 'projection':
      return Array.isArray(value) ? project(value, node.each, memory) : null
    case 'secondFilter':
      return Array.isArray(value) ? filterRows(value, node.each, memory) : null
    case 'pipe':
      return evaluate(node.right, evaluate(node.left, value, memory), memory)
    case 'list':
      return value === null ? null : node.items.map((item) => evaluate(item, value, memory))
    case 'object':
      if (value === null) return null
      return Object.fromEntries(node.members.map(([name, member]) => [name, evaluate(member, value, memory)]))
    case 'or': {
      const left = evaluate(node.left, value, memory)
      return isTrue(left) ? left : evaluate(node.right, value, memory)
    }
    case 'and': {
      const left = evaluate(node.left, value, memory)
      return isTrue(left) ? evaluate(node.right, value, memory) : left
    }
    case 'not':
      return !isTrue(evaluate(node.operand, value, memory))
    case 'comparison':
      return compare(node.comparison, evaluate(node.left, value, memory), evaluate(node.right, value, memory))
    case 'reference':
      return (item: unknown) => evaluate(node.operand, item, memory)
    case 'call':
      return callFunction(
        node.name,
        node.given.map((argument) => evaluate(argument, value, memory)),
        memory,
      )
  }
}

/** Only the node's own array or object. What is inside is paid for by the nodes that build it. */
function bytesBuiltBy(node: SelectNode, value: unknown): number {
  switch (node.type) {
    case 'objectValues':
      return isObject(value) ? arrayBytes(Object.keys(value).length) : 0
    case 'slice':
    case 'filter':
    case 'projection':
    case 'secondFilter':
      return Array.isArray(value) ? arrayBytes(value.length) : 0
    case 'flatten':
      if (!Array.isArray(value)) return 0
      return arrayBytes(value.reduce((sum, item) => sum + (Array.isArray(item) ? item.length : 1), 0))
    case 'list':
      return arrayBytes(node.items.length)
    case 'object':
      return objectBytes(node.members.length) + bytesOfIndexNames(node.members.map(([name]) => name))
    default:
      return 0
  }
}

function project(items: unknown[], each: SelectNode, memory: Budget): unknown[] {
  return items.map((item) => evaluate(each, item, memory)).filter((result) => result !== null)
}

/** A row that is an array is filtered. Any other row is kept or dropped, as an item of an array would be. */
function filterRows(found: unknown[], filter: SelectNode, memory: Budget): unknown {
  // Beside other values, `[]` stands for "nothing": PHP writes an empty object so.
  const rows = found.every(Array.isArray) ? found : found.filter((row) => !areEqual(row, []))
  if (!rows.some(Array.isArray)) return evaluate(filter, rows, memory)
  return rows.flatMap((row) =>
    Array.isArray(row) ? project([row], filter, memory) : (evaluate(filter, [row], memory) ?? []),
  )
}

function slice(
  items: unknown[],
  start: number | undefined,
  stop: number | undefined,
  step: number,
): unknown[] {
  if (step > 0) return items.slice(start, stop).filter((_, at) => at % step === 0)
  // The same items, counted from the other end.
  const mirrored = (index: number | undefined): number | undefined =>
    index === undefined ? undefined : -index - 1
  return slice(items.toReversed(), mirrored(start), mirrored(stop), -step)
}

function compare(comparison: Comparison, a: unknown, b: unknown): boolean | null {
  if (comparison === '==') return areEqual(a, b)
  if (comparison === '!=') return !areEqual(a, b)
  const hasNumber = isJsonNumber(a) || isJsonNumber(b)
  const order = hasNumber ? orderOf(besideNumber(a), besideNumber(b)) : orderOf(a, b)
  if (order === undefined) return null
  return { '<': order < 0, '<=': order <= 0, '>': order > 0, '>=': order >= 0 }[comparison]
}

/** APIs often write a number as a string. One with no digit, such as "n/a", is a missing value. */
function besideNumber(value: unknown): unknown {
  if (!isText(value)) return value
  const number = toNumber(value)
  if (number !== null || !/\p{Nd}/u.test(value)) return number
  throw new ToolprismError(
    'invalid',
    `The string ${JSON.stringify(shorten(value, 40))} cannot be compared with a number. ` +
      'Compare it with a string in single quotes, or use to_number() to skip what is no number.',
  )
}
