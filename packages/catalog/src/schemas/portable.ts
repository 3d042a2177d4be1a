/**
 * Schemas that every client and model API accepts: no `$ref`, `pattern` or `nullable`, no root
 * combinator, `items` on every array. They may allow more than the full schema, never less.
 */
import type { PortableSchema } from '../model/edition.ts'
import { type JsonObject, jsonBytes, setOwn } from '../model/json.ts'
import type { Schema } from '../model/schema.ts'
import { MemberRenderer } from './member-renderer.ts'
import { type DetailLevel, MIN_DETAIL, type RenderedSchema } from './render-schema.ts'
import type { SchemaSet } from './schema-set.ts'

export const LISTED_SCHEMA_BYTES = 5000

const MAX_DETAIL: DetailLevel = {
  depth: 12,
  descriptionLength: 1000,
  innerDescriptionLength: 400,
  enumLength: 1000,
  keepsVerbatim: true,
}
const DETAIL_LEVELS: readonly DetailLevel[] = [
  { depth: 0, descriptionLength: 0, innerDescriptionLength: 0, enumLength: 12 },
  { depth: 0, descriptionLength: 70, innerDescriptionLength: 0, enumLength: 12 },
  { depth: 1, descriptionLength: 70, innerDescriptionLength: 0, enumLength: 25 },
  { depth: 1, descriptionLength: 160, innerDescriptionLength: 0, enumLength: 50 },
  { depth: 2, descriptionLength: 160, innerDescriptionLength: 0, enumLength: 50 },
  { depth: 4, descriptionLength: 300, innerDescriptionLength: 80, enumLength: 100 },
  MAX_DETAIL,
]

export interface Member {
  name: string
  schema: Schema
  required: boolean
  /** The one value that it can have, which is sent when the caller gives none. */
  onlyValue?: unknown
}

export interface BudgetedSchema {
  schema: PortableSchema
  /** The members that have more inside than is shown. */
  abridged: string[]
}

/** In the order of the members. */
type RenderedMembers = (RenderedSchema | undefined)[]

/** Gives the input schemas of tools' listings. Keep it while you list the tools of one source: they share the work. */
export function schemaLister(schemas: SchemaSet): (members: readonly Member[]) => PortableSchema {
  const renderer = new MemberRenderer(schemas, { needsPortableNames: true })
  return (members) => assemble(members, renderWithin(LISTED_SCHEMA_BYTES, members, renderer))
}

/** An object schema that shares a byte budget among its members. None is dropped. */
export function portableObject(
  members: readonly Member[],
  schemas: SchemaSet,
  budget: number,
): BudgetedSchema {
  const rendered = renderWithin(budget, members, new MemberRenderer(schemas, { needsPortableNames: false }))
  return {
    schema: assemble(members, rendered),
    abridged: members.filter((_, at) => rendered[at]?.abridged).map((member) => member.name),
  }
}

function renderWithin(budget: number, members: readonly Member[], renderer: MemberRenderer): RenderedMembers {
  const available = budget - overheadOf(members)
  return renderInFull(members, available, renderer) ?? renderByLevels(members, available, renderer)
}

/** The bytes that `assemble` puts around the members' schemas. */
function overheadOf(members: readonly Member[]): number {
  const names = members.map(({ name }) => name)
  const required = members.filter((member) => member.required).map(({ name }) => name)
  // A list of the names is as long as their object, but for the colons.
  let bytes = jsonBytes({
    type: 'object',
    properties: names,
    required: required.length > 0 ? required : undefined,
  })
  for (const member of members) {
    bytes += ':'.length
    if (member.onlyValue !== undefined) bytes += jsonBytes(withOnlyValue({}, member)) - '{}'.length
  }
  return bytes
}

/** Undefined if the members do not all fit. */
function renderInFull(
  members: readonly Member[],
  available: number,
  renderer: MemberRenderer,
): RenderedMembers | undefined {
  const rendered: RenderedMembers = []
  let bytesLeft = available
  for (const { schema } of members) {
    const full = renderer.render(schema, MAX_DETAIL, bytesLeft)
    if (!full) return undefined
    rendered.push(full)
    bytesLeft -= full.bytes
  }
  return rendered
}

/** Every member starts with the least detail. Each then gains one level in turn, required ones first, while it fits. */
function renderByLevels(
  members: readonly Member[],
  available: number,
  renderer: MemberRenderer,
): RenderedMembers {
  const slots = members.map(({ schema, required }) => ({
    schema,
    required,
    shown: renderer.render(schema, MIN_DETAIL, Infinity),
  }))
  let bytesLeft = slots.reduce((left, { shown }) => left - (shown?.bytes ?? 0), available)

  let growing = [...slots.filter(({ required }) => required), ...slots.filter(({ required }) => !required)]
  for (const detail of DETAIL_LEVELS) {
    const stillGrowing: typeof slots = []
    for (const slot of growing) {
      const currentBytes = slot.shown?.bytes ?? 0
      const larger = renderer.render(slot.schema, detail, bytesLeft + currentBytes)
      if (!larger) continue
      slot.shown = larger
      bytesLeft -= larger.bytes - currentBytes
      if (!larger.isWhole) stillGrowing.push(slot)
    }
    growing = stillGrowing
  }
  return slots.map(({ shown }) => shown)
}

function assemble(members: readonly Member[], rendered: RenderedMembers): PortableSchema {
  const properties: PortableSchema['properties'] = {}
  const required: string[] = []
  members.forEach((member, at) => {
    setOwn(properties, member.name, withOnlyValue(rendered[at]?.schema ?? {}, member))
    if (member.required) required.push(member.name)
  })
  return required.length > 0 ? { type: 'object', properties, required } : { type: 'object', properties }
}

/** It is shown at every level of detail, since it tells a caller that the member can be left out. */
function withOnlyValue(schema: JsonObject, { onlyValue }: Member): JsonObject {
  return onlyValue === undefined ? schema : { ...schema, enum: [onlyValue], default: onlyValue }
}

/** The named things inside a schema, looking through arrays and into every branch of a union. */
export function membersOf(schema: Schema, schemas: SchemaSet): Member[] {
  const schemasByName = new Map<string, Schema[]>()
  const required = new Set<string>()
  const seen = new Set<Schema>()
  const collect = (part: Schema, isOutsideUnion: boolean): void => {
    const flat = schemas.flatten(part)
    if (seen.has(flat)) return
    seen.add(flat)
    const { properties = {} } = flat
    for (const name of Object.keys(properties)) {
      const property = properties[name] as Schema
      if (isOutsideUnion || !schemasByName.has(name)) schemasByName.set(name, [property])
      else if (!required.has(name)) schemasByName.get(name)?.push(property)
    }
    if (isOutsideUnion) for (const name of flat.required ?? []) required.add(name)
    if (flat.items) collect(flat.items, isOutsideUnion)
    if (!flat.properties && flat.additionalProperties) collect(flat.additionalProperties, isOutsideUnion)
    for (const branch of flat.anyOf ?? []) collect(branch, false)
  }
  collect(schema, true)
  return [...schemasByName].map(([name, options]) => ({
    name,
    schema: options.length > 1 ? { anyOf: options } : (options[0] ?? {}),
    required: required.has(name),
  }))
}
