import { asBoolean, asObject, asString, type JsonObject } from '../model/json.ts'
import type { Parameter, Place } from '../model/operation.ts'
import { plainText } from '../model/prose.ts'
import { PLACEHOLDER } from '../requests/build-request.ts'
import type { SchemaReader } from '../schemas/schema-reader.ts'
import { JSON_MEDIA } from './openapi-body.ts'

const PLACES: readonly Place[] = ['path', 'query', 'header', 'cookie']
const HEADER_NAME = /^[\w!#$%&'*+.^`|~-]+$/
/** The specification ignores the first three; the rest belong to the connection. */
const MANAGED_HEADER =
  /^(accept|content-type|authorization|host|content-length|accept-encoding|transfer-encoding|connection|keep-alive|upgrade|expect)$/i

export function parameterKey(place: string, name: string): string {
  return `${place} ${place === 'header' ? name.toLowerCase() : name}`
}

/** `supplied` holds the `parameterKey` of each value that the gateway sends itself. */
export function readParameters(
  declared: JsonObject[],
  pathKey: string,
  supplied: ReadonlySet<string>,
  reader: SchemaReader,
): Parameter[] {
  const all = declared.flatMap((raw) => readParameter(raw, reader) ?? [])
  const [template = ''] = pathKey.split('#')
  const inPath = placeholdersOf(template.split('?')[0] ?? '')
  const byKey = new Map(all.map((parameter) => [parameterKey(parameter.in, parameter.name), parameter]))

  const fromPath = [...placeholdersOf(template)].flatMap((name): Parameter[] => {
    const bare = name.replace(/^[+*]|[+*]$/, '')
    const matches = (place: Place): Parameter | undefined =>
      byKey.get(parameterKey(place, name)) ?? byKey.get(parameterKey(place, bare))
    if (!matches('path') && matches('query') && !inPath.has(name)) return []
    const implied: Parameter = {
      name,
      in: 'path',
      required: true,
      schema: {},
      style: 'simple',
      explode: false,
    }
    const parameter = matches('path') ?? { ...implied, schema: { type: ['string'] } }
    return [{ ...parameter, name, required: true, ...(bare !== name && { allowReserved: true }) }]
  })
  const others = all.filter(({ in: place, name }) => {
    if (place === 'header' && (MANAGED_HEADER.test(name) || !HEADER_NAME.test(name))) return false
    return place !== 'path' && !supplied.has(parameterKey(place, name))
  })
  return [...fromPath, ...others]
}

function placeholdersOf(template: string): Set<string> {
  return new Set(Array.from(template.matchAll(PLACEHOLDER), (match) => match[1] ?? ''))
}

function readParameter(raw: JsonObject, reader: SchemaReader): Parameter | undefined {
  const name = asString(raw.name)
  const place = PLACES.find((candidate) => candidate === asString(raw.in).toLowerCase())
  if (!name || !place) return undefined

  const [mediaType, media] = Object.entries(asObject(raw.content))[0] ?? []
  const written = raw.schema ?? asObject(media).schema ?? { type: raw.type, items: raw.items, enum: raw.enum }
  const description = plainText(asString(raw.description), 1000)
  const fallback = place === 'query' || place === 'cookie' ? 'form' : 'simple'
  const style = mediaType && JSON_MEDIA.test(mediaType) ? 'json' : asString(raw.style) || fallback
  const parameter: Parameter = {
    name,
    in: place,
    required: asBoolean(raw.required) ?? false,
    schema: { ...reader.read(written), ...(description && { description }) },
    style,
    explode: asBoolean(raw.explode) ?? style === 'form',
  }
  if (asBoolean(raw.allowReserved) || asBoolean(raw['x-ms-skip-url-encoding'])) parameter.allowReserved = true
  return parameter
}
