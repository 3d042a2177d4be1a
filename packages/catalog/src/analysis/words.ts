import { stemmer } from '@orama/stemmers/english'
import vocabulary from './vocabulary.json' with { type: 'json' }

const UNSPACED =
  '\\p{sc=Han}\\p{sc=Hiragana}\\p{sc=Katakana}\\p{sc=Hangul}\\p{sc=Thai}\\p{sc=Lao}\\p{sc=Khmer}ー'
const UNSPACED_RUN = new RegExp(`([${UNSPACED}]+)`, 'u')
const NON_ASCII = /[\u0080-\uffff]/
const ACCENTS = /[\u0300-\u036f]/g
const POSSESSIVE = /['’](?:s|d|m|t|ll|re|ve)\b/g
/** In order: a plural acronym, an acronym before a capitalised word, any other word, a number. */
const ASCII_WORD = /[A-Z]{2,}s(?![a-z])|[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+/g
const ANY_WORD = /\p{Lu}{2,}s(?!\p{Ll})|\p{Lu}+(?!\p{Ll})|\p{Lu}?[\p{Ll}\p{Lo}\p{Lm}\p{M}]+|\p{N}+/gu
const MAX_WORD_LENGTH = 32

const STOP_WORDS: ReadonlySet<string> = new Set(vocabulary.stopWords.join(' ').split(' '))
const WEAK_WORDS: ReadonlySet<string> = new Set(vocabulary.weakWords.join(' ').split(' '))
/** Words whose stem would be another word: news is not new, and settings is not set. */
const UNSTEMMED: ReadonlySet<string> = new Set(vocabulary.unstemmed.join(' ').split(' '))

/**
 * The lower-case words of prose or of an identifier, without accents.
 * A script that is written without spaces becomes overlapping pairs of characters.
 */
export function splitWords(text: string): string[] {
  return splitKeepingCase(text).map((word) => word.toLowerCase())
}

export function splitKeepingCase(text: string): string[] {
  if (text === '') return []
  const plain = text.replace(POSSESSIVE, '')
  if (!NON_ASCII.test(plain)) return wordsMatching(plain, ASCII_WORD)
  return withoutAccents(plain)
    .split(UNSPACED_RUN)
    .flatMap((run, index) => (index % 2 === 1 ? characterPairs(run) : wordsMatching(run, ANY_WORD)))
}

export function withoutAccents(text: string): string {
  return text.normalize('NFKD').replace(ACCENTS, '').normalize('NFC')
}

const MAX_KEPT_STEMS = 10_000
/** The stemmer is slow, and the same words come again and again. */
const stems = new Map<string, string>()

/** The form under which a word is indexed. */
export function stem(word: string): string {
  const known = stems.get(word)
  if (known !== undefined) return known
  if (stems.size >= MAX_KEPT_STEMS) stems.clear()
  const copy = copyString(word)
  const term = findStem(copy)
  stems.set(copy, term)
  return term
}

function findStem(word: string): string {
  if (UNSTEMMED.has(word) || NON_ASCII.test(word)) return word
  if (word.endsWith('s') && UNSTEMMED.has(word.slice(0, -1))) return word.slice(0, -1)
  return stemmer(word)
}

export function isStopWord(word: string): boolean {
  return STOP_WORDS.has(word)
}

/** A word of everyday requests that says little about the tool, however rare it is in a catalog. */
export function isWeakWord(word: string): boolean {
  return WEAK_WORDS.has(word)
}

/** Whether a text is in a script that is written without spaces. */
export function isUnspaced(text: string): boolean {
  return UNSPACED_RUN.test(text)
}

export function isPlural(word: string): boolean {
  return word.length > 2 && /[^sui]s$/.test(word) && !UNSTEMMED.has(word)
}

export function contentWords(text: string): string[] {
  return splitWords(text).filter((word) => !STOP_WORDS.has(word))
}

/** Use before storing a substring, which would otherwise hold the whole text that it was cut from in memory. */
export function copyString(text: string): string {
  // V8 copies a shorter one by itself.
  return text.length < 13 ? text : Buffer.from(text, 'utf16le').toString('utf16le')
}

function wordsMatching(text: string, pattern: RegExp): string[] {
  const words = text.match(pattern) ?? []
  return words.every(isShortEnough) ? words : words.filter(isShortEnough)
}

function isShortEnough(word: string): boolean {
  return word.length <= MAX_WORD_LENGTH
}

function characterPairs(run: string): string[] {
  const characters = [...run]
  if (characters.length === 1) return characters
  return characters.slice(1).map((character, index) => characters[index] + character)
}
