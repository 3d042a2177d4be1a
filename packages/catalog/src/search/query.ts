import { MAX_PHRASE_WORDS, synonymsOf } from '../analysis/vocabulary.ts'
import { isStopWord, isWeakWord, stem } from '../analysis/words.ts'
import { termsOfAction } from './actions.ts'
import { isPlatformName, type Mention, mentionsIn } from './mentions.ts'
import { type QueryAction, queryAction } from './query-action.ts'
import { isProse, queryWords } from './query-words.ts'
import type { TermIndex, ToolFilter } from './term-index.ts'
import type { Topic } from './topics.ts'
import { type CorrectedWord, correctTypos } from './typos.ts'
import { EXPANSION, PROSE, WORD } from './weights.ts'

/** One word of a query and the terms that it expands to. A tool scores for its best expansion, never for several. */
export interface QueryTerm {
  word: CorrectedWord
  term: string
  weight: number
  /** From a term to how well it stands for the word. The word's own term is among them. */
  expansions: Map<string, number>
  /** The expansions that only look like the word, and may mean something else. */
  lookAlikes: Set<string>
  /** How surely the word names a platform, from 0 to 1. */
  platformConfidence: number
}

export interface ParsedQuery {
  text: string
  /** Every word in order, stop words too. */
  words: QueryTerm[]
  /** One for each term that counts. */
  queryTerms: QueryTerm[]
  action: QueryAction
  /** What the action is done to: "comment" in "add an issue comment on github". */
  object: QueryTerm | undefined
  mentions: Map<Topic, Mention>
}

/** Above this confidence, a word that names a platform is not also read as a verb or its object. */
const PLATFORM_CONFIDENCE_THRESHOLD = 0.3
const STARTS_ASIDE = /^(?:so|because|since|but|before|don|doesn|not|no|without|if|except)$/

/** Parses a query against the words of the tools in scope. */
export function parseQuery(text: string, index: TermIndex, inScope: ToolFilter): ParsedQuery {
  const known = new Map<string, boolean>()
  const isKnown = (word: string): boolean => {
    const answer =
      known.get(word) ?? (index.knows(stem(word), inScope) || isPlatformName(word, index, inScope))
    known.set(word, answer)
    return answer
  }
  const words = correctTypos(queryWords(text, isKnown), index.lexicon, isKnown)
  const prose = isProse(words)
  const mentions = mentionsIn(words, prose, index, inScope)
  const platformConfidence = words.map(() => 0)
  for (const { confidence, positions } of [...mentions.values()].flatMap(({ namings }) => namings)) {
    for (const at of positions) platformConfidence[at] = Math.max(platformConfidence[at] ?? 0, confidence)
  }
  const action = queryAction(words, (at) => (platformConfidence[at] ?? 0) > PLATFORM_CONFIDENCE_THRESHOLD)

  const queryTerms = words.map((word, at) => toQueryTerm(word, platformConfidence[at] ?? 0, index))
  if (prose) weakenContext(queryTerms)
  addSynonyms(queryTerms)
  addCompounds(queryTerms)
  addAction(queryTerms, action)
  const object = queryTerms[action.objectPosition]
  return { text, words: queryTerms, queryTerms: mergeDuplicates(queryTerms, index), action, object, mentions }
}

function toQueryTerm(word: CorrectedWord, platformConfidence: number, index: TermIndex): QueryTerm {
  const term = stem(word.text)
  const expansions = new Map<string, number>()
  const lookAlikes = new Set(isStopWord(word.text) ? [] : index.lexicon.sameRootTerms(word.text))
  if (!isStopWord(word.text)) expansions.set(term, word.confidence)
  for (const other of lookAlikes) expansions.set(other, EXPANSION.sameRoot * word.confidence)
  const valueFactor = word.isValue || /^\d/.test(word.text) ? WORD.value : 1
  const weakWordFactor = isWeakWord(word.text) ? WORD.weak : 1
  const platformFactor = 1 - (1 - WORD.platform) * platformConfidence
  return {
    word,
    term,
    weight: valueFactor * weakWordFactor * platformFactor,
    expansions,
    lookAlikes,
    platformConfidence,
  }
}

/** A person's sentences also say why, and name things. Neither tells which tool it is. */
function weakenContext(queryTerms: readonly QueryTerm[]): void {
  let isAside = false
  for (const queryTerm of queryTerms) {
    const { text, startsClause, isCompound } = queryTerm.word
    isAside = STARTS_ASIDE.test(text) || (isAside && !startsClause)
    if (isAside) queryTerm.weight *= PROSE.aside
    if (isCompound) queryTerm.weight *= PROSE.compound
  }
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

/** Within an idiom, a word's own meaning counts for little. */
function weakenLiteralMeaning(span: readonly QueryTerm[]): void {
  for (const { term, expansions } of span) if (expansions.has(term)) expansions.set(term, EXPANSION.literal)
}

/** An expansion of a phrase is shared among its content words. */
function addPhraseExpansion(span: readonly QueryTerm[], term: string, strength: number): void {
  const content = span.filter(({ word }) => !isStopWord(word.text))
  const targets = content.length > 0 ? content : span.slice(0, 1)
  for (const { lookAlikes } of targets) lookAlikes.delete(term)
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
      if (index.postings(term) || index.topics.withTerm(term).length > 0)
        addExpansion(first ?? queryTerm, term, strength)
      else queryTerm.expansions.delete(term)
    }
  }
  return [...byTerm.values()]
}
