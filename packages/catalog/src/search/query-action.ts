import { type Action, VERBS, type Verb } from './vocabulary.ts'
import { isPlural, isStopWord } from './words.ts'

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
const BEFORE_NOUN = /^(?:a|an|the|my|our|this|that|these|those|of|for|in|on|from|all|any|his|her|their)$/
const AFTER_VERB = /^(?:a|an|the|my)$/

/** What a query asks to be done, and to what. Words that name a platform are passed over. */
export function queryAction(words: readonly string[], namesPlatform: PositionTest): QueryAction {
  const isContentWord: PositionTest = (at) =>
    at < words.length && !isStopWord(words[at] ?? '') && !namesPlatform(at)
  const firstContentWord = words.findIndex((_, at) => isContentWord(at))
  const isQuestion = asksQuestion(words.slice(0, Math.max(firstContentWord, 0)))
  const verb = isQuestion ? undefined : findVerb(words, firstContentWord)

  // The object is the first run of content words after the verb.
  const objectStart = words.findIndex((_, at) => at >= (verb?.end ?? 0) && isContentWord(at))
  let objectPosition = objectStart
  while (objectPosition >= 0 && isContentWord(objectPosition + 1)) objectPosition++

  if (!verb) {
    const hasPlural = words.some((word, at) => isContentWord(at) && isPlural(word))
    return {
      action: hasPlural ? 'list' : 'get',
      verbPosition: -1,
      objectPosition,
      isGeneric: false,
      isPhrasal: false,
      isGuessed: !isQuestion,
    }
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

/** "Which branches ..." asks for facts. "How do I ..." asks for the tool that does what follows. */
function asksQuestion(leadingWords: readonly string[]): boolean {
  const asksHowTo =
    leadingWords.includes('how') && (leadingWords.includes('i') || leadingWords.includes('to'))
  return !asksHowTo && leadingWords.slice(0, 2).some((word) => QUESTION.test(word))
}

function findVerb(words: readonly string[], firstContentWord: number): VerbMatch | undefined {
  for (let at = Math.max(firstContentWord, 0); at < words.length; at++) {
    const before = words[at - 1] ?? ''
    const word = words[at] ?? ''
    const after = words[at + 1] ?? ''
    const phrasal = VERBS.get(`${word} ${after}`)
    const verb = phrasal ?? VERBS.get(word)
    if (!verb || BEFORE_NOUN.test(before)) continue
    const match = { ...verb, start: at, end: at + (phrasal ? 2 : 1) }
    if (verb.isGeneric) return match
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
