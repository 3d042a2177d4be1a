/** The parts of a source's addresses that are credentials. They stay in the address, and follow the rules of a shared secret. */

import { unescape as unescapeUrl } from 'node:querystring'
import { type HttpOperation, type Source, type SourceSettings, ToolprismError } from '@toolprism/catalog'
import { isAddressToken, isOrdinaryData, isTokenInPath } from './detect-secrets.ts'
import { queryItem } from './masked-values.ts'

type Addressed = Pick<Source, 'location' | 'settings'>

/** A token, with the name that it has in the address. */
type NamedToken = [name: string, value: string]

export function tokenVariables({ serverVariables = {} }: SourceSettings): NamedToken[] {
  return Object.entries(serverVariables).filter(([name, value]) => value && isAddressToken(name, value))
}

/** Throws if a server variable's token would go to an origin that it is not bound to. No call can go without it. */
export function requireConfirmedOrigin(
  source: Source,
  server: HttpOperation['server'],
  { origin }: URL,
): void {
  const { name, settings, variableOrigins } = source
  if (!variableOrigins || variableOrigins.includes(origin) || settings.baseUrl) return
  if (!tokenVariables(settings).some(([variable]) => server?.url.includes(`{${variable}}`))) return
  const advice = `If this address is right, the operator can run "toolprism secret confirm ${name}".`
  throw new ToolprismError(
    'unavailable',
    `Nothing was sent: the token in a server variable was set for another address. ${advice}`,
  )
}

function tokensInQuery(address: string): NamedToken[] {
  return new URL(address).search
    .slice(1)
    .split('&')
    .map(queryItem)
    .filter(({ name, value }) => isAddressToken(name, value))
    .map(({ name, value }) => [name, value])
}

function tokensInPath(address: string): NamedToken[] {
  const steps = new URL(address).pathname.split('/')
  return steps.filter((step, index) => isTokenInPath(steps[index - 1] ?? '', step)).map((step) => ['', step])
}

/** The path of a document's own address is left out: calls do not go there, and what looks random in it is mostly an id. */
function tokensOf({ location, settings }: Addressed): NamedToken[] {
  const called = [settings.baseUrl, location.type === 'mcp' ? location.url : undefined].filter(
    (address) => address !== undefined,
  )
  return [
    ...tokenVariables(settings),
    ...called.flatMap((address) => [...tokensInPath(address), ...tokensInQuery(address)]),
    ...(location.type === 'url' ? tokensInQuery(location.url) : []),
  ]
}

const textsBySource = new WeakMap<Addressed, string[]>()

/** The texts that must appear in no reply. */
export function addressTokensToRedact(source: Addressed): string[] {
  const texts =
    textsBySource.get(source) ??
    tokensOf(source)
      .filter(([name, value]) => !isOrdinaryData(name, value))
      // Telegram's step is `bot123:TOKEN`, and a reply may repeat only the token.
      .flatMap(([, value]) => [value, unescapeUrl(value), value.replace(/^[^:]*:(?=.{16})/, '')])
  textsBySource.set(source, texts)
  return texts
}

/** For a caller with a credential of its own: a URL or a request's target, without the source's tokens in its query. */
export function withoutAddressTokens(target: string, source: Addressed): string {
  const [path = '', query] = target.split(/\?(.*)/s)
  if (!query) return target
  const tokens = tokensOf(source)
  const isToken = (item: string): boolean => {
    const { name, value } = queryItem(item)
    return tokens.some(
      ([tokenName, token]) =>
        unescapeUrl(token) === unescapeUrl(value) &&
        (name === tokenName || !isOrdinaryData(tokenName, token)),
    )
  }
  const others = query.split('&').filter((item) => !isToken(item))
  return others.length > 0 ? `${path}?${others.join('&')}` : path
}
