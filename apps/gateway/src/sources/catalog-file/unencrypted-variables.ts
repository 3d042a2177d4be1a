import { type Catalog, getOwn } from '@toolprism/catalog'
import { isTokenVariable } from '../../credentials/secret-variables.ts'
import type { InputProblem } from '../changes/change-report.ts'
import type { ParsedFile } from './parse-file.ts'

/**
 * A tool's fixed arguments, rules and most settings are stored in plain, so a credential from a variable is an error there.
 * One that the catalog has already is only reported: an error would not protect it, and would keep the gateway from starting.
 */
export function checkUnencryptedVariables(parsed: ParsedFile, catalog: Catalog): InputProblem[] {
  const notes = [...checkTools(parsed, catalog), ...checkSettingsAndRules(parsed, catalog)]
  parsed.errors.throwIfAny()
  return notes
}

function checkSettingsAndRules({ errors, unencrypted }: ParsedFile, { manifest }: Catalog): InputProblem[] {
  const problem = 'this value is not encrypted. Remove the variable, or rename it if it is no secret.'
  const notes: InputProblem[] = []
  for (const { path, name, value } of unencrypted) {
    const [section, entry = '', key = ''] = path
    const { location, settings } = getOwn(manifest.sources, entry) ?? {}
    const inSource = getOwn<unknown>({ ...settings }, key) ?? location
    if (contains(section === 'rules' ? manifest.rules : inSource, value)) {
      const place = section === 'rules' ? `rule ${Number(entry) + 1}` : `sources.${entry}.${key}`
      notes.push({ input: `the secret name ${name} in ${place}`, reason: problem })
    } else errors.add(path, `takes a credential from ${name}, but ${problem}`)
  }
  return notes
}

/** An overlay is stored as text, which may be JSON. */
function contains(stored: unknown, value: string): boolean {
  if (typeof stored !== 'string') return Object.values(stored ?? {}).some((part) => contains(part, value))
  return stored.includes(value.trim()) || stored.includes(JSON.stringify(value).slice(1, -1))
}

function checkTools({ file, errors, toolVariables }: ParsedFile, { manifest }: Catalog): InputProblem[] {
  const notes: InputProblem[] = []
  for (const [tool, variables] of toolVariables) {
    for (const { path, name } of variables.filter(isTokenVariable)) {
      const argument = path.slice('arguments.'.length)
      const given = getOwn(getOwn(file.tools, tool)?.arguments, argument)
      const stored = getOwn(getOwn(manifest.tools, tool)?.arguments, argument)
      const problem =
        "a tool's values are not encrypted. Move it to the source's arguments, or rename the variable if it is no secret."
      if (given === stored)
        notes.push({ input: `the secret name ${name} in tools.${tool}.${path}`, reason: problem })
      else
        errors.add(['tools', tool, 'arguments', argument], `takes a credential from ${name}, but ${problem}`)
    }
  }
  return notes
}
