/** What a search's answer says in words, so that a model does not act on a result that only looks right. */
import { type SearchAnswer, shorten } from '@toolprism/catalog'
import { describeFamilies } from './overview.ts'
import type { Selection } from './selection.ts'

const MAX_REPAIRS_NAMED = 3
const MAX_QUOTED_LENGTH = 40

/** `filter` is the families that the search was narrowed to. Empty if there is nothing to say. */
export function searchHint(answer: SearchAnswer, selection: Selection, filter: readonly string[]): string {
  const repairs = answer.repairs
    .slice(0, MAX_REPAIRS_NAMED)
    .map(({ typed, found }) => `${quoted(typed)} was found only as ${quoted(found)}.`)
  const nothing =
    answer.hits.length === 0 &&
    `Nothing matched. Try other words, or browse: ${describeFamilies(selection, 400)}.`
  return [...repairs, platformHint(answer, filter), nothing].filter(Boolean).join(' ')
}

function platformHint(answer: SearchAnswer, filter: readonly string[]): string {
  const { platform, unknownPlatform, unmatched, families } = answer
  const warning = answer.hits.length > 0 ? ": do not use another platform's tool for it" : ''
  if (platform && !platform.fits) {
    const name = quoted(platform.typed)
    if (filter.length > 0 && !platform.hasHits) return `${name} is here, but not in the family that you gave.`
    if (filter.length > 0)
      return `${name} is here, but none of its tools in the family that you gave seems to fit.`
    return `${name} is here, but none of its tools seems to fit. It may not offer this${warning}.`
  }
  if (unknownPlatform && !platform)
    return `If ${quoted(unknownPlatform)} is a platform, it is not here${warning}.`
  if (unmatched.length === 0) return ''
  if (platform) return 'No result has the unmatched words: check that the tool and its platform are right.'
  if (filter.length > 0) return 'No result in this family has the unmatched words.'
  return `If an unmatched word is a platform, it is ${families.length > 0 ? 'in families, or ' : ''}not here${warning}.`
}

function quoted(text: string): string {
  return `'${shorten(text, MAX_QUOTED_LENGTH)}'`
}
