/**
 * The one language in which sources and views name tools. A pattern matches a tool's name, operation id,
 * `METHOD /path`, family or `family/group`. After `name:` it matches only the name, and after `id:` only the id.
 */
import type { Tool } from './edition.ts'
import { heldIdsOf } from './held-ids.ts'
import type { Scope } from './manifest-schemas.ts'
import { identityKey } from './names.ts'

export type Patterns = Pick<Scope, 'include' | 'exclude'>

/** The names of a catalog's sources and families. */
export type FamilyNames = Pick<ReadonlySet<string>, 'has'>

/** What a server could call a tool of its own, so that it looks like an endpoint. */
const LIKE_AN_ENDPOINT = /^[A-Z]+ /
const STAR = '*'.charCodeAt(0)

/**
 * Whether an include pattern lets a tool in. An upstream chooses its own ids. So a pattern that starts with one of
 * `families`, such as `github_*`, does not match the ids of another source.
 */
export function includesTool(pattern: string, tool: Tool, families?: FamilyNames): boolean {
  if (matchesOwnLabels(pattern, tool)) return true
  if (!matchesIds(pattern, picksOneEndpoint(pattern) ? heldIdsOf(tool) : [tool.original])) return false
  const meant = leadingWords(pattern).filter((words) => families?.has(words))
  const isForAnotherSource = meant.length > 0 && !meant.includes(tool.source) && !meant.includes(tool.family)
  return !isForAnotherSource && !LIKE_AN_ENDPOINT.test(pattern)
}

/** Without its `name:` or `id:`. */
export function withoutLabelPrefix(pattern: string): string {
  return pattern.replace(/^(name|id):/, '')
}

/** True for `delete_1` and `*delete_1`. False for `delete_*`, which is open to any endpoint that comes later. */
export function picksOneEndpoint(pattern: string): boolean {
  return !pattern.includes('*') || /\d\*?$/.test(pattern)
}

/** Whether an exclude pattern leaves a tool out. In doubt it does: an id that has moved matches at both endpoints. */
export function excludesTool(pattern: string, tool: Tool): boolean {
  return (
    matchesOwnLabels(pattern, tool) ||
    matchesIds(pattern, [tool.original]) ||
    (tool.heldIds !== undefined && matchesIds(pattern, tool.heldIds))
  )
}

/** Every text by which a pattern can match a tool. */
export function labelsOf(tool: Tool): string[] {
  const { name, family, group, original, heldIds = [] } = tool
  return [name, family, `${family}/${group}`, identityKey(tool), original, ...heldIds]
}

function matchesOwnLabels(pattern: string, tool: Tool): boolean {
  if (matchesPattern(pattern, tool.name) || matchesPattern(pattern, tool.family)) return true
  if (pattern.startsWith('name:') && matchesPattern(pattern.slice('name:'.length), tool.name)) return true
  // These two labels are put together only for a pattern that could match them.
  const { method, path = '', family, group } = tool
  if (method && fitsEnds(pattern, method, path) && matchesPattern(pattern, identityKey(tool))) return true
  return fitsEnds(pattern, family, group) && matchesPattern(pattern, `${family}/${group}`)
}

/** False if the pattern cannot match any text that begins with `start` and finishes with `end`. */
function fitsEnds(pattern: string, start: string, end: string): boolean {
  for (let at = 0; at < start.length && pattern.charCodeAt(at) !== STAR; at++)
    if (pattern.charCodeAt(at) !== start.charCodeAt(at)) return false
  for (let back = 1; back <= end.length && pattern.charCodeAt(pattern.length - back) !== STAR; back++)
    if (pattern.charCodeAt(pattern.length - back) !== end.charCodeAt(end.length - back)) return false
  return true
}

function matchesIds(pattern: string, ids: readonly string[]): boolean {
  const afterPrefix = pattern.startsWith('id:') ? pattern.slice('id:'.length) : undefined
  return ids.some(
    (id) => matchesPattern(pattern, id) || (afterPrefix !== undefined && matchesPattern(afterPrefix, id)),
  )
}

/** `amazon`, `amazon_ec2` and `amazon_ec2_list` for `amazon_ec2_list*`. */
function leadingWords(pattern: string): string[] {
  const words = pattern.replace(/[*/].*/s, '').split('_')
  return words.map((_, index) => words.slice(0, index + 1).join('_'))
}

/** Whether a text matches a pattern in which `*` stands for any run of characters. */
export function matchesPattern(pattern: string, text: string): boolean {
  if (!fitsEnds(pattern, text, text)) return false
  const firstStar = pattern.indexOf('*')
  if (firstStar < 0) return pattern === text
  if (!text.startsWith(pattern.slice(0, firstStar))) return false
  let at = firstStar
  let pieceStart = firstStar + 1
  for (let star = pattern.indexOf('*', pieceStart); star >= 0; star = pattern.indexOf('*', pieceStart)) {
    const found = text.indexOf(pattern.slice(pieceStart, star), at)
    if (found < 0) return false
    at = found + star - pieceStart
    pieceStart = star + 1
  }
  const tail = pattern.slice(pieceStart)
  return text.length - tail.length >= at && text.endsWith(tail)
}
