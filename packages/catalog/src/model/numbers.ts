/** Compares JSON values by what their digits say, however many there are. */

import { compareNumber, isNumber, isSafeNumber, splitNumber } from 'lossless-json'
import { ToolprismError } from './errors.ts'
import { digitsOf, isJsonNumber, type JsonNumber, numberFrom } from './exact-json.ts'
import { isObject } from './json.ts'

/** Bounds the work of one calculation. */
export const MAX_CALCULATED_DIGITS = 2000

/** The number `units` × 10 ^ `exponent`. */
export interface Decimal {
  units: bigint
  exponent: number
}

/** Undefined unless the text is a number in JSON's syntax. */
export function numberInText(text: string): JsonNumber | undefined {
  return isNumber(text) ? numberFrom(text) : undefined
}

/** Also reads the decimal spellings that JSON forbids: `+5`, `007`, `.5` and `5.`. */
export function numberInTypedText(text: string): JsonNumber | undefined {
  const inJsonSyntax = text
    .trim()
    .replace(/^\+(?!-)/, '')
    .replace(/^(-?)0+(?=\d)/, '$1')
    .replace(/^(-?)\.(?=\d)/, (_, sign) => `${sign}0.`)
    .replace(/^(-?\d+)\.(?=e|$)/i, '$1')
  return numberInText(inJsonSyntax)
}

export function nearestDouble(value: JsonNumber): number {
  return typeof value === 'number' ? value : Number(digitsOf(value))
}

/** The plain number, where only the spelling differs: `1.0` gives `1`. */
export function simplestNumber(value: JsonNumber): JsonNumber {
  return typeof value !== 'number' && isSafeNumber(digitsOf(value)) ? nearestDouble(value) : value
}

/** Negative if `a` is less than `b`, zero if they are equal, else positive. */
export function compareNumbers(a: JsonNumber, b: JsonNumber): number {
  const [nearA, nearB] = [nearestDouble(a), nearestDouble(b)]
  if (nearA !== nearB) return nearA < nearB ? -1 : 1
  return a === b ? 0 : compareNumber(shortestDigits(a), shortestDigits(b))
}

export function isWholeNumber(value: JsonNumber): boolean {
  if (typeof value === 'number') return Number.isInteger(value)
  const { digits, exponent } = partsOf(value)
  return exponent >= digits.length - 1
}

export function isMultipleOf(value: JsonNumber, step: JsonNumber): boolean {
  const [dividend, divisor] = [decimalOf(value), decimalOf(step)]
  if (dividend.units === 0n) return true
  if (dividend.exponent < divisor.exponent) return false
  // More zeros than the divisor has factors of 2 or 5 change nothing.
  const zeros = Math.min(dividend.exponent - divisor.exponent, divisor.units.toString(2).length)
  return (dividend.units * 10n ** BigInt(zeros)) % divisor.units === 0n
}

/** Its `units` do not end in a zero, unless the number is zero. */
export function decimalOf(value: JsonNumber): Decimal {
  const { sign, digits, exponent } = partsOf(value)
  if (digits.length > MAX_CALCULATED_DIGITS) throw tooManyDigits()
  return { units: BigInt(sign + digits), exponent: exponent - digits.length + 1 }
}

export function tooManyDigits(): ToolprismError {
  return new ToolprismError('invalid', `An exact answer would need over ${MAX_CALCULATED_DIGITS} digits.`)
}

/** The same text for equal values, whatever the spelling of their numbers and the order of their keys. */
export function canonicalJson(value: unknown): string {
  if (isJsonNumber(value)) return shortestDigits(value)
  if (Array.isArray(value)) return `[${value.map(canonicalJson)}]`
  if (!isObject(value)) return JSON.stringify(value)
  const members = Object.entries(value).map(
    ([name, inner]) => `${JSON.stringify(name)}:${canonicalJson(inner)}`,
  )
  return `{${members.sort()}}`
}

function shortestDigits(value: JsonNumber): string {
  const { sign, digits, exponent } = partsOf(value)
  return `${sign}${digits}e${exponent - digits.length + 1}`
}

function partsOf(value: JsonNumber): ReturnType<typeof splitNumber> {
  const parts = splitNumber(digitsOf(value))
  if (Math.abs(parts.exponent) < 1e15) return parts
  throw new ToolprismError('invalid', 'A number has an exponent that is too large to compare exactly.')
}
