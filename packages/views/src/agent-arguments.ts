/** The arguments of the three tools, read as leniently as models write them. */
import { isExactNumber, type JsonObject, nearestDouble, shorten, ToolprismError } from '@toolprism/catalog'
import { z } from 'zod'

export const MAX_RESULTS = 25

const count = z.coerce.number().int()

export const searchArguments = z.strictObject({
  query: z.string().default(''),
  family: z.string().max(2000).optional(),
  limit: count
    .min(1)
    .default(5)
    .transform((limit) => Math.min(limit, MAX_RESULTS)),
  offset: count.min(0).max(1_000_000).optional(),
})

export const getArguments = z.strictObject({ name: z.string(), path: z.string().max(2000).optional() })

export const callArguments = z.strictObject({
  name: z.string(),
  arguments: z.record(z.string(), z.unknown(), 'must be a JSON object').optional(),
  select: z.string().max(2000).optional(),
})

export function parseArguments<Shape extends z.ZodObject>(schema: Shape, given: JsonObject): z.infer<Shape> {
  const members = Object.entries(given)
    .filter(([, value]) => value !== null)
    // The built-in tools' own numbers are small counts.
    .map(([name, value]) => [name, isExactNumber(value) ? nearestDouble(value) : value])
  const parsed = schema.safeParse(Object.fromEntries(members))
  if (parsed.success) return parsed.data
  const problems = parsed.error.issues.map(({ path, message }) => [...path, shorten(message, 300)].join(': '))
  const hint = 'arguments' in schema.shape ? " The tool's own arguments go inside arguments." : ''
  throw new ToolprismError(
    'invalid',
    `${problems.join('. ')}. Allowed: ${Object.keys(schema.shape).join(', ')}.${hint}`,
  )
}
