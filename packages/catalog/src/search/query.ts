import { termsOfAction } from './actions.ts'
import type { Mention, Platforms } from './platforms.ts'
import { type QueryAction, queryAction } from './query-action.ts'
import { queryWords } from './query-words.ts'
import type { TermIndex, ToolFilter } from './term-index.ts'
import { type CorrectedWord, correctTypos } from './typos.ts'
import { MAX_PHRASE_WORDS, synonymsOf } from './vocabulary.ts'
import { EXPANSION, WORD } from './weights.ts'
import { contentWords, isStopWord, isWeakWord, stem } from './words.ts'

/** One word of a query and the terms that it expands to. A tool scores for its best expansion, never for several. */
export interface QueryTerm {
  word: CorrectedWord
  term: string
  weight: number
  /** From a term to how well it stands for the word. The word's own term is among them. */
  expansions: Map<string, number>
}

export interface ParsedQuery {
  text: string
  queryTerms: QueryTerm[]
  action: QueryAction
  /** What the action is done to: "comment" in "add an issue comment on github". */
  object: QueryTerm | undefined
  /** By family. */
  mentions: Map<string, Mention>
}

/** Above this confidence, a word that names a platform is not also read as a verb or its object. */
const PLATFORM_CONFIDENCE_THRESHOLD = 0.3

/** Parses a query against the words of the tools in scope. */
export function parseQuery(
  text: string,
  index: TermIndex,
  platforms: Platforms,
  inScope: ToolFilter,
): ParsedQuery {
  const known = new Map<string, boolean>()
  const isKnown = (word: string): boolean => {
    const answer =
      known.get(word) ?? (platforms.isName(word, inScope) || index.someToolWith(stem(word), inScope))
    known.set(word, answer)
    return answer
  }
  const words = correctTypos(queryWords(text, isKnown), index.lexicon, isKnown)
  const texts = words.map((word) => word.text)
  const mentions = platforms.mentionsIn(texts, inScope)
  const platformConfidence = words.map(() => 0)
  for (const { confidence, positions } of mentions.values()) {
    for (const at of positions) platformConfidence[at] = Math.max(platformConfidence[at] ?? 0, confidence)
  }
  const action = queryAction(texts, (at) => (platformConfidence[at] ?? 0) > PLATFORM_CONFIDENCE_THRESHOLD)

  const queryTerms = words.map((word, at) => toQueryTerm(word, platformConfidence[at] ?? 0, index))
  addSynonyms(queryTerms)
  addCompounds(queryTerms)
  addAction(queryTerms, action)
  addFamilies(queryTerms, mentions, index)
  const object = queryTerms[action.objectPosition]
  return { text, queryTerms: mergeDuplicates(queryTerms, index), action, object, mentions }
}

function toQueryTerm(word: CorrectedWord, platformConfidence: number, index: TermIndex): QueryTerm {
  const term = stem(word.text)
  const expansions = new Map<string, number>()
  if (!isStopWord(word.text)) {
    expansions.set(term, word.confidence)
    for (const other of index.lexicon.sameRootTerms(word.text))
      expansions.set(other, EXPANSION.sameRoot * word.confidence)
  }
  const valueFactor = word.isValue ? WORD.value : 1
  const weakWordFactor = isWeakWord(word.text) ? WORD.weak : 1
  const platformFactor = 1 - (1 - WORD.platform) * platformConfidence
  return { word, term, weight: valueFactor * weakWordFactor * platformFactor, expansions }
}

function addSynonyms(queryTerms: readonly QueryTerm[]): void {
  for (let start = 0; start < queryTerms.length; start++) {
    for (let end = start + 1; end <= Math.min(start + MAX_PHRASE_WORDS, queryTerms.length); end++) {
      const span = queryTerms.slice(start, end)
      const confidence = Math.min(...span.map(({ word }) => word.confidence))
      const synonyms = synonymsOf(span.map((queryTerm) => queryTerm.term).join(' '))
      if (synonyms.length > 0 && span.some(({ word }) => isStopWord(word.text))) weakenLiteralMeaning(span)
      for (const { term, kind } of synonyms) {
        const strength = EXPANSION[kind] * confidence
        if (term.includes(' ')) addPhraseExpansion(span, term, strength * EXPANSION.phrase)
        addPhraseExpansion(span, term.replace(' ', ''), strength)
      }
    }
  }
}

/** "web hook" may be "webhook". */
function addCompounds(queryTerms: readonly QueryTerm[]): void {
  for (const [at, second] of queryTerms.entries()) {
    const first = queryTerms[at - 1]
    if (!first || isStopWord(first.word.text) || second.word.text.length < 2) continue
    addPhraseExpansion([first, second], stem(first.word.text + second.word.text), EXPANSION.compound)
  }
}

function addAction(queryTerms: readonly QueryTerm[], action: QueryAction): void {
  const verb = queryTerms[action.verbPosition]
  if (!verb) return
  if (action.isPhrasal) weakenLiteralMeaning(queryTerms.slice(action.verbPosition, action.verbPosition + 2))
  for (const term of termsOfAction(action.action)) addExpansion(verb, term, EXPANSION.sameAction)
  if (action.isGeneric) verb.weight *= WORD.genericVerb
}

/** An alias or a title expands to the rarest word of its family's name, which all of that family's tools have. */
function addFamilies(
  queryTerms: readonly QueryTerm[],
  mentions: Map<string, Mention>,
  index: TermIndex,
): void {
  for (const [family, { confidence, positions }] of mentions) {
    const terms = contentWords(family).map(stem)
    const span = positions.flatMap((at) => queryTerms[at] ?? [])
    if (span.some((queryTerm) => terms.includes(queryTerm.term))) continue
    const [rarest] = terms.sort((a, b) => index.idf(b) - index.idf(a))
    if (rarest) addPhraseExpansion(span, rarest, confidence)
  }
}

/** Within an idiom, a word's own meaning counts for little. */
function weakenLiteralMeaning(span: readonly QueryTerm[]): void {
  for (const { term, expansions } of span) if (expansions.has(term)) expansions.set(term, EXPANSION.literal)
}

/** An expansion of a phrase is shared among its content words. */
function addPhraseExpansion(span: readonly QueryTerm[], term: string, strength: number): void {
  const content = span.filter(({ word }) => !isStopWord(word.text))
  const targets = content.length > 0 ? content : span.slice(0, 1)
  for (const queryTerm of targets) addExpansion(queryTerm, term, strength / Math.sqrt(targets.length))
}

function addExpansion(queryTerm: QueryTerm, term: string, strength: number): void {
  if (strength > (queryTerm.expansions.get(term) ?? 0)) queryTerm.expansions.set(term, strength)
}

/** One entry for each term, with only the expansions that some tool has. */
function mergeDuplicates(queryTerms: readonly QueryTerm[], index: TermIndex): QueryTerm[] {
  const byTerm = new Map<string, QueryTerm>()
  for (const queryTerm of queryTerms) {
    if (queryTerm.expansions.size === 0) continue
    const first = byTerm.get(queryTerm.term)
    if (first) first.weight = Math.min(Math.max(first.weight, queryTerm.weight) + WORD.repeat, WORD.maxWeight)
    else byTerm.set(queryTerm.term, queryTerm)
    for (const [term, strength] of queryTerm.expansions) {
      if (index.postings(term)) addExpansion(first ?? queryTerm, term, strength)
      else queryTerm.expansions.delete(term)
    }
  }
  return [...byTerm.values()]
}
