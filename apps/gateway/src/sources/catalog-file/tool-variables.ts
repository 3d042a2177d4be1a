import { type Catalog, getOwn } from '@toolprism/catalog'
import { isTokenVariable } from '../../credentials/secret-variables.ts'
import type { InputProblem } from '../changes/change-report.ts'
import type { ParsedFile } from './parse-file.ts'

/**
 * A tool's fixed arguments are stored in plain, so a credential from a variable is an error there. One that the catalog
 * has already is only reported: an error would not protect it, and would keep the gateway from starting.
 */
export function checkVariablesOfTools(
  { file, errors, toolVariables }: ParsedFile,
  { manifest }: Catalog,
): InputProblem[] {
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
  errors.throwIfAny()
  return notes
}
