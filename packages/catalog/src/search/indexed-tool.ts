import { ACTIONS, itemsOf, keywordCountOf, LIST } from '../analysis/segment.ts'
import type { ToolAction } from '../analysis/tool-action.ts'
import type { LexiconWord } from './lexicon.ts'
import type { Postings, SegmentWithIds } from './postings.ts'
import type { ToolFacts } from './search-types.ts'
import type { Topic } from './topics.ts'

/** A segment in the index. Its numbers lead to the words and postings that all segments share. */
export interface LoadedSegment extends SegmentWithIds {
  /** By number. There is a gap for each that only the tools which were left out have. */
  readonly words: (LexiconWord | undefined)[]
  /** How many of its tools are in the index. */
  toolCount: number
}

/** The words of the fields that say what a tool is. */
export type MainWords = Pick<IndexedTool, 'nameWords' | 'summaryWords' | 'pathWords' | 'keywords'>

/** All that is kept of a tool. Its words are read from its segment each time that they are asked for. */
export class IndexedTool {
  readonly name: string
  readonly original: string
  readonly source: string
  readonly family: string
  readonly method: string
  readonly path: string
  readonly readOnly: boolean
  readonly deprecated: boolean

  constructor(
    readonly id: number,
    facts: ToolFacts,
    readonly topics: readonly Topic[],
    readonly loaded: LoadedSegment,
    readonly position: number,
  ) {
    this.name = facts.name
    this.original = facts.original
    this.source = facts.source
    this.family = facts.family
    this.method = facts.method
    this.path = facts.path
    this.readOnly = facts.readOnly
    this.deprecated = facts.deprecated
  }

  get action(): ToolAction {
    return ACTIONS[this.loaded.segment.actions[this.position] ?? 0] ?? 'unknown'
  }

  get pathParameterCount(): number {
    return this.loaded.segment.pathParameterCounts[this.position] ?? 0
  }

  /** The same for tools whose arguments have the same names. 0 if all of them are in the path. */
  get argumentsKey(): number {
    return this.loaded.segment.argumentsKeys[this.position] ?? 0
  }

  get hasTextBody(): boolean {
    return this.loaded.segment.hasTextBody[this.position] === 1
  }

  get nameWords(): LexiconWord[] {
    return this.read(LIST.name, this.loaded.words)
  }

  get summaryWords(): LexiconWord[] {
    return this.read(LIST.summary, this.loaded.words)
  }

  get pathWords(): LexiconWord[] {
    return this.read(LIST.path, this.loaded.words)
  }

  /** The words of each of the owner's keywords. */
  get keywords(): LexiconWord[][] {
    const keywords: LexiconWord[][] = []
    for (let at = 0; at < keywordCountOf(this.loaded.segment, this.position); at++)
      keywords.push(this.read(LIST.firstKeyword + at, this.loaded.words))
    return keywords
  }

  /** Each of its words, once. */
  get words(): LexiconWord[] {
    return this.read(LIST.words, this.loaded.words)
  }

  /** Those of each of its terms. */
  get postings(): Postings[] {
    return this.read(LIST.terms, this.loaded.postings)
  }

  private read<Item>(list: number, byNumber: readonly (Item | undefined)[]): Item[] {
    return itemsOf(this.loaded.segment, this.position, list, byNumber)
  }
}
