/** Decides whether a write plainly creates something, and does nothing else. In doubt it does not. */

import {
  CREATING_VERBS,
  DETERMINERS,
  HARMFUL_OBJECTS,
  HARMFUL_WORDS,
  MILD_VERBS,
  NOT_COLLECTIONS,
  PREPOSITIONS,
  SELDOM_VERBS,
} from './change-words.ts'
import { isChangingVerb, isReadingVerb, withBaseVerb } from './find-verb.ts'
import { type OperationWords, PARAMETER, type Words } from './operation-words.ts'

/** Generators write the method into an id: `postUsers`, `users_post`, `addUserUsingPOST`. */
const METHOD_WORDS = new Set(['post', 'using'])
const CONJUNCTIONS = new Set(['and', 'or', 'then'])

export function onlyCreates(operation: OperationWords): boolean {
  const { steps, amazonAction, queryAction } = operation
  const id = operation.id.filter((word) => !METHOD_WORDS.has(word))
  const summary = withBaseVerb(operation.summary)
  const lastStep = steps.findLast(([word]) => word !== PARAMETER) ?? []
  const names = [id, lastStep, amazonAction, queryAction]
  // What stands before a parameter only says where: `/transfers/{id}/notes`.
  const closingSteps = steps.slice(steps.findLastIndex(([word]) => word === PARAMETER) + 1)

  const saysCreate =
    startsWithCreating(summary) ||
    (names.some((name) => hasCreatingVerb(name, summary)) && !mayNameOtherAction(lastStep, operation.id)) ||
    onlyNamesCollection(operation)
  if (!saysCreate) return false
  const saysMore =
    [summary, ...names, ...closingSteps].some(hasHarmfulWord) ||
    [summary, ...names].some((words) => hasHarmfulObject(words) || hasSecondVerb(words)) ||
    // "Sends the message" says more than the id `createMessage` does.
    isOtherAction(summary[0]) ||
    isActionStep(lastStep)
  return !saysMore
}

/** "Post" counts only as in "Post a comment", since it is also the method. */
function startsWithCreating([verb = '', next = '']: Words): boolean {
  return CREATING_VERBS.has(verb) || (verb === 'post' && (next === 'a' || next === 'an'))
}

/** `createUser`, `issueCreateComment` and `users_add`, but not `getCreateStatus` or `startCopyJob`. */
function hasCreatingVerb(name: Words, summary: Words): boolean {
  const at = name.findIndex((word) => CREATING_VERBS.has(word))
  if (at < 0 || isReadingVerb(summary[0])) return false
  return name[at] === 'create' ? !isReadingVerb(name[0]) : at === 0 || !isVerb(name[0])
}

/** `POST /items` adds an item, if the id and the summary only repeat the method and the path. */
function onlyNamesCollection({ id, summary, steps, amazonAction, queryAction }: OperationWords): boolean {
  // Two words may be a verb and its object, as in `/swap-indexes`.
  const noun = steps.at(-1)?.join(' ') ?? ''
  const isPlural = /^[a-z]{2,}[^isu ]s$/.test(noun) && !NOT_COLLECTIONS.has(noun)
  if (!isPlural) return false
  const inPath = new Set(steps.flat())
  // A path may join its words, as in `/wipedisks`.
  const hasVerb = (): boolean =>
    [...inPath].some(isVerb) || [...HARMFUL_WORDS].some((word) => word.length > 3 && noun.includes(word))
  const isGenerated = (words: Words): boolean =>
    words.length === 0 ||
    (words.includes('post') && words.every((word) => inPath.has(word) || METHOD_WORDS.has(word)))
  return [id, summary, amazonAction, queryAction].every(isGenerated) && !hasVerb()
}

/** Django ends the id of every POST with `create`, so that counts only for a collection, as in `/users`. */
function mayNameOtherAction(lastStep: Words, id: Words): boolean {
  const isCreatedThing = id.length === 2 && CREATING_VERBS.has(id[0] ?? '') && id[1] === lastStep.join()
  if (isCreatedThing) return false
  if (lastStep.some((word) => isChangingVerb(word) && !CREATING_VERBS.has(word))) return true
  const isCollection = lastStep.at(-1)?.endsWith('s') || lastStep.some((word) => CREATING_VERBS.has(word))
  return id.findLast((word) => !METHOD_WORDS.has(word)) === 'create' && !isCollection
}

/** `/accounts/{id}/close` closes, whatever it is said to create. `/issue` is a thing. */
function isActionStep([word = '', ...rest]: Words): boolean {
  return rest.length === 0 && isOtherAction(word) && !SELDOM_VERBS.has(word)
}

/** "Create and start a server", `stopAndCreate`. */
function hasSecondVerb(words: Words): boolean {
  return words.some((word, at) => {
    if (!CONJUNCTIONS.has(word)) return false
    const [next = ''] = withBaseVerb(words.slice(at + 1))
    return isOtherAction(words[0]) || (isChangingVerb(next) && !CREATING_VERBS.has(next))
  })
}

function hasHarmfulWord(words: Words): boolean {
  return words.some((word, at) => {
    const isMergeRequest = word === 'merge' && words[at + 1]?.startsWith('request')
    return !isMergeRequest && baseFormsOf(word).some((form) => HARMFUL_WORDS.has(form))
  })
}

/** "Deletes", "deleted" and "deleting" may all be "delete", and "dropped" may be "drop". */
function baseFormsOf(word: string): Words {
  const stem = word.replace(/(s|es|ed|ing)$/, '')
  return stem === word ? [word] : [word, stem, `${stem}e`, stem.replace(/(.)\1$/, '$1')]
}

/** "Create a payment" moves money, and "Create a payment link" does not. */
function hasHarmfulObject(words: Words): boolean {
  const end = words.findIndex((word) => PREPOSITIONS.has(word))
  const object = words
    .slice(0, end < 0 ? undefined : end)
    .findLast(
      (word) =>
        !CREATING_VERBS.has(word) && !DETERMINERS.has(word) && !/^(object|request|job|v?\d+)s?$/.test(word),
    )
  return HARMFUL_OBJECTS.has(object?.replace(/s$/, '') ?? '')
}

function isOtherAction(word = ''): boolean {
  return isChangingVerb(word) && !CREATING_VERBS.has(word) && !MILD_VERBS.has(word)
}

function isVerb(word = ''): boolean {
  return isReadingVerb(word) || isChangingVerb(word)
}
