/** Evaluates JMESPath by its specification. Beyond that, `<` and `>` also order two strings. */

import { getOwn, isObject } from '@toolprism/catalog/values'
import { callFunction } from './functions.ts'
import type { Comparison, SelectNode } from './syntax-tree.ts'
import { areEqual, isTrue, orderOf } from './values.ts'

export function evaluate(node: SelectNode, value: unknown): unknown {
  switch (node.type) {
    case 'Identity':
    case 'Current':
      return value
    case 'Literal':
      return node.value
    case 'Field':
      return isObject(value) ? (getOwn(value, node.name) ?? null) : null
    case 'Index':
      return Array.isArray(value) ? (value.at(node.value) ?? null) : null
    case 'Slice':
      return Array.isArray(value) ? slice(value, ...node.children) : null
    case 'Subexpression':
    case 'IndexExpression':
    case 'Pipe':
      return evaluate(node.children[1], evaluate(node.children[0], value))
    case 'Flatten':
      return withArray(evaluate(node.children[0], value), (items) => items.flat())
    case 'Projection':
      return withArray(evaluate(node.children[0], value), (items) => project(items, node.children[1]))
    case 'ValueProjection': {
      const object = evaluate(node.children[0], value)
      return isObject(object) ? project(Object.values(object), node.children[1]) : null
    }
    case 'FilterProjection': {
      const [list, each, condition] = node.children
      const isKept = (item: unknown): boolean => isTrue(evaluate(condition, item))
      return withArray(evaluate(list, value), (items) => project(items.filter(isKept), each))
    }
    case 'MultiSelectList':
      return value === null ? null : node.children.map((child) => evaluate(child, value))
    case 'MultiSelectHash':
      if (value === null) return null
      return Object.fromEntries(node.children.map((pair) => [pair.name, evaluate(pair.value, value)]))
    case 'OrExpression': {
      const first = evaluate(node.children[0], value)
      return isTrue(first) ? first : evaluate(node.children[1], value)
    }
    case 'AndExpression': {
      const first = evaluate(node.children[0], value)
      return isTrue(first) ? evaluate(node.children[1], value) : first
    }
    case 'NotExpression':
      return !isTrue(evaluate(node.children[0], value))
    case 'Comparator':
      return compare(node.name, evaluate(node.children[0], value), evaluate(node.children[1], value))
    case 'ExpressionReference':
      return (item: unknown) => evaluate(node.children[0], item)
    case 'Function':
      return callFunction(
        node.name,
        node.children.map((child) => evaluate(child, value)),
      )
  }
}

function withArray(value: unknown, change: (items: unknown[]) => unknown[]): unknown[] | null {
  return Array.isArray(value) ? change(value) : null
}

function project(items: unknown[], each: SelectNode): unknown[] {
  return items.map((item) => evaluate(each, item)).filter((result) => result !== null)
}

function slice(items: unknown[], start: number | null, stop: number | null, step: number | null): unknown[] {
  const stride = step ?? 1
  if (stride > 0) return items.slice(start ?? 0, stop ?? undefined).filter((_, at) => at % stride === 0)
  // The same items, counted from the other end.
  const mirrored = (index: number | null): number | null => (index === null ? null : -index - 1)
  return slice(items.toReversed(), mirrored(start), mirrored(stop), -stride)
}

function compare(comparison: Comparison, a: unknown, b: unknown): boolean | null {
  if (comparison === 'EQ') return areEqual(a, b)
  if (comparison === 'NE') return !areEqual(a, b)
  const order = orderOf(a, b)
  if (order === undefined) return null
  if (order === 0) return comparison === 'LTE' || comparison === 'GTE'
  return order < 0 ? comparison === 'LT' || comparison === 'LTE' : comparison === 'GT' || comparison === 'GTE'
}
