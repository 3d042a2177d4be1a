import { actionMatch } from './actions.ts'
import { Coverage } from './coverage.ts'
import type { LearnedTools } from './learned-words.ts'
import type { LexiconWord } from './lexicon.ts'
import type { ParsedQuery } from './query.ts'
import type { IndexedTool, TermIndex } from './term-index.ts'
import { LEARNED, RERANK } from './weights.ts'

/** Each signal stops growing at these. */
const MAX_PATH_PARAMETERS = 5
const MAX_WORD_PAIRS = 2
const MAX_NAME_WORDS = 10
const MAX_FAMILY_SIZE = 20_000
const IDENTIFIER = /[a-z][A-Z]|\w[_./-]\w/

type Signal = keyof typeof RERANK
const SIGNALS = Object.keys(RERANK) as Signal[]

/** The second stage of ranking. For one query, it scores what BM25 cannot see: action, coverage and word order. */
export class Reranker {
  private readonly coverage: Coverage
  /** From each of the query's own terms to the next. */
  private readonly nextTerm = new Map<string, string | undefined>()
  private readonly unstemmedWords = new Set<string>()
  private readonly identifiers = new Set<string>()

  constructor(
    private readonly query: ParsedQuery,
    index: TermIndex,
    private readonly learned: LearnedTools,
  ) {
    this.coverage = new Coverage(query, index, learned)
    for (const [position, { word, term }] of query.queryTerms.entries()) {
      this.nextTerm.set(term, query.queryTerms[position + 1]?.term)
      this.unstemmedWords.add(word.text)
      if (IDENTIFIER.test(word.typed)) this.identifiers.add(word.typed)
    }
  }

  /** What the tool's text score is multiplied by. */
  factorFor(tool: IndexedTool): number {
    const measures = this.signalsOf(tool)
    const signals = SIGNALS.reduce((sum, name) => sum + RERANK[name] * measures[name], 0)
    // The better a tool matches already, the less lessons add, so they decide close calls and little else.
    const lessonBonus = this.lessonShare(tool) * Math.max(LEARNED.rerankTarget - signals, 0)
    return Math.exp(signals + lessonBonus)
  }

  private signalsOf(tool: IndexedTool): Record<Signal, number> {
    const { action, object, mentions } = this.query
    const { nameWords, summaryWords, pathWords, topics } = tool
    const fields = [nameWords, summaryWords, pathWords]
    const covered = [...fields, ...tool.keywords].map((words) => this.coverage.ofWords(words))
    const [name = 0, summary = 0, path = 0] = covered
    const { anywhere, inMainFields } = this.coverage.ofQuery(tool)
    const sameAction = actionMatch(action.action, tool.action)
    const familySize = Math.min(topics[0]?.familySize ?? 1, MAX_FAMILY_SIZE)
    return {
      identifier: Number(this.identifiers.has(tool.name) || this.identifiers.has(tool.original)),
      queryCovered: anywhere,
      queryInMainFields: inMainFields,
      nameCovered: name,
      summaryCovered: summary,
      pathCovered: pathWords.length > 0 ? path : name,
      bestFieldCovered: Math.max(...covered),
      action: action.isGuessed ? 0 : sameAction,
      guessedAction: action.isGuessed ? sameAction : 0,
      wordOrder: Math.max(...fields.map((words) => this.wordOrder(words))),
      object: object?.expansions.get(tool.resource) ?? 0,
      sameForm: this.sameForm(tool),
      surePlatform: Math.max(...topics.map((topic) => mentions.get(topic)?.confidence ?? 0)) ** 3,
      familySize: Math.log(familySize) / Math.log(MAX_FAMILY_SIZE),
      nameLength: Math.min(nameWords.length / MAX_NAME_WORDS, 1),
      pathParameters: Math.min(tool.pathParameterCount / MAX_PATH_PARAMETERS, 1),
      deprecated: Number(tool.deprecated),
    }
  }

  /** How strongly lessons link this whole query to the tool, from 0 to 1. A few shared words count for little. */
  private lessonShare(tool: IndexedTool): number {
    let learnedWordCount = 0
    let totalWeight = 0
    for (const { word } of this.query.queryTerms) {
      const weight = this.learned(word.typedTerm).get(tool.name) ?? 0
      if (weight > 0) learnedWordCount++
      totalWeight += weight
    }
    return (LEARNED.maxRerankShare * learnedWordCount * totalWeight) / this.query.queryTerms.length ** 2
  }

  /** The share of matched words that are spelled as in the query. Stems do not tell "followers" from "following". */
  private sameForm(tool: IndexedTool): number {
    const matched = [...tool.nameWords, ...tool.summaryWords].filter((word) => this.nextTerm.has(word.term))
    const sameSpelling = matched.filter((word) => this.unstemmedWords.has(word.text))
    return sameSpelling.length / Math.max(matched.length, 1)
  }

  /** From 0 to 1, by how many pairs of words follow each other here as they do in the query. */
  private wordOrder(words: readonly LexiconWord[]): number {
    let pairs = 0
    let previous: LexiconWord | undefined
    for (const word of words) {
      if (previous && this.nextTerm.get(previous.term) === word.term) pairs++
      previous = word
    }
    return Math.min(pairs, MAX_WORD_PAIRS) / MAX_WORD_PAIRS
  }
}
