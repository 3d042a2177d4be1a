import { didYouMean, ToolprismError } from '@toolprism/catalog'
import { z } from 'zod'
import { fieldProblems } from './field-problems.ts'

/** Checks what a user typed or sent. The error names each wrong field. */
export function parseInput<Schema extends z.ZodType>(
  schema: Schema,
  input: unknown,
  what = '',
): z.infer<Schema> {
  const parsed = schema.safeParse(input)
  if (parsed.success) return parsed.data
  const known = schema instanceof z.ZodObject ? Object.keys(schema.shape) : []
  const problems = parsed.error.issues.slice(0, 10).map((issue) => {
    const place = [what, ...issue.path].filter((step) => step !== '').join('.')
    const isTypo = issue.code === 'unrecognized_keys' && issue.path.length === 0
    return `${place && `${place}: `}${issue.message}.${isTypo ? didYouMean(issue.keys[0] ?? '', known) : ''}`
  })
  throw new ToolprismError('invalid', problems.join(' '), { fields: fieldProblems(schema, input) })
}
