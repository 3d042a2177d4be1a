/** What an HTTP operation is marked as. The method decides, except for a GET that plainly says that it writes. */

import type { Annotations } from '../model/edition.ts'
import { type Identity, snakeCase } from '../model/names.ts'
import { isSafeMethod } from '../model/operation.ts'
import {
  ADDING_VERBS,
  DETERMINERS,
  LIKELY_VERBS,
  PLAIN_VERBS,
  POSSIBLE_VERBS,
  PREPOSITIONS,
  READING_NOUNS,
  READING_VERBS,
  TAKE_ANY_OBJECT,
} from './change-words.ts'

interface DescribedOperation extends Identity {
  summary: string
}

/** How some APIs name the operation in the path: `/#Action=DeleteQueue`, `/rest?method=photos.delete`. */
const ACTION_IN_PATH = /[?#&](?:action|method|operation|op|cmd|command|do)=([\w.-]+)/i
/** What generators add to an id: `GET_DeleteQueue`, `deleteUsingGET_2`. */
const METHOD_IN_ID = /^GET_(?=[A-Z][a-z])|_?[uU]sing_?(?:GET|get)[_\d]*$/g
/** What may stand before a summary's verb: "This endpoint allows you to", "Permanently". Words are joined by `_`. */
const BEFORE_VERB = new RegExp(
  [
    '^(?:deprecated_)?',
    '(?:(?:use_|call_)?(?:this|the)_(?:api_)?(?:endpoint|method|operation|call|api|action|request|route|service)_)?',
    '(?:(?:allows|enables|lets)_(?:you|(?:[a-z]+_){1,3}?to)_)?',
    '(?:is_|can_be_)?(?:used_|use_)?(?:to_|will_)?',
    '(?:(?:permanently|immediately|manually|force|bulk|batch|soft|hard)_)?',
  ].join(''),
)
const TWO_WORD_VERB =
  /(?<![a-z])(?:(log|sign|shut|power|turn|opt)s?_(?=(?:in|out|up|down|on|off)(?![a-z]))|(de|un)_)/g

export function httpAnnotations(operation: DescribedOperation): Annotations {
  const { method } = operation
  const verb = method === 'GET' ? changingVerb(operation) : undefined
  if (verb) {
    const destructiveHint = !ADDING_VERBS.has(verb)
    return { readOnlyHint: false, destructiveHint, idempotentHint: false, openWorldHint: true }
  }
  const isSafe = isSafeMethod(method)
  return {
    readOnlyHint: isSafe,
    destructiveHint: !isSafe && method !== 'POST',
    idempotentHint: method !== 'POST' && method !== 'PATCH',
    openWorldHint: true,
  }
}

/** The verb by which an operation says that it changes something. The clearest signs are tried first. */
function changingVerb({ original, method, path, summary }: DescribedOperation): string | undefined {
  const action = ACTION_IN_PATH.exec(path)?.[1] ?? ''
  const id = original.replace(METHOD_IN_ID, '')
  // An operation with no prose has its method and path as its summary.
  const sentence = wordsOf(summary.startsWith(`${method} /`) ? '' : summary)
  const clearVerb = verbOfAction(action) ?? verbOfSentence(sentence) ?? leadingPlainVerb(id)
  if (clearVerb) return clearVerb

  const idWords = wordsOf(id)
  // Generators start an id with the method, so "get" there does not speak against a plain verb.
  if (isReadingVerb(sentence[0]) || idWords.some((word) => word !== 'get' && READING_VERBS.has(word)))
    return undefined
  const lastPart = lastFixedPart(path)
  const plainVerb = leadingPlainVerb(lastPart)
  if (plainVerb || idWords.includes('get')) return plainVerb

  return (
    verbInId(id) ??
    verbBeforeObject(idWords) ??
    verbBeforeObject([asChangingVerb(sentence[0]) ?? '', ...sentence.slice(1)]) ??
    verbBeforeObject(wordsOf(lastPart)) ??
    verbAfterParameter(path)
  )
}

/** An action's name starts with its verb, so there even "Tag" and "Release" are verbs. */
function verbOfAction(action: string): string | undefined {
  const [first = ''] = wordsOf(action.split('.').at(-1) ?? '')
  return isChangingVerb(first) ? first : undefined
}

/** "Deletes users" and "Stop a server", but not "Stops near a place" or "Run a search". */
function verbOfSentence([first = '', ...rest]: string[]): string | undefined {
  const verb = asChangingVerb(first)
  if (!verb) return undefined
  const [second = '', third = ''] = rest
  if (!DETERMINERS.has(second))
    return PLAIN_VERBS.has(verb) && !isAboutChange(verb, second) ? verb : undefined
  const onlyComputes =
    ['create', 'run', 'execute', 'submit'].includes(verb) && /^(?:list|search)$/.test(third)
  return onlyComputes ? undefined : verb
}

/** `deleteUser`, but not `DeleteJobs_Get` or `cancelReasons`. */
function leadingPlainVerb(name: string): string | undefined {
  const [first = '', ...rest] = wordsOf(name)
  const last = rest.at(-1) ?? ''
  const isAboutTheChange = last === 'get' || isAboutChange(first, last)
  return PLAIN_VERBS.has(first) && !isAboutTheChange ? first : undefined
}

/** An id may name its subject first: `auth_revoke`, `Servers_Restart`, `users.setPhoto`, `userDelete`. */
function verbInId(id: string): string | undefined {
  const words = wordsOf(id)
  const last = words.at(-1) ?? ''
  if (PLAIN_VERBS.has(last)) return last
  const lastPart = id.split(/[./_:]/).at(-1) ?? ''
  return leadingPlainVerb(lastPart) ?? verbBeforeObject(wordsOf(lastPart))
}

/** "stop server" and "update user", but not "stop times" or "update by id". */
function verbBeforeObject([first = '', ...object]: string[]): string | undefined {
  if (!LIKELY_VERBS.has(first) || object.length === 0 || PREPOSITIONS.has(object[0] ?? '')) return undefined
  return object.slice(0, 3).some((word) => isAboutChange(first, word)) ? undefined : first
}

/** `/servers/{id}/start` and `/servers/{id}:start`. */
function verbAfterParameter(path: string): string | undefined {
  const verb = /\}[/:]([a-z]+)\/?$/i.exec(path)?.[1]?.toLowerCase() ?? ''
  return LIKELY_VERBS.has(verb) ? verb : undefined
}

/** `revoke` for `/auth.revoke`, and `delete` for `/users/delete/{id}` or `/users/delete.php`. */
function lastFixedPart(pathKey: string): string {
  const [path = ''] = pathKey.split(/[?#]/)
  const fixed = path.replace(/\{[^{}]*\}|\.(?:json|xml|php|aspx?|cgi|do|html?|view)\b/g, '')
  return fixed.split(/[/.:]/).findLast(Boolean) ?? ''
}

/** "Cancel reasons" are read, but "delete history" and "create list" are orders. */
function isAboutChange(verb: string, noun: string): boolean {
  if (noun === 'preview') return true
  if (verb === 'update') return ['history', 'feed', 'log'].includes(noun)
  return READING_NOUNS.has(noun) && !TAKE_ANY_OBJECT.has(verb)
}

function wordsOf(text: string): string[] {
  return snakeCase(text).replace(BEFORE_VERB, '').replace(TWO_WORD_VERB, '$1$2').split('_').filter(Boolean)
}

/** Summaries say "Create", "Creates", "Publishes" or "Modifies". */
function baseForms(word: string): string[] {
  return [word, word.replace(/s$/, ''), word.replace(/es$/, ''), word.replace(/ies$/, 'y')]
}

function isChangingVerb(word: string): boolean {
  return PLAIN_VERBS.has(word) || LIKELY_VERBS.has(word) || POSSIBLE_VERBS.has(word)
}

function asChangingVerb(word = ''): string | undefined {
  return baseForms(word).find(isChangingVerb)
}

function isReadingVerb(word = ''): boolean {
  return baseForms(word).some((form) => READING_VERBS.has(form))
}
