/**
 * The one language in which sources and views name tools. A pattern matches a tool's name, operation id,
 * `METHOD /path`, family or `family/group`. After `name:` it matches only the name, and after `id:` only the id.
 */
import type { Tool } from './edition.ts'
import { heldIdsOf } from './held-ids.ts'
import type { Scope } from './manifest.ts'
import { identityKey } from './names.ts'

export type Patterns = Pick<Scope, 'include' | 'exclude'>

/** The names of a catalog's sources and families. */
export type FamilyNames = Pick<ReadonlySet<string>, 'has'>

/** What a server could call a tool of its own, so that it looks like an endpoint. */
const LIKE_AN_ENDPOINT = /^[A-Z]+ /

/**
 * Whether an include pattern lets a tool in. An upstream chooses its own ids. So a pattern that starts with one of
 * `families`, such as `github_*`, does not match the ids of another source.
 */
export function includesTool(pattern: string, tool: Tool, families?: FamilyNames): boolean {
  const ids = picksOneEndpoint(pattern) ? heldIdsOf(tool) : [tool.original]
  if (!matchesLabels(pattern, tool, ids)) return false
  if (matchesLabels(pattern, tool, [])) return true
  const meant = leadingWords(pattern).filter((words) => families?.has(words))
  const isForAnotherSource = meant.length > 0 && !meant.includes(tool.source) && !meant.includes(tool.family)
  return !isForAnotherSource && !LIKE_AN_ENDPOINT.test(pattern)
}

/** True for `delete_1` and `*delete_1`. False for `delete_*`, which is open to any endpoint that comes later. */
export function picksOneEndpoint(pattern: string): boolean {
  return !pattern.includes('*') || /\d\*?$/.test(pattern)
}

/** Whether an exclude pattern leaves a tool out. In doubt it does: an id that has moved matches at both endpoints. */
export function excludesTool(pattern: string, tool: Tool): boolean {
  return matchesLabels(pattern, tool, [tool.original, ...(tool.heldIds ?? [])])
}

function matchesLabels(pattern: string, tool: Tool, ids: readonly string[]): boolean {
  const matchesAny = (text: string, labels: readonly string[]): boolean =>
    labels.some((label) => matchesPattern(text, label))
  if (pattern.startsWith('name:') && matchesAny(pattern.slice('name:'.length), [tool.name])) return true
  if (pattern.startsWith('id:') && matchesAny(pattern.slice('id:'.length), ids)) return true
  if (tool.method && matchesPattern(pattern, identityKey(tool))) return true
  return matchesAny(pattern, [tool.name, tool.family, `${tool.family}/${tool.group}`, ...ids])
}

/** `amazon`, `amazon_ec2` and `amazon_ec2_list` for `amazon_ec2_list*`. */
function leadingWords(pattern: string): string[] {
  const words = pattern.replace(/[*/].*/s, '').split('_')
  return words.map((_, index) => words.slice(0, index + 1).join('_'))
}

/** A sentence for each pattern that matches no tool, or that is an id which has moved to another endpoint. */
export function patternWarnings(
  { include = [], exclude = [] }: Patterns,
  tools: readonly Tool[],
  families?: FamilyNames,
): string[] {
  const renumbered = tools.filter((tool) => tool.heldIds && !tool.heldIds.includes(tool.original))
  const warn = (list: string, pattern: string, matches: (tool: Tool) => boolean): string[] => {
    const start = `The ${list} pattern "${pattern}"`
    const taker =
      picksOneEndpoint(pattern) &&
      renumbered.find(({ original }) => matchesPattern(pattern.replace(/^id:/, ''), original))
    if (!taker) return tools.some(matches) ? [] : [`${start} matches no tool.`]
    const outcome = list === 'include' ? 'still stands for the first' : 'leaves out both'
    return [
      `${start} is an id that has moved from one endpoint to another (${taker.name}), and ${outcome}. Write a tool's name instead.`,
    ]
  }
  return [
    ...include.flatMap((pattern) =>
      warn('include', pattern, (tool) => includesTool(pattern, tool, families)),
    ),
    ...exclude.flatMap((pattern) => warn('exclude', pattern, (tool) => excludesTool(pattern, tool))),
  ]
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
