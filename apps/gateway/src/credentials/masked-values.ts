/**
 * Some services take their token as a part of an address. That, and a command's variable that may be secret, is
 * shown as a catalog file would write it: with a variable in its place.
 */

import { mapValues, type Source, type SourceSettings } from '@toolprism/catalog'
import { escapeVariables, variableFor } from '../config/variables.ts'
import { isPlainSetting, isSecretName, isTokenInDocumentPath, looksRandom } from './detect-secrets.ts'

type Addressed = Pick<Source, 'name' | 'location' | 'settings'>

function maskedUrl(source: string, written: string, kind: 'url' | 'mcp' | 'baseUrl'): string {
  const [, host = '', path = '', query = ''] = /^(\w+:\/\/[^/?#]*)?([^?#]*)(.*)$/s.exec(written) ?? []
  const isPlain = (text: string): boolean => !/(?<!\$)\$\{/.test(text)
  let count = 0
  const nextPathVariable = (): string => {
    count++
    return variableFor(source, count === 1 ? 'path_token' : `path_token${count}`)
  }
  const isToken = (step: string): boolean =>
    kind === 'url' ? isTokenInDocumentPath(step) && !path.endsWith(`/${step}`) : looksRandom(step)
  const hideStep = (step: string): string => (isPlain(step) && isToken(step) ? nextPathVariable() : step)
  const hidePair = (pair: string, name: string, value: string): string =>
    isPlain(value) && (isSecretName(name) || looksRandom(value))
      ? `${name}=${variableFor(source, name)}`
      : pair
  return host + path.replace(/[^/]+/g, hideStep) + query.replace(/(?<=[?&])([^=&#]+)=([^&#]+)/g, hidePair)
}

/** Undefined for a source that is not read from a URL. */
export function maskedLocation({ name, location }: Pick<Source, 'name' | 'location'>): string | undefined {
  return 'url' in location
    ? maskedUrl(name, location.written ?? escapeVariables(location.url), location.type)
    : undefined
}

export function maskedSettings({
  name: source,
  settings: { baseUrl, serverVariables },
}: Pick<Source, 'name' | 'settings'>): Pick<SourceSettings, 'baseUrl' | 'serverVariables'> {
  const hide = (value: string, name: string): string =>
    isSecretName(name) || looksRandom(value) ? variableFor(source, name) : escapeVariables(value)
  return {
    ...(baseUrl && { baseUrl: maskedUrl(source, escapeVariables(baseUrl), 'baseUrl') }),
    ...(serverVariables && { serverVariables: mapValues(serverVariables, hide) }),
  }
}

export function maskedEnv({
  name: source,
  location,
}: Pick<Source, 'name' | 'location'>): Record<string, string> {
  if (location.type !== 'command') return {}
  return mapValues(location.env ?? {}, (value, name) => {
    const isPlain = location.plainEnv?.includes(name) || isPlainSetting(name, value)
    return isPlain ? escapeVariables(value) : variableFor(source, name)
  })
}

/** Each of a source's variables as it is stored, by how it is shown. */
export function storedEnv(source: Addressed): Map<string, string> {
  const { env = {} } = source.location.type === 'command' ? source.location : {}
  return new Map(Object.entries(maskedEnv(source)).map(([name, shown]) => [shown, env[name] ?? '']))
}

/** Each of a source's addresses as it is stored, by how it is shown. So what is shown can be given back. */
export function storedAddresses(source: Addressed): Map<string, string> {
  const { location, settings } = source
  const { baseUrl, serverVariables = {} } = maskedSettings(source)
  const pairs = [
    [maskedLocation(source), 'url' in location ? location.url : undefined],
    [baseUrl, settings.baseUrl],
    ...Object.entries(serverVariables).map(([name, shown]) => [shown, settings.serverVariables?.[name]]),
  ]
  return new Map(pairs.flatMap(([shown, stored]) => (shown && stored ? [[shown, stored]] : [])))
}

const secretsBySource = new WeakMap<Addressed, string[]>()

/** The tokens in a source's addresses. */
export function addressSecrets(source: Addressed): string[] {
  const known = secretsBySource.get(source)
  if (known) return known
  const partsOf = (address: string): string[] => address.replace(/^\w+:\/\/[^/?#]*/, '').split(/[/?&=#]/)
  const secrets = [...storedAddresses(source)].flatMap(([shown, stored]) =>
    partsOf(escapeVariables(stored)).filter((part) => !partsOf(shown).includes(part)),
  )
  secretsBySource.set(source, secrets)
  return secrets
}
