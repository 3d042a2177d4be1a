/** Finds a verb of change in a few words, and tells it from a noun that is spelled the same. */

import {
  COMMON_OBJECTS,
  FACTS,
  LIKELY_VERBS,
  PLAIN_VERBS,
  PREPOSITIONS,
  QUALIFIERS,
  READING_VERBS,
  READING_VERBS_OR_NOUNS,
  RECORDS,
  SELDOM_VERBS,
  TAKE_ANY_OBJECT,
  VERBS_OR_NOUNS,
} from './change-words.ts'
import { PARAMETER, type Words } from './operation-words.ts'

/** A verb in the middle may be a part of a name, as in `passwordResetTokens`, so it is only a likely one. */
export function plainVerbAtEdge(words: Words): string | undefined {
  const verb = plainVerbIn(words)
  return verb === words[0] || verb === words.at(-1) ? verb : undefined
}

/** The first plain verb that gives an order: not as in `getDeleteJob`, `canDelete` or `cancelReasons`. */
export function plainVerbIn(words: Words): string | undefined {
  return words.find(
    (word, at) => PLAIN_VERBS.has(word) && mayGiveOrder(words, at) && !isAboutChange(words, at),
  )
}

/** A word that is often a noun counts only at the start or the end. */
export function likelyVerbIn(words: Words): string | undefined {
  const at = words.findIndex((word, index) => LIKELY_VERBS.has(word) && mayGiveOrder(words, index))
  return (
    plainVerbIn(words) ??
    verbBeforeObject(words) ??
    verbBeforeObject(words.slice(Math.max(at, 0))) ??
    verbAfterObject(words)
  )
}

/** "stop server", "place order" and "update by id", but not "stop times" or "place names". */
export function verbBeforeObject([verb = '', ...object]: Words): string | undefined {
  const [next = ''] = object
  if (isAboutChange([verb, ...object]) || asksQuestion(verb, object)) return undefined
  if (LIKELY_VERBS.has(verb)) return PREPOSITIONS.has(next) && next !== 'by' ? undefined : verb
  if (VERBS_OR_NOUNS.has(verb)) return next && !PREPOSITIONS.has(next) ? verb : undefined
  return SELDOM_VERBS.has(verb) && COMMON_OBJECTS.has(object.at(-1) ?? '') && object.length < 3
    ? verb
    : undefined
}

/** "users update", "server stop" and "{id} start", but not "bus stop". */
export function verbAfterObject(words: Words): string | undefined {
  const [verb = '', object = ''] = words.toReversed()
  if (!mayGiveOrder(words, words.length - 1)) return undefined
  const isClearObject = object === PARAMETER || COMMON_OBJECTS.has(object.replace(/(?<!fund)s$/, ''))
  return LIKELY_VERBS.has(verb) || (VERBS_OR_NOUNS.has(verb) && isClearObject) ? verb : undefined
}

/** Judges by the words before it. "find and delete" has two verbs. */
function mayGiveOrder(words: Words, at: number): boolean {
  const previous = words[at - 1] ?? ''
  if (previous === 'and' || previous === 'or') return true
  return !QUALIFIERS.has(previous) && !words.slice(0, at).some(isOnlyReadingVerb)
}

/** Judges by the words after it. "Cancel reasons" are read, but "delete history" is an order. */
export function isAboutChange(words: Words, at = 0): boolean {
  const [verb = '', ...object] = words.slice(at, at + 4)
  if (object.includes('preview')) return true
  if (verb === 'update' || verb === 'change')
    return ['check', 'feed', 'history', 'latest', 'log'].includes(object[0] ?? '')
  if (at === 0 && TAKE_ANY_OBJECT.has(verb)) return false
  return object.some((word) => FACTS.has(word) || (VERBS_OR_NOUNS.has(verb) && RECORDS.has(word)))
}

/** "Run a search" and "Confirm that" change nothing. */
export function asksQuestion(verb: string, object: Words): boolean {
  if (verb === 'confirm') return ['that', 'if', 'whether'].includes(object[0] ?? '')
  const end = object.findIndex((word) => PREPOSITIONS.has(word))
  const directObject = end < 0 ? object : object.slice(0, end)
  const mentions = (...nouns: Words): boolean => directObject.some((word) => nouns.includes(word))
  if (verb === 'run' || verb === 'execute') return mentions('search', 'query', 'queries', 'report')
  return (verb === 'start' || verb === 'submit') && mentions('search', 'query')
}

/** Summaries say "Create", "Creates", "Publishes" or "Modifies". */
export function baseForms(word = ''): Words {
  return [word, word.replace(/s$/, ''), word.replace(/es$/, ''), word.replace(/ies$/, 'y')]
}

export function withBaseVerb([first = '', ...rest]: Words): Words {
  return [baseForms(first).find(isChangingVerb) ?? first, ...rest]
}

export function isChangingVerb(word: string): boolean {
  return [PLAIN_VERBS, LIKELY_VERBS, VERBS_OR_NOUNS, SELDOM_VERBS].some((verbs) => verbs.has(word))
}

export function isReadingVerb(word = ''): boolean {
  return baseForms(word).some((form) => READING_VERBS.has(form))
}

/** Generators put the method into an id, so `get` there says little. */
export function isClearReadingVerb(word = ''): boolean {
  return word !== 'get' && READING_VERBS.has(word)
}

/** `fetch`, but not `search`, which is also a thing. */
export function isOnlyReadingVerb(word: string): boolean {
  return READING_VERBS.has(word) && !READING_VERBS_OR_NOUNS.has(word)
}
