/** Lets a change say what its author saw, so that it is refused if someone else was first. */

import { isDeepStrictEqual } from 'node:util'
import {
  type FieldProblem,
  getOwn,
  isObject,
  type JsonObject,
  shorten,
  ToolprismError,
} from '@toolprism/catalog'
import { z } from 'zod'

export const expectationSchema = z
  .record(z.string(), z.unknown())
  .nullable()
  .optional()
  .describe('Fail unless these fields still have these values. Null means that the name must be unused')
export type Expectation = z.infer<typeof expectationSchema>

/** In a query or a flag, it is written as JSON. */
export const writtenExpectationSchema = z
  .string()
  .transform((text, context): unknown => {
    try {
      return JSON.parse(text)
    } catch {
      context.addIssue('must be JSON')
      return z.NEVER
    }
  })
  .pipe(expectationSchema)
  .optional()
  .describe('Fail unless these fields, given as JSON, still have these values')

export const NAME_IS_TAKEN: FieldProblem = { path: ['name'], problem: 'is taken. Choose another' }

/** Call it inside the edit or the transaction that makes the change. A field that is not set counts as `null`. */
export function requireAsExpected(
  kind: string,
  name: string,
  found: object | undefined,
  expected: Expectation,
): void {
  if (expected === undefined || (expected === null && !found)) return
  if (expected === null)
    throw new ToolprismError('conflict', `There is already a ${kind} named ${name}.`, {
      fields: [NAME_IS_TAKEN],
    })
  const conflict = (what: string, fields?: FieldProblem[]): ToolprismError =>
    new ToolprismError('conflict', `The ${kind} ${name} ${what} meanwhile, so nothing was done.`, { fields })
  if (!found) throw conflict('was removed')

  const currentOf = (field: string): unknown => getOwn(found as JsonObject, field) ?? null
  const changed = Object.keys(expected).filter(
    (field) => !isDeepStrictEqual(currentOf(field), expected[field]),
  )
  if (changed.includes('id')) throw conflict('was replaced by another of that name')
  if (changed.length > 0)
    throw conflict(
      'was changed',
      changed.map((field) => changedField(field, currentOf(field))),
    )
}

function asText(value: unknown): string {
  return isObject(value) ? JSON.stringify(value) : String(value)
}

function changedField(field: string, current: unknown): FieldProblem {
  const shown = shorten([current].flat().map(asText).join(', '), 200)
  const problem =
    current === null ? 'was cleared by someone else' : `was changed to "${shown}" by someone else`
  return { path: [field], problem, current }
}
