import { isStopWord, splitWords } from '../analysis/words.ts'

export interface QueryWord {
  text: string
  /** The piece of the query that it came from, as typed. Empty for a word that a value only implies. */
  typed: string
  /** Its piece looks like an argument rather than a description of the tool: quoted, a number, an id, an address. */
  isValue: boolean
  /** Capitalised within a sentence, so likely a name and not a typo. */
  isName: boolean
  /** Its piece has words joined by dashes or underscores. In a sentence, that is mostly the name of a thing. */
  isCompound: boolean
  /** It is the first word of the query, or the first after a comma or the end of a sentence. */
  startsClause: boolean
}

/** Later words of a very long query are not read, which bounds the work of one search. */
const MAX_QUERY_WORDS = 160
const MIN_PROSE_WORDS = 7
const MIN_PROSE_STOP_WORDS = 2
const MAX_NAME_LENGTH = 32
/** Elsewhere "like" may be the verb that matters. */
const WOULD_LIKE = /(?:\bwould|['’]d) like\b/gi
const MIXED_CASE = /^[A-Za-z]*(?:[a-z][A-Z]|[A-Z]{2}[a-z])[A-Za-z]*(?:'s)?$/
export const QUOTED = /(?<=^|[\s(:=])(?:"[^"]{1,200}"|'[^']{1,200}'|“[^”]{1,200}”|`[^`]{1,200}`)/g
const EDGE_PUNCTUATION = /^[^\p{L}\p{N}]+|(?<=[\p{L}\p{N}\p{M}])[^\p{L}\p{N}\p{M}]+$/gu
/** The form of an argument's value says what kind of tool takes it. */
const VALUE_KINDS: readonly (readonly [RegExp, string])[] = [
  [/^(?:https?:\/\/|www\.)/i, 'url'],
  [/^[\w.+-]+@[\w-]+\.\w/, 'email'],
  [/^\d{1,3}(?:\.\d{1,3}){3}$/, 'ip'],
]
/** "42", "3pm", "web-07", "LH400" and "a1b2c3", but not "ec2", "route53" or "1password". */
const NUMBER_OR_ID = /^\d+\p{L}{0,2}$|(?:^|[-_.:/,])\d+(?:$|[-_.:/,])|\d{3}|\d\p{L}+\d/u
const HANDLE = /^[@#]\p{L}/u
const FILE_NAME =
  /\.(?:pdf|csv|txt|md|json|xml|ya?ml|docx?|xlsx?|pptx?|png|jpe?g|gif|svg|zip|mp[34]|wav|html)$/i

/** The words of a query in order, stop words included. `isKnown` tells "YouTube" from "getUser". */
export function queryWords(text: string, isKnown: (word: string) => boolean): QueryWord[] {
  const query = text.replace(WOULD_LIKE, '')
  const quotes = [...query.matchAll(QUOTED)].map((match) => ({
    start: match.index,
    end: match.index + match[0].length,
  }))
  const words: QueryWord[] = []
  let startsClause = true
  let startsSentence = true
  for (const match of query.matchAll(/\S+/g)) {
    if (words.length >= MAX_QUERY_WORDS) break
    const piece = match[0]
    const typed = piece.replace(EDGE_PUNCTUATION, '')
    const valueKind = VALUE_KINDS.find(([pattern]) => pattern.test(typed))?.[1]
    const quoted = quotes.some(({ start, end }) => match.index >= start && match.index < end)
    const looksLikeValue = NUMBER_OR_ID.test(typed) || HANDLE.test(piece) || FILE_NAME.test(typed)
    const isValue = quoted || valueKind !== undefined || looksLikeValue
    const isName = !startsSentence && /^\p{Lu}/u.test(typed)
    const isCompound = /\w[-_]\w/.test(typed)
    for (const [at, word] of splitUnlessKnown(typed, isKnown).entries())
      words.push({
        text: word,
        typed,
        isName,
        isValue,
        isCompound,
        startsClause: startsClause && at === 0,
      })
    if (valueKind)
      words.push({
        text: valueKind,
        typed: '',
        isName: false,
        isValue: false,
        isCompound: false,
        startsClause: false,
      })
    startsSentence = /[.!?]["”']?$/.test(piece)
    startsClause = startsSentence || /[,;:]$/.test(piece)
  }
  return words.slice(0, MAX_QUERY_WORDS)
}

/** Whether a query is written as a person asks for something, and not as a few keywords. */
export function isProse(words: readonly QueryWord[]): boolean {
  const stopWordCount = words.filter(({ text }) => isStopWord(text)).length
  const isWrittenWithCapitals = words.some(({ typed }) => /^\p{Lu}/u.test(typed))
  return isWrittenWithCapitals && words.length >= MIN_PROSE_WORDS && stopWordCount >= MIN_PROSE_STOP_WORDS
}

function splitUnlessKnown(typed: string, isKnown: (word: string) => boolean): string[] {
  const isMixedCase = typed.length <= MAX_NAME_LENGTH && MIXED_CASE.test(typed)
  const unsplit = isMixedCase ? splitWords(typed.toLowerCase())[0] : undefined
  return unsplit && isKnown(unsplit) ? [unsplit] : splitWords(typed)
}
