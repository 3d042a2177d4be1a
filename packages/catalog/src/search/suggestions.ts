import { typoDistance, type Word } from './lexicon.ts'
import type { Platforms } from './platforms.ts'
import type { Query } from './query.ts'
import type { Scope, TermIndex } from './term-index.ts'

const MAX_SUGGESTED = 5
const MAX_WORDS_TRIED = 5

/** Words of tools in scope that are near the query's. They may be further off than a repair dares to go. */
export function suggestSpellings(query: Query, index: TermIndex, inScope: Scope): string[] {
  const unknown = query.concepts.filter(({ term }) => !index.some(term, inScope)).slice(0, MAX_WORDS_TRIED)
  const spellings = unknown.flatMap(({ word: { text } }) => {
    const near = index.lexicon.near(text, editsAllowed(text))
    const isInScope = (word: Word): boolean =>
      index.some(word.term, (id) => inScope(id) && Boolean(index.tools[id]?.words.includes(word)))
    return firstFew(near, isInScope, 2).map((word) => word.text)
  })
  return [...new Set(spellings)].slice(0, MAX_SUGGESTED)
}

/** Families in scope whose names are near one of the words, or else the largest. */
export function suggestFamilies(words: readonly string[], platforms: Platforms, inScope: Scope): string[] {
  const tried = words.slice(0, MAX_WORDS_TRIED)
  const isNear = (family: string): boolean =>
    [family, ...family.split('_')].some((name) => tried.some((word) => isSpelledLike(word, name)))
  const isInScope = (family: string): boolean => platforms.hasToolIn(family, inScope)
  const families = platforms.families()
  const near = firstFew(families.filter(isNear), isInScope, MAX_SUGGESTED)
  return near.length > 0 ? near : firstFew(families, isInScope, MAX_SUGGESTED)
}

/** The families of a facet, those with the most hits first. */
export function leadingFamilies(hitsByFamily: Readonly<Record<string, number>>): string[] {
  return Object.entries(hitsByFamily)
    .sort((a, b) => b[1] - a[1])
    .slice(0, MAX_SUGGESTED)
    .map(([family]) => family)
}

function isSpelledLike(word: string, name: string): boolean {
  const edits = editsAllowed(word)
  return Math.abs(word.length - name.length) <= edits && typoDistance(word, name) <= edits
}

function editsAllowed(word: string): number {
  return Math.min(Math.floor(word.length / 2.5), 3)
}

function firstFew<Item>(items: readonly Item[], passes: (item: Item) => boolean, count: number): Item[] {
  const found: Item[] = []
  for (const item of items) if (found.length < count && passes(item)) found.push(item)
  return found
}
