import type { Lexicon } from './lexicon.ts'
import type { QueryWord } from './query-words.ts'
import { isInVocabulary } from './vocabulary.ts'
import { READING } from './weights.ts'
import { stem } from './words.ts'

export interface RepairedWord extends QueryWord {
  /** The term of the word before any repair, which is what lessons hold. */
  typedTerm: string
  /** 1 unless the word was replaced. */
  trust: number
}

/** Each repair scans part of the lexicon, so their number is bounded. */
const MAX_REPAIRS = 8
const MIN_HALF_LENGTH = 3
const MIN_TRUSTED_LENGTH = 6
const MIN_LENGTH_FOR_TWO_TYPOS = 8

/** Replaces a word that is not known by its nearest spelling, or by the two words that it runs together. */
export function repairTypos(
  words: readonly QueryWord[],
  lexicon: Lexicon,
  isKnown: (word: string) => boolean,
): RepairedWord[] {
  const spelling = (text: string, edits: number): string[] | undefined => {
    const found = lexicon.near(text, edits).find((word) => isKnown(word.text))
    return found && [found.text]
  }
  let repairs = 0
  return words.flatMap((word) => {
    const { text } = word
    const kept = { ...word, typedTerm: stem(text), trust: 1 }
    if (word.isValue || isInVocabulary(text) || isKnown(text) || ++repairs > MAX_REPAIRS) return [kept]
    const meant =
      spelling(text, 1) ??
      halves(text, isKnown) ??
      (text.length >= MIN_LENGTH_FOR_TWO_TYPOS ? spelling(text, 2) : undefined)
    const trust =
      word.isName || text.length < MIN_TRUSTED_LENGTH ? READING.doubtfullyRepaired : READING.repaired
    return meant?.map((part) => ({ ...kept, text: part, trust })) ?? [kept]
  })
}

function halves(word: string, isKnown: (word: string) => boolean): string[] | undefined {
  for (let cut = word.length - MIN_HALF_LENGTH; cut >= MIN_HALF_LENGTH; cut--) {
    const parts = [word.slice(0, cut), word.slice(cut)]
    if (parts.every(isKnown)) return parts
  }
  return undefined
}
