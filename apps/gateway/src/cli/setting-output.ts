/** A change to one setting of a source, for a terminal or the log of a CI job. */

import { isObject, shorten, stringifyExact } from '@toolprism/catalog'
import type { SourceReport } from '../sources/changes/change-report.ts'

const MAX_VALUE_LENGTH = 200
/**
 * Their values are never printed. The report redacts what is recognised as a secret, but a catalog file can fill
 * these settings from any variable, and a rollback can return to a time when a secret was plain text.
 */
const MAY_HOLD_SECRETS = new Set([
  'location',
  'baseUrl',
  'serverVariables',
  'arguments',
  'headers',
  'oauthIssuer',
  'clientKey',
])

type SettingChange = SourceReport['changedSettings'][number]

function shown(value: unknown): string {
  return shorten(stringifyExact(value), MAX_VALUE_LENGTH)
}

export function settingLine(change: SettingChange): string {
  const describe = MAY_HOLD_SECRETS.has(change.name) ? withoutValues : withValues
  return `${change.name}: ${describe(change)}`
}

function withoutValues({ from, to }: SettingChange): string {
  if (to === null) return 'removed'
  const verb = from === null ? 'set' : 'changed'
  // For headers, the report has a list of their names.
  const names = isObject(to) ? Object.keys(to) : to
  return Array.isArray(names) ? `${verb} (the names are now ${shown(names)})` : verb
}

function withValues({ from, to }: SettingChange): string {
  if (to === null) return `removed (was ${shown(from)})`
  if (from === null) return `set to ${shown(to)}`
  const change = `changed from ${shown(from)} to ${shown(to)}`
  const losesItems = Array.isArray(from) && Array.isArray(to) && from.some((item) => !to.includes(item))
  return losesItems ? `${change}. The new list replaces the whole old list.` : change
}
