import { type Budget, noBudget } from '../model/budget.ts'
import { ToolprismError } from '../model/errors.ts'
import { getOwn, isObject } from '../model/json.ts'
import type { SourceLocation } from '../model/manifest.ts'
import type { SourceSettings } from '../model/manifest-schemas.ts'
import type { HttpOperation, Parameter, ParameterLocation, Server } from '../model/operation.ts'
import type { SchemaSet } from '../schemas/schema-set.ts'
import type { BoundArguments } from './bind-arguments.ts'
import { encodeBody } from './encode-body.ts'
import { requireSegments } from './path-segments.ts'
import {
  fillPieces,
  type PathTemplate,
  type Pieces,
  PLACEHOLDER,
  piecesOf,
  templateOf,
} from './path-template.ts'
import { requireFixedPath } from './smuggling.ts'
import { inlineValue, namedPairs, percentEncode } from './styles.ts'

const EMPTY_OR_DOT_SEGMENT = /^\.{0,2}$/
const HEADER_VALUE = /^[\t\x20-\x7e\xa0-\xff]*$/
const BYTES_PER_FIELD = 64
const INDEX_LENGTH = 6

type PathValues = ReadonlyMap<string, [Parameter, unknown]>

export type ServerAddress = Pick<URL, 'origin' | 'pathname' | 'search'>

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
  if (!/^https?:\/\/[^{}]+$/i.test(text)) return undefined
  return URL.parse(text) ?? undefined
}

/** The same for a stored server, which may be relative to the address of the source's document. */
export function resolveServer(
  server: Server | undefined,
  { location, settings }: { location: SourceLocation; settings: SourceSettings },
): URL | undefined {
  if (!server || location.type !== 'url') return serverUrl(server, settings)
  const url = server.url.replace(/^(\.\.?\/)+/, (steps) => new URL(steps, location.url).href)
  return serverUrl({ ...server, url }, settings)
}

/** `bytes` pays for the fields of the address, the headers and a form, before they are built. */
export function buildRequest(
  operation: HttpOperation,
  bound: BoundArguments,
  source: { server: ServerAddress; settings: SourceSettings; schemas: SchemaSet },
  bytes: Budget = noBudget(),
): HttpRequest {
  for (const [{ name }, value] of bound.parameters) spendOnFields(name.length, value, bytes)
  const format = operation.body?.format
  if (format === 'form' || format === 'multipart') spendOnFields(0, bound.body, bytes)
  const target = buildTarget(operation, bound, source.server, source.settings.keepSlashes === true)
  const headers = buildHeaders(operation, bound)
  const body =
    operation.body && bound.body !== undefined
      ? encodeBody(operation.body, bound.body, source.schemas)
      : undefined
  if (body) headers['content-type'] = body.contentType
  return { method: operation.method, origin: source.server.origin, target, headers, body: body?.bytes }
}

/** At worst, each value becomes a field whose name is the whole path to it. So one long name may be sent many times. */
function spendOnFields(nameLength: number, value: unknown, bytes: Budget): void {
  bytes.spend(nameLength + BYTES_PER_FIELD + (typeof value === 'string' ? value.length : 0))
  if (Array.isArray(value)) for (const item of value) spendOnFields(nameLength + INDEX_LENGTH, item, bytes)
  else if (isObject(value))
    for (const name of Object.keys(value)) spendOnFields(nameLength + name.length + 2, value[name], bytes)
}

function buildTarget(
  operation: HttpOperation,
  bound: BoundArguments,
  server: ServerAddress,
  keepSlashes: boolean,
): string {
  const template = templateOf(operation)
  const pathValues = new Map<string, [Parameter, unknown]>()
  for (const entry of valuesIn(bound, 'path')) pathValues.set(entry[0].name, entry)

  if (bound.fixed.length > 0) requireFixedPath(operation, bound, keepSlashes)

  const basePath = server.pathname.replace(/(?<!\/)\/+$/, '')
  const path = fillPath(template, pathValues, keepSlashes)
  const fullPath = path.startsWith('/') ? basePath + path : `${basePath}/${path}`

  const given = pairsIn(bound, 'query')
  const pairs = [server.search.slice(1), ...fillQuery(template.query, pathValues, given), ...given]
  const query = pairs.filter(Boolean).join('&')
  return query ? `${fullPath}?${query}` : fullPath
}

function buildHeaders(operation: HttpOperation, bound: BoundArguments): Record<string, string> {
  const headers: Record<string, string> = { accept: operation.accept ?? '*/*' }
  for (const [parameter, value] of valuesIn(bound, 'header')) {
    headers[parameter.name.toLowerCase()] = headerValue(parameter, value)
  }
  const cookies = [headers.cookie, ...pairsIn(bound, 'cookie')].filter(Boolean)
  if (cookies.length > 0) headers.cookie = cookies.join('; ')
  return headers
}

function valuesIn(bound: BoundArguments, location: ParameterLocation): [Parameter, unknown][] {
  const values: [Parameter, unknown][] = []
  for (const entry of bound.parameters) if (entry[0].in === location) values.push(entry)
  return values
}

function pairsIn(bound: BoundArguments, location: ParameterLocation): string[] {
  return valuesIn(bound, location).flatMap(([parameter, value]) =>
    namedPairs(parameter.name, value, parameter),
  )
}

function fillPath({ segments, end }: PathTemplate, values: PathValues, keepSlashes: boolean): string {
  let path = ''
  for (const { before, slash, pieces, isAtEnd } of segments) {
    const text = fillSegment(pieces, values, keepSlashes)
    // An empty value leaves its segment out. At the end, the slash before it stays.
    path += text === '' && !isAtEnd ? before : before + slash + text
  }
  return path + end
}

/** A placeholder such as `{name=farms/*}` has the value of `name`. */
function valueFor(placeholder: string, values: PathValues): [Parameter, unknown] | [] {
  return values.get(placeholder) ?? values.get(placeholder.replace(/[=:].*|\.{3}$/s, '')) ?? []
}

function fillSegment(pieces: Pieces, values: PathValues, keepSlashes: boolean): string {
  const filled: Parameter[] = []
  let hasUnsafeValue = false
  const text = fillPieces(pieces, (placeholder) => {
    const [parameter, value] = valueFor(placeholder, values)
    if (!parameter) return ''
    const { name, allowReserved, allowEmpty, segments } = parameter
    const encoded = inlineValue(
      name,
      value,
      parameter,
      keepSlashes || allowReserved ? encodeKeepingSlashes : percentEncode,
    )
    filled.push(parameter)
    if (encoded === '' && allowEmpty) return ''
    if (segments) requireSegments(name, encoded, segments)
    if (encoded === '' || value === '.' || value === '..') hasUnsafeValue = true
    return encoded
  })
  if (filled.length === 0 || (text === '' && !hasUnsafeValue)) return text
  if (hasUnsafeValue || text.split('/').some((part) => EMPTY_OR_DOT_SEGMENT.test(part))) {
    const problem =
      'may not be empty, "." or "..", nor hold such a segment: that would address another endpoint'
    const names = filled.map(({ name }) => name).join(' and ')
    throw new ToolprismError('invalid', `Nothing was sent. ${names} ${problem}.`)
  }
  return text
}

function encodeKeepingSlashes(text: string): string {
  return text.split('/').map(percentEncode).join('/')
}

/** The pairs of a query that is written into the path key, without those that an argument replaces. */
function fillQuery(template: string, values: PathValues, given: string[]): string[] {
  if (template === '') return []
  const nameOf = (pair: string): string | undefined => pair.split('=')[0]
  const replaced = new Set(given.map(nameOf))
  return template.split('&').flatMap((pair) => {
    let isComplete = !replaced.has(nameOf(pair))
    const text = fillPieces(piecesOf(pair), (name) => {
      const [parameter, value] = valueFor(name, values)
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
