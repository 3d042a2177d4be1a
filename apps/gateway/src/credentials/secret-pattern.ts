/** Finds a secret in a text, however it is escaped (as in JSON, a URL, HTML or mail, also twice over) or wrapped. */
import { encodeHTML } from 'entities'
import { LRUCache } from 'lru-cache'

/**
 * The ways to write one character, one byte, or the gap between two, each as a regular expression.
 * None repeats without a bound, so a search takes linear time.
 */
type Step = RegExp[]

/** One expression for a whole secret would be slow to compile, so only these are searched for together. */
const STEPS_IN_START = 5
const BACKSLASHES = String.raw`\\{1,4}`
/** These also start an escape, so several of their forms may match at one place. */
const ESCAPE_START = /[\\%&=]/

const ESCAPE_OR_LINE_BREAK = String.raw`[\\%&=\r\n]`

const LINE_END = String.raw`[\r\n]|${BACKSLASHES}(?:[rn]|u000[aAdD])|%(?:25)?0[aAdD]|&#(?:1[03]|x0?[aAdD]);|&NewLine;`
/** Mail puts `=` before a line break, and YAML and XML indent the next line. */
const LINE_BREAK = `=?(?:${LINE_END}){1,4}`
const WRAPS = ['', LINE_BREAK, String.raw`${LINE_BREAK}[ \t]{1,40}`]
const OPTIONAL_WRAP = stepOf(WRAPS)
const HEX_SEPARATOR = '[ :-]?'
const GAP_IN_HEX = stepOf(WRAPS.map((wrap) => HEX_SEPARATOR + wrap))

/** The last digit of an escape such as `%22` is no part of the number after it. */
const NUMBER_START = stepOf([String.raw`(?<!\d\.?)|(?<=(?:%(?:25)?|\\x|\\u00)[\da-fA-F]{2})`])
const NUMBER_END = stepOf([String.raw`(?:\.0{1,20})?(?!\.?\d|[eE][-+]?\d)`])

/** All secrets share the steps for their characters and bytes, so a long token costs little more than a short one. */
const characterSteps = new LRUCache<string, Step>({
  max: 2000,
  memoMethod: (character) => stepOf(formsOf(character)),
})
const byteSteps = new LRUCache<number, Step>({
  max: 256,
  memoMethod: (byte) => stepOf([hexPattern(byte, 2)]),
})

/** The text, with its lines broken anywhere. */
export function textPattern(text: string): SecretPattern {
  const line = text.replace(/[\r\n]/g, '')
  return new SecretPattern(startOfText(line), stepsOfText(line), { between: OPTIONAL_WRAP })
}

/** The digits, where they are not a part of a longer number. */
export function numberPattern(digits: string): SecretPattern {
  return new SecretPattern(startOfText(digits), stepsOfText(digits), {
    before: NUMBER_START,
    after: NUMBER_END,
  })
}

/** The bytes in hexadecimal: `6b65`, `6B 65` or `6b:65`. */
export function hexDumpPattern(bytes: Buffer): SecretPattern {
  const steps = [...bytes].map((byte) => byteSteps.memo(byte))
  const [first = '', ...others] = [...bytes.subarray(0, STEPS_IN_START)].map((byte) => hexPattern(byte, 2))
  return new SecretPattern(startOf(first, others, HEX_SEPARATOR), steps, { between: GAP_IN_HEX })
}

export class SecretPattern {
  /** No shorter text can match. */
  readonly minLength: number
  private readonly steps: Step[]

  constructor(
    readonly start: RegExp,
    steps: Step[],
    { before, between, after }: Partial<Record<'before' | 'between' | 'after', Step>>,
  ) {
    this.minLength = steps.length
    this.steps = steps
      .flatMap((step, index) => [index === 0 ? before : between, step])
      .concat([after])
      .filter((step) => step !== undefined)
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
  endOfSecret(text: string, start: number): number | undefined {
    let positions = [start]
    for (const forms of this.steps) {
      positions = positionsAfter(forms, text, positions)
      if (positions.length === 0) return undefined
    }
    return Math.max(...positions)
  }
}

/** The patterns of one secret. One search for all their starts is several times as fast as a search for each. */
export class PatternGroup {
  private readonly anyStart: RegExp
  private readonly minLength: number

  constructor(readonly patterns: readonly SecretPattern[]) {
    this.anyStart = new RegExp(patterns.map(({ start }) => start.source).join('|'), 'g')
    this.minLength = Math.min(...patterns.map(({ minLength }) => minLength))
  }

  /** If not, none of the patterns replaces anything in the text. */
  isIn(text: string): boolean {
    if (text.length < this.minLength) return false
    this.anyStart.lastIndex = 0
    for (let match = this.anyStart.exec(text); match; match = this.anyStart.exec(text)) {
      const { index } = match
      if (this.patterns.some((pattern) => pattern.endOfSecret(text, index) !== undefined)) return true
      this.anyStart.lastIndex = index + 1
    }
    return false
  }
}

/**
 * Finds the places where a secret may start. Each secret has its own such expression, and V8 needs 300 KB for one that
 * spells out every escape. So after the first character, any sign of an escape is enough for a closer look.
 */
function startOfText(text: string): RegExp {
  const [first = '', ...others] = [...text].slice(0, STEPS_IN_START)
  return startOf(
    anyOf(formsOf(first)),
    others.map((character) => anyOf(plainFormsOf(character))),
  )
}

function startOf(first: string, others: string[], separator = ''): RegExp {
  const rest = others.reduceRight(
    (after, form) => `${separator}(?:${ESCAPE_OR_LINE_BREAK}|${form}${after})`,
    '',
  )
  return new RegExp(first + rest, 'g')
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

function stepOf(forms: string[]): Step {
  return forms.map((form) => new RegExp(form, 'y'))
}

function stepsOfText(text: string): Step[] {
  return [...text].map((character) => characterSteps.memo(character))
}

function formsOf(character: string): string[] {
  const code = character.codePointAt(0) ?? 0
  const units = unitsOf(character)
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
    const escaped = character === '\t' ? 't' : literalPattern(units)
    forms.push(...[3, 2, 1].map((count) => String.raw`\\{${count}}${escaped}`))
  }
  forms.push(...plainFormsOf(character))
  return ESCAPE_START.test(character) ? forms : [anyOf(forms)]
}

/** The forms that are no escape. */
function plainFormsOf(character: string): string[] {
  const bytes = [...Buffer.from(character)]
  return [
    ...(character === ' ' ? [String.raw`\+`] : []),
    // Bytes are searched as Latin-1 text, in which this character is its UTF-8 bytes.
    ...(bytes.length > 1 ? [literalPattern(bytes)] : []),
    literalPattern(unitsOf(character)),
  ]
}

function unitsOf(character: string): number[] {
  return character.split('').map((unit) => unit.charCodeAt(0))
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
