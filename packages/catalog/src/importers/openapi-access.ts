/** Where an API is, and how it wants to be told who is calling. */
import { asArray, asObject, asString, isObject, type JsonObject } from '../model/json.ts'
import type { Scheme, Server } from '../model/operation.ts'
import { serverUrl } from '../requests/build-request.ts'
import { follow } from '../schemas/pointer.ts'

/** The first usable server, or the same over https if that is offered too. */
export function chooseServer(raw: unknown, documentUrl: URL | undefined): Server | undefined {
  const servers = asArray(raw).map((server) => readServer(asObject(server), documentUrl))
  const usable = servers.flatMap((server) => {
    const url = serverUrl(server, {})
    return url ? [{ server, url }] : []
  })
  const secure = usable.find(
    ({ url }) => url.protocol === 'https:' && url.hostname === usable[0]?.url.hostname,
  )
  return (secure ?? usable[0])?.server ?? servers[0]
}

function readServer(raw: JsonObject, documentUrl: URL | undefined): Server {
  let url = asString(raw.url).trim()
  const isRelative = !/^(\w+:|\{)/.test(url)
  if (isRelative && documentUrl && URL.canParse(url, documentUrl.href)) {
    url = new URL(url || '/', documentUrl).href.replace(/%7B/g, '{').replace(/%7D/g, '}')
  } else if (url.startsWith('//')) url = `https:${url}`

  const variables = Object.entries(asObject(raw.variables)).flatMap(
    ([name, variable]): [string, string][] => {
      const { default: given, enum: choices } = asObject(variable)
      const value = given ?? asArray(choices)[0]
      return value === undefined ? [] : [[name, asString(value)]]
    },
  )
  return variables.length > 0 ? { url, variables: Object.fromEntries(variables) } : { url }
}

export function readSchemes(document: JsonObject, root: JsonObject): Map<string, Scheme> {
  const schemes = new Map<string, Scheme>()
  for (const [name, raw] of Object.entries(asObject(asObject(root.components).securitySchemes))) {
    const reference = asObject(raw).$ref
    const scheme = readScheme(asObject(reference ? follow(document, asString(reference)) : raw))
    if (scheme) schemes.set(name, scheme)
  }
  return schemes
}

function readScheme(raw: JsonObject): Scheme | undefined {
  const type = asString(raw.type).toLowerCase()
  if (type === 'apikey' && asString(raw.name)) {
    const place = asString(raw.in).toLowerCase()
    return { kind: place === 'query' || place === 'cookie' ? place : 'header', name: asString(raw.name) }
  }
  if (type === 'http') {
    const kind = asString(raw.scheme).toLowerCase()
    return kind === 'basic' || kind === 'bearer' ? { kind } : undefined
  }
  if (type === 'openidconnect') return { kind: 'oauth2' }
  if (type !== 'oauth2') return undefined
  const flows = asObject(raw.flows)
  const flow = asObject(flows.clientCredentials ?? flows.authorizationCode ?? flows.password)
  const tokenUrl = asString(flow.tokenUrl)
  return tokenUrl ? { kind: 'oauth2', tokenUrl } : { kind: 'oauth2' }
}

/** `carried` are the schemes that the operation declares as parameters: it takes them whatever else it says. */
export function readSecurity(raw: unknown, carried: string[]): string[][] | undefined {
  if (!Array.isArray(raw)) return undefined
  const alternatives = raw.filter(isObject).map((requirement) => Object.keys(requirement))
  if (carried.every((name) => alternatives.some((names) => names.includes(name)))) return alternatives
  const widened = alternatives.map((names) => [...new Set([...names, ...carried])])
  return alternatives.length > 0 ? [...widened, ...alternatives] : [carried, []]
}
