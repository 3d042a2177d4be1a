import { ToolprismError } from '../model/errors.ts'
import { getOwn } from '../model/json.ts'
import type { SourceSettings } from '../model/manifest.ts'
import type { HttpOperation, Parameter, Server } from '../model/operation.ts'
import type { SchemaSet } from '../schemas/schema-set.ts'
import type { BoundArguments } from './bind-arguments.ts'
import { encodeBody } from './encode-body.ts'
import { inlineValue, namedPairs, percentEncode } from './styles.ts'

export const PLACEHOLDER = /\{([^{}]+)\}/g
const HEADER_VALUE = /^[\t\x20-\x7e\xa0-\xff]*$/

type PathValues = ReadonlyMap<string, [Parameter, unknown]>

export interface HttpRequest {
  method: string
  origin: string
  /** The encoded path and query, sent exactly as they are. */
  target: string
  /** Names are lower case. */
  headers: Record<string, string>
  body?: Buffer | undefined
}

/** Where a source's requests go, or undefined if neither its document nor its settings say. */
export function serverUrl(server: Server | undefined, settings: SourceSettings): URL | undefined {
  const filled = server?.url.replace(
    PLACEHOLDER,
    (whole, name) => getOwn(settings.serverVariables, name) ?? getOwn(server.variables, name) ?? whole,
  )
  const text = settings.baseUrl ?? filled ?? ''
  return (/^https?:\/\/[^{}]+$/i.test(text) && URL.parse(text)) || undefined
}

export function buildRequest(
  operation: HttpOperation,
  bound: BoundArguments,
  source: { server: URL; settings: SourceSettings; schemas: SchemaSet },
): HttpRequest {
  const [pathKey = '', writtenQuery = ''] = (operation.path.split('#')[0] ?? '').split(/\?(.*)/)
  const values = [...bound.parameters]
  const placed = (place: string): [Parameter, unknown][] =>
    values.filter(([parameter]) => parameter.in === place)
  const pairs = (place: string): string[] =>
    placed(place).flatMap(([parameter, value]) => namedPairs(parameter.name, value, parameter))

  const inPath: PathValues = new Map(placed('path').map((pair) => [pair[0].name, pair]))
  const path = fillPath(pathKey, inPath, source.settings.keepSlashes === true)
  const given = pairs('query')
  const query = [source.server.search.slice(1), ...fillQuery(writtenQuery, inPath, given), ...given]
  const search = query.filter(Boolean).join('&')
  const base = source.server.pathname.replace(/\/+$/, '')

  const headers: Record<string, string> = { accept: operation.accept ?? '*/*' }
  for (const [parameter, value] of placed('header')) {
    headers[parameter.name.toLowerCase()] = headerValue(parameter, value)
  }
  const cookies = [headers.cookie, ...pairs('cookie')].filter(Boolean)
  if (cookies.length > 0) headers.cookie = cookies.join('; ')
  const body =
    operation.body && bound.body !== undefined
      ? encodeBody(operation.body, bound.body, source.schemas)
      : undefined
  if (body) headers['content-type'] = body.contentType

  return {
    method: operation.method,
    origin: source.server.origin,
    target: `${base}${path.startsWith('/') ? '' : '/'}${path}${search && '?'}${search}`,
    headers,
    body: body?.bytes,
  }
}

/** Encodes what a document wrote into a path key, leaving alone what is already encoded. */
function literal(text: string): string {
  return text.replace(/[^\w\-.~!$&'()*+,;=:@/?%[\]{}]+|%(?![\da-f]{2})/gi, percentEncode)
}

function fill(template: string, valueFor: (name: string) => string): string {
  return template
    .split(PLACEHOLDER)
    .map((piece, index) => (index % 2 === 1 ? valueFor(piece) : literal(piece)))
    .join('')
}

function fillPath(template: string, values: PathValues, keepSlashes: boolean): string {
  const fillSegment = (segment: string): string => {
    const names: string[] = []
    let isEmpty = false
    const text = fill(segment, (name) => {
      const [parameter, value] = values.get(name) ?? []
      if (!parameter) return ''
      const slashes = keepSlashes || parameter.allowReserved
      const encode = (piece: string): string =>
        slashes ? piece.split('/').map(percentEncode).join('/') : percentEncode(piece)
      const written = inlineValue(name, value, parameter, encode)
      names.push(name)
      isEmpty ||= written === '' || value === '.' || value === '..'
      return written
    })
    if (names.length > 0 && (isEmpty || text.split('/').some((part) => /^\.{0,2}$/.test(part)))) {
      const problem =
        'may not be empty, "." or "..", nor hold such a segment: that would address another endpoint'
      throw new ToolprismError('invalid', `Nothing was sent. ${names.join(' and ')} ${problem}.`)
    }
    return text
  }
  return template.replace(/(?:\{[^{}]*\}|[^/])+/g, fillSegment)
}

/** The pairs of a query that is written into the path key, less those that an argument replaces. */
function fillQuery(template: string, values: PathValues, given: string[]): string[] {
  if (template === '') return []
  const nameOf = (pair: string): string | undefined => pair.split('=')[0]
  const replaced = new Set(given.map(nameOf))
  return template.split('&').flatMap((pair) => {
    let isComplete = !replaced.has(nameOf(pair))
    const text = fill(pair, (name) => {
      const [parameter, value] = values.get(name) ?? []
      isComplete &&= parameter !== undefined
      return parameter ? inlineValue(name, value, parameter, percentEncode) : ''
    })
    return isComplete ? text : []
  })
}

function headerValue(parameter: Parameter, value: unknown): string {
  const escaped = (character: string): string => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`
  const encode = (text: string): string =>
    parameter.style === 'json' ? text.replace(/[^ -~]/g, escaped) : text
  const text = inlineValue(parameter.name, value, parameter, encode)
  if (HEADER_VALUE.test(text)) return text
  const problem = 'is a header, so it may hold no line break and no character outside Latin-1'
  throw new ToolprismError('invalid', `Nothing was sent. ${parameter.name} ${problem}.`)
}
