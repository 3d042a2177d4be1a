/** The one language in which sources and views name tools. */
import type { Tool } from './edition.ts'
import type { Scope } from './manifest.ts'
import { identityKey } from './names.ts'

/**
 * A pattern matches a tool's name, operation id, `METHOD /path`, family or `family/group`.
 * After `name:` it matches only the name, and after `id:` only the operation id.
 */
export function matchesTool(pattern: string, tool: Tool): boolean {
  if (pattern.startsWith('name:') && matchesPattern(pattern.slice('name:'.length), tool.name)) return true
  if (pattern.startsWith('id:') && matchesPattern(pattern.slice('id:'.length), tool.original)) return true
  const labels = [tool.name, tool.original, identityKey(tool), tool.family, `${tool.family}/${tool.group}`]
  return labels.some((label) => matchesPattern(pattern, label))
}

/** A sentence for each pattern that matches none of the tools. It is most likely mistyped. */
export function unmatchedPatterns(
  { include = [], exclude = [] }: Pick<Scope, 'include' | 'exclude'>,
  tools: readonly Tool[],
): string[] {
  return Object.entries({ include, exclude }).flatMap(([list, patterns]) =>
    patterns
      .filter((pattern) => !tools.some((tool) => matchesTool(pattern, tool)))
      .map((pattern) => `The ${list} pattern "${pattern}" matches no tool.`),
  )
}

/** Whether a text matches a pattern in which `*` stands for any run of characters. */
export function matchesPattern(pattern: string, text: string): boolean {
  if (!pattern.includes('*')) return pattern === text
  const [head = '', ...middle] = pattern.split('*')
  const tail = middle.pop() ?? ''
  if (!text.startsWith(head)) return false
  let at = head.length
  for (const piece of middle) {
    const found = text.indexOf(piece, at)
    if (found < 0) return false
    at = found + piece.length
  }
  return text.length - tail.length >= at && text.endsWith(tail)
}
