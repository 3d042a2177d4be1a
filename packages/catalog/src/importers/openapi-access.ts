/** Reads the servers and the security schemes of an OpenAPI document. */
import { asArray, asObject, asString, isObject, type JsonObject } from '../model/json.ts'
import type { Scheme, Server } from '../model/operation.ts'
import { serverUrl } from '../requests/build-request.ts'
import { followPointer } from '../schemas/pointer.ts'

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
  const url = absoluteServerUrl(asString(raw.url).trim(), documentUrl)
  const variables: [string, string][] = []
  for (const [name, variable] of Object.entries(asObject(raw.variables))) {
    const { default: defaultValue, enum: choices } = asObject(variable)
    const value = defaultValue ?? asArray(choices)[0]
    if (value !== undefined) variables.push([name, asString(value)])
  }
  return variables.length > 0 ? { url, variables: Object.fromEntries(variables) } : { url }
}

/** Resolves a relative URL where that is possible, and keeps its `{variables}` unencoded. */
function absoluteServerUrl(url: string, documentUrl: URL | undefined): string {
  const isRelative = !/^(\w+:|\{)/.test(url)
  if (isRelative && documentUrl && URL.canParse(url, documentUrl.href)) {
    return new URL(url || '/', documentUrl).href.replace(/%7B/g, '{').replace(/%7D/g, '}')
  }
  return url.startsWith('//') ? `https:${url}` : url
}

export function readSchemes(document: JsonObject, root: JsonObject): Map<string, Scheme> {
  const schemes = new Map<string, Scheme>()
  for (const [name, raw] of Object.entries(asObject(asObject(root.components).securitySchemes))) {
    const reference = asObject(raw).$ref
    const scheme = readScheme(asObject(reference ? followPointer(document, asString(reference)) : raw))
    if (scheme) schemes.set(name, scheme)
  }
  return schemes
}

function readScheme(raw: JsonObject): Scheme | undefined {
  const type = asString(raw.type).toLowerCase()
  if (type === 'apikey' && asString(raw.name)) {
    const location = asString(raw.in).toLowerCase()
    return {
      kind: location === 'query' || location === 'cookie' ? location : 'header',
      name: asString(raw.name),
    }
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

/** An operation accepts a scheme that it declares as a parameter, even if its `security` leaves that scheme out. */
export function readSecurity(raw: unknown, declaredAsParameters: string[]): string[][] | undefined {
  if (!Array.isArray(raw)) return undefined
  const alternatives = raw.filter(isObject).map((requirement) => Object.keys(requirement))
  if (declaredAsParameters.every((name) => alternatives.some((names) => names.includes(name))))
    return alternatives
  const withParameterSchemes = alternatives.map((names) => [...new Set([...names, ...declaredAsParameters])])
  return alternatives.length > 0 ? [...withParameterSchemes, ...alternatives] : [declaredAsParameters, []]
}
