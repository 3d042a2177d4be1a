/** Finds the platforms that a query names: by name, title, host, alias or a usual short name, with or without spaces. */

import { PLATFORM_NAMES } from '../analysis/vocabulary.ts'
import { isStopWord, stem } from '../analysis/words.ts'
import type { QueryWord } from './query-words.ts'
import type { TermIndex, ToolFilter } from './term-index.ts'
import { type NameKind, nameKey } from './topic-words.ts'
import type { Topic } from './topics.ts'
import { PLATFORM, PROSE } from './weights.ts'

/** Some words of a query that name a platform, with a confidence from 0 to 1. */
interface Naming {
  confidence: number
  /** Less than the confidence for a part of a name, which other platforms of the same maker share. */
  strength: number
  positions: number[]
}

/** All that a query says to name one platform. "Azure" and "batch" say more together than each does. */
export interface Mention {
  /** The sum of the namings' strengths, so it can pass 1. */
  strength: number
  /** The greatest of their confidences. */
  confidence: number
  /** No two share a word. */
  namings: Naming[]
  /** Those of all the namings. */
  positions: number[]
}

const MAX_NAME_WORDS = 5

export function isPlatformName(word: string, index: TermIndex, inScope: ToolFilter): boolean {
  return [...platformsNamed([word], index, inScope).values()].some((kind) => kind !== 'affix')
}

/** Whether words are a platform's own name or a part of it, however common they are elsewhere. */
export function isOwnName(words: readonly string[], index: TermIndex, inScope: ToolFilter): boolean {
  return [...platformsNamed(words, index, inScope).values()].some(
    (kind) => kind !== 'affix' && kind !== 'described',
  )
}

export function mentionsIn(
  queryWords: readonly QueryWord[],
  isProse: boolean,
  index: TermIndex,
  inScope: ToolFilter,
): Map<Topic, Mention> {
  const words = queryWords.map(({ text }) => text)
  const namings = new Map<Topic, Naming[]>()
  const seen = new Set<string>()
  for (let start = 0; start < words.length; start++) {
    for (let end = start + 1; end <= Math.min(start + MAX_NAME_WORDS, words.length); end++) {
      const span = words.slice(start, end)
      const named = platformsNamed(span, index, inScope)
      if (named.size === 0 || seen.has(nameKey(span))) continue
      seen.add(nameKey(span))
      const typed = queryWords.slice(start, end)
      const confidences = confidenceByKind(typed, named, index, inScope)
      const positions = span.map((_, at) => start + at)
      for (const [platform, kind] of named) {
        const confidence =
          isProse && kind !== 'alias' ? byCapitals(confidences[kind], typed) : confidences[kind]
        if (confidence < PLATFORM.minConfidence) continue
        const strength = kind === 'part' || kind === 'affix' ? confidence * PLATFORM.part : confidence
        namings.set(platform, [...(namings.get(platform) ?? []), { confidence, strength, positions }])
      }
    }
  }
  return new Map([...namings].map(([platform, found]) => [platform, mentionOf(found)]))
}

/** In prose, people write a platform's name with capitals, or as a domain name. */
function byCapitals(confidence: number, words: readonly QueryWord[]): number {
  if (words.every(({ isValue }) => isValue)) return confidence * PROSE.lowerCaseName ** 2
  if (words.every(({ isName, text }) => isName || isStopWord(text)))
    return 1 - (1 - confidence) ** PROSE.capitalisedName
  if (words.some(({ typed }) => /\p{Lu}|\./u.test(typed))) return confidence
  // A word that is only ever a brand stays one in lower case.
  return confidence * (PROSE.lowerCaseName + (1 - PROSE.lowerCaseName) * confidence ** 2)
}

function mentionOf(found: Naming[]): Mention {
  const namings: Naming[] = []
  const taken = new Set<number>()
  const worth = ({ strength, positions }: Naming): number => strength * positions.length
  for (const naming of found.sort((a, b) => worth(b) - worth(a))) {
    if (naming.positions.some((at) => taken.has(at))) continue
    for (const at of naming.positions) taken.add(at)
    namings.push(naming)
  }
  const strength = namings.reduce((sum, naming) => sum + naming.strength, 0)
  return {
    strength: Math.min(strength, PLATFORM.maxStrength),
    confidence: Math.max(...namings.map(({ confidence }) => confidence)),
    namings,
    positions: [...taken],
  }
}

/** A platform with no tool in scope has no names, or a search would give them away. */
function platformsNamed(
  span: readonly string[],
  index: TermIndex,
  inScope: ToolFilter,
): Map<Topic, NameKind> {
  const named = new Map<Topic, NameKind>()
  const usualName = PLATFORM_NAMES.get(span.join(''))
  for (const key of usualName ? [nameKey([usualName]), nameKey(span)] : [nameKey(span)]) {
    for (const platform of index.topics.named(key)) {
      const kind = platform.words.names.get(key)
      if (kind && platform.hasToolIn(inScope)) named.set(platform, kind)
    }
  }
  return named
}

/**
 * The confidence that words name these platforms: the share of the tools in scope with all of those words that are theirs.
 * That tells a brand from a platform that happens to be called "weather" or "files".
 */
function confidenceByKind(
  words: readonly QueryWord[],
  named: ReadonlyMap<Topic, NameKind>,
  index: TermIndex,
  inScope: ToolFilter,
): Record<NameKind, number> {
  const span = words.map(({ text }) => text)
  const toolsWithWords = index.toolsWithAll(span.filter((word) => !isStopWord(word)).map(stem), inScope)
  let inside = 0
  let assumedInside = 0
  let insideAffixes = 0
  for (const [{ toolIds }, kind] of named) {
    let count = 0
    for (const id of toolIds) count += toolsWithWords.has(id) ? 1 : 0
    inside += count
    if (kind === 'affix') insideAffixes += count
    assumedInside += kind === 'affix' ? count : Math.max(count, PLATFORM.assumedInside)
  }
  const outside = Math.max(toolsWithWords.size - inside, 0) + PLATFORM.assumedOutside
  const share = span.every(isStopWord) ? 0 : assumedInside / (assumedInside + outside)
  // Many tools have a "3" and an "s" somewhere, which says nothing about "s3".
  const hasDigits = words.length > 1 && words.every(({ typed, isValue }) => !isValue && /\d/.test(typed))
  const confidence = Math.max(share, hasDigits || PLATFORM_NAMES.has(span.join('')) ? PLATFORM.shortName : 0)
  return {
    alias: 1,
    whole: confidence,
    part: confidence,
    described: confidence * PLATFORM.described,
    // Any domain name starts with some letters. They are a name only if the platform's tools use them as a word.
    affix: insideAffixes / (insideAffixes + outside),
  }
}
