import { actionMatch } from './actions.ts'
import { Coverage } from './coverage.ts'
import type { IndexedTool, MainWords } from './indexed-tool.ts'
import type { LearnedTools } from './learned-words.ts'
import type { LexiconWord } from './lexicon.ts'
import type { ParsedQuery } from './query.ts'
import type { TermIndex } from './term-index.ts'
import { LEARNED, PLATFORM, RERANK } from './weights.ts'

/** Each signal stops growing at these. */
const MAX_PATH_PARAMETERS = 5
const MAX_WORD_PAIRS = 2
const MAX_NAME_WORDS = 10
const MAX_FAMILY_SIZE = 20_000
const IDENTIFIER = /[a-z][A-Z]|\w[_./-]\w/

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
    const { nameWords, summaryWords, pathWords, keywords } = tool
    const words = { nameWords, summaryWords, pathWords, keywords }
    const signals =
      this.wordSignals(tool, words) + this.intentSignals(tool, words) + priorSignals(tool, words)
    // The better a tool matches already, the less lessons add, so they decide close calls and little else.
    const lessonBonus = this.lessonShare(tool) * Math.max(LEARNED.rerankTarget - signals, 0)
    return Math.exp(signals + lessonBonus)
  }

  /** How well the tool's words and the query's agree. */
  private wordSignals(tool: IndexedTool, main: MainWords): number {
    const { nameWords, summaryWords, pathWords, keywords } = main
    const name = this.coverage.ofWords(nameWords)
    const summary = this.coverage.ofWords(summaryWords)
    const path = pathWords.length > 0 ? this.coverage.ofWords(pathWords) : name
    const keyword = keywords.reduce((best, words) => Math.max(best, this.coverage.ofWords(words)), 0)
    const { anywhere, inMainFields } = this.coverage.ofQuery(tool, main)
    const wordOrder = Math.max(
      this.wordOrder(nameWords),
      this.wordOrder(summaryWords),
      this.wordOrder(pathWords),
    )
    return (
      RERANK.queryCovered * anywhere +
      RERANK.queryInMainFields * inMainFields +
      RERANK.fieldCovered * (name + summary + path) +
      RERANK.bestFieldCovered * Math.max(name, summary, path, keyword) +
      RERANK.wordOrder * wordOrder +
      RERANK.sameForm * this.sameForm(main)
    )
  }

  /** Whether the tool has the platform, action and object that were asked for. */
  private intentSignals(tool: IndexedTool, { pathWords, nameWords }: MainWords): number {
    const { action, object, mentions } = this.query
    const isNamed = this.identifiers.has(tool.name) || this.identifiers.has(tool.original)
    const confidence = tool.topics.reduce(
      (best, topic) => Math.max(best, mentions.get(topic)?.confidence ?? 0),
      0,
    )
    // What the tool acts on.
    const resource = (pathWords.at(-1) ?? nameWords.at(-1))?.term ?? ''
    const actionWeight = action.isGuessed ? RERANK.guessedAction : RERANK.action
    return (
      (isNamed ? RERANK.identifier : 0) +
      RERANK.surePlatform * confidence ** PLATFORM.sureness +
      actionWeight * actionMatch(action.action, tool.action) +
      RERANK.object * (object?.expansions.get(resource) ?? 0)
    )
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
  private sameForm({ nameWords, summaryWords }: MainWords): number {
    const matched = [...nameWords, ...summaryWords].filter((word) => this.nextTerm.has(word.term))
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

/** How likely a tool is to be wanted, whatever the query. */
function priorSignals(
  { topics: [family], pathParameterCount, deprecated }: IndexedTool,
  { nameWords }: MainWords,
): number {
  const familySize = Math.min(family?.familySize ?? 1, MAX_FAMILY_SIZE)
  return (
    (RERANK.familySize * Math.log(familySize)) / Math.log(MAX_FAMILY_SIZE) +
    RERANK.nameLength * Math.min(nameWords.length / MAX_NAME_WORDS, 1) +
    RERANK.pathParameters * Math.min(pathParameterCount / MAX_PATH_PARAMETERS, 1) +
    (deprecated ? RERANK.deprecated : 0)
  )
}
