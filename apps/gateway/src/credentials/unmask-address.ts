/** An address is shown with variables in place of its tokens. Given back, also after an edit, it keeps those tokens. */

import { mapValues, type Source, type SourceSettings, ToolprismError } from '@toolprism/catalog'
import { expandVariables } from '../config/variables.ts'
import { maskedValues, unmasked, variableNamer } from './masked-values.ts'
import { variablesAt, withSecretVariables } from './secret-variables.ts'

type Addressed = Pick<Source, 'name' | 'location' | 'settings'>

export function withStoredTokens(settings: SourceSettings, source: Addressed): SourceSettings {
  const { baseUrl, clientKey, serverVariables, arguments: fixed } = settings
  const whole = (setting: string, values: Record<string, string>): Record<string, string> =>
    mapValues(values, (text, name) => unmasked(source, `${setting}.${name}`, text) ?? text)
  return withSecretVariables({
    ...settings,
    ...(baseUrl && { baseUrl: unmaskAddress(source, 'baseUrl', baseUrl) }),
    ...(clientKey && { clientKey: unmasked(source, 'clientKey', clientKey) ?? clientKey }),
    ...(serverVariables && { serverVariables: whole('serverVariables', serverVariables) }),
    ...(fixed && { arguments: whole('arguments', fixed) }),
  })
}

export function unmaskAddress(source: Addressed, path: 'baseUrl' | 'url', text: string): string {
  const tokens = new Map(variablesAt(source.settings, path).map(({ name, value }) => [`\${${name}}`, value]))
  const nameVariable = variableNamer(source.name)
  const address = maskedValues(source, (name, value) => {
    const variable = nameVariable(name, value)
    tokens.set(variable, value)
    return variable
  }).find((value) => value.path === path)
  if (!address || address.shown === address.stored || text === address.stored) return text
  if (text === address.shown) return address.stored

  const used: string[] = []
  const filled = expandVariables(text, ({ written }) => {
    if (address.stored.includes(written)) return written
    const token = address.shown.includes(written) ? tokens.get(written) : undefined
    if (token === undefined)
      throw refusal(path, `has ${written}, which stands for no stored token. Type the token in its place`)
    used.push(token)
    return token
  })
  if (used.some((token) => shownAfter(source, path, filled).includes(token)))
    throw refusal(path, 'moves the hidden token to where it would be shown. Type the token in its place')
  return filled
}

function shownAfter(source: Addressed, path: 'baseUrl' | 'url', address: string): string {
  const after =
    path === 'baseUrl'
      ? { ...source, settings: { ...source.settings, baseUrl: address } }
      : { ...source, location: { ...source.location, url: address, written: undefined } }
  return maskedValues(after).find((value) => value.path === path)?.shown ?? ''
}

function refusal(path: string, problem: string): ToolprismError {
  return new ToolprismError('invalid', `${path}: ${problem}.`, { fields: [{ path: [path], problem }] })
}
