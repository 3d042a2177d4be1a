import { asBoolean, asObject, asString, type JsonObject, mapValues } from '../model/json.ts'
import { type Body, type FieldEncoding, TEXT_MEDIA } from '../model/operation.ts'
import { plainText } from '../model/prose.ts'
import type { Schema } from '../model/schema.ts'
import { holdsBytes } from '../requests/encode-body.ts'
import { membersOf } from '../schemas/portable.ts'
import type { SchemaReader } from '../schemas/schema-reader.ts'
import { type SchemaSet, typesOf } from '../schemas/schema-set.ts'

export const JSON_MEDIA = /^[^;]*[/+](?:x-amz-)?json(?:-[\d.]+)?\s*(?:;|$)/i
export const MEDIA_TYPE = /^[\w.+*-]+\/[\w.+*-]+(?:\s*;[ -~]*)?$/
/** The media types that a model fills in most easily come first. */
const PREFERRED = [
  /^application\/json\s*(;|$)/i,
  JSON_MEDIA,
  /urlencoded/i,
  /^multipart\//i,
  /\*/,
  TEXT_MEDIA,
  /./,
]

export function readBody(
  requestBody: JsonObject,
  reader: SchemaReader,
  schemas: SchemaSet,
): Body | undefined {
  const content = asObject(requestBody.content)
  const offered = Object.keys(content)
  let chosen = PREFERRED.map((kind) => offered.find((type) => kind.test(type))).find(Boolean)
  if (!chosen) return undefined
  const schemaFor = (type: string): Schema => reader.read(asObject(content[type]).schema)
  const multipart = offered.find((type) => /^multipart\//i.test(type))
  const hasFile = (type: string): boolean =>
    membersOf(schemaFor(type), schemas).some((member) => holdsBytes(member.schema, schemas))
  if (multipart && /urlencoded/i.test(chosen) && hasFile(multipart)) chosen = multipart
  // Swagger gives a file's one schema to every type that is offered, and bytes are not JSON.
  if (JSON_MEDIA.test(chosen) && schemas.flatten(schemaFor(chosen)).format === 'binary') {
    chosen = offered.find((type) => !JSON_MEDIA.test(type)) ?? chosen
  }

  const written = schemaFor(chosen)
  const flat = schemas.flatten(written)
  const { format, mediaType } = formatOf(MEDIA_TYPE.test(chosen) ? chosen : '*/*', flat)
  const body: Body = {
    format,
    mediaType,
    required: asBoolean(requestBody.required) ?? false,
    schema: written,
  }
  const description = plainText(asString(requestBody.description), 1000)
  if (description) body.description = description
  if (format === 'binary') body.schema = { type: ['string'], format: 'binary', description: flat.description }
  if (format === 'text' && (typesOf(flat)?.join() !== 'string' || flat.format === 'binary')) {
    body.schema = { type: ['string'], description: describeText(body, schemas) }
  }
  if (format === 'form' || format === 'multipart') {
    body.encoding = mapValues(asObject(asObject(content[chosen]).encoding), readEncoding)
    if (!typesOf(flat)) body.schema = { type: ['object'], allOf: [written] }
    // A form is made of named fields, whatever else its schema says.
    else if (!typesOf(flat)?.includes('object'))
      body.schema = { type: ['object'], description: flat.description }
    if (format === 'multipart') body.schema = withUntypedFiles(body, schemas)
  }
  return body
}

function formatOf(type: string, flat: Schema): Pick<Body, 'format' | 'mediaType'> {
  const isBytes = flat.format === 'binary'
  const isText = typesOf(flat)?.join() === 'string'
  if (type.split(';')[0]?.includes('*')) {
    if (isBytes || /^(image|audio|video)\//i.test(type)) {
      return { format: 'binary', mediaType: 'application/octet-stream' }
    }
    if (/^text\//i.test(type) && !/json/i.test(type)) return { format: 'text', mediaType: 'text/plain' }
    return { format: 'json', mediaType: 'application/json' }
  }
  const as = (format: Body['format']): Pick<Body, 'format' | 'mediaType'> => ({ format, mediaType: type })
  if (isBytes) return as('binary')
  if (JSON_MEDIA.test(type)) return as('json')
  if (/urlencoded/i.test(type)) return as(isText ? 'text' : 'form')
  if (/^multipart\//i.test(type)) return as(isText ? 'text' : 'multipart')
  return as(TEXT_MEDIA.test(type) || flat.format === 'byte' ? 'text' : 'binary')
}

/** A model that must write XML by hand needs at least the names of its elements. */
function describeText(body: Body, schemas: SchemaSet): string {
  const names = membersOf(body.schema, schemas).map((member) => member.name)
  const inside = names.length > 0 ? ` It holds: ${names.slice(0, 40).join(', ')}.` : ''
  return `The request body, as ${body.mediaType} text.${inside} ${body.description ?? ''}`.trim()
}

function readEncoding(raw: unknown): FieldEncoding {
  const { style, explode, allowReserved, contentType } = asObject(raw)
  const encoding: FieldEncoding = {}
  if (style || explode !== undefined) encoding.style = asString(style) || 'form'
  if (explode !== undefined) encoding.explode = asBoolean(explode)
  if (asBoolean(allowReserved)) encoding.allowReserved = true
  if (contentType) encoding.contentType = asString(contentType)
  return encoding
}

/** OpenAPI 3.1 writes a file as a part with no type, or as a string whose encoding names a binary type. */
function withUntypedFiles(body: Body, schemas: SchemaSet): Schema {
  const files = membersOf(body.schema, schemas).flatMap(({ name, schema }): [string, Schema][] => {
    const flat = schemas.flatten(schema)
    const part = flat.items ? schemas.flatten(flat.items) : flat
    const declared = body.encoding?.[name]?.contentType
    const isOpaque = declared ? !TEXT_MEDIA.test(declared) : !typesOf(part)
    if (!isOpaque || part.format || (typesOf(part)?.join() ?? 'string') !== 'string') return []
    const bytes: Schema = { type: ['string'], format: 'binary' }
    return [[name, flat.items ? { items: bytes } : bytes]]
  })
  const isUnion = schemas.flatten(body.schema).anyOf !== undefined
  return files.length > 0 && !isUnion
    ? { allOf: [body.schema], properties: Object.fromEntries(files) }
    : body.schema
}
