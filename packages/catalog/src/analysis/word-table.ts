import { phraseEndsOf } from './vocabulary.ts'
import { copyString, isStopWord, splitKeepingCase, stem } from './words.ts'

/** A stem, or the two stems of a phrase. */
export interface Term {
  readonly text: string
  /** Its place in `WordTable.terms`. */
  readonly number: number
  readonly phraseEnds: ReadonlySet<string> | undefined
}

export interface Word {
  readonly text: string
  /** Its place in `WordTable.words`. */
  readonly number: number
  readonly term: Term
}

const MAX_KEPT_STEMS = 30_000
/** Stemming costs more than all else that is done to a word, and most words come again in other sources. */
const stems = new Map<string, string>()

function keptStem(word: string): string {
  const known = stems.get(word)
  if (known !== undefined) return known
  if (stems.size >= MAX_KEPT_STEMS) stems.clear()
  const copy = copyString(word)
  const term = stem(copy)
  stems.set(copy, term)
  return term
}

/** The words and terms of one segment. Each exists once, so they can be compared with `===`. */
export class WordTable {
  readonly words: Word[] = []
  readonly terms: Term[] = []
  /** By each way that a word was written. Null for a stop word. */
  private readonly bySpelling = new Map<string, Word | null>()
  private readonly termsByText = new Map<string, Term>()
  private readonly byLine = new Map<string, Word[]>()

  /** The words of a text, without stop words. */
  read(text: string): Word[] {
    const words: Word[] = []
    for (const spelling of splitKeepingCase(text)) {
      const word = this.wordOf(spelling)
      if (word) words.push(word)
    }
    return words
  }

  /** The same, for a text whose lines other tools are likely to have too. */
  readLines(text: string): Word[] {
    const words: Word[] = []
    for (const line of text.split('\n')) {
      let ofLine = this.byLine.get(line)
      if (!ofLine) {
        ofLine = this.read(line)
        this.byLine.set(line, ofLine)
      }
      words.push(...ofLine)
    }
    return words
  }

  termOf(text: string): Term {
    const known = this.termsByText.get(text)
    if (known) return known
    const term = { text, number: this.terms.length, phraseEnds: phraseEndsOf(text) }
    this.terms.push(term)
    this.termsByText.set(text, term)
    return term
  }

  private wordOf(spelling: string): Word | null {
    const known = this.bySpelling.get(spelling)
    if (known !== undefined) return known
    const text = spelling.toLowerCase()
    const word = text === spelling ? this.newWord(text) : this.wordOf(text)
    this.bySpelling.set(spelling, word)
    return word
  }

  private newWord(text: string): Word | null {
    if (isStopWord(text)) return null
    const word = { text, number: this.words.length, term: this.termOf(keptStem(text)) }
    this.words.push(word)
    return word
  }
}
