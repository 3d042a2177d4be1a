import { type Action, VERBS, type Verb } from '../analysis/vocabulary.ts'
import { isPlural, isStopWord } from '../analysis/words.ts'
import type { QueryWord } from './query-words.ts'

export interface QueryAction {
  action: Action
  /** The positions of the verb and of its object's last word among the query's words, or -1. */
  verbPosition: number
  objectPosition: number
  isGeneric: boolean
  /** The verb has two words. */
  isPhrasal: boolean
  /** The query has no verb and is no question. */
  isGuessed: boolean
}

/** A verb and the positions of its words. `end` is exclusive. */
interface VerbMatch extends Verb {
  start: number
  end: number
}

type PositionTest = (position: number) => boolean

const QUESTION = /^(?:what|which|who|whose|when|where|how|is|are|does|did|has|have|was)$/
const SUBJECT = /^(?:i|we|you|they)$/
const BEFORE_NOUN = /^(?:a|an|the|my|our|this|that|these|those|of|for|in|on|from|all|any|his|her|their)$/
const BEFORE_COMMAND = /^(?:so|and|then|now|just|please|can|could|would|you|i|we|want|need|to|let)$/
const MOVABLE_PARTICLE = /^(?:up|down|out|off|away)$/
const MAX_WORDS_WITHIN_VERB = 3
const AFTER_VERB = /^(?:a|an|the|my)$/

const NO_VERB = { verbPosition: -1, isGeneric: false, isPhrasal: false }

/** What a query asks to be done, and to what. Words that name a platform are passed over. */
export function queryAction(queryWords: readonly QueryWord[], namesPlatform: PositionTest): QueryAction {
  const words = queryWords.map(({ text }) => text)
  const start = requestStart(queryWords)
  const isContentWord: PositionTest = (at) =>
    at >= start && at < words.length && !isStopWord(words[at] ?? '') && !namesPlatform(at)
  const firstContentWord = words.findIndex((_, at) => isContentWord(at))
  const countPosition = words[firstContentWord] === 'count' ? firstContentWord : howManyPosition(words, start)
  // What is asked for is the count, and not the things.
  if (countPosition >= 0)
    return { ...NO_VERB, action: 'get', objectPosition: countPosition, isGuessed: false }
  const isQuestion = asksQuestion(words.slice(start, Math.max(firstContentWord, 0)))
  const verb = isQuestion ? undefined : findVerb(words, start, firstContentWord)

  // The object is the first run of content words after the verb.
  const objectStart = words.findIndex((_, at) => at >= (verb?.end ?? 0) && isContentWord(at))
  let objectPosition = objectStart
  while (objectPosition >= 0 && isContentWord(objectPosition + 1)) objectPosition++

  if (!verb) {
    const hasPlural = words.some((word, at) => isContentWord(at) && isPlural(word))
    return { ...NO_VERB, action: hasPlural ? 'list' : 'get', objectPosition, isGuessed: !isQuestion }
  }
  // "Get the comments of a post" lists, and "get a post with comments" does not.
  const getsMany = verb.action === 'get' && words.slice(objectStart, objectPosition + 1).some(meansMany)
  return {
    action: getsMany ? 'list' : verb.action,
    verbPosition: verb.start,
    objectPosition,
    isGeneric: verb.isGeneric,
    isPhrasal: verb.end > verb.start + 1,
    isGuessed: false,
  }
}

/** People often say why before they say what. The request is the first clause that is a question or a command. */
function requestStart(queryWords: readonly QueryWord[]): number {
  const words = queryWords.map(({ text }) => text)
  const startsRequest = ({ startsClause, isValue }: QueryWord, start: number): boolean => {
    if (!startsClause || isValue) return false
    let at = start
    while (BEFORE_COMMAND.test(words[at] ?? '')) at++
    return startsQuestion(words, at) || verbAt(words, at) !== undefined
  }
  return Math.max(queryWords.findIndex(startsRequest), 0)
}

function howManyPosition(words: readonly string[], start: number): number {
  return words[start] === 'how' && words[start + 1] === 'many' ? start + 1 : -1
}

/** A verb of two words may have its object between them: "turn it off". */
function verbAt(words: readonly string[], at: number): VerbMatch | undefined {
  const [word = '', ...following] = words.slice(at, at + 2 + MAX_WORDS_WITHIN_VERB)
  for (const [gap, particle] of following.entries()) {
    const phrasal = VERBS.get(`${word} ${particle}`)
    if (phrasal && (gap === 0 || MOVABLE_PARTICLE.test(particle)))
      return { ...phrasal, start: at, end: at + (gap === 0 ? 2 : 1) }
  }
  const verb = VERBS.get(word)
  return verb && { ...verb, start: at, end: at + 1 }
}

/** "Which branches ..." asks for facts. "How do I ..." asks for the tool that does what follows. */
function asksQuestion(leadingWords: readonly string[]): boolean {
  const asksHowTo =
    leadingWords.includes('how') && (leadingWords.includes('i') || leadingWords.includes('to'))
  return !asksHowTo && (startsQuestion(leadingWords, 0) || startsQuestion(leadingWords, 1))
}

/** "Do we have ..." asks, and "do a search" does not. */
function startsQuestion(words: readonly string[], at: number): boolean {
  return QUESTION.test(words[at] ?? '') || (words[at] === 'do' && SUBJECT.test(words[at + 1] ?? ''))
}

function findVerb(words: readonly string[], start: number, firstContentWord: number): VerbMatch | undefined {
  for (let at = Math.max(firstContentWord, start); at < words.length; at++) {
    const before = words[at - 1] ?? ''
    const after = words[at + 1] ?? ''
    const match = verbAt(words, at)
    if (!match || (at > start && BEFORE_NOUN.test(before))) continue
    if (match.isGeneric) return match
    // Most other verbs are also nouns, so they must stand where a verb would, and not as "file" in "file search".
    const isInVerbPosition = at === firstContentWord || before === 'to' || AFTER_VERB.test(after)
    const precedesFinalVerb = at + 2 === words.length && VERBS.get(after)?.isGeneric
    if (isInVerbPosition && !precedesFinalVerb) return match
  }
  return undefined
}

function meansMany(word: string): boolean {
  return word === 'all' || word === 'every' || (isPlural(word) && word !== 'details')
}
