/**
 * The parts of a source's addresses, and its fixed arguments, that are credentials. They stay where they are, and follow
 * the rules of a shared secret.
 */

import { unescape as unescapeUrl } from 'node:querystring'
import {
  type Callable,
  getOwn,
  type HttpOperation,
  type SecretVariable,
  type Source,
  type SourceParts,
  type SourceSettings,
  ToolprismError,
} from '@toolprism/catalog'
import { type AddressPart, classifyParts, classifyValue, queryItem } from './address-parts.ts'
import { isOrdinaryData, isSecretFixedValue } from './detect-secrets.ts'
import { isTokenVariable, variablesAt } from './secret-variables.ts'

function mayBeToken({ value, kind }: AddressPart): boolean {
  return value !== '' && (kind === 'suspect' || kind === 'token')
}

function hasTokenVariable(settings: SourceSettings, path: string): boolean {
  return variablesAt(settings, path).some(isTokenVariable)
}

function variablesOf(settings: SourceSettings): AddressPart[] {
  return Object.entries(settings.serverVariables ?? {}).map(([name, value]) => ({
    name,
    value,
    kind: hasTokenVariable(settings, `serverVariables.${name}`) ? 'token' : classifyValue(name, value),
  }))
}

/** Whether a fixed argument of the source, or of one of its tools, is a credential. */
export function isSecretArgumentOf(settings: SourceSettings, name: string, value: string): boolean {
  if (isSecretFixedValue(name, value)) return true
  return hasTokenVariable(settings, `arguments.${name}`) && getOwn(settings.arguments, name) === value
}

function secretArguments(settings: SourceSettings): AddressPart[] {
  return Object.entries(settings.arguments ?? {})
    .filter(([name, value]) => isSecretArgumentOf(settings, name, value))
    .map(([name, value]) => ({ name, value, kind: 'token' }))
}

/** The server variables and fixed arguments that are bound to origins. */
export function tokenVariables(settings: SourceSettings): AddressPart[] {
  return [...variablesOf(settings).filter(mayBeToken), ...secretArguments(settings)]
}

/** Throws if a server variable's token would go to an origin that it is not bound to. No call can go without it. */
export function requireConfirmedOrigin(
  source: Source,
  server: HttpOperation['server'],
  { origin }: URL,
): void {
  const { settings, variableOrigins } = source
  if (!variableOrigins || variableOrigins.includes(origin) || settings.baseUrl) return
  const tokens = variablesOf(settings).filter(mayBeToken)
  if (tokens.some((variable) => server?.url.includes(`{${variable.name}}`)))
    throw unconfirmed(source, 'a server variable')
}

/** The same for a credential among the fixed arguments that this tool sends. */
export function requireConfirmedArguments(source: Source, { preset }: Callable, origin: string): void {
  const { settings, variableOrigins } = source
  if (!variableOrigins || variableOrigins.includes(origin)) return
  const sent = [...preset.fixed.values(), ...preset.inBody.values()]
  if (secretArguments(settings).some((secret) => sent.some(({ name }) => name === secret.name)))
    throw unconfirmed(source, 'a fixed argument')
}

function unconfirmed({ name }: Source, place: string): ToolprismError {
  const advice = `If this address is right, the operator can run "toolprism secret confirm ${name}".`
  return new ToolprismError(
    'unavailable',
    `Nothing was sent: the token in ${place} was set for another address. ${advice}`,
  )
}

function tokensAmong(variables: SecretVariable[] = []): AddressPart[] {
  return variables.filter(isTokenVariable).map(({ name, value }) => ({ name, value, kind: 'token' }))
}

function partsOf({ location, settings }: SourceParts): AddressPart[] {
  return [
    ...tokensAmong(variablesAt(settings, 'baseUrl')),
    ...variablesOf(settings),
    ...(settings.baseUrl ? classifyParts(settings.baseUrl, 'endpoint') : []),
    ...('url' in location
      ? classifyParts(location.url, location.type === 'url' ? 'document' : 'endpoint')
      : []),
  ]
}

const textsBySource = new WeakMap<SourceParts, string[]>()

/** The parts that are marked as credentials. They must appear in no reply. */
export function addressTokens(source: SourceParts): string[] {
  const texts =
    textsBySource.get(source) ??
    [...partsOf(source), ...secretArguments(source.settings), ...tokensAmong(source.settings.secretVariables)]
      .filter(({ name, value, kind }) => kind === 'token' && !isOrdinaryData(name, value))
      // Telegram's step is `bot123:TOKEN`, and a reply may repeat only the token.
      .flatMap(({ value }) => [value, unescapeUrl(value), value.replace(/^[^:]*:(?=.{16})/, '')])
  textsBySource.set(source, texts)
  return texts
}

/** For a caller with a credential of its own: a URL or a request's target, without the source's tokens in its query. */
export function withoutAddressTokens(target: string, source: SourceParts): string {
  const [path = '', query] = target.split(/\?(.*)/s)
  if (!query) return target
  const tokens = partsOf(source).filter(mayBeToken)
  const isToken = (item: string): boolean => {
    const { name, value } = queryItem(item)
    const isCopyOf = (token: AddressPart): boolean =>
      token.kind === 'token' && !isOrdinaryData(token.name, token.value)
    return tokens.some(
      (token) => unescapeUrl(token.value) === unescapeUrl(value) && (name === token.name || isCopyOf(token)),
    )
  }
  const others = query.split('&').filter((item) => !isToken(item))
  return others.length > 0 ? `${path}?${others.join('&')}` : path
}
