/** A JSON Schema of the management API, as Markdown. */

import { asArray, asObject, asString, type JsonObject } from '@toolprism/catalog'
import { code, link, paragraph, prose, table } from './markdown.ts'

/** More values than this do not fit in a table cell. They are listed under the table. */
const MAX_VALUES_IN_CELL = 5

interface Field {
  /** Such as `changes[].name`. */
  path: string
  schema: JsonObject
  isRequired: boolean
}

export function componentOf(schema: JsonObject): string | undefined {
  return asString(schema.$ref).split('/').at(-1) || undefined
}

/** The heading of a component. It must differ from those of the topics, such as "Catalog". */
export const componentHeading = (name: string): string => `${name} object`

/** The schema itself, or each of its alternatives. */
function branchesOf(schema: JsonObject): JsonObject[] {
  return schema.anyOf ? asArray(schema.anyOf).map(asObject).flatMap(branchesOf) : [schema]
}

export function typeText(schema: JsonObject): string {
  const names = [...new Set(branchesOf(schema).flatMap(typeNames))]
  // The comma tells "array of string, or null" from an array that may hold null.
  return names.join(names.some((name) => / of |, /.test(name)) ? ', or ' : ' or ')
}

function typeNames(schema: JsonObject): string[] {
  const component = componentOf(schema)
  if (component) return [link(component, componentHeading(component))]
  const values = 'const' in schema ? [schema.const] : asArray(schema.enum)
  if (values.length > 0 && values.length <= MAX_VALUES_IN_CELL) return [valuesText(values)]
  if (schema.format === 'date-time') return ['time']
  if (schema.type === 'array') return [`array of ${typeText(asObject(schema.items))}`]
  const members = asObject(schema.additionalProperties)
  if (Object.keys(members).length > 0) {
    const type = typeText(members)
    return [type.includes(' or ') ? `map of (${type})` : `map of ${type}`]
  }
  return [schema.type ?? 'any'].flat().map(String)
}

function valuesText(values: unknown[]): string {
  return values.map((value) => code(value === '' ? '""' : String(value))).join(', ')
}

/** The fields of an object, each followed by the fields of the objects in it that are not components. */
function fieldsOf(schema: JsonObject, parent = ''): Field[] {
  return branchesOf(schema).flatMap((branch) => {
    if (branch.type === 'array') return fieldsOf(asObject(branch.items), `${parent}[]`)
    return Object.entries(asObject(branch.properties)).flatMap(([name, property]) => {
      const path = parent ? `${parent}.${name}` : name
      const field = { path, schema: asObject(property), isRequired: asArray(branch.required).includes(name) }
      return [field, ...fieldsOf(field.schema, path)]
    })
  })
}

function descriptionOf(schema: JsonObject): string {
  return (
    asString(schema.description) ||
    (asArray(schema.anyOf).map(asObject).map(descriptionOf).find(Boolean) ?? '')
  )
}

function meaningOf(schema: JsonObject): string {
  const hasDefault = schema.default !== undefined && schema.default !== '' && !Array.isArray(schema.default)
  return prose(descriptionOf(schema)) + (hasDefault ? ` (default: ${code(String(schema.default))})` : '')
}

/** Most fields of a request are optional, and most of a response are required. The table notes the others. */
export function fieldTable(schema: JsonObject, side: 'request' | 'response'): string[] {
  const fields = fieldsOf(schema)
  const noteOf = ({ isRequired }: Field): string => {
    if (side === 'request') return isRequired ? ' (required)' : ''
    return isRequired ? '' : ' (optional)'
  }
  const rows = fields.map((field) => [
    code(field.path) + noteOf(field),
    typeText(field.schema),
    meaningOf(field.schema),
  ])
  const valueLists = fields
    .map(({ path, schema }) => ({ path, values: asArray(schema.enum) }))
    .filter(({ values }) => values.length > MAX_VALUES_IN_CELL)
    .map(({ path, values }) => paragraph(`${code(path)} is one of ${valuesText(values)}.`))
  return [table(['Field', 'Type', 'Meaning'], rows), ...valueLists]
}
