import { splitWords } from './words.ts'

export interface QueryWord {
  text: string
  /** The piece of the query that it came from, as typed. */
  typed: string
  /** It looks like an argument rather than a description of the tool: quoted, a number, part of an address. */
  isValue: boolean
  /** Capitalised within a sentence, so likely a name and not a typo. */
  isName: boolean
}

/** Later words of a very long query are not read, which bounds the work of one search. */
const MAX_QUERY_WORDS = 160
/** Elsewhere "like" may be the verb that matters. */
const WOULD_LIKE = /(?:\bwould|['’]d) like\b/gi
const MIXED_CASE = /^[A-Z][a-z]+[A-Z][A-Za-z]*(?:'s)?$/
export const QUOTED = /(?<=^|[\s(:=])(?:"[^"]{1,200}"|'[^']{1,200}'|“[^”]{1,200}”|`[^`]{1,200}`)/g
const EDGE_PUNCTUATION = /^[^\p{L}\p{N}]+|(?<=[\p{L}\p{N}\p{M}])[^\p{L}\p{N}\p{M}]+$/gu
/** The form of an argument's value says what kind of tool takes it. */
const VALUE_KINDS: readonly (readonly [RegExp, string])[] = [
  [/^(?:https?:\/\/|www\.)/i, 'url'],
  [/^[\w.+-]+@[\w-]+\.\w/, 'email'],
  [/^\d{1,3}(?:\.\d{1,3}){3}$/, 'ip'],
]

/** The words of a query in order, stop words included. `isKnown` tells "YouTube" from "getUser". */
export function queryWords(text: string, isKnown: (word: string) => boolean): QueryWord[] {
  const query = text.replace(WOULD_LIKE, '')
  const quotes = [...query.matchAll(QUOTED)].map((match) => ({
    start: match.index,
    end: match.index + match[0].length,
  }))
  const words: QueryWord[] = []
  let startsSentence = true
  for (const match of query.matchAll(/\S+/g)) {
    if (words.length >= MAX_QUERY_WORDS) break
    const piece = match[0]
    const typed = piece.replace(EDGE_PUNCTUATION, '')
    const valueKind = VALUE_KINDS.find(([pattern]) => pattern.test(typed))?.[1]
    const quoted = quotes.some(({ start, end }) => match.index >= start && match.index < end)
    const isName = !startsSentence && /^\p{Lu}/u.test(typed)
    for (const word of splitUnlessKnown(typed, isKnown)) {
      const isValue = quoted || valueKind !== undefined || /^\d/.test(word)
      words.push({ text: word, typed, isName, isValue })
    }
    if (valueKind) words.push({ text: valueKind, typed, isName: false, isValue: false })
    startsSentence = /[.!?]$/.test(piece)
  }
  return words.slice(0, MAX_QUERY_WORDS)
}

function splitUnlessKnown(typed: string, isKnown: (word: string) => boolean): string[] {
  const unsplit = MIXED_CASE.test(typed) ? splitWords(typed.toLowerCase())[0] : undefined
  return unsplit && isKnown(unsplit) ? [unsplit] : splitWords(typed)
}
