import { phraseEndsOf } from './vocabulary.ts'
import { copyString, isStopWord, splitKeepingCase, stem } from './words.ts'

/** A stem, or the two stems of a phrase. */
export interface Term {
  readonly text: string
  /** Its number in the table, from 0. */
  readonly number: number
  readonly phraseEnds: ReadonlySet<string> | undefined
}

export interface Word {
  readonly text: string
  /** Its number in the table, from 0. */
  readonly number: number
  readonly term: Term
}

/**
 * The words and terms that have been read. Each is stemmed once and exists once, so they can be compared with `===`.
 * Many segments can share a table: nothing in a segment depends on what its table held before.
 */
export class WordTable {
  private wordCount = 0
  /** By each way that a word was written. Null for a stop word. */
  private readonly bySpelling = new Map<string, Word | null>()
  private readonly termsByText = new Map<string, Term>()
  private readonly byLine = new Map<string, Word[]>()

  get size(): number {
    return this.bySpelling.size
  }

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
      for (const word of ofLine) words.push(word)
    }
    return words
  }

  /** The lines belong to one source, and keep its texts in memory. */
  forgetLines(): void {
    this.byLine.clear()
  }

  termOf(text: string): Term {
    const known = this.termsByText.get(text)
    if (known) return known
    const term = { text, number: this.termsByText.size, phraseEnds: phraseEndsOf(text) }
    this.termsByText.set(text, term)
    return term
  }

  private wordOf(spelling: string): Word | null {
    const known = this.bySpelling.get(spelling)
    if (known !== undefined) return known
    const copy = copyString(spelling)
    const text = copy.toLowerCase()
    const word = text === copy ? this.newWord(copy) : this.wordOf(text)
    this.bySpelling.set(copy, word)
    return word
  }

  private newWord(text: string): Word | null {
    return isStopWord(text) ? null : { text, number: this.wordCount++, term: this.termOf(stem(text)) }
  }
}
