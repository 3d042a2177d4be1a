import { asBoolean, asObject, asString, isObject, type JsonObject, mapValues } from '../model/json.ts'
import { type Body, type FieldEncoding, JSON_MEDIA, type Parameter, TEXT_MEDIA } from '../model/operation.ts'
import { plainText } from '../model/prose.ts'
import type { Schema } from '../model/schema.ts'
import { holdsBytes } from '../requests/encode-body.ts'
import { membersOf } from '../schemas/portable.ts'
import type { SchemaReader } from '../schemas/schema-reader.ts'
import { hasOnlyType, type SchemaSet, typesOf } from '../schemas/schema-set.ts'
import { fittingPatchTypes, MERGE_PATCH, withPatchSchema } from './patch-types.ts'

export const MEDIA_TYPE = /^[\w.+*-]+\/[\w.+*-]+(?:\s*;[ -~]*)?$/
const WRITES_BODY = new Set(['POST', 'PUT', 'PATCH'])
/** The media types that a model fills in most easily come first. */
const PREFERRED_MEDIA = [
  /^application\/json\s*(;|$)/i,
  JSON_MEDIA,
  /urlencoded/i,
  /^multipart\//i,
  /\*/,
  TEXT_MEDIA,
  /./,
]

/** What a body depends on in its operation. */
interface BodyOwner {
  method: string
  parameters: Parameter[]
  /** Swagger 2.0 has no way to say that a field may be `null`. */
  cannotSayNull: boolean
}

export function readRequestBody(
  requestBody: JsonObject,
  { method, parameters, cannotSayNull }: BodyOwner,
  reader: SchemaReader,
  schemas: SchemaSet,
): Body | undefined {
  const { content } = requestBody
  if (!isObject(content)) return undefined
  const schemaFor = (type: string): Schema => reader.read(asObject(content[type]).schema)
  const offered = Object.keys(content)
  const flatFor = (type: string): Schema => schemas.flatten(schemaFor(type))
  const chosen = chooseMediaType(fittingPatchTypes(offered, method, flatFor, schemas), schemaFor, schemas)
  if (!chosen) return undefined

  const schema = withPatchSchema(chosen, method, schemaFor(chosen), schemas)
  const flat = schemas.flatten(schema)
  const declared = MEDIA_TYPE.test(chosen) ? chosen : '*/*'
  const { format, mediaType } = isWildcard(declared)
    ? formatForWildcard(declared, flat)
    : { format: bodyFormatOf(declared, flat), mediaType: declared }
  const required = asBoolean(requestBody.required) ?? looksRequired(flat, method, parameters)
  const body: Body = { format, mediaType, required, schema }
  if (format === 'json' && (cannotSayNull || MERGE_PATCH.test(mediaType))) body.takesNull = true
  const description = plainText(asString(requestBody.description), 1000)
  if (description) body.description = description
  if (format === 'form' || format === 'multipart') {
    body.encoding = mapValues(asObject(asObject(content[chosen]).encoding), readEncoding)
  }
  body.schema = schemaForFormat(body, flat, schemas)
  return body
}

/**
 * Many generators leave `required` out of a body that they mean, and one that needs a field is hardly optional.
 * But a body that repeats a query parameter is only another way to give it.
 */
function looksRequired(
  { required = [], properties = {} }: Schema,
  method: string,
  parameters: Parameter[],
): boolean {
  const repeatsQuery = parameters.some(
    ({ name, in: place }) => place === 'query' && Object.hasOwn(properties, name),
  )
  return WRITES_BODY.has(method) && required.length > 0 && !repeatsQuery
}

function chooseMediaType(
  offered: string[],
  schemaFor: (type: string) => Schema,
  schemas: SchemaSet,
): string | undefined {
  const preferred = PREFERRED_MEDIA.find((pattern) => offered.some((type) => pattern.test(type)))
  let chosen = offered.find((type) => preferred?.test(type))
  if (!chosen) return undefined

  const multipart = offered.find((type) => /^multipart\//i.test(type))
  if (multipart && /urlencoded/i.test(chosen)) {
    const hasFile = membersOf(schemaFor(multipart), schemas).some((member) =>
      holdsBytes(member.schema, schemas),
    )
    if (hasFile) chosen = multipart
  }
  // Swagger gives a file's one schema to every type that is offered, and bytes are not JSON.
  if (JSON_MEDIA.test(chosen) && schemas.flatten(schemaFor(chosen)).format === 'binary') {
    return offered.find((type) => !JSON_MEDIA.test(type)) ?? chosen
  }
  return chosen
}

function isWildcard(mediaType: string): boolean {
  const [withoutParameters = ''] = mediaType.split(';')
  return withoutParameters.includes('*')
}

function formatForWildcard(mediaType: string, flat: Schema): Pick<Body, 'format' | 'mediaType'> {
  if (flat.format === 'binary' || /^(image|audio|video)\//i.test(mediaType)) {
    return { format: 'binary', mediaType: 'application/octet-stream' }
  }
  if (/^text\//i.test(mediaType) && !/json/i.test(mediaType))
    return { format: 'text', mediaType: 'text/plain' }
  return { format: 'json', mediaType: 'application/json' }
}

function bodyFormatOf(mediaType: string, flat: Schema): Body['format'] {
  if (flat.format === 'binary') return 'binary'
  if (JSON_MEDIA.test(mediaType)) return 'json'
  const isText = hasOnlyType(flat, 'string')
  if (/urlencoded/i.test(mediaType)) return isText ? 'text' : 'form'
  if (/^multipart\//i.test(mediaType)) return isText ? 'text' : 'multipart'
  return TEXT_MEDIA.test(mediaType) || flat.format === 'byte' ? 'text' : 'binary'
}

/** What the caller must give for a body of this format, which is not always what the document's schema says. */
function schemaForFormat(body: Body, flat: Schema, schemas: SchemaSet): Schema {
  switch (body.format) {
    case 'json':
      return body.schema
    case 'binary':
      return { type: ['string'], format: 'binary', description: flat.description }
    case 'text':
      if (hasOnlyType(flat, 'string') && flat.format !== 'binary') return body.schema
      return { type: ['string'], description: describeText(body, schemas) }
    case 'form':
      return formSchema(body.schema, flat)
    case 'multipart':
      return markFileParts(formSchema(body.schema, flat), body.encoding, schemas)
  }
}

/** A form is made of named fields, whatever else its schema says. */
function formSchema(schema: Schema, flat: Schema): Schema {
  const types = typesOf(flat)
  if (!types) return { type: ['object'], allOf: [schema] }
  return types.includes('object') ? schema : { type: ['object'], description: flat.description }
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
function markFileParts(form: Schema, encoding: Body['encoding'], schemas: SchemaSet): Schema {
  const files: [string, Schema][] = []
  for (const { name, schema } of membersOf(form, schemas)) {
    const flat = schemas.flatten(schema)
    const part = flat.items ? schemas.flatten(flat.items) : flat
    if (!isUnmarkedFile(part, encoding?.[name]?.contentType)) continue
    const bytes: Schema = { type: ['string'], format: 'binary' }
    files.push([name, flat.items ? { items: bytes } : bytes])
  }
  const isUnion = schemas.flatten(form).anyOf !== undefined
  return files.length > 0 && !isUnion ? { allOf: [form], properties: Object.fromEntries(files) } : form
}

function isUnmarkedFile(part: Schema, contentType: string | undefined): boolean {
  if (part.format) return false
  const isUntyped = typesOf(part) === undefined
  if (!contentType) return isUntyped
  return !TEXT_MEDIA.test(contentType) && (isUntyped || hasOnlyType(part, 'string'))
}
