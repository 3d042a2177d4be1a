import { distance } from 'fastest-levenshtein'
import { copyString, stem } from '../analysis/words.ts'
import { addTo, removeFrom } from './lists-by-key.ts'
import type { Postings } from './postings.ts'

/** A word as the catalog spells it. */
export interface LexiconWord {
  readonly text: string
  readonly term: string
  /** How many tools have it. */
  toolCount: number
  /** Those of its term, when it was last added. They are out of date if they are empty. */
  postings: Postings | undefined
}

const MIN_CORRECTABLE_LENGTH = 4
const ROOT_PREFIX_LENGTH = 5
const MAX_SAME_ROOT_TERMS = 6
/** A power of 2. */
const RECENT_WORDS = 2 ** 15
const ALPHABETIC_WORD = /^[a-z]{3,}$/

/** The catalog's words, each stemmed and stored once. */
export class Lexicon {
  private readonly words = new Map<string, LexiconWord>()
  /** By length, each word with its `letterMask`. Masks rule most words out before an edit distance is computed. */
  private readonly byLength: Map<LexiconWord, number>[] = []
  private readonly byPrefix = new Map<string, LexiconWord[]>()
  /** By a hash of its text: the last word that `findIn` found. */
  private readonly recent = new Array<LexiconWord | undefined>(RECENT_WORDS).fill(undefined)

  find(text: string): LexiconWord | undefined {
    return this.words.get(text)
  }

  /** The same for a part of a text. Loading asks for most words many times, and this spares making a string each time. */
  findIn(text: string, start: number, end: number): LexiconWord | undefined {
    let hash = 0
    for (let at = start; at < end; at++) hash = (Math.imul(hash, 31) + text.charCodeAt(at)) | 0
    const slot = hash & (RECENT_WORDS - 1)
    const recent = this.recent[slot]
    if (recent && recent.toolCount > 0 && isPartOf(recent.text, text, start, end)) return recent
    const word = this.find(text.slice(start, end))
    this.recent[slot] = word
    return word
  }

  /** For a word that is not here. It must then be retained. */
  add(text: string, term: string): LexiconWord {
    const word = { text: copyString(text), term: copyString(term), toolCount: 0, postings: undefined }
    this.words.set(word.text, word)
    if (ALPHABETIC_WORD.test(text)) this.indexSpelling(word)
    return word
  }

  private indexSpelling(word: LexiconWord): void {
    const sameLength = this.byLength[word.text.length] ?? new Map<LexiconWord, number>()
    sameLength.set(word, letterMask(word.text))
    this.byLength[word.text.length] = sameLength

    addTo(this.byPrefix, word.text.slice(0, ROOT_PREFIX_LENGTH), word)
  }

  retain(word: LexiconWord, toolCount = 1): void {
    word.toolCount += toolCount
  }

  release(word: LexiconWord): void {
    word.toolCount--
    if (word.toolCount > 0) return
    this.words.delete(word.text)
    this.byLength[word.text.length]?.delete(word)
    removeFrom(this.byPrefix, word.text.slice(0, ROOT_PREFIX_LENGTH), word)
  }

  /** The terms of words that stemming keeps apart from this one, though they share its root: react, reaction. */
  sameRootTerms(text: string): string[] {
    const term = stem(text)
    const terms = new Set<string>()
    for (const word of this.byPrefix.get(text.slice(0, ROOT_PREFIX_LENGTH)) ?? []) {
      if (word.term === term) continue
      const sharesRoot =
        word.text.startsWith(rootOf(text, term)) || text.startsWith(rootOf(word.text, word.term))
      if (sharesRoot) terms.add(word.term)
    }
    return [...terms].sort((a, b) => a.length - b.length || (a < b ? -1 : 1)).slice(0, MAX_SAME_ROOT_TERMS)
  }

  /** The words within `edits` of a text: the nearest first, then the most used. */
  similarWords(text: string, edits: number): LexiconWord[] {
    if (text.length < MIN_CORRECTABLE_LENGTH || !ALPHABETIC_WORD.test(text)) return []
    const letters = letterMask(text)
    const found: { word: LexiconWord; cost: number }[] = []
    for (let length = text.length - edits; length <= text.length + edits; length++) {
      this.byLength[length]?.forEach((wordLetters, word) => {
        if (hasMoreBits(wordLetters & ~letters, edits) || hasMoreBits(letters & ~wordLetters, edits)) return
        const cost = typoDistance(text, word.text)
        if (cost > 0 && cost <= edits)
          found.push({ word, cost: cost + unlikelyTypoPenalty(text, letters, word) })
      })
    }
    return found
      .sort(
        (a, b) =>
          a.cost - b.cost || b.word.toolCount - a.word.toolCount || (a.word.text < b.word.text ? -1 : 1),
      )
      .map(({ word }) => word)
  }
}

function isPartOf(word: string, text: string, start: number, end: number): boolean {
  if (word.length !== end - start) return false
  for (let at = 0; at < word.length; at++)
    if (word.charCodeAt(at) !== text.charCodeAt(start + at)) return false
  return true
}

/** A word's stem, or the whole word if the stem is too short to tell words apart. */
function rootOf(text: string, term: string): string {
  return term.length < ROOT_PREFIX_LENGTH ? text : term
}

/** Edit distance, in which two letters that changed places are one edit. */
export function typoDistance(typed: string, meant: string): number {
  const edits = distance(typed, meant)
  if (edits < 2) return edits
  let at = 0
  while (typed[at] === meant[at]) at++
  if (typed[at] !== meant[at + 1] || typed[at + 1] !== meant[at]) return edits
  return Math.min(edits, 1 + distance(typed.slice(at + 2), meant.slice(at + 2)))
}

/** Typists rarely get the first letter wrong, and drop or swap letters more often than they add new ones. */
function unlikelyTypoPenalty(typed: string, letters: number, meant: LexiconWord): number {
  const changesFirstLetter = typed[0] !== meant.text[0]
  const addsNewLetter = (letters & ~letterMask(meant.text)) !== 0
  return (changesFirstLetter ? 0.5 : 0) + (addsNewLetter ? 0.25 : 0)
}

/** One bit for each letter of the alphabet that the text has. */
function letterMask(text: string): number {
  let letters = 0
  for (let at = 0; at < text.length; at++) letters |= 1 << (text.charCodeAt(at) & 31)
  return letters
}

function hasMoreBits(bits: number, maxBits: number): boolean {
  let rest = bits
  for (let cleared = 0; cleared < maxBits; cleared++) rest &= rest - 1
  return rest !== 0
}
