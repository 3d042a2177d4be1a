/** When two operations, from two imports of one source, are the same one. In doubt they are not. */

import { snakeCase } from './snake-case.ts'

/** What tells one operation of a source from another. */
export interface Identity {
  original: string
  method: string
  path: string
}

const PARAMETER = /\{[^{}]*\}/g
/** A part of a path that says nothing about the endpoint: `api`, `v2`, `1.1` or `2024-01-31`. */
const VERSION_SEGMENT = /^(?:api|rest|v\d[\w.]*|\d+(?:[.-]\d+)+)$/i
/** Not `status`, `address` or `analysis`. */
const PLURAL = /[^sui]s$/i
/** An id made only of these words, such as `deleteById` or `getUsingGET`, fits any endpoint. */
const GENERAL_WORDS: ReadonlySet<string> = new Set(
  `get post put patch delete head options list find read fetch retrieve search query show index view load count
  create add new insert save store update partial edit modify set replace upsert remove destroy purge clear cancel
  archive restore enable disable upload download import export send run execute handle process invoke call
  all one many by id ids using with async page detail details item items record records entity entities resource
  resources object objects data op operation endpoint handler method action api controller`.split(/\s+/),
)

export function identityKey({ original, method, path }: Identity): string {
  return method ? `${method} ${path}` : original
}

/** An `identityKey` without the names of its path's parameters. Empty if too little would be left. */
export function withoutParameterNames(key: string): string {
  const [, path = ''] = /^[A-Z]+ (\/.*)$/s.exec(key) ?? []
  // In `/v1/{topic}` and `/v1/{subscription}`, only the parameter tells the endpoints apart.
  const hasFixedPart = unversionedSegments(path).some((segment) => segment !== '{}')
  return hasFixedPart ? key.replace(PARAMETER, '{}') : ''
}

/** The same for `delete_1` at `/v1/drafts/{id}` and `delete_2` at `/v2/drafts/{draft}`. Empty without an id. */
export function unversionedKey({ original, method, path }: Identity): string {
  if (!original || !method) return ''
  const segments = unversionedSegments(path)
  const hasFixedPart = segments.some((segment) => segment !== '{}')
  return `${hasFixedPart ? unnumbered(original) : original} ${method} ${segments.join('/')}`
}

/**
 * The ids that a generator may give to another endpoint next time: numbered ones, the first of a numbered series,
 * and those that name no subject.
 */
export function reusableIds(operations: readonly Identity[]): Set<string> {
  const ids = operations.filter(({ method, original }) => method && original).map(({ original }) => original)
  // The number may also be in the middle, as in `delete1UsingDELETE`.
  const stemOf = (id: string): string => unnumbered(id).replace(/\d/g, '')
  const counts = new Map<string, number>()
  for (const stem of ids.map(stemOf)) counts.set(stem, (counts.get(stem) ?? 0) + 1)
  const isInSeries = (id: string): boolean => /\d$/.test(id) || (counts.get(stemOf(id)) ?? 0) > 1
  const isGeneral = (id: string): boolean =>
    /^[ -~]+$/.test(id) && wordsOf(stemOf(id)).every((word) => GENERAL_WORDS.has(word))
  return new Set(ids.filter((id) => isInSeries(id) || isGeneral(id)))
}

/**
 * Whether an operation with a distinctive id can have moved like this. `updateStatus` has not moved from
 * `/orders/{id}/status` to `/users/{id}/status`: it acts on something else, which its id does not name.
 */
export function canHaveMoved(from: Identity, to: Identity): boolean {
  if (from.method !== to.method)
    return unversionedSegments(from.path).join('/') === unversionedSegments(to.path).join('/')
  const named = new Set(wordsOf(from.original).map(singular))
  // `listOrders` says what it acts on, so the folder that it is in may change. `bulkDelete` does not.
  const namesItsSubject = collectionsIn(from.path).some((word) => named.has(word))
  const unnamedWords = (path: string): string[] =>
    (namesItsSubject ? collectionsIn(path) : fixedWordsIn(path)).filter((word) => !named.has(word))
  const [before, after] = [unnamedWords(from.path), unnamedWords(to.path)]
  const hasLostOne = before.some((word) => !after.includes(word))
  const hasGainedOne = after.some((word) => !before.includes(word))
  return !(hasLostOne && hasGainedOne)
}

/** The parts that are plural, or that a parameter follows: `order` and `line` for `/shop/order/{id}/lines`. */
function collectionsIn(path: string): string[] {
  return unversionedSegments(path)
    .filter((segment, index, segments) => PLURAL.test(segment) || segments[index + 1]?.includes('{}'))
    .flatMap(wordsOf)
    .map(singular)
}

function fixedWordsIn(path: string): string[] {
  return unversionedSegments(path).flatMap(wordsOf).map(singular)
}

function unversionedSegments(path: string): string[] {
  const segments = path.replace(PARAMETER, '{}').split('/')
  return segments.filter((segment) => segment && !VERSION_SEGMENT.test(segment))
}

function unnumbered(id: string): string {
  return id.replace(/[\s_.-]?(?<!\d)\d+$/, '')
}

function wordsOf(text: string): string[] {
  return snakeCase(text).split('_').filter(Boolean)
}

function singular(word: string): string {
  return word.replace(/ies$/, 'y').replace(/e?s$|e$/, '')
}
