import { distance } from 'fastest-levenshtein'
import { phraseEndsOf } from './vocabulary.ts'
import { detached, stem } from './words.ts'

/** A word as the catalog spells it. */
export interface Word {
  readonly text: string
  readonly term: string
  readonly phraseEnds: ReadonlySet<string> | undefined
  /** How many tools have it. */
  uses: number
}

const MIN_REPAIRED_LENGTH = 4
const SHARED_START = 5
const MAX_OF_ONE_ROOT = 6
const SPELLED = /^[a-z]{3,}$/

/** The catalog's words, each stemmed and stored once. */
export class Lexicon {
  private readonly words = new Map<string, Word>()
  /** Each word with one bit for each of its letters, which rules most words out before any distance is worked out. */
  private readonly byLength: Map<Word, number>[] = []
  private readonly byStart = new Map<string, Set<Word>>()

  /** The entry for a word. A new one lasts only if it is then retained. */
  intern(text: string): Word {
    const known = this.words.get(text)
    if (known) return known
    const kept = detached(text)
    const term = stem(kept)
    const word = { text: kept, term, phraseEnds: phraseEndsOf(term), uses: 0 }
    this.words.set(kept, word)
    if (!SPELLED.test(kept)) return word
    this.byLength[kept.length] = (this.byLength[kept.length] ?? new Map()).set(word, lettersOf(kept))
    const start = kept.slice(0, SHARED_START)
    this.byStart.set(start, (this.byStart.get(start) ?? new Set<Word>()).add(word))
    return word
  }

  retain(word: Word): void {
    word.uses++
  }

  release(word: Word): void {
    if (--word.uses > 0) return
    this.words.delete(word.text)
    this.byLength[word.text.length]?.delete(word)
    const start = word.text.slice(0, SHARED_START)
    this.byStart.get(start)?.delete(word)
    if (this.byStart.get(start)?.size === 0) this.byStart.delete(start)
  }

  /** The terms of words that stemming keeps apart from this one, though they share its root: react, reaction. */
  sameRoot(text: string): string[] {
    const term = stem(text)
    const terms = new Set<string>()
    for (const word of this.byStart.get(text.slice(0, SHARED_START)) ?? []) {
      if (word.term === term) continue
      const extended = word.text.startsWith(term.length < SHARED_START ? text : term)
      const shortened = text.startsWith(word.term.length < SHARED_START ? word.text : word.term)
      if (extended || shortened) terms.add(word.term)
    }
    return [...terms].sort((a, b) => a.length - b.length || (a < b ? -1 : 1)).slice(0, MAX_OF_ONE_ROOT)
  }

  /** The words within `edits` of a text: the nearest first, then the most used. */
  near(text: string, edits: number): Word[] {
    if (text.length < MIN_REPAIRED_LENGTH || !SPELLED.test(text)) return []
    const letters = lettersOf(text)
    const found: { word: Word; cost: number }[] = []
    for (let length = text.length - edits; length <= text.length + edits; length++) {
      this.byLength[length]?.forEach((others, word) => {
        if (hasMoreBits(others & ~letters, edits) || hasMoreBits(letters & ~others, edits)) return
        const cost = typoDistance(text, word.text)
        if (cost > 0 && cost <= edits) found.push({ word, cost: cost + unlikeliness(text, letters, word) })
      })
    }
    return found
      .sort((a, b) => a.cost - b.cost || b.word.uses - a.word.uses || (a.word.text < b.word.text ? -1 : 1))
      .map(({ word }) => word)
  }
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
function unlikeliness(typed: string, letters: number, meant: Word): number {
  return (typed[0] === meant.text[0] ? 0 : 0.5) + ((letters & ~lettersOf(meant.text)) === 0 ? 0 : 0.25)
}

function lettersOf(text: string): number {
  let letters = 0
  for (let at = 0; at < text.length; at++) letters |= 1 << (text.charCodeAt(at) & 31)
  return letters
}

function hasMoreBits(bits: number, most: number): boolean {
  let rest = bits
  for (let cleared = 0; cleared < most; cleared++) rest &= rest - 1
  return rest !== 0
}
