/** Reads what is said of a platform: the names that it goes by, and the terms that all of its tools share. */

import { isNameFiller } from '../analysis/vocabulary.ts'
import { contentWords, isStopWord, splitWords, stem } from '../analysis/words.ts'
import type { TopicText } from './search-types.ts'
import { TOPIC } from './weights.ts'

/**
 * An `alias` is set by the owner, so it is never doubted. A `part` is some words of a longer name.
 * A `described` name stands with capitals in the description. An `affix` starts or ends the domain name, as
 * "acme" does in acmecloud.com.
 */
export type NameKind = 'alias' | 'whole' | 'part' | 'described' | 'affix'

export interface TopicWords {
  /** By `nameKey`. */
  names: ReadonlyMap<string, NameKind>
  /** Each term with its weight. */
  terms: ReadonlyMap<string, number>
  /** The words of its name, title and hosts, as they are spelled. */
  nameWords: readonly string[]
}

export const NO_WORDS: TopicWords = { names: new Map(), terms: new Map(), nameWords: [] }

const MAX_PART_WORDS = 3
const MIN_AFFIX_LENGTH = 3
const CAPITALISED_RUN = /\p{L}*\p{Lu}[\p{L}\p{N}]*(?: \p{Lu}[\p{L}\p{N}]*)*/gu
const LOCAL_HOST = /^(?:localhost|[\d.]+|\[.*)$/

/** A name without its spaces. A final s is ignored: "acme sheet" names acme_sheets. */
export function nameKey(words: readonly string[]): string {
  const key = words.join('')
  return key.length > 4 && key.endsWith('s') ? key.slice(0, -1) : key
}

export function platformWords({
  name,
  title = '',
  description = '',
  hosts = [],
  aliases = [],
}: TopicText): TopicWords {
  const publicHosts = hosts.filter((host) => !LOCAL_HOST.test(host))
  const hostLabels = [...new Set(publicHosts.flatMap((host) => host.split('.')))]
  const names = new Map<string, NameKind>()
  // From the weakest kind to the strongest, since a later one replaces an earlier one.
  for (const domain of new Set(publicHosts.map((host) => host.split('.').at(-2) ?? '')))
    addAffixes(names, domain)
  for (const run of new Set(description.match(CAPITALISED_RUN))) addParts(names, splitWords(run), 'described')
  const [ofName, ofTitle] = [splitWords(name), splitWords(title)]
  for (const words of [ofName, ofTitle, ...hostLabels.map(splitWords)]) addParts(names, words, 'part')
  for (const words of [ofName, ofTitle])
    names.set(nameKey(words.filter((word) => !isNameFiller(word))), 'whole')
  names.set(nameKey(ofName), 'whole')
  for (const alias of aliases) names.set(nameKey(splitWords(alias)), 'alias')
  names.delete('')

  const nameWords = [...new Set([name, title, ...publicHosts].flatMap(splitAndUnsplit))]
  const terms = termsOf(splitAndUnsplit(description), TOPIC.description)
  for (const word of nameWords) terms.set(stem(word), isNameFiller(word) ? TOPIC.description : TOPIC.name)
  return { names, terms, nameWords }
}

/** A group is no platform, so it has no names. */
export function groupWords({ description = '' }: TopicText): TopicWords {
  if (description === '') return NO_WORDS
  return { ...NO_WORDS, terms: termsOf(splitAndUnsplit(description), TOPIC.group) }
}

function addAffixes(names: Map<string, NameKind>, domain: string): void {
  const word = splitWords(domain).join('')
  for (let cut = MIN_AFFIX_LENGTH; cut <= word.length - MIN_AFFIX_LENGTH; cut++) {
    for (const affix of [word.slice(0, cut), word.slice(cut)])
      if (!isNameFiller(affix)) names.set(nameKey([affix]), 'affix')
  }
}

function addParts(names: Map<string, NameKind>, words: readonly string[], kind: NameKind): void {
  const saysSomething = words.map((word) => !isStopWord(word) && !isNameFiller(word))
  for (let start = 0; start < words.length; start++) {
    for (let end = start + 1; end <= Math.min(start + MAX_PART_WORDS, words.length); end++) {
      const firstTelling = saysSomething.indexOf(true, start)
      if (firstTelling >= 0 && firstTelling < end) names.set(nameKey(words.slice(start, end)), kind)
    }
  }
}

/** "DocSpring" may be typed as "doc spring" or as "docspring". */
function splitAndUnsplit(text: string): string[] {
  const lowerCase = text.toLowerCase()
  return lowerCase === text ? contentWords(text) : contentWords(text).concat(contentWords(lowerCase))
}

function termsOf(words: readonly string[], weight: number): Map<string, number> {
  const terms = new Map<string, number>()
  for (const word of words) terms.set(stem(word), weight)
  return terms
}
