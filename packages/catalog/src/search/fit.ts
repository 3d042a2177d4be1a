import { actionFit, isActionTerm } from './actions.ts'
import type { LearnedWords } from './learned-words.ts'
import type { Word } from './lexicon.ts'
import type { Postings } from './postings.ts'
import type { Query } from './query.ts'
import type { IndexedTool, TermIndex } from './term-index.ts'
import { FIT, LEARNED } from './weights.ts'

/** A path that needs this many values, or more, is as far from central as a path gets. */
const MAX_DEPTH = 5
/** "get", "create" and "id" say little of what a tool is about, and `actionFit` judges them anyway. */
const ACTION_TERM_SHARE = 0.2
const IDENTIFIER = /[a-z][A-Z]|\w[_./-]\w/

/** Judges what shared words cannot: whether a tool is the one that a query is about. */
export class Fit {
  /** From a term to how strongly the query asks for it. */
  private readonly asked = new Map<string, number>()
  private readonly readers = new Map<Postings | undefined, { concept: number; strength: number }[]>()
  /** From each of the query's own terms to the next. */
  private readonly following = new Map<string, string | undefined>()
  private readonly forms = new Set<string>()
  private readonly identifiers = new Set<string>()
  private readonly importances = new Map<string, number>()

  constructor(
    private readonly query: Query,
    private readonly index: TermIndex,
    private readonly learned: LearnedWords,
  ) {
    for (const [concept, { word, term, readings }] of query.concepts.entries()) {
      this.following.set(term, query.concepts[concept + 1]?.term)
      this.forms.add(word.text)
      if (IDENTIFIER.test(word.typed)) this.identifiers.add(word.typed)
      for (const [reading, strength] of readings) {
        const list = index.postings(reading)
        this.readers.set(list, [...(this.readers.get(list) ?? []), { concept, strength }])
        for (const part of reading.split(' ')) {
          this.asked.set(part, Math.max(this.asked.get(part) ?? 0, Math.sqrt(strength)))
        }
      }
    }
  }

  /** The factor for a tool's score. */
  of(tool: IndexedTool): number {
    const own = this.ownFit(tool)
    // The better a tool fits already, the less lessons add, so they decide close calls and little else.
    return Math.exp(own + this.taught(tool) * Math.max(LEARNED.fit - own, 0))
  }

  private ownFit(tool: IndexedTool): number {
    const { action, object } = this.query
    return (
      FIT.identifier * Number(this.identifiers.has(tool.name) || this.identifiers.has(tool.original)) +
      FIT.queryCovered * this.queryCovered(tool) +
      FIT.nameCovered * this.covered(tool.nameWords) +
      FIT.summaryCovered * this.covered(tool.summaryWords) +
      (action.guessed ? FIT.guessedAction : FIT.action) * actionFit(action.action, tool.action) +
      FIT.wordOrder * Math.max(this.wordOrder(tool.nameWords), this.wordOrder(tool.summaryWords)) +
      FIT.object * (object?.readings.get(tool.resource) ?? 0) +
      FIT.sameForm * this.sameForm(tool) +
      FIT.depth * Math.min(tool.depth / MAX_DEPTH, 1) +
      FIT.deprecated * Number(tool.deprecated)
    )
  }

  /** How far lessons say that this very query means the tool, from 0 to 1. A few shared words count for little. */
  private taught(tool: IndexedTool): number {
    let words = 0
    let evidence = 0
    for (const { word } of this.query.concepts) {
      const weight = this.learned.toolsFor(word.typedTerm).get(tool.name) ?? 0
      words += Number(weight > 0)
      evidence += weight
    }
    return (LEARNED.gap * words * evidence) / this.query.concepts.length ** 2
  }

  /** The share of the query that the tool matches anywhere. */
  private queryCovered(tool: IndexedTool): number {
    const strengths = this.query.concepts.map(() => 0)
    for (const list of tool.postings) {
      const readers = this.readers.get(list)
      if (!readers) continue
      for (const { concept, strength } of readers)
        strengths[concept] = Math.max(strengths[concept] ?? 0, strength)
    }
    let all = 0
    let matched = 0
    this.query.concepts.forEach(({ weight }, at) => {
      all += weight
      matched += weight * (strengths[at] ?? 0)
    })
    return matched / all
  }

  /** The share of the words that the query asks for. Each word that it does not ask for makes a tool more special. */
  private covered(words: readonly Word[]): number {
    let all = 0
    let asked = 0
    for (const { term } of words) {
      const importance = this.importance(term)
      all += importance
      asked += importance * (this.asked.get(term) ?? 0)
    }
    return all > 0 ? asked / all : 0
  }

  private importance(term: string): number {
    const known = this.importances.get(term)
    if (known !== undefined) return known
    const importance = this.index.rarity(term) * (isActionTerm(term) || term === 'id' ? ACTION_TERM_SHARE : 1)
    this.importances.set(term, importance)
    return importance
  }

  /** Stems hide the difference between "followers" and "following". */
  private sameForm(tool: IndexedTool): number {
    const matched = [...tool.nameWords, ...tool.summaryWords].filter((word) => this.following.has(word.term))
    return matched.filter((word) => this.forms.has(word.text)).length / Math.max(matched.length, 1)
  }

  /** Counts up to two pairs of words that follow each other here as in the query. */
  private wordOrder(words: readonly Word[]): number {
    const pairs = words.slice(1).filter((word, at) => this.following.get(words[at]?.term ?? '') === word.term)
    return Math.min(pairs.length, 2) / 2
  }
}
