/** Finds a verb of change in a few words, and tells it from a noun that is spelled the same. */

import {
  COMMON_OBJECTS,
  DETERMINERS,
  FACTS,
  HAVE_STOP_OR_START,
  JOBS,
  KINDS_OF_JOB,
  LIKELY_VERBS,
  OBJECTS_BY_VERB,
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
  const startsClause = verb && isConjunction(words[words.indexOf(verb) - 1])
  return verb === words[0] || verb === words.at(-1) || startsClause ? verb : undefined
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
  if (isItsObject(verb, directObject(object).at(-1))) return verb
  if (isAboutChange([verb, ...object]) || asksQuestion(verb, object)) return undefined
  if (LIKELY_VERBS.has(verb)) return PREPOSITIONS.has(next) && next !== 'by' ? undefined : verb
  if (VERBS_OR_NOUNS.has(verb)) return next && (!PREPOSITIONS.has(next) || next === 'with') ? verb : undefined
  return SELDOM_VERBS.has(verb) && COMMON_OBJECTS.has(object.at(-1) ?? '') && object.length < 3
    ? verb
    : undefined
}

/** "users update", "account lock", "order place" and "{id} start", but not "screen lock". */
export function verbAfterObject(words: Words): string | undefined {
  const [verb = '', object = ''] = words.toReversed()
  if (!mayGiveOrder(words, words.length - 1)) return undefined
  if (LIKELY_VERBS.has(verb) || isItsObject(verb, object)) return verb
  const isClearObject =
    object === PARAMETER || COMMON_OBJECTS.has(object) || COMMON_OBJECTS.has(singular(object))
  const takesAnyObject =
    (verb === 'start' || verb === 'stop') && object !== '' && !HAVE_STOP_OR_START.has(object)
  return takesAnyObject || (VERBS_OR_NOUNS.has(verb) && isClearObject) ? verb : undefined
}

/** "generate" and "key", or "format" and "disks". */
export function isItsObject(verb: string, noun = ''): boolean {
  return OBJECTS_BY_VERB.get(verb)?.has(singular(noun)) ?? false
}

/** Judges by the words before it. "find and delete" has two verbs. */
function mayGiveOrder(words: Words, at: number): boolean {
  const previous = words[at - 1] ?? ''
  if (isConjunction(previous)) return true
  if (QUALIFIERS.has(previous) || previous === 'preview') return false
  return !words.slice(0, at).some((word) => READING_VERBS.has(word))
}

/**
 * Judges by the direct object. "Cancel reasons" are read, but "cancel with reason" and "delete history" are orders.
 * The more often the verb is a noun, the more objects show that it is one here.
 */
export function isAboutChange(words: Words, at = 0): boolean {
  const [verb = '', ...rest] = words.slice(at)
  const object = directObject(rest).slice(0, 3)
  const [next = ''] = object
  if (verb === 'update' || verb === 'change')
    return ['check', 'feed', 'history', 'latest', 'log', 'preview'].includes(next)
  if (TAKE_ANY_OBJECT.has(verb)) return false
  if (PLAIN_VERBS.has(verb) || LIKELY_VERBS.has(verb))
    return FACTS.has(object.join()) || object.at(-1) === 'preview'
  if (KINDS_OF_JOB.has(verb) && JOBS.has(next)) return true
  return object.some((word) => FACTS.has(word) || RECORDS.has(word))
}

/** "Run a search" and "Confirm that" change nothing. */
export function asksQuestion(verb: string, object: Words): boolean {
  if (verb === 'confirm') return ['that', 'if', 'whether'].includes(object[0] ?? '')
  const mentions = (...nouns: Words): boolean => directObject(object).some((word) => nouns.includes(word))
  if (verb === 'run' || verb === 'execute') return mentions('search', 'query', 'queries', 'report')
  return (verb === 'start' || verb === 'submit') && mentions('search', 'query')
}

/** The words up to the first preposition. */
function directObject(words: Words): Words {
  const end = words.findIndex((word) => PREPOSITIONS.has(word))
  return end < 0 ? words : words.slice(0, end)
}

/** Summaries say "Create", "Creates", "Publishes" or "Modifies". */
function baseForms(word: string): Words {
  if (!word.endsWith('s')) return [word]
  return [word, singular(word), word.replace(/es$/, ''), word.replace(/ies$/, 'y')]
}

/** "Deleting a user" starts with a verb too, unlike "Booking details". */
export function withBaseVerb([first = '', ...rest]: Words): Words {
  const stem = DETERMINERS.has(rest[0] ?? '') ? /^(.+)ing$/.exec(first)?.[1] : undefined
  const forms = stem ? [stem, `${stem}e`, stem.slice(0, -1)] : baseForms(first)
  return [forms.find((form) => isChangingVerb(form) || OBJECTS_BY_VERB.has(form)) ?? first, ...rest]
}

export function isChangingVerb(word: string): boolean {
  return [PLAIN_VERBS, LIKELY_VERBS, VERBS_OR_NOUNS, SELDOM_VERBS].some((verbs) => verbs.has(word))
}

/** In any form, and also if it may be a noun: "Gets", "list". */
export function isReadingVerb(word = ''): boolean {
  return baseForms(word).some((form) => READING_VERBS.has(form) || READING_VERBS_OR_NOUNS.has(form))
}

function isConjunction(word = ''): boolean {
  return word === 'and' || word === 'or'
}

function singular(word: string): string {
  return word.endsWith('s') ? word.slice(0, -1) : word
}
