/**
 * Some services take their token as a part of an address. That, and a command's variable that may be secret, is
 * shown as a catalog file would write it: with a variable in its place.
 */

import { mapValues, type Source, type SourceSettings } from '@toolprism/catalog'
import { escapeVariables, variableFor } from '../config/variables.ts'
import { type AddressUse, classifyStep, classifyValue, queryItem } from './address-parts.ts'
import { isPlainSetting, isSecretFixedValue } from './detect-secrets.ts'
import { isTokenVariable, variablesAt, withVariableNames } from './secret-variables.ts'

type Addressed = Pick<Source, 'name' | 'location' | 'settings'>

/** Gives the variable that stands for a value. No two values of a source get the same one. */
type VariableNamer = (name: string, value: string, fallback?: string) => string

export interface MaskedValue {
  /** `url`, `baseUrl`, `clientKey`, `serverVariables.NAME`, `arguments.NAME` or `env.NAME`. */
  path: string
  stored: string
  /** The same as a catalog file has it. If nothing in it is hidden, it is only escaped. */
  shown: string
}

export function variableNamer(source: string): VariableNamer {
  const values = new Map<string, string>()
  return (name, value, fallback = '') => {
    for (let count = 1; ; count++) {
      const numbered = count === 1 ? name : `${name}${count}`
      const variable = variableFor(source, numbered)
      if ((values.get(variable) ?? value) !== value) continue
      values.set(variable, value)
      return variableFor(source, numbered, fallback)
    }
  }
}

/** Each value of a source that could be secret. */
export function maskedValues(source: Addressed, variable = variableNamer(source.name)): MaskedValue[] {
  const { location, settings } = source
  const values: MaskedValue[] = []
  const add = (path: string, stored: string, masked: string): unknown =>
    values.push({ path, stored, shown: withVariableNames(masked, variablesAt(settings, path)) })
  const addWhole = (path: string, name: string, stored: string, isHidden: boolean): unknown =>
    add(path, stored, isHidden ? variable(name, stored) : escapeVariables(stored))

  if (settings.baseUrl) {
    // A value that spans several parts of the URL could not be found after one of these parts is masked.
    const spanning = variablesAt(settings, 'baseUrl').filter(({ value }) => /[/?&=#]/.test(value))
    const written = withVariableNames(escapeVariables(settings.baseUrl), spanning)
    add('baseUrl', settings.baseUrl, maskedUrl(written, 'endpoint', variable))
  }
  for (const [name, value] of sortedEntries(settings.serverVariables))
    addWhole(`serverVariables.${name}`, name, value, classifyValue(name, value) !== 'plain')
  for (const [name, value] of sortedEntries(settings.arguments))
    addWhole(`arguments.${name}`, name, value, isSecretFixedValue(name, value))
  if (settings.clientKey) addWhole('clientKey', 'client_key', settings.clientKey, true)
  if ('url' in location) {
    const written = location.written ?? escapeVariables(location.url)
    const shown = maskedUrl(written, location.type === 'url' ? 'document' : 'endpoint', variable)
    values.push({ path: 'url', stored: location.url, shown })
  }
  if (location.type === 'command') {
    for (const [name, value] of sortedEntries(location.env)) {
      const isPlain = location.plainEnv?.includes(name) || isPlainSetting(name, value)
      addWhole(`env.${name}`, name, value, !isPlain)
    }
  }
  return values
}

function maskedUrl(written: string, use: AddressUse, variable: VariableNamer): string {
  const [, host = '', path = '', query = ''] = /^(\w+:\/\/[^/?#]*)?([^?#]*)(.*)$/s.exec(written) ?? []
  const hasVariable = (text: string): boolean => /(?<!\$)\$\{/.test(text)
  const hideStep = (step: string, index: number): string => {
    const isPlain = classifyStep(host + path.slice(0, index), step, use) === 'plain'
    return isPlain || hasVariable(step) ? step : variable('path_token', step)
  }
  const hideInQuery = (item: string): string => {
    const { name, value } = queryItem(item)
    if (hasVariable(value) || classifyValue(name, value) === 'plain') return item
    return name ? `${name}=${variable(name, value)}` : variable('query_token', value)
  }
  return host + path.replace(/[^/]+/g, hideStep) + query.replace(/(?<=[?&])[^&#]+/g, hideInQuery)
}

function sortedEntries(values: Record<string, string> = {}): [string, string][] {
  return Object.entries(values).sort(([a], [b]) => (a < b ? -1 : 1))
}

function shownByPath(source: Addressed): Map<string, string> {
  return new Map(maskedValues(source).map(({ path, shown }) => [path, shown]))
}

/** Undefined for a source that is not read from a URL. */
export function maskedLocation(source: Addressed): string | undefined {
  return shownByPath(source).get('url')
}

/** Spread it over the settings before you show them. */
export function maskedSettings(
  source: Addressed,
): Pick<SourceSettings, 'baseUrl' | 'serverVariables' | 'arguments' | 'clientKey' | 'secretVariables'> {
  const { clientKey, baseUrl, serverVariables, arguments: fixed, secretVariables } = source.settings
  const shown = shownByPath(source)
  return {
    ...(secretVariables && { secretVariables: undefined }),
    ...(baseUrl && { baseUrl: shown.get('baseUrl') }),
    ...(clientKey && { clientKey: shown.get('clientKey') }),
    ...(serverVariables && {
      serverVariables: mapValues(serverVariables, (_, name) => shown.get(`serverVariables.${name}`) ?? ''),
    }),
    ...(fixed && { arguments: mapValues(fixed, (_, name) => shown.get(`arguments.${name}`) ?? '') }),
  }
}

export function maskedEnv(source: Addressed): Record<string, string> {
  const { env = {} } = source.location.type === 'command' ? source.location : {}
  const shown = shownByPath(source)
  return mapValues(env, (_, name) => shown.get(`env.${name}`) ?? '')
}

/** By scheme, the variable that stands for each of a source's secrets. It may be left unset. */
export function maskedSecrets(source: Addressed, schemes: string[]): Record<string, string> {
  const variable = variableNamer(source.name)
  // The source's own values take their variables first.
  maskedValues(source, variable)
  return Object.fromEntries(
    schemes.map((scheme) => [scheme, variable(scheme.replace(/^\w+:/, ''), scheme, ':-')]),
  )
}

/** The stored value at a path, if `text` is how it is shown. So what is shown can be given back. */
export function unmasked(source: Addressed, path: string, text: string): string | undefined {
  return maskedValues(source).find((value) => value.path === path && value.shown === text)?.stored
}

const secretsBySource = new WeakMap<Addressed, string[]>()

/** The hidden parts of a source's addresses: its tokens, and all else that looks random. For failures and notes. */
export function hiddenAddressParts(source: Addressed): string[] {
  const known = secretsBySource.get(source)
  if (known) return known
  const partsOf = (address: string): string[] => address.replace(/^\w+:\/\/[^/?#]*/, '').split(/[/?&=#]/)
  // A variable that may be an id is masked in the settings, but must stay in an API's error responses.
  const secretVariables = source.settings.secretVariables?.filter(isTokenVariable)
  const secrets = maskedValues({ ...source, settings: { ...source.settings, secretVariables } })
    .filter(({ path }) => !/^(env\.|arguments\.|clientKey$)/.test(path))
    .flatMap(({ shown, stored }) =>
      partsOf(escapeVariables(stored)).filter((part) => !partsOf(shown).includes(part)),
    )
  secretsBySource.set(source, secrets)
  return secrets
}
