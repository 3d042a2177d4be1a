/** A change to one setting of a source, for a terminal. The report has redacted its secrets already. */

import { shorten, stringifyExact } from '@toolprism/catalog'
import type { SourceReport } from '../sources/changes/change-report.ts'

const MAX_VALUE_LENGTH = 200

function shown(value: unknown): string {
  return shorten(stringifyExact(value), MAX_VALUE_LENGTH)
}

export function settingLine({ name, from, to }: SourceReport['changedSettings'][number]): string {
  if (to === null) return `${name}: removed (was ${shown(from)})`
  // The report has only the names of headers.
  if (name === 'headers') return `headers: changed (their names are now ${shown(to)})`
  if (from === null) return `${name}: set to ${shown(to)}`
  if (stringifyExact(from) === stringifyExact(to)) return `${name}: changed (the difference is not shown)`
  const change = `${name}: changed from ${shown(from)} to ${shown(to)}`
  const losesItems = Array.isArray(from) && Array.isArray(to) && from.some((item) => !to.includes(item))
  return losesItems ? `${change}. The new list replaces the whole old list.` : change
}
