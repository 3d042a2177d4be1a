import { ToolprismError } from '../model/errors.ts'
import { isJsonNumber, type JsonNumber } from '../model/exact-json.ts'
import {
  asArray,
  asBoolean,
  asObject,
  asString,
  isObject,
  type JsonObject,
  mapValues,
} from '../model/json.ts'
import {
  compareNumbers,
  nearestDouble,
  numberInText,
  numberInTypedText,
  simplestNumber,
} from '../model/numbers.ts'
import { plainText, verbatimText } from '../model/prose.ts'
import {
  BOUNDS,
  CONDITIONS,
  type Definitions,
  hasBounds,
  type Schema,
  type SchemaType,
} from '../model/schema.ts'
import { followPointer } from './pointer.ts'
import { distinctByJson, isOfType } from './schema-set.ts'

const MAX_SCHEMA_DEPTH = 100
const MAX_DESCRIPTION_LENGTH = 1000
const TYPES = new Map<string, SchemaType>([
  ...(['string', 'number', 'integer', 'boolean', 'object', 'array', 'null'] as const).map(
    (type): [string, SchemaType] => [type, type],
  ),
  ['file', 'string'],
  ['int', 'integer'],
  ['float', 'number'],
  ['bool', 'boolean'],
])
/** Most schemas have only these keywords, so nothing else is looked for in them. */
const SIMPLE_KEYWORDS = new Set(
  '$ref type format nullable readOnly title description default example enum'.split(' '),
)

interface ReaderOptions {
  /** Keeps apart the references of several roots that share `definitions`. */
  namespace: string
  /** Whether descriptions were written for a model. Otherwise they are Markdown or HTML. */
  isVerbatim: boolean
}

/**
 * Reads the schemas of Swagger 2.0, OpenAPI 3 and JSON Schema, mistakes included, into our one dialect.
 * Each referenced schema lands in `definitions` once; one that no input refers to is never read.
 */
export class SchemaReader {
  private readonly pending: string[] = []
  private readonly seen = new Map<object, Schema>()

  constructor(
    private readonly root: unknown,
    private readonly definitions: Definitions,
    private readonly warn: (message: string) => void,
    private readonly options: ReaderOptions = { namespace: '', isVerbatim: false },
  ) {}

  read(raw: unknown): Schema {
    const known = isObject(raw) ? this.seen.get(raw) : undefined
    if (known) return known
    const schema = this.convert(raw, 0)
    this.readPendingReferences()
    if (isObject(raw)) this.seen.set(raw, schema)
    return schema
  }

  /** Reading one definition may add further references to `pending`. */
  private readPendingReferences(): void {
    let reference = this.pending.pop()
    while (reference) {
      const target = followPointer(this.root, reference)
      if (target === undefined) this.warn(`$ref ${reference} leads nowhere, so any value is accepted there`)
      this.definitions[this.options.namespace + reference] = this.convert(target, 0)
      reference = this.pending.pop()
    }
  }

  private convert(raw: unknown, depth: number): Schema {
    if (raw === false) return { not: {} }
    if (!isObject(raw)) return {}
    if (depth > MAX_SCHEMA_DEPTH)
      throw new ToolprismError('invalid', `a schema is nested over ${MAX_SCHEMA_DEPTH} deep`)
    const child = (value: unknown): Schema => this.convert(value, depth + 1)
    const isSimple = Object.keys(raw).every((keyword) => SIMPLE_KEYWORDS.has(keyword))

    const schema: Schema = {}
    readType(raw, schema)
    if (!isSimple) {
      readBounds(raw, schema)
      if (asBoolean(raw.uniqueItems)) schema.uniqueItems = true
      readMembers(raw, schema, child)
    }
    if (typeof raw.$ref === 'string') schema.$ref = this.registerReference(raw.$ref)
    if (asBoolean(raw.readOnly)) schema.readOnly = true
    this.readDescription(asString(raw.description), schema)
    if (raw.default !== undefined && raw.default !== null)
      schema.default = coerceToType(raw.default, schema.type)
    readEnum(raw, schema)
    if (!isSimple) {
      readCombinators(raw, schema, child)
      readConditions(raw, schema, child)
    }
    return schema
  }

  private readDescription(written: string, schema: Schema): void {
    const { isVerbatim } = this.options
    const description = isVerbatim ? verbatimText(written) : plainText(written, MAX_DESCRIPTION_LENGTH)
    if (!description) return
    schema.description = description
    if (isVerbatim) schema.isVerbatim = true
  }

  private registerReference(reference: string): string {
    const local = reference.startsWith('#') ? reference : `#?${reference}`
    const key = this.options.namespace + local
    if (!Object.hasOwn(this.definitions, key)) {
      this.definitions[key] = {}
      this.pending.push(local)
    }
    return key
  }
}

function readType(raw: JsonObject, schema: Schema): void {
  const types = declaredTypes(raw.type)
  if (types.includes('null') || asBoolean(raw.nullable) || asBoolean(raw['x-nullable']))
    schema.nullable = true
  const nonNull = types.length > 1 ? types.filter((type) => type !== 'null') : types
  if (nonNull.length > 0) schema.type = nonNull

  const format = readFormat(raw)
  if (format && format.length <= 32) schema.format = format
}

function declaredTypes(declared: unknown): SchemaType[] {
  const types: SchemaType[] = []
  for (const name of Array.isArray(declared) ? declared : [declared]) {
    const type = name === null ? 'null' : TYPES.get(asString(name).toLowerCase())
    if (type && !types.includes(type)) types.push(type)
  }
  return types
}

function readFormat(raw: JsonObject): string {
  const isBytes =
    raw.contentMediaType && !raw.contentEncoding && !/json|^text/.test(asString(raw.contentMediaType))
  if (raw.type === 'file' || isBytes) return 'binary'
  const encoding = asString(raw.contentEncoding).toLowerCase()
  const format = asString(raw.format)
  if (encoding === 'base64url') return encoding
  // With `binary`, callers give base64 already.
  return encoding === 'base64' && format !== 'binary' ? 'byte' : format
}

/** Documents also write numbers as text, in YAML's spellings too: `"5"`, `+5`, `0x10`. */
function readNumber(declared: unknown): JsonNumber | undefined {
  if (declared === undefined) return undefined
  const text = asString(declared).trim()
  if (/^0[xo][\da-f]+$/i.test(text) && Number.isFinite(Number(text)))
    return numberInText(String(BigInt(text)))
  const value = numberInTypedText(text)
  return value === undefined ? undefined : simplestNumber(value)
}

function isValidBound(bound: string, value: JsonNumber): boolean {
  const isCount = /Length|Items|Properties/.test(bound)
  if (isCount) return Number.isInteger(nearestDouble(value)) && compareNumbers(value, 0) >= 0
  return bound !== 'multipleOf' || compareNumbers(value, 0) > 0
}

function readBounds(raw: JsonObject, schema: Schema): void {
  if (!hasBounds(raw)) return
  for (const bound of BOUNDS) {
    const value = readNumber(raw[bound])
    if (value !== undefined && isValidBound(bound, value)) schema[bound] = value
  }
  if (asBoolean(raw.exclusiveMinimum) && schema.minimum !== undefined) {
    schema.exclusiveMinimum = schema.minimum
    delete schema.minimum
  }
  if (asBoolean(raw.exclusiveMaximum) && schema.maximum !== undefined) {
    schema.exclusiveMaximum = schema.maximum
    delete schema.maximum
  }
}

function readMembers(raw: JsonObject, schema: Schema, child: (value: unknown) => Schema): void {
  const required = new Set(asArray(raw.required).map(asString))
  if (isObject(raw.properties)) {
    schema.properties = mapValues(raw.properties, (property, name) => {
      if (asBoolean(asObject(property).required)) required.add(name)
      return child(property)
    })
  }
  if (required.size > 0) schema.required = [...required]
  // Patterns are not checked, so a schema that has them takes any key.
  if (isObject(raw.patternProperties)) schema.additionalProperties = {}
  else if (asBoolean(raw.additionalProperties) === false) schema.additionalProperties = false
  else if (raw.additionalProperties) schema.additionalProperties = child(raw.additionalProperties)
  // A discriminator with no union stands for its subtypes, whose properties it does not list.
  else if (raw.discriminator && !raw.oneOf && !raw.anyOf) schema.additionalProperties = {}
  if (isObject(raw.dependentRequired)) {
    schema.dependentRequired = mapValues(raw.dependentRequired, (names) => asArray(names).map(asString))
  }

  const tuple = asArray(raw.prefixItems ?? raw.items)
  if (tuple.length > 0) schema.prefixItems = tuple.map(child)
  if (isObject(raw.items) || raw.items === false) schema.items = child(raw.items)
}

function readEnum(raw: JsonObject, schema: Schema): void {
  const declared = raw.const === undefined ? asArray(raw.enum) : [raw.const]
  if (declared.length === 0) return
  if (declared.includes(null)) schema.nullable = true
  // Documents often put the choices of an array's items on the array.
  const onItems = schema.type?.[0] === 'array' && !declared.some(Array.isArray)
  let target = schema
  if (onItems) {
    target = { ...schema.items }
    schema.items = target
  }
  const choices = declared.filter((value) => value !== null).map((value) => coerceToType(value, target.type))
  if (choices.length === 0) target.type ??= ['null']
  // Choices that the type forbids, such as "1 (Plan)" on an integer, are labels. The type is what is sent.
  const possible = choices.filter((value) => target.type?.some((type) => isOfType(value, type)) ?? true)
  if (possible.length > 0) target.enum = distinctByJson(possible)
}

/** `enum: [1, 2]` on a string, or `["1", "2"]` on an integer, would otherwise admit nothing. */
function coerceToType(value: unknown, types: SchemaType[] | undefined): unknown {
  if (!types) return value
  const text = asString(value)
  if (types.length !== 1 || text === '') return isJsonNumber(value) ? simplestNumber(value) : value
  const [type] = types
  if (type === 'string') return text
  if (type === 'boolean' && (text === 'true' || text === 'false')) return text === 'true'
  if (type === 'integer' || type === 'number') return readNumber(value) ?? value
  return value
}

function readCombinators(raw: JsonObject, schema: Schema, child: (value: unknown) => Schema): void {
  if (!raw.allOf && !raw.oneOf && !raw.anyOf && !raw.dependentSchemas) return
  const parts = asArray(raw.allOf).map(child)
  // Real `oneOf` branches overlap, so a value that fits two of them is not refused.
  for (const union of [raw.oneOf, raw.anyOf]) {
    const branches = asArray(union).map(child)
    const nonNull = branches.filter((branch) => branch.type?.[0] !== 'null')
    if (nonNull.length < branches.length) schema.nullable = true
    if (nonNull.length === 1) parts.push(...nonNull)
    else if (nonNull.length > 1 && schema.anyOf) parts.push({ anyOf: nonNull })
    else if (nonNull.length > 1) schema.anyOf = nonNull
  }
  for (const [name, dependent] of Object.entries(asObject(raw.dependentSchemas))) {
    parts.push({ if: { not: { type: ['object'], required: [name] } }, else: child(dependent) })
  }
  if (parts.length > 0) schema.allOf = parts
}

function readConditions(raw: JsonObject, schema: Schema, child: (value: unknown) => Schema): void {
  for (const keyword of CONDITIONS) {
    if (!isObject(raw[keyword]) || (keyword === 'contains' && raw.minContains === 0)) continue
    const condition = keyword === 'then' || keyword === 'else' ? raw.if : raw[keyword]
    if (!hasUncheckedKeyword(condition)) schema[keyword] = child(raw[keyword])
  }
}

/** Without its pattern or format, a condition would match values that it was not meant for. */
function hasUncheckedKeyword(condition: unknown): boolean {
  return /"(pattern|format|\$ref)/.test(JSON.stringify(condition ?? {}))
}
