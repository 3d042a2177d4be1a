import { contentWords, withoutAccents } from '../analysis/words.ts'
import { QUOTED } from './query-words.ts'

export const MAX_LESSON_WORDS = 24

const MAX_LESSON_WORD_LENGTH = 18
const LEADING_PUNCTUATION = /^[("'“‘«¿¡[]+/
const TRAILING_PUNCTUATION = /[)"'”’»\].,;:!?。？！]+$/
/** A word, an acronym or a name like "GitHub". Any other mix of case, digits or punctuation may be an id. */
const ORDINARY =
  /^(?:\p{Lu}?[\p{Ll}\p{Lo}\p{Lm}\p{M}]+|\p{Lu}{2,5}s?|(?:[A-Z][a-z]{2,}){2})(?:['’]\p{Ll}{1,2})?$/u
const UNPRONOUNCEABLE = /[b-df-hj-np-tv-xz]{6}|^[a-f]{8,}$|(.)\1\1/i
/** In "password is hunter2", "password" is the label and "is" the connector. */
const SECRET_LABEL = /^(?:pass(?:word|phrase|code|wd)?|pwd|pin|secret|token|bearer|(?:api)?key)$/i
const SECRET_CONNECTOR = /^(?:is|to|as|of|=|:)$/i

/**
 * The ordinary words of a query, which may be stored and shown to the catalog's owner.
 * A piece of text between spaces is kept whole or not at all, so no part of an address, path or token survives.
 * Quoted text is an argument's value and is left out.
 */
export function lessonWords(query: string): string[] {
  const words = new Set<string>()
  let secretFollows = false
  for (const piece of query.replace(QUOTED, '""').split(/[\s，、]+/)) {
    if (secretFollows && SECRET_CONNECTOR.test(piece)) continue
    const isTooLong = piece.length > 2 * MAX_LESSON_WORD_LENGTH
    const bare = isTooLong ? '' : piece.replace(LEADING_PUNCTUATION, '').replace(TRAILING_PUNCTUATION, '')
    if (!secretFollows && isOrdinary(bare)) {
      for (const word of contentWords(bare.toLowerCase())) if (word.length > 1) words.add(word)
    }
    secretFollows = SECRET_LABEL.test(bare)
  }
  return [...words].slice(0, MAX_LESSON_WORDS)
}

function isOrdinary(piece: string): boolean {
  return (
    piece.length <= MAX_LESSON_WORD_LENGTH &&
    ORDINARY.test(piece) &&
    !UNPRONOUNCEABLE.test(withoutAccents(piece))
  )
}
