/** Divides a revision's tools as their editions' segments do. */
import { TOOLS_PER_SEGMENT } from '../analysis/segment.ts'
import type { Tool } from '../model/edition.ts'
import type { Manifest } from '../model/manifest.ts'
import { inBatches } from '../model/pace.ts'
import { type Catalog, indexAfter } from '../revisions/catalog.ts'
import type { Source } from '../revisions/source.ts'
import type { SegmentAddress } from '../store/segments.ts'

/** The tools of one segment of an edition, and what a revision makes of them. */
export interface EditionPart extends SegmentAddress {
  /** The same for two parts that give the same index. */
  key: string
  /** As they were imported. */
  imported: Tool[]
  /** By position: those that are served with the words that the segment has. The others are gaps. */
  unchanged: (Tool | undefined)[]
  /** Those that are served with other words, so the segment cannot be used for them. */
  reworded: Tool[]
}

/** A part of which no tool is served is left out. */
export function* editionParts(catalog: Catalog): Generator<EditionPart> {
  const overrides = new Map(Object.entries(catalog.manifest.tools))
  for (const source of catalog.sources.values()) {
    for (const [number, imported] of inBatches(source.edition.tools, TOOLS_PER_SEGMENT).entries()) {
      const served = servedTools(catalog, source, imported)
      if (served.some(Boolean))
        yield partOf({ edition: source.editionId, name: String(number) }, imported, served, overrides)
    }
  }
}

/** By position. Both lists are sorted by name, so the next tool mostly needs no search. */
function servedTools({ tools }: Catalog, source: Source, imported: readonly Tool[]): (Tool | undefined)[] {
  let position = -1
  return imported.map(({ name }) => {
    position = tools[position + 1]?.name === name ? position + 1 : indexAfter(tools, name) - 1
    const tool = tools[position]
    return tool?.name === name && tool.source === source.name ? tool : undefined
  })
}

function partOf(
  address: SegmentAddress,
  imported: Tool[],
  served: readonly (Tool | undefined)[],
  overrides: ReadonlyMap<string, Manifest['tools'][string]>,
): EditionPart {
  const reworded: Tool[] = []
  const differences: unknown[] = []
  const unchanged = served.map((tool, position) => {
    const override = tool && overrides.get(tool.name)
    if (tool === imported[position] && !override) return tool
    differences.push([position, tool?.hash, override])
    const hasOtherWords =
      override?.description || override?.keywords || tool?.family !== imported[position]?.family
    if (!tool || !hasOtherWords) return tool
    reworded.push(tool)
    return undefined
  })
  return { ...address, key: JSON.stringify([address, differences]), imported, unchanged, reworded }
}
