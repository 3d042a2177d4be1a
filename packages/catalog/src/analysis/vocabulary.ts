import data from './vocabulary.json' with { type: 'json' }
import { contentWords, isStopWord, isWeakWord, splitWords, stem } from './words.ts'

/** Another way to say a word or phrase. A term of two words has a space in it. */
export interface Synonym {
  term: string
  kind: 'same' | 'related'
}

/** `act` is any change other than creating, updating and deleting. */
export type Action = keyof typeof data.actions

export interface Verb {
  action: Action
  /** The verb says the action and nothing more: "create", but not "publish". */
  isGeneric: boolean
}

/** By the verb's base form, which may be two words: "set up". */
export const VERBS: ReadonlyMap<string, Verb> = readVerbs()

const VERB_STARTS: ReadonlySet<string> = new Set([...VERBS.keys()].map((verb) => verb.replace(/ .*/, '')))

function readVerbs(): Map<string, Verb> {
  const verbs = new Map<string, Verb>()
  for (const action of Object.keys(data.actions) as Action[]) {
    const { means, also, phrases } = data.actions[action]
    for (const verb of splitWords(means)) verbs.set(verb, { action, isGeneric: true })
    for (const verb of [...also.flatMap(splitWords), ...phrases])
      verbs.set(verb, { action, isGeneric: false })
  }
  return verbs
}

/** No entry of the vocabulary has more words. */
export const MAX_PHRASE_WORDS = 3

const synonyms = new Map<string, Synonym[]>()
const phraseEnds = new Map<string, Set<string>>()

for (const line of data.same) addSynonymLine(line, 'same')
for (const line of data.related) addSynonymLine(line, 'related')

/** A line is a list of words that stand for each other, or "these > stand for those" but not the reverse. */
function addSynonymLine(line: string, kind: Synonym['kind']): void {
  const [from = '', to = from] = line.split(' > ')
  const terms = to.split(', ').map(registerTerm)
  for (const phrase of from.split(', ')) {
    const key = splitWords(phrase).map(stem).join(' ')
    const others = terms.filter((term) => term !== key).map((term) => ({ term, kind }))
    synonyms.set(key, [...(synonyms.get(key) ?? []), ...others])
  }
}

/** The term under which a phrase is indexed. A term of two words is also recorded in `phraseEnds`. */
function registerTerm(phrase: string): string {
  const [first, second] = contentWords(phrase).map(stem)
  // "log in" is not "log".
  if (!first || (!second && phrase.includes(' '))) return stem(phrase.replaceAll(' ', ''))
  if (!second) return first
  const ends = phraseEnds.get(first) ?? new Set<string>()
  ends.add(second)
  phraseEnds.set(first, ends)
  return `${first} ${second}`
}

/** `key` is the stems of a word or phrase, joined by spaces. */
export function synonymsOf(key: string): readonly Synonym[] {
  return synonyms.get(key) ?? []
}

/** The terms that are indexed as one with this term when they follow it, so that "PR" can find "pull request". */
export function phraseEndsOf(term: string): ReadonlySet<string> | undefined {
  return phraseEnds.get(term)
}

/** Whether a word is good English as far as the vocabulary knows, and so no typo. */
export function isInVocabulary(word: string): boolean {
  return isStopWord(word) || isWeakWord(word) || VERB_STARTS.has(word) || synonyms.has(stem(word))
}

const NAME_FILLER: ReadonlySet<string> = new Set(data.nameFiller.join(' ').split(' '))

/** A word of a title or host that names no platform by itself. */
export function isNameFiller(word: string): boolean {
  return NAME_FILLER.has(word) || /^\d/.test(word)
}

/** From a platform's short name to its usual one, both without spaces. */
export const PLATFORM_NAMES: ReadonlyMap<string, string> = new Map(
  Object.entries(data.platforms).flatMap(([name, shortNames]) =>
    shortNames.split(', ').map((short) => [short.replaceAll(' ', ''), name.replaceAll(' ', '')] as const),
  ),
)
