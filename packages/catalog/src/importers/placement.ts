import { identifier } from '../model/names.ts'
import type { DraftTool } from './draft.ts'

export interface Placement {
  family: string
  group: string
  /** The tag or string that the family was named after, if it is not the source. */
  label: string
  /** The tag that stands for the group, or empty. A tag without Latin letters does not give the group its name. */
  groupTag: string
}

/** The family and group of each tool, in order. */
export function placeTools(tools: readonly DraftTool[], source: string, byTag: boolean): Placement[] {
  const placed = tools.map((tool) => {
    const familyTag = byTag ? tool.tags[0] : undefined
    const groupTag = (byTag ? tool.tags[1] : tool.tags[0]) ?? ''
    const label = tool.family || familyTag || ''
    return {
      family: identifier(label) || source,
      label,
      groupTag,
      segments: pathSegments(tool.path),
    }
  })

  const prefixByFamily = new Map<string, string[]>()
  for (const { family, segments } of placed) {
    if (segments.length === 0) continue
    prefixByFamily.set(family, commonPrefix(prefixByFamily.get(family) ?? segments, segments))
  }
  return placed.map(({ family, label, groupTag, segments }) => {
    const afterPrefix = segments.slice(prefixByFamily.get(family)?.length)
    const firstNonVersion = afterPrefix.find((segment) => !/^v\d/.test(segment))
    return {
      family,
      label,
      groupTag,
      group: identifier(groupTag) || firstNonVersion || segments.at(-1) || 'general',
    }
  })
}

/** The fixed parts of a path, as identifiers. */
function pathSegments(pathKey: string): string[] {
  const [path = ''] = pathKey.split(/[?#]/)
  return path
    .split('/')
    .map((segment) => identifier(segment.replace(/\{[^{}]*\}|\.json$/g, '')))
    .filter(Boolean)
}

function commonPrefix(first: string[], second: string[]): string[] {
  const firstDifference = first.findIndex((segment, index) => segment !== second[index])
  return firstDifference < 0 ? first : first.slice(0, firstDifference)
}
