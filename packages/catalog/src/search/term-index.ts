import { LIST, listOf, type Segment } from '../analysis/segment.ts'
import { IndexedTool, type LoadedSegment } from './indexed-tool.ts'
import { Lexicon, type LexiconWord } from './lexicon.ts'
import { Postings } from './postings.ts'
import type { ToolFacts } from './search-types.ts'
import { type Topic, Topics } from './topics.ts'

export interface ScoredTool {
  tool: IndexedTool
  score: number
}

/** Whether the tool with an id may be found. */
export type ToolFilter = (id: number) => boolean

const NOT_ASKED = 0
const ALLOWED = 1
const DENIED = -1

/** The inverted index, over many segments. Adding or removing a tool touches only that tool's terms. */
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

  /** `tools` has each tool at its position in the segment, or a gap where one is left out. None may be here yet. */
  add(
    segment: Segment,
    tools: readonly (ToolFacts | undefined)[],
    idOf: (name: string) => number,
  ): IndexedTool[] {
    const loaded: LoadedSegment = {
      segment,
      ids: new Uint32Array(tools.length),
      words: new Array(segment.words.length).fill(undefined),
      postings: new Array(segment.terms.length).fill(undefined),
      toolCount: 0,
    }
    const added: IndexedTool[] = []
    tools.forEach((facts, position) => {
      if (!facts) return
      const id = idOf(facts.name)
      const tool = new IndexedTool(id, facts, this.topics.add(id, facts), loaded, position)
      this.countWordsAndTerms(loaded, position)
      loaded.ids[position] = id
      loaded.toolCount++
      this.tools[id] = tool
      this.byName.set(tool.name, tool)
      added.push(tool)
    })
    return added
  }

  remove(tool: IndexedTool): void {
    for (const list of tool.postings) {
      list.size--
      if (list.size === 0) this.terms.delete(list.term)
    }
    for (const word of tool.words) this.lexicon.release(word)
    const { loaded } = tool
    loaded.ids[tool.position] = 0
    loaded.toolCount--
    if (loaded.toolCount === 0) for (const list of loaded.postings) list?.unlink(loaded)
    this.tools[tool.id] = undefined
    this.byName.delete(tool.name)
    this.topics.remove(tool.id, tool.topics)
  }

  /** Whether any tool with the term passes a test. */
  someToolWith(term: string, test: ToolFilter): boolean {
    return this.terms.get(term)?.some(test) ?? false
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
    for (const term of terms) {
      this.terms.get(term)?.forEach((id) => {
        const count = (termCounts[id] ?? 0) + 1
        if (count === terms.length && !test(id)) return
        termCounts[id] = count
        if (count === terms.length) size++
      })
    }
    return { size, has: (id) => termCounts[id] === terms.length }
  }

  private countWordsAndTerms(loaded: LoadedSegment, position: number): void {
    for (const number of listOf(loaded.segment, position, LIST.terms)) {
      const list = loaded.postings[number] ?? this.linkTerm(loaded, number)
      list.size++
    }
    for (const number of listOf(loaded.segment, position, LIST.words))
      this.lexicon.retain(loaded.words[number] ?? this.linkWord(loaded, number))
  }

  private linkTerm(loaded: LoadedSegment, number: number): Postings {
    const term = loaded.segment.terms[number] ?? ''
    let list = this.terms.get(term)
    if (!list) {
      list = new Postings(term)
      this.terms.set(term, list)
    }
    list.link(loaded, number)
    loaded.postings[number] = list
    return list
  }

  private linkWord({ segment, words }: LoadedSegment, number: number): LexiconWord {
    const term = segment.terms[segment.termOfWord[number] ?? 0] ?? ''
    const word = this.lexicon.intern(segment.words[number] ?? '', term)
    words[number] = word
    return word
  }
}

export function inverseDocumentFrequency(toolsWithTerm: number, toolCount: number): number {
  return Math.log(1 + (toolCount - toolsWithTerm + 0.5) / (toolsWithTerm + 0.5))
}
