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

/** Amazon's documents name the operation in the path, always with its verb first. */
const AMAZON_ACTION = /#Action=([A-Z]\w+)/
/** Other APIs do so in a query: `/rest?method=photos.delete`. */
const ACTION_IN_QUERY = /[?#&](?:action|method|operation|op|cmd|command|do)=(?:[\w-]+\.)*([\w-]+)/i
/** `DeleteJobs_Get` and `BulkSend_ListBatches` name their subject first. */
const SUBJECT_THEN_READ = /^[A-Z][A-Za-z\d]*_(?:Get|List)(?![a-z])/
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
  const id = original.replace(METHOD_IN_ID, '')
  const idWords = wordsOf(id)
  // An operation with no prose has its method and path as its summary.
  const sentence = wordsOf(summary.startsWith(`${method} /`) ? '' : summary)
  const clearVerb =
    verbOfAction(path, sentence) ??
    unlessIdReads(verbOfSentence(sentence), id) ??
    (SUBJECT_THEN_READ.test(id) ? undefined : leadingPlainVerb(id))
  if (clearVerb) return clearVerb

  if (isReadingVerb(sentence[0]) || SUBJECT_THEN_READ.test(id) || idWords.some(isClearReadingVerb))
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

function verbOfAction(path: string, sentence: string[]): string | undefined {
  const [amazonVerb] = wordsOf(AMAZON_ACTION.exec(path)?.[1] ?? '')
  if (amazonVerb) {
    const reads = isReadingVerb(amazonVerb) || (isReadingVerb(sentence[0]) && !isChangingVerb(amazonVerb))
    return reads ? undefined : amazonVerb
  }
  const [verb = ''] = wordsOf(ACTION_IN_QUERY.exec(path)?.[1] ?? '')
  return PLAIN_VERBS.has(verb) || LIKELY_VERBS.has(verb) ? verb : undefined
}

/** Some documents give all the methods of a path one summary. Then `listCompanies` outweighs "Create companies". */
function unlessIdReads(summaryVerb: string | undefined, id: string): string | undefined {
  const words = wordsOf(id)
  if (!summaryVerb || words.includes(summaryVerb) || PLAIN_VERBS.has(words[0] ?? '')) return summaryVerb
  const verbs = [words[0] ?? '', wordsOf(lastPartOfId(id))[0] ?? '']
  const isUnsure = POSSIBLE_VERBS.has(summaryVerb)
  return verbs.some(isUnsure ? isReadingVerb : isClearReadingVerb) ? undefined : summaryVerb
}

/** "Deletes users" and "Stop a server", but not "Stops near a place" or "Run a search". */
function verbOfSentence([first = '', ...rest]: string[]): string | undefined {
  const verb = asChangingVerb(first)
  if (!verb) return undefined
  const [second = ''] = rest
  if (!DETERMINERS.has(second))
    return PLAIN_VERBS.has(verb) && !isAboutChange(verb, second) ? verb : undefined
  const startsSearch =
    ['run', 'execute', 'start', 'submit'].includes(verb) &&
    rest.slice(1, 3).some((word) => word === 'search' || word === 'query')
  return startsSearch ? undefined : verb
}

/** `deleteUser`, but not `cancelReasons`. */
function leadingPlainVerb(name: string): string | undefined {
  const [first = '', ...rest] = wordsOf(name)
  return PLAIN_VERBS.has(first) && !isAboutChange(first, rest.at(-1) ?? '') ? first : undefined
}

/** An id may name its subject first: `auth_revoke`, `Servers_Restart`, `users.setPhoto`, `userDelete`. */
function verbInId(id: string): string | undefined {
  const words = wordsOf(id)
  const last = words.at(-1) ?? ''
  if (PLAIN_VERBS.has(last)) return last
  const lastPart = lastPartOfId(id)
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

function lastPartOfId(id: string): string {
  return id.split(/[./_:]/).at(-1) ?? ''
}

/** `revoke` for `/auth.revoke`, and `delete` for `/users/delete/{id}` or `/users/delete.php`. */
function lastFixedPart(pathKey: string): string {
  const [path = ''] = pathKey.split(/\?|#[^/]*$/)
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

/** Generators put the method into an id, so "get" there says little. */
function isClearReadingVerb(word: string): boolean {
  return word !== 'get' && READING_VERBS.has(word)
}

function isReadingVerb(word = ''): boolean {
  return baseForms(word).some((form) => READING_VERBS.has(form))
}
