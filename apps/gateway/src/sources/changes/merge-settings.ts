import {
  isObject,
  type JsonObject,
  type SourceSettings,
  sourceSettingsSchema,
  withChanges,
} from '@toolprism/catalog'
import { parseInput } from '../../config/parse-input.ts'

/** The settings that hold several named values. Giving one value leaves the others. */
const MAP_SETTINGS = ['headers', 'serverVariables', 'arguments', 'names'] as const

/** Changes only what is given. `null` removes a setting, or one value of a setting that has several. */
export function mergeSettings(before: SourceSettings, changes: JsonObject): SourceSettings {
  const { secretVariables, ...written } = before
  const merged = withChanges(written, changes)
  for (const setting of MAP_SETTINGS) {
    const given = changes[setting]
    if (!isObject(given)) continue
    // A header's name is the same in any case.
    const keyOf = (name: string): string => (setting === 'headers' ? name.toLowerCase() : name)
    const givenKeys = Object.keys(given).map(keyOf)
    const others = Object.entries(before[setting] ?? {}).filter(([name]) => !givenKeys.includes(keyOf(name)))
    const values = withChanges(Object.fromEntries(others), given)
    if (Object.keys(values).length > 0) merged[setting] = values
    else delete merged[setting]
  }
  return { ...parseInput(sourceSettingsSchema, merged), ...(secretVariables && { secretVariables }) }
}
