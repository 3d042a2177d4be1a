/** Reads the security schemes of an OpenAPI document. */
import { asArray, asBoolean, asObject, asString, isObject, type JsonObject } from '../model/json.ts'
import type { OAuthFlow, Scheme } from '../model/operation.ts'
import { followPointer } from '../schemas/pointer.ts'

const SAYS_DEPRECATED = /^[^.]{0,200}\bdeprecated\b/i
const NAMES_ANOTHER = /instead of|replaces/i
/** How a description says which word goes before a key. The first that matches counts. */
const PREFIXES = [
  // prefixed with "token", but not: the `token` parameter
  /["'`](bearer|token|api-?key|key) ?["'`](?! (param|field|property|header|cookie))/i,
  // the Bearer scheme, or Bearer token <value>
  /\b(bearer) (scheme|token authentication|token [<{])/i,
  // Token <value>, but not a link: your token [here](…)
  /\b(bearer|token|api-?key) ([<{]|\[[^\]]{0,100}\](?!\())/i,
]

export class SecuritySchemes {
  private readonly declared = new Map<string, { scheme: Scheme; raw: JsonObject }>()
  private readonly uses = new Map<string, number>()
  private readonly scopes = new Map<string, Set<string>>()
  /** Whether some operation cannot be called without a credential. */
  secured = false

  /** `root` has the schemes as OpenAPI 3 writes them. */
  constructor(document: JsonObject, root: JsonObject) {
    for (const [name, written] of Object.entries(asObject(asObject(root.components).securitySchemes))) {
      const reference = asObject(written).$ref
      const raw = asObject(reference ? followPointer(document, asString(reference)) : written)
      const scheme = readScheme(raw)
      if (scheme) this.declared.set(name, { scheme, raw })
    }
  }

  entries(): [string, Scheme][] {
    return [...this.declared].map(([name, { scheme }]) => [name, scheme])
  }

  /** What one operation accepts. That includes a scheme which it declares as a parameter, and not in `security`. */
  read(security: unknown, declaredAsParameters: string[]): string[][] | undefined {
    if (!Array.isArray(security)) return undefined
    const requirements = security.filter(isObject)
    for (const requirement of requirements) {
      for (const [name, scopes] of Object.entries(requirement)) {
        const needed = this.scopes.get(name) ?? new Set()
        for (const scope of asArray(scopes)) needed.add(asString(scope))
        this.scopes.set(name, needed)
      }
    }
    const alternatives = withParameterSchemes(requirements.map(Object.keys), declaredAsParameters)
    for (const names of alternatives) for (const name of names) this.uses.set(name, this.usesOf(name) + 1)
    this.secured ||= alternatives.length > 0 && alternatives.every((names) => names.length > 0)
    return alternatives
  }

  /** After every operation was read: the schemes, with the one that a credential is most likely for in front. */
  ranked(): Record<string, Scheme> {
    const names = [...this.declared.keys()].sort((a, b) => this.usesOf(b) - this.usesOf(a))
    const better = this.replacementFor(names)
    const entries = [...new Set([better ?? [], names].flat())].flatMap((name) => {
      const { scheme, raw } = this.declared.get(name) ?? {}
      if (!scheme) return []
      return [[name, scheme.kind === 'oauth2' ? withFlows(asObject(raw), this.scopes.get(name)) : scheme]]
    })
    return Object.fromEntries(entries)
  }

  /** A key in a URL ends up in logs. So a header wins, if about as many operations take it. */
  private replacementFor([first = '', ...others]: string[]): string | undefined {
    const kindOf = (name: string): string | undefined => this.declared.get(name)?.scheme.kind
    const isDeprecated = (name: string): boolean => saysDeprecated(this.declared.get(name)?.raw ?? {})
    if (kindOf(first) !== 'query' && !isDeprecated(first)) return undefined
    const current = others.filter(
      (name) => !isDeprecated(name) && this.usesOf(name) * 2 >= this.usesOf(first),
    )
    const inHeader = current.find((name) => kindOf(name) === 'header' || kindOf(name) === 'bearer')
    return inHeader ?? (isDeprecated(first) ? current[0] : undefined)
  }

  private usesOf(name: string): number {
    return this.uses.get(name) ?? 0
  }
}

function saysDeprecated(raw: JsonObject): boolean {
  const description = asString(raw.description)
  const [sentence] = SAYS_DEPRECATED.exec(description) ?? []
  return (
    asBoolean(raw.deprecated ?? raw['x-deprecated']) ??
    (sentence !== undefined && !NAMES_ANOTHER.test(sentence))
  )
}

function readScheme(raw: JsonObject): Scheme | undefined {
  const type = asString(raw.type).toLowerCase()
  const name = asString(raw.name)
  if (type === 'apikey' && name) {
    const location = asString(raw.in).toLowerCase()
    if (location === 'query' || location === 'cookie') return { kind: location, name }
    const prefix = name.toLowerCase() === 'authorization' ? prefixIn(asString(raw.description)) : undefined
    return { kind: 'header', name, ...(prefix && { prefix }) }
  }
  if (type === 'http') {
    const kind = asString(raw.scheme).toLowerCase()
    return kind === 'basic' || kind === 'bearer' ? { kind } : undefined
  }
  return type === 'oauth2' || type === 'openidconnect' ? { kind: 'oauth2' } : undefined
}

function prefixIn(description: string): string | undefined {
  return PREFIXES.map((pattern) => pattern.exec(description)?.[1]).find(Boolean)
}

/** `needed` has the scopes that the operations ask for. */
function withFlows(scheme: JsonObject, needed = new Set<string>()): Scheme {
  const flows = asObject(scheme.flows)
  const readFlow = (raw: unknown): OAuthFlow => {
    const { tokenUrl, scopes: described } = asObject(raw)
    const offered = Object.keys(asObject(described))
    const asked = offered.length > 0 ? offered.filter((scope) => needed.has(scope)) : [...needed]
    const scopes = needed.size === 0 && offered.length === 1 ? offered : asked
    return {
      ...(asString(tokenUrl) && { tokenUrl: asString(tokenUrl) }),
      ...(scopes.length > 0 && { scopes }),
    }
  }
  const main =
    flows.clientCredentials ?? flows.authorizationCode ?? flows.password ?? flows.deviceAuthorization
  const authorizationUrl = asString(asObject(flows.authorizationCode).authorizationUrl)
  const openIdConnectUrl = asString(scheme.openIdConnectUrl)
  return {
    kind: 'oauth2',
    ...readFlow(main),
    ...(isObject(flows.password) && { password: readFlow(flows.password) }),
    ...(openIdConnectUrl && { consent: { ...readFlow({}), openIdConnectUrl } }),
    ...(authorizationUrl && { consent: { ...readFlow(flows.authorizationCode), authorizationUrl } }),
  }
}

function withParameterSchemes(alternatives: string[][], declaredAsParameters: string[]): string[][] {
  if (declaredAsParameters.every((name) => alternatives.some((names) => names.includes(name))))
    return alternatives
  const withThem = alternatives.map((names) => [...new Set([...names, ...declaredAsParameters])])
  return alternatives.length > 0 ? [...withThem, ...alternatives] : [declaredAsParameters, []]
}
