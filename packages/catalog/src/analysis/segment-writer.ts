import { crc32 } from 'node:zlib'
import type { NamedSegment } from '../model/edition.ts'
import { inBatches } from '../model/pace.ts'
import type { SearchDocument } from './search-document.ts'
import { ACTIONS, type ColumnName, encodeSegment, TOOLS_PER_SEGMENT } from './segment.ts'
import { Tally } from './tally.ts'
import { toolAction } from './tool-action.ts'
import { BM25, toolFields, type WeightedField } from './tool-fields.ts'
import { ANALYSIS_VERSION } from './version.ts'
import { type Term, type Word, WordTable } from './word-table.ts'

/** Past this many words, about 15 MB, a writer starts its next segment with an empty table. */
const MAX_KEPT_WORDS = 100_000

function emptyColumns(): Record<
  Exclude<ColumnName, 'textStarts' | 'termOfWord' | 'postingStarts'>,
  number[]
> {
  return {
    wordCounts: [],
    postingTools: [],
    postingWeights: [],
    firstLists: [0],
    listStarts: [0],
    listItems: [],
    actions: [],
    pathParameterCounts: [],
    hasTextBody: [],
    argumentsKeys: [],
  }
}

/** Analyses tools one by one, and then gives the bytes of their segment. Its later segments cost less than its first. */
export class SegmentWriter {
  private table = new WordTable()
  private readonly words = new Tally<Word>()
  private readonly terms = new Tally<Term>()
  /** Until `finish`, the postings are in the order of the tools, and `postingTerms` has the term of each. */
  private columns = emptyColumns()
  private postingTerms: number[] = []

  /** Drops the tools that were added since the last start. */
  start(): void {
    if (this.table.size > MAX_KEPT_WORDS) this.table = new WordTable()
    this.table.forgetLines()
    this.words.startSegment()
    this.terms.startSegment()
    this.columns = emptyColumns()
    this.postingTerms = []
  }

  add(document: SearchDocument): void {
    const { columns, words, terms } = this
    const position = columns.actions.length
    const { fields, name, summary, path, keywords, pathParameterCount } = toolFields(document, this.table)
    this.countTerms(fields)
    for (const number of words.ofTool) columns.wordCounts[number] = (columns.wordCounts[number] ?? 0) + 1
    for (const number of terms.ofTool) {
      const frequency = terms.sumOf(number)
      this.postingTerms.push(number)
      columns.postingTools.push(position)
      columns.postingWeights.push(frequency / (frequency + BM25.k1))
    }

    // In the order of `LIST`.
    this.addList(terms.ofTool)
    this.addList(words.ofTool)
    for (const list of [name, summary, path, ...keywords])
      this.addList(list.map((word) => words.numberOf(word)))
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
    const texts = [...this.words.items, ...this.terms.items].map(({ text }) => text)
    return encodeSegment(texts.join(''), {
      ...this.columns,
      ...this.postingsByTerm(),
      textStarts: startsOf(texts.map(({ length }) => length)),
      termOfWord: this.words.items.map(({ term }) => this.terms.numberOf(term)),
    })
  }

  private addList(numbers: readonly number[]): void {
    const { listItems, listStarts } = this.columns
    for (const number of numbers) listItems.push(number)
    listStarts.push(listItems.length)
  }

  private countTerms(fields: readonly WeightedField[]): void {
    const { words, terms } = this
    words.startTool()
    terms.startTool()
    for (const field of fields) {
      let previous: Term | undefined
      for (const word of field.words) {
        words.add(word, field.weight)
        if (previous?.phraseEnds?.has(word.term.text))
          terms.add(this.table.termOf(`${previous.text} ${word.term.text}`), field.weight)
        previous = word.term
      }
    }
    for (const number of words.ofTool) {
      const word = words.items[number]
      if (word) terms.add(word.term, words.sumOf(number))
    }
  }

  /** A counting sort. */
  private postingsByTerm(): Record<'postingStarts' | 'postingTools' | 'postingWeights', number[]> {
    const { postingTools: tools, postingWeights: weights } = this.columns
    const counts = this.terms.items.map(() => 0)
    for (const term of this.postingTerms) counts[term] = (counts[term] ?? 0) + 1
    const postingStarts = startsOf(counts)

    const nextPlaces = postingStarts.slice()
    const postingTools = tools.slice()
    const postingWeights = weights.slice()
    this.postingTerms.forEach((term, at) => {
      const place = nextPlaces[term] ?? 0
      nextPlaces[term] = place + 1
      postingTools[place] = tools[at] ?? 0
      postingWeights[place] = weights[at] ?? 0
    })
    return { postingStarts, postingTools, postingWeights }
  }
}

/** Where each of some runs starts if they follow each other, and where the last ends. */
function startsOf(lengths: readonly number[]): number[] {
  const starts = [0]
  let end = 0
  for (const length of lengths) {
    end += length
    starts.push(end)
  }
  return starts
}

/** One for all the imports of a thread, since most words come again in other sources. */
const importWriter = new SegmentWriter()

/** The segments of an edition, from its tools in their order. */
export function writeSegments(documents: readonly SearchDocument[]): NamedSegment[] {
  return inBatches(documents, TOOLS_PER_SEGMENT).map((batch, number) => {
    importWriter.start()
    for (const document of batch) importWriter.add(document)
    return { name: String(number), version: ANALYSIS_VERSION, bytes: importWriter.finish() }
  })
}
