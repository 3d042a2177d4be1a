/** Finds a secret in a text, however it is escaped (as in JSON, a URL, HTML or mail, also twice over) or wrapped. */
import { inBatches } from '@toolprism/catalog'
import { encodeHTML } from 'entities'

/** A long secret, such as a private key, would be too much for one regular expression. */
const STEPS_PER_EXPRESSION = 32
const BACKSLASHES = String.raw`\\{1,4}`

const LINE_END = String.raw`[\r\n]|${BACKSLASHES}(?:[rn]|u000[aAdD])|%(?:25)?0[aAdD]|&#(?:1[03]|x0?[aAdD]);`
/** Mail puts `=` before a line break, and YAML and XML indent the next line. */
const OPTIONAL_WRAP = String.raw`(?:=?(?:${LINE_END}){1,4}[ \t]{0,40})?`

/** The last digit of an escape such as `%22` is no part of the number after it. */
const NUMBER_START = String.raw`(?<!\d\.?)|(?<=(?:%(?:25)?|\\x|\\u00)[\da-fA-F]{2})`
const NUMBER_END = String.raw`(?:\.0{1,20})?(?!\.?\d|[eE][-+]?\d)`

/** The text, with its lines broken anywhere. */
export function textPattern(text: string): SecretPattern {
  const characters = [...text.replace(/[\r\n]/g, '')]
  return new SecretPattern(separated(characters.map(characterPattern), OPTIONAL_WRAP), text)
}

/** The digits, where they are not a part of a longer number. */
export function numberPattern(digits: string): SecretPattern {
  const steps = [...digits].map(characterPattern)
  return new SecretPattern([
    `(?:${NUMBER_START})${steps[0]}`,
    ...steps.slice(1, -1),
    steps.at(-1) + NUMBER_END,
  ])
}

/** The bytes in hexadecimal: `6b65`, `6B 65` or `6b:65`. */
export function hexDumpPattern(bytes: Buffer): SecretPattern {
  const steps = [...bytes].map((byte) => hexPattern(byte, 2))
  return new SecretPattern(separated(steps, `[ :-]?${OPTIONAL_WRAP}`))
}

export class SecretPattern {
  /** No shorter text can match. */
  readonly minLength: number
  private readonly start: RegExp
  private readonly rest: RegExp[]

  /** Each step is a regular expression for one character or byte. None repeats without a bound, so time is linear. */
  constructor(
    steps: string[],
    private readonly literal?: string,
  ) {
    const [first = '', ...others] = inBatches(steps, STEPS_PER_EXPRESSION).map((batch) => batch.join(''))
    this.minLength = steps.length
    this.start = new RegExp(first, 'g')
    this.rest = others.map((source) => new RegExp(source, 'y'))
  }

  replaceIn(text: string, replacement: string): string {
    if (text.length < this.minLength) return text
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
    result += text.slice(copied)
    // An expression may take the secret's own `%25` for an escape, and the next expression cannot undo that.
    return this.literal ? result.replaceAll(this.literal, replacement) : result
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

function separated(steps: string[], separator: string): string[] {
  return steps.map((step, index) => (index === 0 ? step : separator + step))
}

function characterPattern(character: string): string {
  const code = character.codePointAt(0) ?? 0
  const units = character.split('').map((unit) => unit.charCodeAt(0))
  const bytes = [...Buffer.from(character)]
  const forms = [
    units.map((unit) => `${BACKSLASHES}u${hexPattern(unit, 4)}`).join(''),
    bytes.map((byte) => `${BACKSLASHES}x${hexPattern(byte, 2)}`).join(''),
    bytes.map((byte) => `(?:%(?:25){0,2}|=)${hexPattern(byte, 2)}`).join(''),
    `&(?:amp;)?#(?:0{0,3}${code}|[xX]0{0,3}${hexPattern(code, 1)});`,
  ]
  if (!/[A-Za-z\d]/.test(character)) {
    const entity = encodeHTML(character)
    if (entity.startsWith('&')) forms.push(`&(?:amp;)?${entity.slice(1)}`)
    if (character === ' ') forms.push(String.raw`\+`)
    forms.push(String.raw`\\(?:\\\\|\\)?` + (character === '\t' ? 't' : literalPattern(units)))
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
