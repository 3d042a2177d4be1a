import { LIST, listOf, type Segment, termAt, wordAt } from '../analysis/segment.ts'
import { IndexedTool, type LoadedSegment } from './indexed-tool.ts'
import { Lexicon } from './lexicon.ts'
import { Postings } from './postings.ts'
import type { ToolFacts } from './search-types.ts'
import { type Topic, Topics } from './topics.ts'

export interface ScoredTool {
  tool: IndexedTool
  score: number
}

/** Whether the tool with an id may be found. */
export type ToolFilter = (id: number) => boolean

/** A name keeps its id for good. The first id is 1. */
export interface ToolIds {
  /** Gives a new name the next id. */
  idOf(name: string): number
  knownId(name: string): number | undefined
}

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
  size = 0

  constructor(private readonly ids: ToolIds) {}

  toolNamed(name: string): IndexedTool | undefined {
    return this.tools[this.ids.knownId(name) ?? 0]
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
  add(segment: Segment, tools: readonly (ToolFacts | undefined)[]): IndexedTool[] {
    const loaded: LoadedSegment = {
      segment,
      ids: new Uint32Array(tools.length),
      words: new Array(segment.termOfWord.length),
      postings: new Array(segment.postingStarts.length - 1),
      toolCount: 0,
    }
    const added: IndexedTool[] = []
    tools.forEach((facts, position) => {
      if (!facts) return
      const id = this.ids.idOf(facts.name)
      const tool = new IndexedTool(id, facts, this.topics.add(id, facts), loaded, position)
      loaded.ids[position] = id
      this.tools[id] = tool
      added.push(tool)
    })
    loaded.toolCount = added.length
    this.size += added.length
    this.link(loaded)
    return added
  }

  remove(tool: IndexedTool): void {
    for (const list of tool.postings) {
      list.dropTool()
      if (list.size === 0) this.terms.delete(list.term)
    }
    for (const word of tool.words) this.lexicon.release(word)
    const { loaded } = tool
    loaded.ids[tool.position] = 0
    loaded.toolCount--
    if (loaded.toolCount === 0) for (const list of loaded.postings) list?.unlink(loaded)
    this.tools[tool.id] = undefined
    this.size--
    this.topics.remove(tool.id, tool.topics)
  }

  /** Whether any tool with the term passes a test. */
  someToolWith(term: string, test: ToolFilter): boolean {
    return this.terms.get(term)?.entries.ids.some((id) => test(id)) ?? false
  }

  /** Whether any tool that passes a test has the term, itself or through one of its topics. */
  knows(term: string, test: ToolFilter): boolean {
    return this.someToolWith(term, test) || this.topics.withTerm(term).some((topic) => topic.hasToolIn(test))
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
      const ids = this.terms.get(term)?.entries.ids
      for (let position = 0; ids && position < ids.length; position++) {
        const id = ids[position] ?? 0
        const count = (termCounts[id] ?? 0) + 1
        if (count === terms.length && !test(id)) continue
        termCounts[id] = count
        if (count === terms.length) size++
      }
    }
    return { size, has: (id) => termCounts[id] === terms.length }
  }

  /** Joins a segment's words and terms to those of the others. Those that only its gaps have stay out. */
  private link(loaded: LoadedSegment): void {
    const { segment } = loaded
    const { texts, textStarts, termOfWord } = segment
    const { wordCounts, termCounts } = countsWithoutGaps(loaded)
    for (let number = 0; number < wordCounts.length; number++) {
      const count = wordCounts[number]
      if (!count) continue
      const term = termOfWord[number] ?? 0
      const word =
        this.lexicon.findIn(texts, textStarts[number] ?? 0, textStarts[number + 1] ?? 0) ??
        this.lexicon.add(wordAt(segment, number), termAt(segment, term))
      this.lexicon.retain(word, count)
      if (!word.postings?.size) word.postings = this.openPostings(word.term)
      loaded.words[number] = word
      loaded.postings[term] = word.postings
    }
    for (let number = 0; number < termCounts.length; number++) {
      const count = termCounts[number]
      if (!count) continue
      // No word has the term of a phrase.
      const list = loaded.postings[number] ?? this.openPostings(termAt(segment, number))
      list.link(loaded, count)
      loaded.postings[number] = list
    }
  }

  private openPostings(term: string): Postings {
    const known = this.terms.get(term)
    if (known) return known
    const list = new Postings(term)
    this.terms.set(term, list)
    return list
  }
}

/** By number: how many of a segment's tools in the index have each word, and each term. */
function countsWithoutGaps({
  segment,
  ids,
}: LoadedSegment): Record<'wordCounts' | 'termCounts', Uint16Array> {
  const { postingStarts } = segment
  const wordCounts = new Uint16Array(segment.wordCounts)
  const termCounts = new Uint16Array(postingStarts.length - 1)
  for (let number = 0; number < termCounts.length; number++)
    termCounts[number] = (postingStarts[number + 1] ?? 0) - (postingStarts[number] ?? 0)
  ids.forEach((id, position) => {
    if (id !== 0) return
    for (const number of listOf(segment, position, LIST.words))
      wordCounts[number] = (wordCounts[number] ?? 0) - 1
    for (const number of listOf(segment, position, LIST.terms))
      termCounts[number] = (termCounts[number] ?? 0) - 1
  })
  return { wordCounts, termCounts }
}

export function inverseDocumentFrequency(toolsWithTerm: number, toolCount: number): number {
  return Math.log(1 + (toolCount - toolsWithTerm + 0.5) / (toolsWithTerm + 0.5))
}
