import { digest } from '../model/json.ts'
import { type ToolAction, toolAction } from './actions.ts'
import { Lexicon, type LexiconWord } from './lexicon.ts'
import { Postings } from './postings.ts'
import type { SearchDocument } from './search-types.ts'
import { toolFields, type WeightedField } from './tool-fields.ts'
import { type Topic, Topics } from './topics.ts'
import { BM25 } from './weights.ts'

/** All that is kept of a tool. Its words are shared with other tools, and its texts are not kept. */
export interface IndexedTool {
  readonly id: number
  readonly name: string
  readonly original: string
  readonly source: string
  readonly family: string
  readonly topics: readonly Topic[]
  readonly method: string
  readonly path: string
  readonly readOnly: boolean
  readonly action: ToolAction
  /** The term for what it acts on. */
  readonly resource: string
  /** How many parameters its path has. */
  readonly pathParameterCount: number
  /** The same for tools whose arguments have the same names. Empty if all of them are in the path. */
  readonly argumentsKey: string
  readonly hasTextBody: boolean
  readonly deprecated: boolean
  readonly nameWords: readonly LexiconWord[]
  readonly summaryWords: readonly LexiconWord[]
  readonly pathWords: readonly LexiconWord[]
  /** The words of each of the owner's keywords. */
  readonly keywords: readonly (readonly LexiconWord[])[]
  readonly words: readonly LexiconWord[]
  readonly postings: readonly Postings[]
  /** Where the tool stands in each of `postings`, so that removing it needs no scan. */
  readonly positions: Uint32Array
}

export interface ScoredTool {
  tool: IndexedTool
  score: number
}

/** Whether the tool with an id may be found. */
export type ToolFilter = (id: number) => boolean

const NO_KEYWORDS: IndexedTool['keywords'] = []
const NOT_ASKED = 0
const ALLOWED = 1
const DENIED = -1

/** The inverted index. Adding or removing a tool touches only that tool's terms. */
export class TermIndex {
  readonly lexicon = new Lexicon()
  readonly topics = new Topics(this.lexicon)
  /** By Orama's internal id. */
  readonly tools: (IndexedTool | undefined)[] = [undefined]
  private readonly terms = new Map<string, Postings>()
  private readonly byName = new Map<string, IndexedTool>()

  get size(): number {
    return this.byName.size
  }

  toolNamed(name: string): IndexedTool | undefined {
    return this.byName.get(name)
  }

  /** A filter for one search, which asks `allows` about each tool at most once. */
  cachedFilter(allows: ((name: string) => boolean) | undefined): ToolFilter {
    if (!allows) return () => true
    const answers = new Int8Array(this.tools.length)
    return (id) => {
      if (answers[id] === NOT_ASKED) answers[id] = allows(this.tools[id]?.name ?? '') ? ALLOWED : DENIED
      return answers[id] === ALLOWED
    }
  }

  postings(term: string): Postings | undefined {
    return this.terms.get(term)
  }

  /** Inverse document frequency. */
  idf(term: string): number {
    return inverseDocumentFrequency(this.terms.get(term)?.size ?? 0, this.size)
  }

  add(id: number, document: SearchDocument): IndexedTool {
    const { fields, name, summary, path, keywords, resource, pathParameterCount } = toolFields(document)
    const { words, frequencies } = this.countTerms(fields)
    for (const word of words) this.lexicon.retain(word)

    const positions = new Uint32Array(frequencies.size)
    const postings = new Array<Postings>(frequencies.size)
    let at = 0
    frequencies.forEach((frequency, term) => {
      const list = this.terms.get(term) ?? new Postings(term)
      if (list.size === 0) this.terms.set(term, list)
      positions[at] = list.append(id, frequency / (frequency + BM25.k1))
      postings[at] = list
      at++
    })
    const intern = (text: string): LexiconWord => this.lexicon.intern(text)
    const { argumentNames } = document
    const tool: IndexedTool = {
      id,
      name: document.name,
      original: document.original,
      source: document.source,
      family: document.family,
      topics: this.topics.add(id, document),
      method: document.method,
      path: document.path,
      readOnly: document.readOnly,
      action: toolAction(document, name),
      resource: resource === undefined ? '' : intern(resource).term,
      pathParameterCount,
      argumentsKey:
        argumentNames.length > pathParameterCount ? digest(argumentNames.toSorted().join(), 8) : '',
      hasTextBody: document.hasTextBody,
      deprecated: document.deprecated,
      nameWords: name.map(intern),
      summaryWords: summary.map(intern),
      keywords: keywords.length > 0 ? keywords.map((words) => words.map(intern)) : NO_KEYWORDS,
      pathWords: path.map(intern),
      words,
      postings,
      positions,
    }
    this.tools[id] = tool
    this.byName.set(tool.name, tool)
    return tool
  }

  remove(tool: IndexedTool): void {
    for (const [index, list] of tool.postings.entries()) {
      const position = tool.positions[index] ?? 0
      const moved = this.tools[list.removeAt(position)]
      if (moved) moved.positions[moved.postings.indexOf(list)] = position
      if (list.size === 0) this.terms.delete(list.term)
    }
    for (const word of tool.words) this.lexicon.release(word)
    this.tools[tool.id] = undefined
    this.byName.delete(tool.name)
    this.topics.remove(tool.id, tool.topics)
  }

  /** Whether any tool with the term passes a test. */
  someToolWith(term: string, test: ToolFilter): boolean {
    const list = this.terms.get(term)
    if (!list) return false
    for (let position = 0; position < list.size; position++) {
      if (test(list.idAt(position))) return true
    }
    return false
  }

  /** Whether any tool that passes a test has the term, itself or through one of its topics. */
  knows(term: string, test: ToolFilter): boolean {
    return (
      this.someToolWith(term, test) || [...this.topics.withTerm(term)].some((topic) => topic.hasToolIn(test))
    )
  }

  /** A source can be in scope only through its other families, and is then no family to the caller. */
  isFamilyIn(topic: Topic, inScope: ToolFilter): boolean {
    return topic.hasToolIn((id) => this.tools[id]?.family === topic.name && inScope(id))
  }

  /** The tools that pass a test, and whose own text has every one of the terms. */
  toolsWithAll(terms: readonly string[], test: ToolFilter): { size: number; has: ToolFilter } {
    const termCounts = new Uint8Array(this.tools.length)
    let size = 0
    for (const list of terms.map((term) => this.terms.get(term))) {
      for (let position = 0; list && position < list.size; position++) {
        const id = list.idAt(position)
        const count = (termCounts[id] ?? 0) + 1
        if (count === terms.length && !test(id)) continue
        termCounts[id] = count
        if (count === terms.length) size++
      }
    }
    return { size, has: (id) => termCounts[id] === terms.length }
  }

  private countTerms(fields: readonly WeightedField[]): {
    words: LexiconWord[]
    frequencies: Map<string, number>
  } {
    const byWord = new Map<LexiconWord, number>()
    const frequencies = new Map<string, number>()
    const count = (term: string, weight: number): void => {
      frequencies.set(term, (frequencies.get(term) ?? 0) + weight)
    }
    for (const field of fields) {
      let previous: LexiconWord | undefined
      for (const text of field.words) {
        const word = this.lexicon.intern(text)
        byWord.set(word, (byWord.get(word) ?? 0) + field.weight)
        if (previous?.phraseEnds?.has(word.term)) count(`${previous.term} ${word.term}`, field.weight)
        previous = word
      }
    }
    byWord.forEach((weight, word) => {
      count(word.term, weight)
    })
    return { words: [...byWord.keys()], frequencies }
  }
}

export function inverseDocumentFrequency(toolsWithTerm: number, toolCount: number): number {
  return Math.log(1 + (toolCount - toolsWithTerm + 0.5) / (toolsWithTerm + 0.5))
}
