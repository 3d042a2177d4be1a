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
const MAX_WORDS = 160
/** Elsewhere "like" may be the verb that matters. */
const WOULD_LIKE = /(?:\bwould|['’]d) like\b/gi
const MIXED_CASE = /^[A-Z][a-z]+[A-Z][A-Za-z]*(?:'s)?$/
export const QUOTED = /(?<=^|[\s(:=])(?:"[^"]{1,200}"|'[^']{1,200}'|“[^”]{1,200}”|`[^`]{1,200}`)/g
const EDGE_PUNCTUATION = /^[^\p{L}\p{N}]+|(?<=[\p{L}\p{N}\p{M}])[^\p{L}\p{N}\p{M}]+$/gu
/** An argument's shape says what kind of tool takes it. */
const SHAPES: readonly (readonly [RegExp, string])[] = [
  [/^(?:https?:\/\/|www\.)/i, 'url'],
  [/^[\w.+-]+@[\w-]+\.\w/, 'email'],
  [/^\d{1,3}(?:\.\d{1,3}){3}$/, 'ip'],
]

/** The words of a query in order, stop words included. `isKnown` tells "YouTube" from "getUser". */
export function queryWords(text: string, isKnown: (word: string) => boolean): QueryWord[] {
  const query = text.replace(WOULD_LIKE, '')
  const quotes = [...query.matchAll(QUOTED)].map(
    (match) => [match.index, match.index + match[0].length] as const,
  )
  const words: QueryWord[] = []
  let startsSentence = true
  for (const { 0: piece, index } of query.matchAll(/\S+/g)) {
    if (words.length >= MAX_WORDS) break
    const typed = piece.replace(EDGE_PUNCTUATION, '')
    const shape = SHAPES.find(([pattern]) => pattern.test(typed))?.[1]
    const quoted = quotes.some(([start, end]) => index >= start && index < end)
    const isName = !startsSentence && /^\p{Lu}/u.test(typed)
    const whole = MIXED_CASE.test(typed) ? splitWords(typed.toLowerCase())[0] : ''
    for (const text of whole && isKnown(whole) ? [whole] : splitWords(typed)) {
      words.push({ text, typed, isName, isValue: quoted || shape !== undefined || /^\d/.test(text) })
    }
    if (shape) words.push({ text: shape, typed, isName: false, isValue: false })
    startsSentence = /[.!?]$/.test(piece)
  }
  return words.slice(0, MAX_WORDS)
}
