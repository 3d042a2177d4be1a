/**
 * A catalog file can fill a base URL, a server variable or a fixed argument from a variable such as `${SHOP_TOKEN}`.
 * Often only that name says that the value is secret. So the source's settings remember the variable.
 */

import { isAbsolute } from 'node:path'
import { getOwn, type SecretVariable, type SourceSettings } from '@toolprism/catalog'
import { escapeVariables } from '../config/variables.ts'
import { isCredential, isOrdinaryData, isSecretFixedValue } from './detect-secrets.ts'
import { isSecretName } from './secret-names.ts'

type Variable = Pick<SecretVariable, 'name' | 'value'>

/** Whether the value must be encrypted and masked. `PROJECT_KEY=ACME` need not be. */
export function isSecretVariable(variable: Variable): boolean {
  const { name, value } = variable
  const isFolderOfShell = name === 'PWD' && isAbsolute(value)
  if (!isSecretName(name) || isFolderOfShell) return false
  return isTokenVariable(variable) || (isCredential(name, value) && !isOrdinaryData(name, value))
}

/** Whether the value is also redacted and bound to origins. `PROJECT_KEY=acme-web` is not, since it may be an id. */
export function isTokenVariable({ name, value }: Variable): boolean {
  return isSecretFixedValue(name, value)
}

export function variablesAt({ secretVariables = [] }: SourceSettings, path: string): SecretVariable[] {
  return secretVariables.filter((variable) => variable.path === path)
}

/** Adds variables to those of the settings. Each stays only while its setting contains its value. */
export function withSecretVariables(settings: SourceSettings, added: SecretVariable[] = []): SourceSettings {
  const { secretVariables = [], ...others } = settings
  const inUse = [...added, ...secretVariables].filter(({ path, value }) =>
    settingAt(settings, path)?.includes(value),
  )
  if (inUse.length === 0) return others
  const byPlace = new Map(inUse.map((variable) => [`${variable.path} ${variable.name}`, variable]))
  // In a fixed order, so that equal settings compare as equal.
  const sorted = [...byPlace].sort(([a], [b]) => (a < b ? -1 : 1))
  return { ...others, secretVariables: sorted.map(([, variable]) => variable) }
}

function settingAt(settings: SourceSettings, path: string): string | undefined {
  const [key, name = ''] = path.split(/\.(.*)/s)
  return key === 'arguments' || key === 'serverVariables' ? getOwn(settings[key], name) : settings.baseUrl
}

/** Puts the variables back into a text that is already escaped as in a catalog file. */
export function withVariableNames(text: string, variables: SecretVariable[]): string {
  let shown = text
  for (const { path, name, value } of variables.toSorted((a, b) => b.value.length - a.value.length)) {
    // A short value such as `test` may be inside the origin by chance.
    const origin = path === 'baseUrl' ? (/^\w+:\/\/[^/?#]*/.exec(shown)?.[0] ?? '') : ''
    shown = shown.replaceAll(escapeVariables(value), (found, at: number) =>
      at + found.length > origin.length || found === origin ? `\${${name}}` : found,
    )
  }
  return shown
}
