/**
 * Keys give rights by family, and whoever serves a document at a URL can change it at any time.
 * So such a document may make families of its own, but may not put tools into those of other sources.
 */

import type { Edition, Tool } from '../model/edition.ts'
import { getOwn } from '../model/json.ts'
import type { Manifest, SourceLocation } from '../model/manifest.ts'

/** The families of other sources that a source, when it is read again, is not in already. */
export function closedFamilies(
  name: string,
  location: SourceLocation,
  sources: ReadonlyMap<string, { edition: Edition }>,
): Set<string> {
  const previous = sources.get(name)?.edition
  if (location.type !== 'url' || !previous) return new Set()
  const families = [...sources.values()].flatMap(({ edition }) => Object.keys(edition.families))
  return new Set(families.filter((family) => !getOwn(previous.families, family)))
}

/**
 * Moves a tool whose family is the name of another source into its own source's family.
 * This is done for each revision, because the other source may come later.
 */
export function outsideOtherSources(
  tools: readonly Tool[],
  { name, location }: { name: string; location: SourceLocation },
  { sources }: Manifest,
): readonly Tool[] {
  if (location.type !== 'url') return tools
  return tools.map((tool) => {
    if (tool.family === name || !getOwn(sources, tool.family)) return tool
    // The search index notices a change by the hash.
    return { ...tool, family: name, hash: `${tool.hash} ${name}` }
  })
}
