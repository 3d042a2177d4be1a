const ONE_WORD = /^[a-z0-9]*$/
const NOT_ASCII = /[^ -~]/
/** Inside `getUser` and `HTTPServer`, but not inside `URLs`. */
const WORD_BOUNDARY = /(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z](?!s(?![a-z]))[a-z])/g

export function snakeCase(text: string): string {
  if (ONE_WORD.test(text)) return text
  const withoutAccents = NOT_ASCII.test(text) ? text.normalize('NFKD').replace(/\p{M}/gu, '') : text
  const words = withoutAccents
    .replace(WORD_BOUNDARY, '_')
    .toLowerCase()
    .match(/[a-z0-9]+/g)
  return words?.join('_') ?? ''
}
