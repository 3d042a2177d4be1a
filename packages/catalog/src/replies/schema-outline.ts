/** The outline of a reply from its JSON Schema, as a document has it. The branches of a union are merged. */

import { isJsonNumber, isText, parseExact } from '../model/exact-json.ts'
import { asArray, asObject, isObject, type JsonObject } from '../model/json.ts'
import { isJson } from '../model/json-text.ts'
import { followPointer } from '../schemas/pointer.ts'
import { ANY_KEY, OUTLINE_BYTES, once, type Shape, writeOutline } from './outline.ts'
import { outlineOfValue } from './value-outline.ts'

const MAX_PARTS = 200
const MAX_FIELDS = 1000
const MAX_WRITTEN_FIELDS = 100
const MAX_CHOICES = 20
/** A step looks at one schema. A document starts with some, and each of its tools brings more. */
const FIRST_STEPS = 200_000
const STEPS_PER_TOOL = 2000
const SCALARS = ['string', 'number', 'boolean']
const PLAIN_SHAPES = shapesByType()
const NULLABLE_SHAPES = shapesByType('null')
const SAYS_NOTHING = /^(?:any|object|string|null|[[\]|])*$/

class OutOfSteps extends Error {}

/** For the tools of one source, which share the work on their common schemas and a limit on all of it. */
export class SchemaOutlines {
  private readonly shapes = new Map<JsonObject, Shape>()
  /** By shape or by example. */
  private readonly outlines = new Map<unknown, string | undefined>()
  private readonly names = new Map<JsonObject, string[]>()
  private steps = FIRST_STEPS

  /** References start at `root`. Undefined if the schema says nothing of use, or is too costly to read. */
  outlineOf(schema: unknown, root: unknown): string | undefined {
    this.steps = Math.max(this.steps, 0) + STEPS_PER_TOOL
    try {
      const shape = this.shapeOf([schema], root)
      if (!this.outlines.has(shape)) this.outlines.set(shape, ifUseful(writeOutline(shape, OUTLINE_BYTES)))
      return this.outlines.get(shape)
    } catch (error) {
      if (error instanceof OutOfSteps) return undefined
      throw error
    }
  }

  /** For a reply that has an example in place of a schema. The example may be JSON in a string. */
  outlineOfExample(example: unknown): string | undefined {
    if (!this.outlines.has(example)) {
      const value = isText(example) && isJson(example) ? parseExact(example) : example
      this.outlines.set(example, typeof value === 'object' ? ifUseful(outlineOfValue(value)) : undefined)
    }
    return this.outlines.get(example)
  }

  /** One shape for all the schemas that describe one place. */
  private shapeOf(schemas: unknown[], root: unknown): Shape {
    const plain = schemas.length === 1 ? plainShapeOf(asObject(schemas[0])) : undefined
    if (plain) return plain
    const targets = schemas.map((schema) => this.targetOf(schema, root))
    const only = targets.every((target) => target === targets[0]) ? targets[0] : undefined
    const known = only && this.shapes.get(only)
    if (known) return known
    const shape = this.merge(this.partsOf(targets, root), root)
    if (only) this.shapes.set(only, shape)
    return shape
  }

  /** What a schema that is only a reference points to, so that all such references share one shape. */
  private targetOf(value: unknown, root: unknown): JsonObject {
    this.spend(1)
    const schema = asObject(value)
    const isOnlyReference = typeof schema.$ref === 'string' && !schema.properties && !schema.nullable
    return isOnlyReference ? asObject(followPointer(root, String(schema.$ref))) : schema
  }

  /** The schemas, with all that they refer to, combine, or choose from. */
  private partsOf(schemas: JsonObject[], root: unknown): JsonObject[] {
    // The set grows while it is read.
    const parts = new Set(schemas)
    const add = (schema: unknown): void => {
      const part = this.targetOf(schema, root)
      if (parts.size < MAX_PARTS) parts.add(part)
    }
    for (const { $ref, allOf, anyOf, oneOf } of parts) {
      for (const list of [allOf, anyOf, oneOf]) if (Array.isArray(list)) list.slice(0, MAX_PARTS).forEach(add)
      if (typeof $ref === 'string') add(followPointer(root, $ref))
    }
    return [...parts]
  }

  private merge(parts: JsonObject[], root: unknown): Shape {
    const types = new Set<unknown>()
    const items: unknown[] = []
    for (const part of parts) {
      for (const type of typesOf(part)) types.add(type)
      items.push(...itemSchemasOf(part))
    }
    const named = parts
      .map(({ properties }) => asObject(properties))
      .filter((each) => this.namesIn(each).length > 0)
    const values = parts.map(({ additionalProperties }) => additionalProperties).filter(isObject)
    const hasFields = named.length > 0 || values.some((value) => this.namesIn(value).length > 0)
    const isList = types.has('array') || items.length > 0

    const scalars = SCALARS.filter((type) => types.has(type))
    if (types.has('object') && !hasFields && !isList) scalars.push('object')
    if (types.has('null') && (types.size > 1 || hasFields || isList)) scalars.push('null')
    const readFields = once(() =>
      named.length > 0 ? this.fieldsOf(named, root) : new Map([[ANY_KEY, this.shapeOf(values, root)]]),
    )
    // Writing the fields costs steps too, each time that it is tried.
    const fields = (): Map<string, Shape> => {
      this.spend(Math.min(readFields().size, MAX_WRITTEN_FIELDS))
      return readFields()
    }
    return {
      scalars,
      item: isList ? once(() => this.shapeOf(items, root)) : undefined,
      fields: hasFields ? fields : undefined,
    }
  }

  private fieldsOf(objects: JsonObject[], root: unknown): Map<string, Shape> {
    const schemasByName = new Map<string, unknown[]>()
    for (const properties of objects) {
      const names = this.namesIn(properties)
      this.spend(names.length)
      for (const name of names) {
        if (asObject(properties[name]).writeOnly === true || properties[name] === false) continue
        const schemas = schemasByName.get(name)
        if (schemas) schemas.push(properties[name])
        else if (schemasByName.size < MAX_FIELDS) schemasByName.set(name, [properties[name]])
      }
    }
    const fields = new Map<string, Shape>()
    for (const [name, schemas] of schemasByName) fields.set(name, this.shapeOf(schemas, root))
    return fields
  }

  /** Kept, since many schemas may include one object with very many properties. */
  private namesIn(object: JsonObject): string[] {
    const names = this.names.get(object) ?? Object.keys(object).slice(0, MAX_FIELDS)
    if (names.length > 0) this.names.set(object, names)
    return names
  }

  private spend(steps: number): void {
    this.steps -= steps
    if (this.steps < 0) throw new OutOfSteps()
  }
}

/** Most schemas are a string, a number or a flag, and need no merging. */
function plainShapeOf({ type, nullable, 'x-nullable': isNullable }: JsonObject): Shape | undefined {
  const shapes = nullable === true || isNullable === true ? NULLABLE_SHAPES : PLAIN_SHAPES
  return shapes.get(type)
}

function shapesByType(...others: string[]): Map<unknown, Shape> {
  const shapes = new Map<unknown, Shape>(SCALARS.map((type) => [type, { scalars: [type, ...others] }]))
  return shapes.set('integer', { scalars: ['number', ...others] })
}

/** Documents write a bare `string` or `object` where they do not describe a reply. */
function ifUseful(outline: string): string | undefined {
  const isEmpty = SAYS_NOTHING.test(outline.replace('{}', '')) && !outline.startsWith('[string')
  return isEmpty ? undefined : outline
}

function typesOf(schema: JsonObject): unknown[] {
  const { type, nullable } = schema
  const choices = 'const' in schema ? [schema.const] : asArray(schema.enum).slice(0, MAX_CHOICES)
  const declared = Array.isArray(type)
    ? type.slice(0, MAX_CHOICES)
    : type
      ? [type]
      : choices.map(typeOfChoice)
  const types = declared.map((name) => (name === 'integer' ? 'number' : name))
  return nullable === true || schema['x-nullable'] === true ? [...types, 'null'] : types
}

function typeOfChoice(choice: unknown): string {
  if (choice === null) return 'null'
  return isJsonNumber(choice) ? 'number' : typeof choice
}

function itemSchemasOf({ items, prefixItems }: JsonObject): unknown[] {
  const tuple = asArray(prefixItems ?? items).slice(0, MAX_CHOICES)
  return isObject(items) ? [...tuple, items] : tuple
}
