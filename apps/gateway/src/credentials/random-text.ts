/** Tells text that a machine generated from words. That alone does not tell a token from an id. */

const UUID = /[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}/i

/** A generous guess: tokens, ids, and some long names. */
export function looksRandom(text: string): boolean {
  const isRandomRun = (run: string): boolean =>
    (run.length >= 16 && mixesLettersAndDigits(run)) || (/^[a-z]{20,}$/i.test(run) && !isMadeOfWords(run))
  return (
    (text.length >= 24 && hasEveryCharacterClass(text)) || UUID.test(text) || runsOf(text).some(isRandomRun)
  )
}

/** Most ids are hexadecimal or short. This is neither. */
export function isTooRandomForId(text: string): boolean {
  return runsOf(text).some(
    (run) => run.length >= 20 && hasEveryCharacterClass(run) && /[g-z]/i.test(run) && !isMadeOfWords(run),
  )
}

/** As `Microsoft365DefenderApi` and `Petstore-OpenAPI-v3-2024` are. */
export function isMadeOfWords(text: string): boolean {
  const canBeSpoken = (word: string): boolean => /[aeiouy]/i.test(word) && !/[^aeiouy]{4}/i.test(word)
  const words = (text.match(/[A-Z]?[a-z]{3,}/g) ?? []).filter(canBeSpoken)
  const letters = text.replace(/[^a-z]/gi, '')
  const digitsAmongLetters = text.match(/[a-z]\d+(?=[a-z])/gi) ?? []
  return !UUID.test(text) && digitsAmongLetters.length <= 1 && words.join('').length >= letters.length * 0.6
}

export function hasEveryCharacterClass(text: string): boolean {
  return [/\d/, /[a-z]/, /[A-Z]/].every((characterClass) => characterClass.test(text))
}

export function mixesLettersAndDigits(text: string): boolean {
  return /\d/.test(text) && /[a-z]/i.test(text)
}

function runsOf(text: string): string[] {
  return text.split(/[^a-z\d]/i)
}
