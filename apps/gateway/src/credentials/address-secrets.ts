/**
 * Some services take their token as a part of an address. That is stored as it was given, and shown
 * as a catalog file would write it: with a variable in the token's place.
 */
import { mapValues, type Source, type SourceSettings } from '@toolprism/catalog'
import { escaped, variableFor } from '../sources/catalog-file/variables.ts'
import { spellingsOf } from './redact.ts'
import { isSecretName } from './secret-content.ts'

type Addressed = Pick<Source, 'name' | 'location' | 'settings'>

const UUID = /[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}/i

export function looksRandom(text: string): boolean {
  const isMixed = (run: string): boolean => /\d/.test(run) && /[a-z]/i.test(run)
  const isBase64 = text.length >= 24 && [/\d/, /[a-z]/, /[A-Z]/].every((kind) => kind.test(text))
  return isBase64 || UUID.test(text) || (text.match(/[a-z\d]{16,}/gi) ?? []).some(isMixed)
}

/** A document's path is left alone: what looks random there is mostly a commit or a hash. */
function maskedUrl(source: string, written: string, kind: 'url' | 'mcp' | 'baseUrl'): string {
  const [, host = '', path = '', query = ''] = /^(\w+:\/\/[^/?#]*)?([^?#]*)(.*)$/s.exec(written) ?? []
  const isPlain = (text: string): boolean => !/(?<!\$)\$\{/.test(text)
  let count = 0
  const hideStep = (step: string): string =>
    kind !== 'url' && isPlain(step) && looksRandom(step)
      ? variableFor(source, `path_token${count++ > 0 ? count : ''}`)
      : step
  const hidePair = (pair: string, name: string, value: string): string =>
    isPlain(value) && (isSecretName(name) || looksRandom(value))
      ? `${name}=${variableFor(source, name)}`
      : pair
  return host + path.replace(/[^/]+/g, hideStep) + query.replace(/(?<=[?&])([^=&#]+)=([^&#]+)/g, hidePair)
}

/** Undefined for a source that is not read from a URL. */
export function maskedLocation({ name, location }: Pick<Source, 'name' | 'location'>): string | undefined {
  return 'url' in location
    ? maskedUrl(name, location.written ?? escaped(location.url), location.type)
    : undefined
}

export function maskedSettings({
  name: source,
  settings: { baseUrl, serverVariables },
}: Pick<Source, 'name' | 'settings'>): Pick<SourceSettings, 'baseUrl' | 'serverVariables'> {
  const hide = (value: string, name: string): string =>
    isSecretName(name) || looksRandom(value) ? variableFor(source, name) : escaped(value)
  return {
    ...(baseUrl && { baseUrl: maskedUrl(source, escaped(baseUrl), 'baseUrl') }),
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
    partsOf(escaped(stored)).filter((part) => !partsOf(shown).includes(part)),
  )
  return spellingsOf(secrets)
}
