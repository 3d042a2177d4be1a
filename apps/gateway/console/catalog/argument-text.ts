/**
 * Turns a form's fields into a call's arguments, and back, with nothing lost either way.
 * Values stay text throughout, so that a 64-bit integer keeps every digit.
 */
import { indented, isJson, membersOf } from '../json.ts'
import { choicesOf, formsOf, type Parameter, type Schema } from './schema.ts'

export interface Entry {
  text: string
  /** Whether the text is JSON or a string, where the user has said so. Otherwise the schema decides. */
  isJson?: boolean
}

/** What was typed or chosen, by argument. */
export type Typed = ReadonlyMap<string, Entry>

/** The JSON Schema type of a JSON text. */
export function typeOfJson(json: string): string {
  const value = JSON.parse(json)
  if (value === null) return 'null'
  return Array.isArray(value) ? 'array' : typeof value
}

export function takes(schema: Schema, wanted: string): boolean {
  return formsOf(schema).some(({ type }) => !type || [type].flat().includes(wanted))
}

function takesJson(schema: Schema, json: string): boolean {
  const isInteger = /^\s*-?\d+\s*$/.test(json)
  return takes(schema, typeOfJson(json)) || (isInteger && takes(schema, 'integer'))
}

/** Whether the field could mean this text either way, as a string-or-number field could `42`. */
export function isAmbiguous(schema: Schema, text: string): boolean {
  return isJson(text) && typeOfJson(text) !== 'string' && takes(schema, 'string') && takesJson(schema, text)
}

/** Text that should be JSON and is not goes as a string, and the gateway's check says what was expected. */
export function meansJson(schema: Schema, entry: Entry): boolean {
  const { text } = entry
  if (!isJson(text)) return false
  return (
    entry.isJson ?? (choicesOf(schema) !== undefined || !takes(schema, 'string') || isAmbiguous(schema, text))
  )
}

/** The tool's parameters, and after them any other argument that was written as JSON. */
export function fieldsFor(parameters: Parameter[], typed: Typed): Parameter[] {
  const others = [...typed.keys()].filter((name) => !parameters.some((known) => known.name === name))
  return [...parameters, ...others.map((name) => ({ name, schema: {}, isRequired: false }))]
}

export function argumentsText(parameters: Parameter[], typed: Typed): string {
  const members = fieldsFor(parameters, typed).flatMap(({ name, schema }) => {
    const entry = typed.get(name)
    if (!entry?.text) return []
    return `${JSON.stringify(name)}:${meansJson(schema, entry) ? entry.text : JSON.stringify(entry.text)}`
  })
  return indented(`{${members.join(',')}}`)
}

/** `json` is an object. */
export function typedFrom(parameters: Parameter[], json: string): Typed {
  const schemas = new Map(parameters.map(({ name, schema }) => [name, schema]))
  return new Map(membersOf(json).map(([name, value]) => [name, entryOf(schemas.get(name) ?? {}, value)]))
}

function entryOf(schema: Schema, json: string): Entry {
  const value = JSON.parse(json)
  // An empty field is not sent, and a text area drops carriage returns. Such a string is shown as JSON.
  const isPlain = typeof value === 'string' && value !== '' && !value.includes('\r') && !choicesOf(schema)
  const entry = { text: isPlain ? value : indented(json) }
  return meansJson(schema, entry) === !isPlain ? entry : { ...entry, isJson: !isPlain }
}

/** Why a text cannot be a call's arguments. */
export function problemWith(text: string): string | undefined {
  try {
    return typeOfJson(text) === 'object' ? undefined : 'The arguments must be a JSON object.'
  } catch (error) {
    return `The arguments are not JSON: ${(error as Error).message}`
  }
}
