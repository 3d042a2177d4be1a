/** Splits an operation's id, path and summary into words, and leaves out what generators and habit add. */

import { type Identity, snakeCase } from '../model/names.ts'
import {
  COMMON_OBJECTS,
  LIKELY_VERBS,
  PLAIN_VERBS,
  READING_VERBS,
  READING_VERBS_OR_NOUNS,
} from './change-words.ts'

export interface DescribedOperation extends Identity {
  summary: string
}

export type Words = string[]

export const PARAMETER = '{}'

/** No real id or path is longer, and the rules would be slow on a huge one. */
const MAX_LENGTH = 1000
const AMAZON_ACTION = /#Action=([A-Z]\w+)/
const QUERY_ACTION = /[?#&](?:action|act|method|mode|operation|op|cmd|command|do|task)=(?:[\w-]+\.)*([\w-]+)/i
const FILE_EXTENSION = /\.(?:json|xml|php|aspx?|jsp|cgi|do|html?|view)\b/g
/** `GET_DeleteQueue`, `deleteUsingGET_2`. */
const METHOD_IN_ID = /^GET_(?=[A-Z][a-z])|_?[uU]sing_?(?:GET|get)[_\d]*$/g
const LAST_GET = /[_-](?:get|Get|GET)$|(?<=[a-z])(?:Get|GET)$/
/** In `delete_user` the underscore only joins two words, so it ends a subject only beside a capital. */
const SUBJECT_OF_ID = /^(?:.*[./:]|.*_(?=[A-Z][a-z])|[^_]*[A-Z][^_]*_)/
/** "Admin: ", "Billing - ", "[Beta] ". */
const LABEL = /^(?:\[[^\]]*\]|\w+(?: \w+)?(?::| -)) /
/** What may stand before a summary's verb: "This endpoint allows you to", "Permanently". Words are joined by `_`. */
const BEFORE_VERB = new RegExp(
  [
    '^(?:deprecated_)?',
    '(?:(?:use_|call_)?(?:this|the)_(?:api_)?(?:endpoint|method|operation|call|api|action|request|route|service)_)?',
    '(?:(?:api|endpoint|method|(?:handles?_)?(?:get_)?request)_(?:that_|(?=to_)))?',
    '(?:(?:allows|enables|lets)_(?:you|(?:[a-z]+_){1,3}?to)_)?',
    '(?:is_|can_be_)?(?:used_|use_)?(?:to_|will_)?',
    '(?:(?:permanently|immediately|manually|force|bulk|batch|soft|hard)_)?',
  ].join(''),
)
const TWO_WORD_VERB =
  /(?<![a-z])(?:(log|sign|shut|power|turn|switch|opt|clean|check)s?_(?=(?:in|out|up|down|on|off)(?![a-z]))|(de|un)_)/g
/** "Turn the light off", `logUserOut`. */
const SPLIT_VERB =
  /^(turn|switch|power|shut|log|sign)(?:e?s)?((?:_[a-z]+){0,3}?)(?<!_is|_are)_(on|off|down|out)$/
/** Nouns that have a verb of change in them. */
const TWO_WORD_NOUN = new RegExp(
  [
    '_(?<=purchase_)(?=order|invoice|receipt|requisition)',
    '_(?<=pay_)(?=slip|stub|grade|check|scale)',
    '_(?<=write_|drop_)(?=offs?(?![a-z]))',
    '_(?<=add_)(?=ons|on$)',
    '_(?<=start_)(?=page$)',
    '_(?<=restore_|mount_)(?=point)',
    '_(?<=retry_)(?=polic)',
  ].join('|'),
  'g',
)
const STARTS_WITH_VERB = new RegExp(`^(?:${[...PLAIN_VERBS, ...LIKELY_VERBS].join('|')}).`)
const ENDS_WITH_OBJECT = new RegExp(`^([a-z]{3,}?)((?:${[...COMMON_OBJECTS].join('|')})s?)$`)

export class OperationWords {
  readonly id: Words
  /** A last `get` may be only the method, as in `DeleteUsers_Get`, so it is left out of `id`. */
  readonly idEndsWithGet: boolean
  /** What follows the subject in an id such as `Servers_Restart` or `users.setPhoto`. */
  readonly idAfterSubject: Words
  readonly summary: Words
  /** From `/#Action=TerminateInstances`, as Amazon's documents write a path. */
  readonly amazonAction: Words
  /** From `/rest?method=photos.delete`. */
  readonly queryAction: Words
  private readonly path: string
  private splitPath: Words[] | undefined

  constructor(operation: DescribedOperation) {
    const { method, summary } = operation
    const path = operation.path.slice(0, MAX_LENGTH)
    const wholeId = withoutGeneratedParts(operation.original.slice(0, MAX_LENGTH), path, method)
    const id = wholeId.replace(LAST_GET, '')
    this.path = path
    this.id = wordsOf(id)
    this.idEndsWithGet = id !== wholeId
    this.idAfterSubject = SUBJECT_OF_ID.test(id) ? wordsOf(id.replace(SUBJECT_OF_ID, '')) : []
    // An operation with no prose has its method and path as its summary.
    this.summary = summary.startsWith(`${method} /`) ? [] : wordsOfSentence(summary)
    this.amazonAction = wordsOf(AMAZON_ACTION.exec(path)?.[1] ?? '')
    this.queryAction = wordsOf(QUERY_ACTION.exec(path)?.[1] ?? '')
  }

  /** A step that is a parameter has the one word `PARAMETER`. Most operations are judged without their path. */
  get steps(): Words[] {
    this.splitPath ??= stepsOf(this.path)
    return this.splitPath
  }
}

/** FastAPI adds the path and the method to a function's name: `stop_server` becomes `stop_server_servers__id__get`. */
function withoutGeneratedParts(id: string, path: string, method: string): string {
  const ending = `_${method.toLowerCase()}`
  const isFromFastApi = id.endsWith(ending) && id.endsWith(path.replace(/\W/g, '_') + ending)
  return isFromFastApi ? id.slice(0, -(path + ending).length) : id.replace(METHOD_IN_ID, '')
}

function stepsOf(pathKey: string): Words[] {
  const [path = ''] = pathKey.split(/\?|#[^/]*$/)
  return path
    .replace(FILE_EXTENSION, '')
    .replace(/\{[^{}]*\}/g, `/${PARAMETER}/`)
    .split(/[/.:]/)
    .map((step) => (step === PARAMETER ? [PARAMETER] : wordsOf(step)))
    .filter((words) => words.length > 0)
}

/** "Delete: a user" starts with its verb, not with a label. */
function wordsOfSentence(sentence: string): Words {
  const [label = ''] = LABEL.exec(sentence) ?? []
  const [first = ''] = wordsOf(label)
  const isVerb = [PLAIN_VERBS, READING_VERBS, READING_VERBS_OR_NOUNS].some((verbs) => verbs.has(first))
  const text = isVerb ? sentence : sentence.slice(label.length)
  return splitWords(snakeCase(text).replace(BEFORE_VERB, ''))
}

function wordsOf(text: string): Words {
  return text === '' ? [] : splitWords(snakeCase(text))
}

function splitWords(joined: string): Words {
  const words: Words = []
  for (const word of joined.includes('_') ? joinCompounds(joined).split('_') : [joined]) {
    if (word) words.push(...splitJoinedWords(word))
  }
  return words
}

function joinCompounds(joined: string): string {
  return joined
    .replace(/^gets?_rid_of_/, 'remove_')
    .replace(SPLIT_VERB, '$1_$3$2')
    .replace(TWO_WORD_VERB, '$1$2')
    .replace(TWO_WORD_NOUN, '')
}

/** `deleteuser`, `addwebhook`. */
function splitJoinedWords(word: string): Words {
  if (!STARTS_WITH_VERB.test(word)) return [word]
  const [, verb = '', object = ''] = ENDS_WITH_OBJECT.exec(word) ?? []
  return PLAIN_VERBS.has(verb) || LIKELY_VERBS.has(verb) ? [verb, object] : [word]
}
