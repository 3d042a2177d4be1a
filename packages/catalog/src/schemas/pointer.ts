import { ToolprismError } from '../model/errors.ts'
import { asObject, getOwn, isObject, type JsonObject } from '../model/json.ts'

const MAX_REFERENCE_HOPS = 50

/** What a local reference such as `#/components/schemas/a~1b` points to, or undefined. */
export function followPointer(root: unknown, reference: string): unknown {
  if (reference !== '#' && !reference.startsWith('#/')) return undefined
  const isEscaped = reference.includes('%') || reference.includes('~')
  let node = root
  for (const step of reference.split('/').slice(1)) {
    if (!isObject(node) && !Array.isArray(node)) return undefined
    const container = node as JsonObject
    node = isEscaped
      ? (getOwn(container, unescapeStep(percentDecoded(step))) ?? getOwn(container, unescapeStep(step)))
      : getOwn(container, step)
  }
  return node
}

/** An OpenAPI object that may be a reference to one. Keys beside `$ref` override those of the target. */
export function resolveReference(document: JsonObject, value: unknown): JsonObject {
  let node = asObject(value)
  for (let hops = 0; typeof node.$ref === 'string'; hops++) {
    const { $ref } = node
    const target = hops < MAX_REFERENCE_HOPS ? followPointer(document, String($ref)) : undefined
    if (target === undefined) throw new ToolprismError('invalid', `$ref ${$ref} leads nowhere`)
    node = Object.keys(node).length > 1 ? withSiblings(asObject(target), node) : asObject(target)
  }
  return node
}

function withSiblings(target: JsonObject, { $ref, ...siblings }: JsonObject): JsonObject {
  return { ...target, ...siblings }
}

function unescapeStep(step: string): string {
  return step.replaceAll('~1', '/').replaceAll('~0', '~')
}

function percentDecoded(step: string): string {
  try {
    return decodeURIComponent(step)
  } catch (error) {
    if (error instanceof URIError) return step
    throw error
  }
}
