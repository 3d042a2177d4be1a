import { crc32 } from 'node:zlib'
import type { CompiledSource } from '../model/edition.ts'
import { inBatches } from '../model/pace.ts'
import type { SearchDocument } from './search-document.ts'
import { ACTIONS, encodeSegment, TOOLS_PER_SEGMENT } from './segment.ts'
import { toolAction } from './tool-action.ts'
import { BM25, toolFields, type WeightedField } from './tool-fields.ts'
import { ANALYSIS_VERSION } from './version.ts'
import { type Term, type Word, WordTable } from './word-table.ts'

/** The segments of an edition, from its tools in their order. */
export function writeSegments(documents: readonly SearchDocument[]): CompiledSource['search'] {
  const segments = inBatches(documents, TOOLS_PER_SEGMENT).map((batch) => {
    const writer = new SegmentWriter()
    for (const document of batch) writer.add(document)
    return writer.finish()
  })
  return { version: ANALYSIS_VERSION, segments }
}

/** Sums up weights by word or by term, for one tool at a time. It is several times faster than a Map. */
class Tally<Item extends { number: number }> {
  /** In the order in which they first came. */
  items: Item[] = []
  private readonly sums: number[] = []

  /** The weight must be above 0. */
  add(item: Item, weight: number): void {
    while (this.sums.length <= item.number) this.sums.push(0)
    const before = this.sumOf(item)
    if (before === 0) this.items.push(item)
    this.sums[item.number] = before + weight
  }

  sumOf(item: Item): number {
    return this.sums[item.number] ?? 0
  }

  clear(): void {
    for (const { number } of this.items) this.sums[number] = 0
    this.items = []
  }
}

/** Analyses tools one by one, and then gives the bytes of their segment. */
export class SegmentWriter {
  private readonly table = new WordTable()
  private readonly words = new Tally<Word>()
  private readonly terms = new Tally<Term>()
  /** The postings, tool by tool. `finish` orders them by term. */
  private readonly postings = { terms: [] as number[], tools: [] as number[], weights: [] as number[] }
  private readonly columns = {
    firstLists: [0],
    listStarts: [0],
    listItems: [] as number[],
    actions: [] as number[],
    pathParameterCounts: [] as number[],
    hasTextBody: [] as number[],
    argumentsKeys: [] as number[],
  }

  add(document: SearchDocument): void {
    const { columns, postings } = this
    const position = columns.actions.length
    const { fields, name, summary, path, keywords, pathParameterCount } = toolFields(document, this.table)
    this.countTerms(fields)
    for (const term of this.terms.items) {
      const frequency = this.terms.sumOf(term)
      postings.terms.push(term.number)
      postings.tools.push(position)
      postings.weights.push(frequency / (frequency + BM25.k1))
    }

    // In the order of `LIST`.
    for (const list of [this.terms.items, this.words.items, name, summary, path, ...keywords]) {
      for (const { number } of list) columns.listItems.push(number)
      columns.listStarts.push(columns.listItems.length)
    }
    columns.firstLists.push(columns.listStarts.length - 1)

    const { argumentNames } = document
    const nameTexts = name.map(({ text }) => text)
    columns.actions.push(ACTIONS.indexOf(toolAction(document, nameTexts)))
    columns.pathParameterCounts.push(pathParameterCount)
    columns.hasTextBody.push(Number(document.hasTextBody))
    columns.argumentsKeys.push(
      argumentNames.length > pathParameterCount ? crc32(argumentNames.toSorted().join()) : 0,
    )
  }

  finish(): Uint8Array {
    const { words, terms } = this.table
    return encodeSegment(
      { words: words.map(({ text }) => text), terms: terms.map(({ text }) => text) },
      { termOfWord: words.map(({ term }) => term.number), ...this.postingsByTerm(), ...this.columns },
    )
  }

  private countTerms(fields: readonly WeightedField[]): void {
    const { words, terms } = this
    words.clear()
    terms.clear()
    for (const field of fields) {
      let previous: Term | undefined
      for (const word of field.words) {
        words.add(word, field.weight)
        if (previous?.phraseEnds?.has(word.term.text))
          terms.add(this.table.termOf(`${previous.text} ${word.term.text}`), field.weight)
        previous = word.term
      }
    }
    for (const word of words.items) terms.add(word.term, words.sumOf(word))
  }

  /** A counting sort. */
  private postingsByTerm(): Record<'postingStarts' | 'postingTools' | 'postingWeights', number[]> {
    const { terms, tools, weights } = this.postings
    const counts = this.table.terms.map(() => 0)
    for (const term of terms) counts[term] = (counts[term] ?? 0) + 1
    const postingStarts = [0]
    for (const count of counts) postingStarts.push((postingStarts.at(-1) ?? 0) + count)

    const nextPlaces = postingStarts.slice()
    const postingTools = tools.slice()
    const postingWeights = weights.slice()
    terms.forEach((term, at) => {
      const place = nextPlaces[term] ?? 0
      nextPlaces[term] = place + 1
      postingTools[place] = tools[at] ?? 0
      postingWeights[place] = weights[at] ?? 0
    })
    return { postingStarts, postingTools, postingWeights }
  }
}
