import { digitsOf, type JsonNumber } from '../model/exact-json.ts'
import { compareNumbers, isMultipleOf } from '../model/numbers.ts'
import { NUMBER_BOUNDS, type Schema } from '../model/schema.ts'

interface Rule {
  holds(value: JsonNumber, bound: JsonNumber): boolean
  demand: string
}

const RULES: Record<(typeof NUMBER_BOUNDS)[number], Rule> = {
  minimum: { holds: (value, bound) => compareNumbers(value, bound) >= 0, demand: 'at least' },
  maximum: { holds: (value, bound) => compareNumbers(value, bound) <= 0, demand: 'at most' },
  exclusiveMinimum: { holds: (value, bound) => compareNumbers(value, bound) > 0, demand: 'greater than' },
  exclusiveMaximum: { holds: (value, bound) => compareNumbers(value, bound) < 0, demand: 'less than' },
  multipleOf: { holds: isMultipleOf, demand: 'a multiple of' },
}

/** The bounds that a number breaks, compared by every digit. */
export function brokenBounds(value: JsonNumber, flat: Schema): { keyword: string; text: string }[] {
  return NUMBER_BOUNDS.flatMap((keyword) => {
    const bound = flat[keyword]
    const { holds, demand } = RULES[keyword]
    if (bound === undefined || holds(value, bound)) return []
    return { keyword, text: `must be ${demand} ${digitsOf(bound)}.` }
  })
}
