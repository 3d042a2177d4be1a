/**
 * Some services take their token as a part of an address. That is stored as it was given, and shown
 * as a catalog file would write it: with a variable in the token's place.
 */

import { mapValues, type Source, type SourceSettings } from '@toolprism/catalog'
import { escapeVariables, variableFor } from '../config/variables.ts'
import { isSecretName, looksRandom } from './detect-secrets.ts'
import { spellingsOf } from './redact.ts'

type Addressed = Pick<Source, 'name' | 'location' | 'settings'>

/** A document's path is left alone: what looks random there is mostly a commit or a hash. */
function maskedUrl(source: string, written: string, kind: 'url' | 'mcp' | 'baseUrl'): string {
  const [, host = '', path = '', query = ''] = /^(\w+:\/\/[^/?#]*)?([^?#]*)(.*)$/s.exec(written) ?? []
  const isPlain = (text: string): boolean => !/(?<!\$)\$\{/.test(text)
  let count = 0
  const nextPathVariable = (): string => {
    count++
    return variableFor(source, count === 1 ? 'path_token' : `path_token${count}`)
  }
  const hideStep = (step: string): string =>
    kind !== 'url' && isPlain(step) && looksRandom(step) ? nextPathVariable() : step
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

/** What to redact in a failure, which often repeats the address. An answer keeps it, as it may be just an id. */
export function addressSpellings(source: Addressed): string[] {
  const partsOf = (address: string): string[] => address.replace(/^\w+:\/\/[^/?#]*/, '').split(/[/?&=#]/)
  const secrets = [...storedAddresses(source)].flatMap(([shown, stored]) =>
    partsOf(escapeVariables(stored)).filter((part) => !partsOf(shown).includes(part)),
  )
  return spellingsOf(secrets)
}
