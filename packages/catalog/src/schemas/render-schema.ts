/** Writes one stored schema in the portable form, at a given level of detail. */
import { asArray, type JsonObject, jsonBytes, mapValues } from '../model/json.ts'
import { shorten } from '../model/prose.ts'
import { BOUNDS, hasBounds, type Schema, type SchemaType } from '../model/schema.ts'
import { moveUnportableProperties, PORTABLE_NAME } from './portable-names.ts'
import { allowsNull, distinctByJson, isOfType, type SchemaSet, typesOf } from './schema-set.ts'

export interface DetailLevel {
  depth: number
  /** Characters of description on an argument, and on what is inside it. */
  descriptionLength: number
  innerDescriptionLength: number
  /** A longer `enum` is left out. */
  enumLength: number
  /** Whether a description that was written for a model is shown whole. */
  keepsVerbatim?: true
}

export const MIN_DETAIL: DetailLevel = {
  depth: 0,
  descriptionLength: 0,
  innerDescriptionLength: 0,
  enumLength: 0,
}

const ENCODED_FORMATS = new Map([
  ['byte', 'base64'],
  ['base64', 'base64'],
  ['base64url', 'base64url'],
])
const BINARY_HINT = 'Base64 of the bytes.'
const MAX_ANCESTORS = 32
const MAX_DEFAULT_BYTES = 100
const ESTIMATED_BYTES_PER_SCHEMA = 3
const ESTIMATED_BYTES_PER_KEYWORD = 12

export interface RenderOptions {
  detail: DetailLevel
  maxBytes: number
  /** Whether properties with names that some clients refuse are moved into their object's description. */
  needsPortableNames: boolean
}

export interface RenderedSchema {
  schema: JsonObject
  bytes: number
  abridged: boolean
  /** The smallest `maxBytes` that gives this result. */
  neededBytes: number
  /** Whether more detail would show nothing more. */
  isWhole: boolean
}

/** Undefined if it takes more than `maxBytes`. The work done is bounded by that limit too. */
export function renderSchema(
  root: Schema,
  schemas: SchemaSet,
  options: RenderOptions,
): RenderedSchema | undefined {
  const { detail, maxBytes, needsPortableNames } = options
  const renderer = new SchemaRenderer(schemas, detail, maxBytes)
  const rendered = renderer.render(root, detail.depth, detail.descriptionLength)
  const { estimatedBytes, abridged, hasShortText, hasUnportableName } = renderer
  if (estimatedBytes > maxBytes) return undefined
  const schema = needsPortableNames && hasUnportableName ? moveUnportableProperties(rendered) : rendered
  const bytes = jsonBytes(schema)
  if (bytes > maxBytes) return undefined
  const neededBytes = Math.max(bytes, estimatedBytes)
  return { schema, bytes, abridged, neededBytes, isWhole: !abridged && !hasShortText }
}

class SchemaRenderer {
  estimatedBytes = 0
  /** Whether anything was left out. */
  abridged = false
  /** Whether a description, or what is shown beside one, may have been cut. */
  hasShortText = false
  hasUnportableName = false
  /** The contents of the schemas that are being rendered, to detect a cycle. */
  private readonly ancestors: unknown[] = []

  constructor(
    private readonly schemas: SchemaSet,
    private readonly detail: DetailLevel,
    private readonly maxBytes: number,
  ) {}

  render(schema: Schema, depthLeft: number, descriptionLength: number): JsonObject {
    this.estimatedBytes += ESTIMATED_BYTES_PER_SCHEMA
    if (this.estimatedBytes > this.maxBytes) return {}
    const flat = this.schemas.flatten(schema)
    const keepsAll = flat.isVerbatim && this.detail.keepsVerbatim
    const node = ownKeywords(flat, keepsAll ? Infinity : descriptionLength, this.detail.enumLength)
    this.estimatedBytes += Object.keys(node).length * ESTIMATED_BYTES_PER_KEYWORD
    this.estimatedBytes += String(node.description ?? '').length
    if (flat.enum && !node.enum) this.abridged = true
    const isCut = !keepsAll && (flat.description?.length ?? 0) > descriptionLength
    if (isCut && flat.isVerbatim) this.abridged = true
    if (isCut || descriptionLength === 0) this.hasShortText = true

    this.addContentsIfAllowed(node, flat, depthLeft)
    if (node.type === 'array' || asArray(node.type).includes('array')) node.items ??= {}
    return node
  }

  private addContentsIfAllowed(node: JsonObject, flat: Schema, depthLeft: number): void {
    const contents =
      flat.properties ?? flat.anyOf ?? flat.items ?? flat.prefixItems ?? flat.additionalProperties
    if (!contents) return
    // The items of a simple array are shown even at the depth limit.
    const showsItems = contents === flat.items && this.detail !== MIN_DETAIL
    const isTooDeep = this.ancestors.length > MAX_ANCESTORS || (depthLeft <= 0 && !showsItems)
    if (isTooDeep || this.ancestors.includes(contents)) {
      this.abridged = true
      return
    }
    this.ancestors.push(contents)
    this.addContents(node, flat, depthLeft)
    this.ancestors.pop()
  }

  private addContents(node: JsonObject, flat: Schema, depthLeft: number): void {
    const { innerDescriptionLength } = this.detail
    const oneLevelDown = (schema: Schema): JsonObject =>
      this.render(schema, depthLeft - 1, innerDescriptionLength)
    const sameLevel = (schema: Schema): JsonObject => this.render(schema, depthLeft, innerDescriptionLength)
    if (flat.properties) {
      node.properties = mapValues(flat.properties, oneLevelDown)
      this.hasUnportableName ||= !Object.keys(flat.properties).every((name) => PORTABLE_NAME.test(name))
      if (flat.required?.length) node.required = flat.required
    }
    if (flat.additionalProperties) node.additionalProperties = oneLevelDown(flat.additionalProperties)
    if (flat.prefixItems) node.prefixItems = flat.prefixItems.map(oneLevelDown)
    if (flat.items) node.items = sameLevel(flat.items)
    if (flat.anyOf) addUnion(node, flat, flat.anyOf.map(sameLevel))
  }
}

function addUnion(node: JsonObject, flat: Schema, branches: JsonObject[]): void {
  const distinct = distinctByJson(flat.nullable ? [...branches, { type: 'null' }] : branches)
  const allowsAnything = distinct.some((branch) => Object.keys(branch).length === 0)
  if (allowsAnything) return
  node.anyOf = distinct
  if (!flat.type) node.type = undefined
}

/** What a schema says of the value itself, without what is inside it. */
function ownKeywords(flat: Schema, descriptionLength: number, enumLength: number): JsonObject {
  const node: JsonObject = {}
  const nonNullTypes = typesOf(flat)
  const nullable = allowsNull(flat)
  if (nonNullTypes) {
    const types = nullable && !nonNullTypes.includes('null') ? [...nonNullTypes, 'null'] : nonNullTypes
    node.type = types.length === 1 ? types[0] : types
  }
  const encoding = encodingOf(flat.format, nonNullTypes)
  if (encoding) node.contentEncoding = encoding
  if (flat.enum && flat.enum.length <= enumLength) node.enum = nullable ? [...flat.enum, null] : flat.enum
  if (descriptionLength === 0) return node

  const shortened = flat.description && shorten(flat.description, descriptionLength)
  const description =
    flat.format === 'binary' ? [shortened, BINARY_HINT].filter(Boolean).join(' ') : shortened
  if (description) node.description = description
  if (flat.format && flat.format !== 'binary') node.format = flat.format
  if (hasBounds(flat)) for (const bound of BOUNDS) if (flat[bound] !== undefined) node[bound] = flat[bound]
  if (showsDefault(flat.default, nonNullTypes ?? [])) node.default = flat.default
  return node
}

/** On an integer, the format `byte` is a size. */
function encodingOf(format: string | undefined, types: SchemaType[] = ['string']): string | undefined {
  if (format === 'binary') return 'base64'
  return format && types.includes('string') ? ENCODED_FORMATS.get(format.toLowerCase()) : undefined
}

/** A default is shown if it is short and has one of the schema's types. */
function showsDefault(value: unknown, types: SchemaType[]): boolean {
  if (value === undefined) return false
  return types.some((type) => isOfType(value, type)) && jsonBytes(value) < MAX_DEFAULT_BYTES
}
