import { isInVocabulary } from '../analysis/vocabulary.ts'
import { stem } from '../analysis/words.ts'
import type { Lexicon } from './lexicon.ts'
import type { QueryWord } from './query-words.ts'
import { EXPANSION } from './weights.ts'

export interface CorrectedWord extends QueryWord {
  /** The term of the word before any correction, which is what lessons hold. */
  typedTerm: string
  /** 1 unless the word was replaced. */
  confidence: number
}

/** Each correction scans part of the lexicon, so their number is bounded. */
const MAX_CORRECTIONS = 8
const MIN_SPLIT_PART_LENGTH = 3
const MIN_LENGTH_FOR_CONFIDENT_CORRECTION = 6
const MIN_LENGTH_FOR_TWO_TYPOS = 8

type IsKnown = (word: string) => boolean

/** Replaces a word that is not known by its nearest spelling, or by the two words that it runs together. */
export function correctTypos(
  words: readonly QueryWord[],
  lexicon: Lexicon,
  isKnown: IsKnown,
): CorrectedWord[] {
  let attempts = 0
  return words.flatMap((word) => {
    const { text } = word
    const unchanged = { ...word, typedTerm: stem(text), confidence: 1 }
    if (word.isValue || isInVocabulary(text) || isKnown(text)) return [unchanged]
    attempts++
    if (attempts > MAX_CORRECTIONS) return [unchanged]

    const correction = findCorrection(text, lexicon, isKnown)
    if (!correction) return [unchanged]
    const isDoubtful = word.isName || text.length < MIN_LENGTH_FOR_CONFIDENT_CORRECTION
    const confidence = isDoubtful ? EXPANSION.doubtfulCorrection : EXPANSION.correction
    return correction.map((part, at) => ({
      ...unchanged,
      text: part,
      confidence,
      startsClause: word.startsClause && at === 0,
    }))
  })
}

/** Tries one typo, then a missing space, then two typos. */
function findCorrection(text: string, lexicon: Lexicon, isKnown: IsKnown): string[] | undefined {
  const knownWordWithin = (edits: number): string[] | undefined => {
    const found = lexicon.similarWords(text, edits).find((word) => isKnown(word.text))
    return found && [found.text]
  }
  const correction = knownWordWithin(1) ?? splitInTwo(text, isKnown)
  if (correction) return correction
  return text.length >= MIN_LENGTH_FOR_TWO_TYPOS ? knownWordWithin(2) : undefined
}

function splitInTwo(word: string, isKnown: IsKnown): string[] | undefined {
  for (let cut = word.length - MIN_SPLIT_PART_LENGTH; cut >= MIN_SPLIT_PART_LENGTH; cut--) {
    const parts = [word.slice(0, cut), word.slice(cut)]
    if (parts.every(isKnown)) return parts
  }
  return undefined
}
