/**
 * A catalog file can fill a base URL, a server variable or a fixed argument from a variable such as `${SHOP_TOKEN}`.
 * Often only that name says that the value is secret. So the source's settings remember the variable.
 */

import { getOwn, type SecretVariable, type SourceSettings } from '@toolprism/catalog'
import { escapeVariables } from '../config/variables.ts'
import { isCredential, isOrdinaryData, isSecretFixedValue } from './detect-secrets.ts'
import { isSecretName } from './secret-names.ts'

/** Whether the value must be encrypted and masked. `PROJECT_KEY=ACME` need not be. */
export function isSecretVariable(variable: SecretVariable): boolean {
  const { name, value } = variable
  if (!isSecretName(name)) return false
  return isTokenVariable(variable) || (isCredential(name, value) && !isOrdinaryData(name, value))
}

/** Whether the value is also redacted and bound to origins. `PROJECT_KEY=acme-web` is not, since it may be an id. */
export function isTokenVariable({ name, value }: SecretVariable): boolean {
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
    // An origin is never hidden, and a short value such as `test` may be in it by chance.
    const origin = path === 'baseUrl' ? (/^\w+:\/\/[^/?#]*/.exec(shown)?.[0] ?? '') : ''
    const start = value.startsWith(origin) ? 0 : origin.length
    shown = shown.slice(0, start) + shown.slice(start).replaceAll(escapeVariables(value), `\${${name}}`)
  }
  return shown
}
