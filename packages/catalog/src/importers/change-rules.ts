/** Decides whether a GET plainly says that it changes something. */

import {
  COMMON_OBJECTS,
  DETERMINERS,
  FACTS,
  ITEM_ACTIONS,
  JOBS,
  LIKELY_VERBS,
  PLAIN_VERBS,
  READING_VERBS,
  READING_VERBS_OR_NOUNS,
  SELDOM_VERBS,
  TAKE_ANY_OBJECT,
  VERBS_OR_NOUNS,
} from './change-words.ts'
import {
  asksQuestion,
  isAboutChange,
  isChangingVerb,
  isItsObject,
  isReadingVerb,
  likelyVerbIn,
  plainVerbAtEdge,
  plainVerbIn,
  verbAfterObject,
  verbBeforeObject,
  withBaseVerb,
} from './find-verb.ts'
import { type OperationWords, PARAMETER, type Words } from './operation-words.ts'

const READS = Symbol('reads')

/** The verb of change that the rule found, `READS`, or undefined if it has no answer. */
type Verdict = string | typeof READS | undefined

/** The clearest signs come first, and the first answer counts. */
const RULES: ((operation: OperationWords) => Verdict)[] = [
  pathNamesAction, // /#Action=TerminateInstances
  summaryGivesOrder, // "Stops a server"
  secondVerbGivesOrder, // findAndUpdate, "Reads a message and deletes it"
  idReadsItsSubject, // DeleteJobs_List
  idHasPlainVerb, // clearSearchHistory, savedSearch_delete
  idOrSummaryReads, // checkIfMerged, "Get order"
  pathEndsWithPlainVerb, // /cache/flush, /delete/user/{id}
  idOrSummaryHintsAtRead, // getStop, "Returns a transfer"
  idHasLikelyVerb, // transferFunds, users_update
  summaryHasLikelyVerb, // "Place order"
  pathHasLikelyVerb, // /servers/{id}/start
]

/** Undefined for an operation that does not say that it changes something. */
export function changingVerb(operation: OperationWords): string | undefined {
  for (const rule of RULES) {
    const verdict = rule(operation)
    if (verdict) return verdict === READS ? undefined : verdict
  }
  return undefined
}

/** Amazon's actions always start with a verb, so there any verb that does not read is a change. */
function pathNamesAction({ amazonAction: [verb], queryAction, summary }: OperationWords): Verdict {
  if (!verb) return queryAction.length > 0 ? likelyVerbIn(queryAction) : undefined
  const reads = isReadingVerb(verb) || (isReadingVerb(summary[0]) && !isChangingVerb(verb))
  return reads ? READS : verb
}

/** "Deletes users" and "Stop a server", but not "Stops near a place" or "Run a search". */
function summaryGivesOrder({ summary, id, idAfterSubject }: OperationWords): Verdict {
  const [verb = '', ...object] = withBaseVerb(summary)
  const isOrder = DETERMINERS.has(object[0] ?? '')
    ? isChangingVerb(verb)
    : PLAIN_VERBS.has(verb) && !isAboutChange([verb, ...object.slice(0, 1)])
  if (!isOrder || asksQuestion(verb, object)) return undefined
  // Some documents give all the methods of a path one summary. Then `listCompanies` outweighs "Create companies".
  // `get` may be only the method, so it outweighs only a weak verb.
  const idReads = [id[0], idAfterSubject[0]].some(
    (word) => isReadingVerb(word) && (word !== 'get' || SELDOM_VERBS.has(verb)),
  )
  return idReads && !id.includes(verb) ? undefined : verb
}

/** In a summary the second verb needs a clear object, since "Get create and delete events" only reads. */
function secondVerbGivesOrder({ id, summary }: OperationWords): Verdict {
  if (isReadingVerb(id[0]) && (id[1] === 'and' || id[1] === 'or') && isChangingVerb(id[2] ?? '')) return id[2]
  for (const [at, word] of summary.entries()) {
    if (word !== 'and') continue
    const [verb = '', next = ''] = withBaseVerb(summary.slice(at + 1))
    const hasClearObject = DETERMINERS.has(next) || next === 'it'
    if (hasClearObject && (PLAIN_VERBS.has(verb) || LIKELY_VERBS.has(verb))) return verb
  }
  return undefined
}

/** `DeleteJobs_List`. For `DeleteJobs_Get` the summary must agree. */
function idReadsItsSubject({ idEndsWithGet, idAfterSubject, summary }: OperationWords): Verdict {
  if (idEndsWithGet && summaryReads(summary)) return READS
  const verb = idAfterSubject.find((word) => isReadingVerb(word) || isChangingVerb(word))
  return isReadingVerb(verb) && !plainVerbAtEdge(idAfterSubject) ? READS : undefined
}

function idHasPlainVerb({ id, idAfterSubject }: OperationWords): Verdict {
  const verb = plainVerbIn(id)
  return verb && verb === idAfterSubject[0] ? verb : plainVerbAtEdge(id)
}

function idOrSummaryReads(operation: OperationWords): Verdict {
  return idStartsWithRead(operation) || summaryReads(operation.summary) ? READS : undefined
}

function idStartsWithRead({ id, summary }: OperationWords): boolean {
  const [first = '', last = ''] = [id[0], id.at(-1)]
  // Generators put the method into an id, so `get` alone says little.
  if (first === 'get') return FACTS.has(last)
  if (!READING_VERBS_OR_NOUNS.has(first)) return READING_VERBS.has(first)
  // The first word may be the thing that changes: `list_update`, `list_add_item`, or `viewLock` with "Lock view".
  const summaryIsIdReversed = id.length === 2 && summary.join() === id.toReversed().join()
  const hasOrder = plainVerbIn(id) && !JOBS.has(last) && !FACTS.has(last)
  return !hasOrder && !verbAfterObject(id) && !summaryIsIdReversed
}

function pathEndsWithPlainVerb({ steps }: OperationWords): Verdict {
  const [last = [], beforeLast = []] = fixedSteps(steps).reverse()
  const mayNameObject = beforeLast.length === 1 && !pathReads(steps)
  return plainVerbAtEdge(last) ?? (mayNameObject ? plainVerbAtEdge([...beforeLast, ...last]) : undefined)
}

/** These signs are too weak to outweigh a plain verb. Generators put `get` into any id. */
function idOrSummaryHintsAtRead({ id, summary }: OperationWords): Verdict {
  const [first = ''] = id
  const hasReadingVerb = id.some((word) => READING_VERBS.has(word)) && first !== 'mark'
  const endsWithReadingWord = isReadingVerb(id.at(-1)) && !likelyVerbIn(id) && !isChangingVerb(first)
  return hasReadingVerb || endsWithReadingWord || isReadingVerb(summary[0]) ? READS : undefined
}

function idHasLikelyVerb({ id, idAfterSubject }: OperationWords): Verdict {
  return likelyVerbIn(id) ?? verbBeforeObject(idAfterSubject)
}

/** "Updates" alone is a noun. A short title may end with its verb: "User logout". */
function summaryHasLikelyVerb({ summary }: OperationWords): Verdict {
  const verb = verbBeforeObject(summary.length > 1 ? withBaseVerb(summary) : summary)
  return verb ?? (summary.length <= 3 ? plainVerbAtEdge(summary) : undefined)
}

function pathHasLikelyVerb({ steps }: OperationWords): Verdict {
  if (pathReads(steps)) return undefined
  const at = steps.findLastIndex(isFixed)
  const [before = [], last = [], after] = [steps[at - 1], steps[at], steps[at + 1]]
  // As `run` does in `/projects/{id}/run/{run}`.
  const namesCollection = after && !isFixed(before) && VERBS_OR_NOUNS.has(last.join())
  if (namesCollection) return undefined
  return (
    likelyVerbIn(last) ??
    verbAfterObject([...before, ...last]) ??
    verbAfterItem(steps.slice(0, at + 1)) ??
    verbStepBefore(before, last) ??
    plainVerbIn(steps.filter((step) => step.length === 1).flat())
  )
}

/** `/disks/{id}/format`, `/users/{id}/block` and `/lights/{id}/off`. */
function verbAfterItem(steps: Words[]): string | undefined {
  const [verb = '', noun = ''] = fixedSteps(steps)
    .map((step) => step.join())
    .reverse()
  if (verb === 'on' || verb === 'off') return `turn${verb}`
  const followsItem = steps.at(-2)?.[0] === PARAMETER && ITEM_ACTIONS.has(verb)
  return followsItem || isItsObject(verb, noun) ? verb : undefined
}

/** `/update/hive` and `/stop/server`, but not `/archive/export`, where the first step names a part of the API. */
function verbStepBefore([verb = '', ...more]: Words, object: Words): string | undefined {
  const isVerb = LIKELY_VERBS.has(verb) || TAKE_ANY_OBJECT.has(verb) || COMMON_OBJECTS.has(object.join())
  if (more.length > 0) return undefined
  return isVerb || isItsObject(verb, object.at(-1)) ? verbBeforeObject([verb, ...object]) : undefined
}

/** "Returns" does not count, since a write returns something too. */
function summaryReads(summary: Words): boolean {
  const [verb = '', ...object] = withBaseVerb(summary)
  return (isReadingVerb(verb) && !verb.startsWith('return')) || asksQuestion(verb, object)
}

/** `/agent/get/write` and `/delete/{id}/status`, but not `/update/status`. */
function pathReads(steps: Words[]): boolean {
  const [last = '', ...earlier] = fixedSteps(steps)
    .reverse()
    .map((step) => step.join())
  const setsIt = ['change', 'clear', 'reset', 'set', 'toggle', 'update'].includes(earlier[0] ?? '')
  return (['status', 'progress'].includes(last) && !setsIt) || earlier.some((step) => READING_VERBS.has(step))
}

function fixedSteps(steps: Words[]): Words[] {
  return steps.filter(isFixed)
}

function isFixed(step: Words): boolean {
  return step[0] !== PARAMETER
}
