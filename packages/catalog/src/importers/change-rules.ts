/** Decides whether a GET plainly says that it changes something. */

import {
  COMMON_OBJECTS,
  DETERMINERS,
  FACTS,
  LIKELY_VERBS,
  PLAIN_VERBS,
  SELDOM_VERBS,
  TAKE_ANY_OBJECT,
  VERBS_OR_NOUNS,
} from './change-words.ts'
import {
  asksQuestion,
  baseForms,
  isAboutChange,
  isChangingVerb,
  isClearReadingVerb,
  isOnlyReadingVerb,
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
  idReadsItsSubject, // DeleteJobs_Get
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
  if (!verb) return likelyVerbIn(queryAction)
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
  const readsMore = SELDOM_VERBS.has(verb) ? isReadingVerb : isClearReadingVerb
  return [id[0], idAfterSubject[0]].some(readsMore) && !id.includes(verb) ? undefined : verb
}

/** A bare `Get` at the end may be only the method, as in `DeleteUser_Get`. Then a plural or the summary must agree. */
function idReadsItsSubject({ id, idAfterSubject, summary }: OperationWords): Verdict {
  if (id.at(-1) === 'get' && summaryReads(summary)) return READS
  const verb = idAfterSubject.find((word) => isReadingVerb(word) || isChangingVerb(word))
  if (!verb || !isReadingVerb(verb) || plainVerbAtEdge(idAfterSubject)) return undefined
  return idAfterSubject.length > 1 || id.at(-2)?.endsWith('s') || summaryReads(summary) ? READS : undefined
}

function idHasPlainVerb({ id, idAfterSubject }: OperationWords): Verdict {
  const verb = plainVerbIn(id)
  if (verb && verb === idAfterSubject[0]) return verb
  const withoutMethod = id.at(-1) === 'get' ? id.slice(0, -1) : id
  return plainVerbAtEdge(withoutMethod)
}

/** Not `list_update`, where the list is what changes. */
function idOrSummaryReads({ id, summary }: OperationWords): Verdict {
  const idReads =
    id[0] === 'get' ? FACTS.has(id.at(-1) ?? '') : isClearReadingVerb(id[0]) && !verbAfterObject(id)
  return idReads || summaryReads(summary) ? READS : undefined
}

function pathEndsWithPlainVerb({ steps }: OperationWords): Verdict {
  if (pathReads(steps)) return undefined
  const [last = [], beforeLast = []] = fixedSteps(steps).reverse()
  return (
    plainVerbAtEdge(last) ?? (beforeLast.length === 1 ? plainVerbAtEdge([...beforeLast, ...last]) : undefined)
  )
}

/** These signs are too weak to outweigh a plain verb. Generators put `get` into any id. */
function idOrSummaryHintsAtRead({ id, summary }: OperationWords): Verdict {
  const [first = ''] = id
  const hasReadingVerb = id.some(isOnlyReadingVerb) && first !== 'mark'
  const endsWithReadingWord = isReadingVerb(id.at(-1)) && !isChangingVerb(first)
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
    verbStepBefore(before, last) ??
    plainVerbIn(steps.filter((step) => step.length === 1).flat())
  )
}

/** `/update/hive` and `/stop/server`, but not `/archive/export`, where the first step names a part of the API. */
function verbStepBefore([verb = '', ...more]: Words, object: Words): string | undefined {
  const isVerb = LIKELY_VERBS.has(verb) || TAKE_ANY_OBJECT.has(verb) || COMMON_OBJECTS.has(object.join())
  return isVerb && more.length === 0 ? verbBeforeObject([verb, ...object]) : undefined
}

/** "Returns" does not count, since a write returns something too. */
function summaryReads(summary: Words): boolean {
  const [verb = '', ...object] = withBaseVerb(summary)
  return (isReadingVerb(verb) && !baseForms(verb).includes('return')) || asksQuestion(verb, object)
}

/** `/agent/get/write` and `/delete/{id}/status`, but not `/update/status`. */
function pathReads(steps: Words[]): boolean {
  const [last = '', ...earlier] = fixedSteps(steps)
    .reverse()
    .map((step) => step.join())
  const setsIt = ['set', 'update', 'change'].includes(earlier[0] ?? '')
  return (['status', 'progress'].includes(last) && !setsIt) || earlier.some(isOnlyReadingVerb)
}

function fixedSteps(steps: Words[]): Words[] {
  return steps.filter(isFixed)
}

function isFixed(step: Words): boolean {
  return step[0] !== PARAMETER
}
