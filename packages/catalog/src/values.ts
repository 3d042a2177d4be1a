/** The entry `@toolprism/catalog/values`: JSON values and errors, for a thread that must start quickly. */

export { type ErrorCode, messageOf, ToolprismError } from './model/errors.ts'
export {
  digitsOf,
  exactDigits,
  isJsonNumber,
  isText,
  type JsonNumber,
  numberFrom,
  parseExact,
  stringifyExact,
} from './model/exact-json.ts'
export { getOwn, isObject, type JsonObject } from './model/json.ts'
export { didYouMean } from './model/nearest.ts'
export {
  compareNumbers,
  type Decimal,
  decimalOf,
  isWholeNumber,
  MAX_CALCULATED_DIGITS,
  nearestDouble,
  numberInTypedText,
  simplestNumber,
  tooManyDigits,
} from './model/numbers.ts'
export { shorten } from './model/prose.ts'
