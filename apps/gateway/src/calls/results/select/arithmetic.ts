/** Decimal arithmetic that loses no digit. */

import {
  compareNumbers,
  type Decimal,
  decimalOf,
  digitsOf,
  isWholeNumber,
  type JsonNumber,
  MAX_CALCULATED_DIGITS,
  nearestDouble,
  numberFrom,
  simplestNumber,
  ToolprismError,
  tooManyDigits,
} from '@toolprism/catalog/values'

/** A quotient that ends at all does so within as many places as its divisor has bits. An array's length has 32. */
const QUOTIENT_PLACES = 32

export function absolute(value: JsonNumber): JsonNumber {
  return numberFrom(digitsOf(value).replace(/^-/, ''))
}

export function rounded(value: JsonNumber, direction: 'ceil' | 'floor'): JsonNumber {
  const simplest = simplestNumber(value)
  if (typeof simplest === 'number') return Math[direction](simplest)
  if (isWholeNumber(value)) return value
  const { units, exponent } = decimalOf(value)
  const towardsZero = -exponent > MAX_CALCULATED_DIGITS ? 0n : units / powerOfTen(-exponent)
  const isPositive = compareNumbers(value, 0) > 0
  if (direction === 'ceil') return numberFrom(String(isPositive ? towardsZero + 1n : towardsZero))
  return numberFrom(String(isPositive ? towardsZero : towardsZero - 1n))
}

export function sum(values: JsonNumber[]): JsonNumber {
  return numberOf(exactSum(values))
}

/** Exact if its digits end. One that never ends, such as 5 / 3, is rounded, or fails if a value is a long number. */
export function average(values: JsonNumber[]): JsonNumber | null {
  if (values.length === 0) return null
  const total = exactSum(values)
  const count = BigInt(values.length)
  const scaled = total.units * powerOfTen(QUOTIENT_PLACES)
  const quotient = numberOf({ units: scaled / count, exponent: total.exponent - QUOTIENT_PLACES })
  if (scaled % count === 0n) return quotient

  if (!values.every(fitsDouble)) {
    throw new ToolprismError(
      'invalid',
      'avg() of these long numbers has no exact answer. Use sum() and length().',
    )
  }
  // If a double cannot hold the sum, it would drop digits that the values have.
  return fitsDouble(numberOf(total)) ? nearestDouble(quotient) : quotient
}

function fitsDouble(value: JsonNumber): boolean {
  return typeof simplestNumber(value) === 'number'
}

function exactSum(values: JsonNumber[]): Decimal {
  const decimals = values.map(decimalOf).filter(({ units }) => units !== 0n)
  const exponent = decimals.reduce(
    (least, each) => Math.min(least, each.exponent),
    decimals[0]?.exponent ?? 0,
  )
  const units = decimals.reduce(
    (total, each) => total + each.units * powerOfTen(each.exponent - exponent),
    0n,
  )
  return { units, exponent }
}

function powerOfTen(exponent: number): bigint {
  if (exponent > MAX_CALCULATED_DIGITS) throw tooManyDigits()
  return 10n ** BigInt(exponent)
}

/** Written with an exponent only where it would need very many zeros. */
function numberOf({ units, exponent }: Decimal): JsonNumber {
  if (units === 0n) return 0
  if (units % 10n === 0n) return numberOf({ units: units / 10n, exponent: exponent + 1 })
  const sign = units < 0n ? '-' : ''
  const digits = String(units).replace('-', '')
  if (exponent > 40 || exponent + digits.length < -40) return numberFrom(`${units}e${exponent}`)
  if (exponent >= 0) return numberFrom(sign + digits + '0'.repeat(exponent))
  const padded = digits.padStart(1 - exponent, '0')
  return numberFrom(`${sign}${padded.slice(0, exponent)}.${padded.slice(exponent)}`)
}
