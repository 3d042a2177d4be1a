/** A result gives its endpoint where its summary is not enough to choose it by. */
import { groupBy, isUnspaced, shorten, type Tool } from '@toolprism/catalog'
import type { Selection } from './selection.ts'

/** A summary that this many tools of a family share was not written for any of them. */
const BOILERPLATE_USES = 5
const MAX_ENDPOINT_LENGTH = 500
/** In a script without spaces, most words have two characters. */
const UNSPACED_WORD_LENGTH = 2
const NOTE_TO_AUTHOR = /^(?:TODO|TBD|FIXME)\b/
const PLACEHOLDER =
  /^(?:todo|tbd|fixme)\b\s*[:-]|^lorem ipsum|^(?:no|missing|default|sample|add|enter|insert|your)(?: a| an)? (?:description|summary)(?: here| provided| available| given)?\W*$|^(?:description|summary)(?: goes)? here\W*$|^(?:successful (?:operation|response)|(?:api )?endpoint|to be (?:done|documented))\W*$/i

/** Undefined for a tool that is not an HTTP operation. */
export function endpointOf({ method, path }: Tool): string | undefined {
  return method ? shorten(`${method} ${path}`, MAX_ENDPOINT_LENGTH) : undefined
}

/** Those of some results whose summary is also another's, or says nothing. */
export function withUnclearSummaries(results: readonly Tool[], selection: Selection): Set<Tool> {
  const lookAlikes = [...groupBy(results, ({ summary }) => wordsOf(summary)).values()].filter(
    ({ length }) => length > 1,
  )
  const unclear = new Set([...lookAlikes.flat(), ...results.filter(saysNothing)])
  const others = results.filter((tool) => tool.method && !unclear.has(tool))
  for (const [family, tools] of groupBy(others, (tool) => tool.family)) {
    const siblings = selection.toolsOf(family)
    for (const tool of tools) {
      if (siblings.filter(({ summary }) => summary === tool.summary).length >= BOILERPLATE_USES)
        unclear.add(tool)
    }
  }
  return unclear
}

function saysNothing({ summary, method }: Tool): boolean {
  const isOneWord = isUnspaced(summary) ? summary.length <= UNSPACED_WORD_LENGTH : !summary.includes(' ')
  // An operation without a summary has its endpoint as one, and a long one is cut.
  const isEndpoint = summary.startsWith(`${method} /`)
  return isOneWord || isEndpoint || PLACEHOLDER.test(summary) || NOTE_TO_AUTHOR.test(summary)
}

function wordsOf(summary: string): string {
  return summary
    .toLowerCase()
    .replace(/[^\p{L}\p{N}]+/gu, ' ')
    .trim()
}
