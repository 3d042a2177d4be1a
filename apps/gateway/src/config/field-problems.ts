import type { FieldProblem } from '@toolprism/catalog'
import type { z } from 'zod'

const TYPES: Record<string, string> = {
  string: 'text',
  number: 'a number',
  int: 'a whole number',
  boolean: 'true or false',
  array: 'a list',
}
const UNITS: Record<string, string> = { string: 'characters', array: 'items' }

/** What is wrong with each field, in words for a form. A schema's own message takes the place of these. */
export function fieldProblems(schema: z.ZodType, input: unknown): FieldProblem[] {
  const issues = schema.safeParse(input, { error: plainWords }).error?.issues ?? []
  return issues.slice(0, 10).map(({ path, message }) => ({
    path: path.filter((step) => typeof step !== 'symbol'),
    problem: message,
  }))
}

function plainWords(issue: z.core.$ZodRawIssue): string {
  switch (issue.code) {
    case 'invalid_type':
      return issue.input === undefined ? 'must be given' : `must be ${TYPES[issue.expected] ?? 'an object'}`
    case 'too_small': {
      const unit = UNITS[issue.origin]
      if (!unit) return `must be ${issue.inclusive ? 'at least' : 'more than'} ${issue.minimum}`
      return issue.minimum === 1 ? 'must not be empty' : `must have at least ${issue.minimum} ${unit}`
    }
    case 'too_big': {
      const unit = UNITS[issue.origin]
      if (!unit) return `must be ${issue.inclusive ? 'at most' : 'less than'} ${issue.maximum}`
      return `may have at most ${issue.maximum} ${unit}`
    }
    case 'invalid_value':
      return `must be one of ${issue.values.join(', ')}`
    case 'unrecognized_keys':
      return `has no field named ${issue.keys.join(' or ')}`
    default:
      return 'is not written in a form that is allowed'
  }
}
