/** The limits on a request. Those on its JSON are checked on its text, before memory is spent on parsing it. */

import { measureJson, ToolprismError } from '@toolprism/catalog'
import type { Settings } from './settings.ts'

/** An object's members cost many times what an array's items do, wherever they are copied. */
const VALUES_PER_MEMBER = 25

/** Returns the number of values. `subject` starts a sentence. */
export function measureRequest(
  text: string,
  { maxDepth, maxValues }: Pick<Settings, 'maxDepth' | 'maxValues'>,
  subject = 'The request',
): number {
  const { values, depth, widestObject } = measureJson(text, maxValues)
  const maxMembers = Math.floor(maxValues / VALUES_PER_MEMBER)
  if (depth > maxDepth)
    throw new ToolprismError(
      'invalid',
      `${subject} is nested deeper than the limit of ${maxDepth} (--max-depth).`,
    )
  if (values > maxValues)
    throw new ToolprismError(
      'too_large',
      `${subject} has more values than the limit of ${maxValues} (--max-values). A member whose name is a number counts as several.`,
    )
  if (widestObject > maxMembers) {
    const limit = `${maxMembers} (a 25th of --max-values)`
    throw new ToolprismError(
      'too_large',
      `${subject} has an object with more members than the limit of ${limit}.`,
    )
  }
  return values
}

export function checkQueryLength(query: string, { maxQuery }: Pick<Settings, 'maxQuery'>): void {
  if (query.length <= maxQuery) return
  throw new ToolprismError(
    'too_large',
    `A query may have ${maxQuery} characters (--max-query). Use a few words.`,
  )
}
