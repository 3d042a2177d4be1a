/** Finds a secret in a text, however its characters are escaped: as in JSON, a URL or HTML, also twice over. */
import { inBatches } from '@toolprism/catalog'
import { encodeHTML } from 'entities'

/** A long secret, such as a private key, would be too much for one regular expression. */
const CHARACTERS_PER_EXPRESSION = 32
const BACKSLASHES = String.raw`\\{1,4}`
const SHORT_ESCAPES: Record<string, string> = { '\n': 'n', '\r': 'r', '\t': 't' }

export class SecretPattern {
  private readonly start: RegExp
  private readonly rest: RegExp[]

  constructor(secret: string) {
    const [first = '', ...others] = inBatches([...secret], CHARACTERS_PER_EXPRESSION).map((characters) =>
      characters.map(characterPattern).join(''),
    )
    this.start = new RegExp(first, 'g')
    this.rest = others.map((source) => new RegExp(source, 'y'))
  }

  replaceIn(text: string, replacement: string): string {
    let result = ''
    let copied = 0
    this.start.lastIndex = 0
    for (let match = this.start.exec(text); match; match = this.start.exec(text)) {
      const end = this.endOfRest(text, this.start.lastIndex)
      this.start.lastIndex = end ?? match.index + 1
      if (end === undefined) continue
      result += text.slice(copied, match.index) + replacement
      copied = end
    }
    return copied === 0 ? text : result + text.slice(copied)
  }

  /** Undefined if the rest of the secret does not follow. */
  private endOfRest(text: string, from: number): number | undefined {
    let at = from
    for (const expression of this.rest) {
      expression.lastIndex = at
      if (!expression.test(text)) return undefined
      at = expression.lastIndex
    }
    return at
  }
}

function characterPattern(character: string): string {
  const code = character.codePointAt(0) ?? 0
  const units = character.split('').map((unit) => unit.charCodeAt(0))
  const bytes = [...Buffer.from(character)]
  const forms = [
    units.map((unit) => `${BACKSLASHES}u${hexPattern(unit, 4)}`).join(''),
    bytes.map((byte) => `${BACKSLASHES}x${hexPattern(byte, 2)}`).join(''),
    bytes.map((byte) => `%(?:25){0,2}${hexPattern(byte, 2)}`).join(''),
    `&(?:amp;)?#(?:0{0,3}${code}|[xX]0{0,3}${hexPattern(code, 1)});`,
  ]
  if (!/[A-Za-z\d]/.test(character)) {
    const entity = encodeHTML(character)
    if (entity.startsWith('&')) forms.push(`&(?:amp;)?${entity.slice(1)}`)
    if (character === ' ') forms.push(String.raw`\+`)
    forms.push(String.raw`\\(?:\\\\|\\)?` + (SHORT_ESCAPES[character] ?? literalPattern(units)))
  }
  // Bytes are searched as Latin-1 text, in which this character is its UTF-8 bytes.
  if (bytes.length > 1) forms.push(literalPattern(bytes))
  return `(?:${[...forms, literalPattern(units)].join('|')})`
}

function literalPattern(codes: number[]): string {
  return codes.map((code) => `\\u${code.toString(16).padStart(4, '0')}`).join('')
}

/** Hexadecimal digits in either case. */
function hexPattern(value: number, width: number): string {
  return value
    .toString(16)
    .padStart(width, '0')
    .replace(/[a-f]/g, (digit) => `[${digit}${digit.toUpperCase()}]`)
}
