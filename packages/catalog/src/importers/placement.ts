import { identifier } from '../model/names.ts'
import type { DraftTool } from './draft.ts'

export interface Placement {
  family: string
  group: string
  /** The tag or string that the family was named after, if it is not the source. */
  label: string
}

/** The family and group of each tool, in order. */
export function placeTools(tools: readonly DraftTool[], source: string, byTag: boolean): Placement[] {
  const placed = tools.map((tool) => {
    const label = tool.family || (byTag && tool.tags[0]) || ''
    const segments = tool.path.split(/[?#]/)[0]?.split('/') ?? []
    return {
      family: identifier(label) || source,
      label,
      tag: identifier(tool.tags[byTag ? 1 : 0] ?? ''),
      segments: segments
        .map((segment) => identifier(segment.replace(/\{[^{}]*\}|\.json$/g, '')))
        .filter(Boolean),
    }
  })

  const shared = new Map<string, string[]>()
  for (const { family, segments } of placed) {
    if (segments.length === 0) continue
    const common = shared.get(family) ?? segments
    const parting = common.findIndex((segment, index) => segment !== segments[index])
    shared.set(family, parting < 0 ? common : common.slice(0, parting))
  }
  return placed.map(({ family, label, tag, segments }) => {
    const telling = segments.slice(shared.get(family)?.length).find((segment) => !/^v\d/.test(segment))
    return { family, label, group: tag || telling || segments.at(-1) || 'general' }
  })
}
