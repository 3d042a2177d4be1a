import { getOwn, isObject, type JsonObject } from '../model/json.ts'

/** What a local reference such as `#/components/schemas/a~1b` points to, or undefined. */
export function follow(root: unknown, reference: string): unknown {
  if (reference !== '#' && !reference.startsWith('#/')) return undefined
  let node = root
  for (const step of reference.split('/').slice(1)) {
    if (!isObject(node) && !Array.isArray(node)) return undefined
    const container = node as JsonObject
    node = getOwn(container, unescapeStep(percentDecoded(step))) ?? getOwn(container, unescapeStep(step))
  }
  return node
}

function unescapeStep(step: string): string {
  return step.replaceAll('~1', '/').replaceAll('~0', '~')
}

function percentDecoded(step: string): string {
  try {
    return decodeURIComponent(step)
  } catch {
    return step
  }
}
