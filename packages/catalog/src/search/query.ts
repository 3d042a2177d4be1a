import { termsOfAction } from './actions.ts'
import type { Mention, Platforms } from './platforms.ts'
import { type QueryAction, queryAction } from './query-action.ts'
import { queryWords } from './query-words.ts'
import { type RepairedWord, repairTypos } from './repair.ts'
import type { Scope, TermIndex } from './term-index.ts'
import { MAX_PHRASE_LENGTH, synonymsOf } from './vocabulary.ts'
import { READING, WORD } from './weights.ts'
import { contentWords, isStopWord, isWeakWord, stem } from './words.ts'

/** One thing that a query asks for. A tool scores for the best of its readings, never for several. */
export interface Concept {
  word: RepairedWord
  term: string
  weight: number
  /** From a term to how well it stands for the word. */
  readings: Map<string, number>
}

export interface Query {
  text: string
  concepts: Concept[]
  action: QueryAction
  /** What the action is done to: "comment" in "add an issue comment on github". */
  object: Concept | undefined
  /** By family. */
  mentions: Map<string, Mention>
}

/** Above this confidence, a word that names a platform is not also read as a verb or its object. */
const SURELY_PLATFORM = 0.3

/** Reads a query against the words of the tools in scope. */
export function readQuery(text: string, index: TermIndex, platforms: Platforms, inScope: Scope): Query {
  const known = new Map<string, boolean>()
  const isKnown = (word: string): boolean => {
    const answer = known.get(word) ?? (platforms.isName(word, inScope) || index.some(stem(word), inScope))
    known.set(word, answer)
    return answer
  }
  const words = repairTypos(queryWords(text, isKnown), index.lexicon, isKnown)
  const texts = words.map((word) => word.text)
  const mentions = platforms.mentionsIn(texts, inScope)
  const naming = words.map(() => 0)
  for (const { confidence, positions } of mentions.values()) {
    for (const at of positions) naming[at] = Math.max(naming[at] ?? 0, confidence)
  }
  const action = queryAction(texts, (at) => (naming[at] ?? 0) > SURELY_PLATFORM)

  const concepts = words.map((word, at) => conceptOf(word, naming[at] ?? 0, index))
  addSynonyms(concepts)
  addCompounds(concepts)
  addAction(concepts, action)
  addFamilies(concepts, mentions, index)
  const object = concepts[action.object]
  return { text, concepts: merged(concepts, index), action, object, mentions }
}

function conceptOf(word: RepairedWord, namesPlatform: number, index: TermIndex): Concept {
  const term = stem(word.text)
  const readings = new Map<string, number>()
  if (!isStopWord(word.text)) {
    readings.set(term, word.trust)
    for (const other of index.lexicon.sameRoot(word.text)) readings.set(other, READING.sameRoot * word.trust)
  }
  const weight =
    (word.isValue ? WORD.value : 1) *
    (isWeakWord(word.text) ? WORD.weak : 1) *
    (1 - (1 - WORD.platform) * namesPlatform)
  return { word, term, weight, readings }
}

function addSynonyms(concepts: readonly Concept[]): void {
  for (let start = 0; start < concepts.length; start++) {
    for (let end = start + 1; end <= Math.min(start + MAX_PHRASE_LENGTH, concepts.length); end++) {
      const span = concepts.slice(start, end)
      const trust = Math.min(...span.map(({ word }) => word.trust))
      const synonyms = synonymsOf(span.map((concept) => concept.term).join(' '))
      if (synonyms.length > 0 && span.some(({ word }) => isStopWord(word.text))) markIdiom(span)
      for (const { term, kind } of synonyms) {
        const strength = READING[kind] * trust
        if (term.includes(' ')) addSharedReading(span, term, strength * READING.phrase)
        addSharedReading(span, term.replace(' ', ''), strength)
      }
    }
  }
}

/** "web hook" may be "webhook". */
function addCompounds(concepts: readonly Concept[]): void {
  for (const [at, second] of concepts.entries()) {
    const first = concepts[at - 1]
    if (!first || isStopWord(first.word.text) || second.word.text.length < 2) continue
    addSharedReading([first, second], stem(first.word.text + second.word.text), READING.compound)
  }
}

function addAction(concepts: readonly Concept[], action: QueryAction): void {
  const verb = concepts[action.verb]
  if (!verb) return
  if (action.phrasal) markIdiom(concepts.slice(action.verb, action.verb + 2))
  for (const term of termsOfAction(action.action)) addReading(verb, term, READING.sameAction)
  if (action.plain) verb.weight *= WORD.plainVerb
}

/** An alias or a title reads as the most telling word of its family's name, which all of that family's tools have. */
function addFamilies(concepts: readonly Concept[], mentions: Map<string, Mention>, index: TermIndex): void {
  for (const [family, { confidence, positions }] of mentions) {
    const terms = contentWords(family).map(stem)
    const span = positions.flatMap((at) => concepts[at] ?? [])
    if (span.some((concept) => terms.includes(concept.term))) continue
    const [rarest] = terms.sort((a, b) => index.rarity(b) - index.rarity(a))
    if (rarest) addSharedReading(span, rarest, confidence)
  }
}

function markIdiom(span: readonly Concept[]): void {
  for (const { term, readings } of span) if (readings.has(term)) readings.set(term, READING.literal)
}

/** A reading of a phrase counts for each of its words that matter. */
function addSharedReading(span: readonly Concept[], term: string, strength: number): void {
  const content = span.filter(({ word }) => !isStopWord(word.text))
  const bearers = content.length > 0 ? content : span.slice(0, 1)
  for (const concept of bearers) addReading(concept, term, strength / Math.sqrt(bearers.length))
}

function addReading(concept: Concept, term: string, strength: number): void {
  if (strength > (concept.readings.get(term) ?? 0)) concept.readings.set(term, strength)
}

/** One concept for each term, with only the readings that some tool has. */
function merged(concepts: readonly Concept[], index: TermIndex): Concept[] {
  const byTerm = new Map<string, Concept>()
  for (const concept of concepts) {
    if (concept.readings.size === 0) continue
    const first = byTerm.get(concept.term)
    if (first) first.weight = Math.min(Math.max(first.weight, concept.weight) + WORD.repeat, WORD.most)
    else byTerm.set(concept.term, concept)
    for (const [term, strength] of concept.readings) {
      if (index.postings(term)) addReading(first ?? concept, term, strength)
      else concept.readings.delete(term)
    }
  }
  return [...byTerm.values()]
}
