import { type LexiconWord, typoDistance } from './lexicon.ts'
import type { ParsedQuery } from './query.ts'
import type { TermIndex, ToolFilter } from './term-index.ts'
import type { Topic } from './topics.ts'

const MAX_SUGGESTIONS = 5
const MAX_WORDS_TRIED = 5

/** Words of tools in scope that are near the query's. They may be more edits away than typo correction allows. */
export function suggestSpellings(query: ParsedQuery, index: TermIndex, inScope: ToolFilter): string[] {
  const unknown = query.queryTerms.filter(({ term }) => !index.knows(term, inScope)).slice(0, MAX_WORDS_TRIED)
  const spellings = unknown.flatMap(({ word: { text } }) => {
    const near = index.lexicon.similarWords(text, editsAllowed(text))
    const isInScope = (word: LexiconWord): boolean =>
      index.someToolWith(word.term, (id) => inScope(id) && Boolean(index.tools[id]?.words.includes(word)))
    return firstMatching(near, isInScope, 2).map((word) => word.text)
  })
  return [...new Set(spellings)].slice(0, MAX_SUGGESTIONS)
}

/** Families in scope whose names are near one of the words, or else the largest. */
export function suggestFamilies(words: readonly string[], index: TermIndex, inScope: ToolFilter): string[] {
  const tried = words.slice(0, MAX_WORDS_TRIED)
  const isNear = ({ name: family }: Topic): boolean =>
    [family, ...family.split('_')].some((name) => tried.some((word) => isSpelledLike(word, name)))
  const isInScope = (family: Topic): boolean => index.isFamilyIn(family, inScope)
  const families = index.topics.families()
  const near = firstMatching(families.filter(isNear), isInScope, MAX_SUGGESTIONS)
  return (near.length > 0 ? near : firstMatching(families, isInScope, MAX_SUGGESTIONS)).map(
    ({ name }) => name,
  )
}

/** The families of a facet, those with the most hits first. */
export function familiesByHits(hitsByFamily: Readonly<Record<string, number>>): string[] {
  return Object.entries(hitsByFamily)
    .sort((a, b) => b[1] - a[1])
    .slice(0, MAX_SUGGESTIONS)
    .map(([family]) => family)
}

function isSpelledLike(word: string, name: string): boolean {
  const edits = editsAllowed(word)
  return Math.abs(word.length - name.length) <= edits && typoDistance(word, name) <= edits
}

function editsAllowed(word: string): number {
  return Math.min(Math.floor(word.length / 2.5), 3)
}

function firstMatching<Item>(items: readonly Item[], passes: (item: Item) => boolean, count: number): Item[] {
  const found: Item[] = []
  for (const item of items) if (found.length < count && passes(item)) found.push(item)
  return found
}
