import { asBoolean, asObject, asString, type JsonObject } from '../model/json.ts'
import { memoize } from '../model/memoize.ts'
import type { Parameter, ParameterLocation } from '../model/operation.ts'
import { JSON_MEDIA, parameterKey } from '../model/operation.ts'
import { plainText } from '../model/prose.ts'
import { PLACEHOLDER } from '../requests/path-template.ts'
import type { SchemaReader } from '../schemas/schema-reader.ts'
import { readPlaceholder, segmentsOfPattern } from './path-slashes.ts'

const LOCATIONS: readonly ParameterLocation[] = ['path', 'query', 'header', 'cookie']
const HEADER_NAME = /^[\w!#$%&'*+.^`|~-]+$/
/** The specification ignores the first three; the rest belong to the connection. */
const MANAGED_HEADER =
  /^(accept|content-type|authorization|host|content-length|accept-encoding|transfer-encoding|connection|keep-alive|upgrade|expect)$/i

/** Reads the parameters of one document. Operations share many of them, so the results must not be changed. */
export class ParameterReader {
  private readonly readOne: (raw: JsonObject) => Parameter | undefined

  /** `carriers` holds the `parameterKey` of each parameter that carries one of the document's security schemes. */
  constructor(
    reader: SchemaReader,
    private readonly carriers: ReadonlySet<string>,
  ) {
    this.readOne = memoize((raw) => readParameter(raw, reader))
  }

  read(declared: JsonObject[], pathKey: string): Parameter[] {
    const all = declared.map(this.readOne).filter((parameter) => parameter !== undefined)
    const others = all.filter(
      (parameter) => parameter.in !== 'path' && isSetByCaller(parameter, this.carriers),
    )
    return [...pathParameters(pathKey, all), ...others]
  }
}

/**
 * A parameter that the gateway supplies stays, so that it is an argument again once nothing supplies it.
 * One that shares its name with another argument is left out, since it would change that argument's name.
 */
export function withoutSuppliedNamesakes(
  parameters: Parameter[],
  bodyNames: readonly string[],
  supplied: ReadonlySet<string>,
): Parameter[] {
  if (supplied.size === 0) return parameters
  const isSupplied = (parameter: Parameter): boolean =>
    supplied.has(parameterKey(parameter.in, parameter.name))
  const hasNamesake = (parameter: Parameter): boolean =>
    bodyNames.includes(parameter.name) ||
    parameters.some((other) => other !== parameter && other.name === parameter.name)
  return parameters.filter((parameter) => !(isSupplied(parameter) && hasNamesake(parameter)))
}

/** One parameter for each placeholder in the path key, whether the document declares it or not. */
function pathParameters(pathKey: string, declared: Parameter[]): Parameter[] {
  const [template = ''] = pathKey.split('#')
  const [beforeQuery = ''] = template.split('?')
  const placeholders = placeholdersOf(template)
  const inPath = beforeQuery === template ? placeholders : placeholdersOf(beforeQuery)
  const declaredInPath = byName(declared, 'path')
  const declaredInQuery = byName(inPath === placeholders ? [] : declared, 'query')

  const parameters: Parameter[] = []
  for (const name of placeholders) {
    const { bareName, segments } = readPlaceholder(name)
    const found = declaredInPath.get(name) ?? declaredInPath.get(bareName)
    const isQueryParameter = !inPath.has(name) && (declaredInQuery.has(name) || declaredInQuery.has(bareName))
    if (!found && isQueryParameter) continue
    const parameter = { ...(found ?? undeclaredPathParameter(name)) }
    // What follows `=` or `:` is no part of the argument's name.
    parameter.name = /[=:]|\.{3}$/.test(name) ? bareName : name
    parameter.required = true
    if (segments && (segments !== '**' || !parameter.segments)) parameter.segments = segments
    parameters.push('segments' in parameter || parameter.allowEmpty ? withPathAdvice(parameter) : parameter)
  }
  return parameters
}

function byName(parameters: Parameter[], location: ParameterLocation): Map<string, Parameter> {
  const found = new Map<string, Parameter>()
  for (const parameter of parameters) if (parameter.in === location) found.set(parameter.name, parameter)
  return found
}

/** Patterns and templates are not listed, so the description says what they ask for. */
function withPathAdvice({ segments, ...parameter }: Parameter): Parameter {
  const form = segments === '**' ? undefined : segments
  const advice = [form && `Has the form ${form}.`, parameter.allowEmpty && 'May be empty.'].filter(Boolean)
  const description = [...advice, parameter.schema.description].filter(Boolean).join(' ')
  return {
    ...parameter,
    ...(advice.length > 0 && { schema: { ...parameter.schema, description } }),
    ...(segments && { allowReserved: true }),
    ...(form && { segments: form }),
  }
}

function undeclaredPathParameter(name: string): Parameter {
  return { name, in: 'path', required: true, schema: { type: ['string'] }, style: 'simple', explode: false }
}

function isSetByCaller({ in: location, name }: Parameter, carriers: ReadonlySet<string>): boolean {
  if (location === 'header' && (MANAGED_HEADER.test(name) || !HEADER_NAME.test(name))) return false
  return carriers.size === 0 || !carriers.has(parameterKey(location, name))
}

function placeholdersOf(template: string): Set<string> {
  return new Set(template.match(PLACEHOLDER)?.map((inBraces) => inBraces.slice(1, -1)))
}

function readParameter(raw: JsonObject, reader: SchemaReader): Parameter | undefined {
  const name = asString(raw.name)
  const written = asString(raw.in).toLowerCase()
  const location = written === 'querystring' ? 'query' : LOCATIONS.find((candidate) => candidate === written)
  if (!name || !location) return undefined

  const [mediaType, media] = (raw.content ? Object.entries(asObject(raw.content))[0] : undefined) ?? []
  const rawSchema = raw.schema ??
    asObject(media).schema ?? { type: raw.type, items: raw.items, enum: raw.enum }
  const description = plainText(asString(raw.description), 1000)
  const schema = reader.read(rawSchema)
  const defaultStyle = location === 'query' || location === 'cookie' ? 'form' : 'simple'
  let style = mediaType && JSON_MEDIA.test(mediaType) ? 'json' : asString(raw.style) || defaultStyle
  // OpenAPI 3.2 describes a whole query as one value. As a form, that is an exploded object.
  if (written === 'querystring') style = /urlencoded/i.test(mediaType ?? '') ? 'form' : 'wholeQuery'
  const parameter: Parameter = {
    name,
    in: location,
    required: asBoolean(raw.required) ?? false,
    schema: description ? Object.assign({}, schema, { description }) : schema,
    style,
    explode: asBoolean(raw.explode) ?? (style === 'form' || style === 'cookie'),
  }
  if (asBoolean(raw.allowReserved) || asBoolean(raw['x-ms-skip-url-encoding'])) parameter.allowReserved = true
  if (location !== 'path') return parameter
  if (asBoolean(raw.allowEmptyValue)) parameter.allowEmpty = true
  const segments = segmentsOfPattern(asString(asObject(rawSchema).pattern ?? raw.pattern))
  return segments ? { ...parameter, segments } : parameter
}
