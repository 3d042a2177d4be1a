/** What an answer says of platforms: those that its results leave out, and whether the one that was named fits. */
import { actionMatch } from './actions.ts'
import { isOwnName } from './mentions.ts'
import type { ParsedQuery, QueryTerm } from './query.ts'
import type { NamedPlatform } from './search-types.ts'
import type { TermIndex, ToolFilter } from './term-index.ts'
import { largestFirst, type Topic } from './topics.ts'
import { REPORT } from './weights.ts'
import { describesTool, type WordMatches } from './word-matches.ts'

const MAX_FAMILIES = 8
const MAX_UNKNOWN_NAME_WORDS = 2

/** The families in scope that the query names or describes, and that no result belongs to. The best first. */
export function otherFamilies(
  query: ParsedQuery,
  results: readonly WordMatches[],
  index: TermIndex,
  inScope: ToolFilter,
): string[] {
  const shown = new Set(results.flatMap(({ tool }) => tool.topics))
  const strengthOf = (platform: Topic): number => query.mentions.get(platform)?.strength ?? 0
  const surestShown = Math.max(0, ...[...shown].map(strengthOf))
  // A query that has led to the platform that it names is not about others that merely mention that one.
  const isRival = (platform: Topic): boolean =>
    surestShown < REPORT.surelyNamed || strengthOf(platform) >= REPORT.rivalShare * surestShown
  const evidence = new Map([...describedPlatforms(query, index)].filter(([platform]) => isRival(platform)))
  // Where "google" has led to one of Google's many platforms, it is no reason to list the others.
  const explained = new Set([...shown].flatMap((topic) => query.mentions.get(topic)?.positions ?? []))
  for (const [platform, { strength, namings }] of query.mentions) {
    const isNew = (at: number): boolean => !explained.has(at) && query.words[at]?.word.confidence === 1
    const isNamed = namings.some(
      ({ confidence, positions }) => confidence >= REPORT.named && positions.some(isNew),
    )
    if (isNamed || evidence.has(platform)) evidence.set(platform, (evidence.get(platform) ?? 0) + strength)
  }
  return [...evidence]
    .filter(([platform]) => !shown.has(platform) && index.isFamilyIn(platform, inScope))
    .sort(([a, forA], [b, forB]) => forB - forA || largestFirst(a, b))
    .slice(0, MAX_FAMILIES)
    .map(([{ name }]) => name)
}

/** The platforms whose own text has every word of the query but its plain verb, each with the words' mean weight. */
function describedPlatforms(query: ParsedQuery, index: TermIndex): Map<Topic, number> {
  const verb = query.action.isGeneric ? query.words[query.action.verbPosition] : undefined
  const words = query.queryTerms.filter((word) => describesTool(word) && word !== verb)
  const weightIn = (platform: Topic, word: QueryTerm): number => {
    const isNaming = query.mentions.get(platform)?.positions.some((at) => query.words[at] === word)
    return platform.words.terms.get(word.term) ?? (isNaming ? 1 : 0)
  }
  const described = new Map<Topic, number>()
  if (!words[0]) return described
  for (const platform of [...index.topics.withTerm(words[0].term), ...query.mentions.keys()]) {
    const weights = words.map((word) => weightIn(platform, word))
    if (!weights.includes(0))
      described.set(platform, weights.reduce((sum, weight) => sum + weight) / words.length)
  }
  return described
}

/** The platform that the query names most surely, and whether a result from it does what was asked. */
export function namedPlatform(
  query: ParsedQuery,
  results: readonly WordMatches[],
): NamedPlatform | undefined {
  const sure = [...query.mentions].flatMap(([platform, { namings }]) =>
    namings
      .filter(({ confidence }) => confidence >= REPORT.surelyNamed)
      .map((naming) => ({ platform, ...naming })),
  )
  const [best] = sure.sort(
    (a, b) => b.confidence - a.confidence || (a.positions[0] ?? 0) - (b.positions[0] ?? 0),
  )
  if (!best) return undefined
  const name = best.positions.flatMap((at) => query.words[at] ?? [])
  if (name.some(({ word }) => word.confidence < 1 || word.isValue)) return undefined
  const platforms = new Set(sure.map(({ platform }) => platform))
  const own = results.filter(({ tool }) => tool.topics.some((topic) => platforms.has(topic)))
  const task = taskWords(query, results)
  return {
    typed: nameAsTyped(name, query),
    hasHits: own.length > 0,
    fits: results.some(
      (result) =>
        (own.includes(result) || name.every((word) => result.has(word))) && fits(result, task, query),
    ),
  }
}

/** What stands where a platform's name would, before the verb, though no platform here is called that. */
export function unknownPlatform(
  { words, action }: ParsedQuery,
  index: TermIndex,
  inScope: ToolFilter,
): string | undefined {
  const leading = words.slice(0, Math.max(action.verbPosition, 0))
  const isUnknownName = (word: QueryTerm): boolean =>
    describesTool(word) && word.platformConfidence < REPORT.maybeNamed
  const hasObject = action.objectPosition > action.verbPosition
  if (!hasObject || leading.length > MAX_UNKNOWN_NAME_WORDS || !leading.every(isUnknownName)) return undefined
  const texts = leading.map(({ word }) => word.text)
  const isRepaired = leading.some(({ word }) => word.confidence < 1)
  if (!isRepaired && isOwnName(texts, index, inScope)) return undefined
  return asTyped(leading) || undefined
}

/** Of `acme_list_users`, only "acme" is the name. */
function nameAsTyped(name: readonly QueryTerm[], { words }: ParsedQuery): string {
  const pieces = new Set(name.map(({ word }) => word.typed))
  const isCutOut = words.some(
    (other) => other.word.isCompound && pieces.has(other.word.typed) && !name.includes(other),
  )
  return isCutOut ? name.map(({ word }) => word.text).join(' ') : asTyped(name)
}

function asTyped(words: readonly QueryTerm[]): string {
  return [...new Set(words.map(({ word }) => word.typed))].join(' ')
}

/** What a query says of the task. After the verb's object, a word that no result has is mostly a value: "about pandas". */
function taskWords(query: ParsedQuery, results: readonly WordMatches[]): QueryTerm[] {
  const { isGeneric, verbPosition, objectPosition } = query.action
  const afterObject = new Set(
    verbPosition >= 0 && objectPosition >= 0 ? query.words.slice(objectPosition + 1) : [],
  )
  const isValue = (word: QueryTerm): boolean =>
    afterObject.has(word) && !results.some((result) => result.has(word))
  return query.queryTerms.filter(
    (word) =>
      describesTool(word) &&
      word.platformConfidence < REPORT.surelyNamed &&
      !(isGeneric && word === query.words[verbPosition]) &&
      !isValue(word),
  )
}

/** A tool fits if its action is not the opposite of the query's, and it has most of the task's words. */
function fits(result: WordMatches, task: readonly QueryTerm[], query: ParsedQuery): boolean {
  const { action, isGuessed, isGeneric } = query.action
  if (!isGuessed && isGeneric && actionMatch(action, result.tool.action) <= REPORT.oppositeAction)
    return false
  const found = task.filter((word) => result.has(word) || result.repaired(word))
  return found.length >= REPORT.fittingShare * task.length
}
