import type { Edition } from '../model/edition.ts'
import type { Source } from './source.ts'

/** The names of tools, by how they differ between two editions of a source. */
export interface EditionDiff {
  added: string[]
  changed: string[]
  removed: string[]
}

const NONE: ReadonlySet<string> = new Set()
const blockedBySource = new WeakMap<Source, ReadonlySet<string>>()

export function diffEditions(before: Edition, after: Edition): EditionDiff {
  const hashes = new Map(before.tools.map(({ name, hash }) => [name, hash]))
  const diff: EditionDiff = { added: [], changed: [], removed: [] }
  for (const { name, hash } of after.tools) {
    if (!hashes.has(name)) diff.added.push(name)
    else if (hashes.get(name) !== hash) diff.changed.push(name)
    hashes.delete(name)
  }
  return { ...diff, removed: [...hashes.keys()] }
}

/**
 * The published tools that no longer say what the source does. Rejecting a document's change frees them, since the
 * gateway builds those requests itself. A server runs its new code whatever is decided.
 */
export function blockedTools(source: Source): ReadonlySet<string> {
  const { edition, waiting } = source
  if (!waiting || (waiting.isRejected && edition.kind !== 'mcp')) return NONE
  let blocked = blockedBySource.get(source)
  if (!blocked) {
    const { changed, removed } = diffEditions(edition, waiting.edition)
    blocked = new Set([...changed, ...removed])
    blockedBySource.set(source, blocked)
  }
  return blocked
}
