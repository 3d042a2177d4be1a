/** Finds a secret in a text, however it is escaped (as in JSON, a URL, HTML or mail, also twice over) or wrapped. */
import { encodeHTML } from 'entities'
import { LRUCache } from 'lru-cache'

/**
 * The ways to write one character, one byte, or the gap between two, each as a regular expression.
 * None repeats without a bound, so a search takes linear time.
 */
type Step = string[]

/** One expression for a whole secret would be slow to compile, so only these are searched for together. */
const STEPS_IN_START = 5
const BACKSLASHES = String.raw`\\{1,4}`
/** These also start an escape, so several of their forms may match at one place. */
const ESCAPE_START = /[\\%&=]/

const LINE_END = String.raw`[\r\n]|${BACKSLASHES}(?:[rn]|u000[aAdD])|%(?:25)?0[aAdD]|&#(?:1[03]|x0?[aAdD]);|&NewLine;`
/** Mail puts `=` before a line break, and YAML and XML indent the next line. */
const LINE_BREAK = `=?(?:${LINE_END}){1,4}`
const OPTIONAL_WRAP: Step = ['', LINE_BREAK, String.raw`${LINE_BREAK}[ \t]{1,40}`]

/** The last digit of an escape such as `%22` is no part of the number after it. */
const NUMBER_START: Step = [String.raw`(?<!\d\.?)|(?<=(?:%(?:25)?|\\x|\\u00)[\da-fA-F]{2})`]
const NUMBER_END: Step = [String.raw`(?:\.0{1,20})?(?!\.?\d|[eE][-+]?\d)`]

/** All secrets share the expressions for their characters. */
const expressions = new LRUCache<string, RegExp>({ max: 2000, memoMethod: (form) => new RegExp(form, 'y') })

/** The text, with its lines broken anywhere. */
export function textPattern(text: string): SecretPattern {
  return new SecretPattern([...text.replace(/[\r\n]/g, '')].map(characterStep), { between: OPTIONAL_WRAP })
}

/** The digits, where they are not a part of a longer number. */
export function numberPattern(digits: string): SecretPattern {
  return new SecretPattern([...digits].map(characterStep), { before: NUMBER_START, after: NUMBER_END })
}

/** The bytes in hexadecimal: `6b65`, `6B 65` or `6b:65`. */
export function hexDumpPattern(bytes: Buffer): SecretPattern {
  const steps = [...bytes].map((byte) => [hexPattern(byte, 2)])
  return new SecretPattern(steps, { between: OPTIONAL_WRAP.map((wrap) => `[ :-]?${wrap}`) })
}

export class SecretPattern {
  /** No shorter text can match. */
  readonly minLength: number
  private readonly start: RegExp
  private readonly steps: RegExp[][]

  constructor(
    steps: Step[],
    { before, between, after }: Partial<Record<'before' | 'between' | 'after', Step>>,
  ) {
    this.minLength = steps.length
    this.start = new RegExp(
      steps
        .slice(0, STEPS_IN_START)
        .map(anyOf)
        .join(anyOf(between ?? [])),
      'g',
    )
    this.steps = steps
      .flatMap((step, index) => [index === 0 ? before : between, step])
      .concat([after])
      .filter((step) => step !== undefined)
      .map((step) => step.map((form) => expressions.memo(form)))
  }

  replaceIn(text: string, replacement: string): string {
    if (text.length < this.minLength) return text
    let result = ''
    let copied = 0
    this.start.lastIndex = 0
    for (let match = this.start.exec(text); match; match = this.start.exec(text)) {
      const end = this.endOfSecret(text, match.index)
      this.start.lastIndex = end ?? match.index + 1
      if (end === undefined) continue
      result += text.slice(copied, match.index) + replacement
      copied = end
    }
    return copied === 0 ? text : result + text.slice(copied)
  }

  /** Undefined if the secret is not at `start`. `%25` may be one character or three, so each reading is followed. */
  private endOfSecret(text: string, start: number): number | undefined {
    let positions = [start]
    for (const forms of this.steps) {
      positions = positionsAfter(forms, text, positions)
      if (positions.length === 0) return undefined
    }
    return Math.max(...positions)
  }
}

function positionsAfter(forms: RegExp[], text: string, positions: number[]): number[] {
  const ends: number[] = []
  for (const position of positions) {
    for (const form of forms) {
      form.lastIndex = position
      if (form.test(text) && !ends.includes(form.lastIndex)) ends.push(form.lastIndex)
    }
  }
  return ends
}

function characterStep(character: string): Step {
  const code = character.codePointAt(0) ?? 0
  const units = character.split('').map((unit) => unit.charCodeAt(0))
  const bytes = [...Buffer.from(character)]
  const bytesAfter = (prefix: string): string => bytes.map((byte) => prefix + hexPattern(byte, 2)).join('')
  const forms = [
    units.map((unit) => `${BACKSLASHES}u${hexPattern(unit, 4)}`).join(''),
    ...[`${BACKSLASHES}x`, '%2525', '%25', '%', '='].map(bytesAfter),
    `&(?:amp;)?#(?:0{0,3}${code}|[xX]0{0,3}${hexPattern(code, 1)});`,
  ]
  if (!/[A-Za-z\d]/.test(character)) {
    const entity = encodeHTML(character)
    if (entity.startsWith('&')) forms.push(`&amp;${entity.slice(1)}`, entity)
    if (character === ' ') forms.push(String.raw`\+`)
    const escaped = character === '\t' ? 't' : literalPattern(units)
    forms.push(...[3, 2, 1].map((count) => String.raw`\\{${count}}${escaped}`))
  }
  // Bytes are searched as Latin-1 text, in which this character is its UTF-8 bytes.
  if (bytes.length > 1) forms.push(literalPattern(bytes))
  forms.push(literalPattern(units))
  return ESCAPE_START.test(character) ? forms : [anyOf(forms)]
}

function anyOf(forms: string[]): string {
  return `(?:${forms.join('|')})`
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
