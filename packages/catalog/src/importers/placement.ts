import { memoize } from '../model/memoize.ts'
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
  // Tags and the parts of paths repeat from tool to tool.
  const identifierOf = memoize(identifier)
  const placed = tools.map((tool) => {
    const familyTag = byTag ? tool.tags[0] : undefined
    const groupTag = (byTag ? tool.tags[1] : tool.tags[0]) ?? ''
    const label = tool.family || familyTag || ''
    return {
      family: identifierOf(label) || source,
      label,
      groupTag,
      segments: fixedSegments(tool.path).map(identifierOf).filter(Boolean),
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
      group: identifierOf(groupTag) || firstNonVersion || segments.at(-1) || 'general',
    }
  })
}

function fixedSegments(pathKey: string): string[] {
  const [path = ''] = pathKey.split(/[?#]/)
  return path.replace(/\{[^{}/]*\}|\.json(?=\/|$)/g, '').split('/')
}

function commonPrefix(first: string[], second: string[]): string[] {
  const firstDifference = first.findIndex((segment, index) => segment !== second[index])
  return firstDifference < 0 ? first : first.slice(0, firstDifference)
}
