/**
 * Schemas that every client and model API accepts: no `$ref`, `pattern` or `nullable`, no root
 * combinator, `items` on every array. They may allow more than the full schema, never less.
 */
import type { PortableSchema } from '../model/edition.ts'
import { type JsonObject, jsonBytes } from '../model/json.ts'
import type { Schema } from '../model/schema.ts'
import { moveUnportableProperties } from './portable-names.ts'
import {
  type DetailLevel,
  MIN_DETAIL,
  type RenderedSchema,
  type RenderOptions,
  renderSchema,
} from './render-schema.ts'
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

type RenderedMembers = Map<Member, RenderedSchema>
type RenderMember = (member: Member, detail: DetailLevel, maxBytes: number) => RenderedSchema | undefined

/** The input schema of a tool's listing. */
export function listedSchema(members: readonly Member[], schemas: SchemaSet): PortableSchema {
  return portableObject(members, schemas, LISTED_SCHEMA_BYTES, moveUnportableProperties).schema
}

/** An object schema that shares a byte budget among its members. None is dropped. */
export function portableObject(
  members: readonly Member[],
  schemas: SchemaSet,
  budget: number,
  postProcess: RenderOptions['postProcess'] = (schema) => schema,
): BudgetedSchema {
  const render: RenderMember = (member, detail, maxBytes) =>
    renderSchema(member.schema, schemas, { detail, maxBytes, postProcess })
  const overhead = jsonBytes(assemble(members, new Map()).schema) - members.length * '{}'.length
  const available = budget - overhead
  const rendered = renderInFull(members, available, render) ?? renderByLevels(members, available, render)
  return assemble(members, rendered)
}

/** Undefined if the members do not all fit. */
function renderInFull(
  members: readonly Member[],
  available: number,
  render: RenderMember,
): RenderedMembers | undefined {
  const rendered: RenderedMembers = new Map()
  let bytesLeft = available
  for (const member of members) {
    const full = render(member, MAX_DETAIL, bytesLeft)
    if (!full) return undefined
    rendered.set(member, full)
    bytesLeft -= full.bytes
  }
  return rendered
}

/** Every member starts with the least detail. Each then gains one level in turn, required ones first, while it fits. */
function renderByLevels(
  members: readonly Member[],
  available: number,
  render: RenderMember,
): RenderedMembers {
  const rendered: RenderedMembers = new Map()
  let bytesLeft = available
  for (const member of members) {
    const minimal = render(member, MIN_DETAIL, Infinity)
    if (!minimal) continue
    rendered.set(member, minimal)
    bytesLeft -= minimal.bytes
  }

  const required = members.filter((member) => member.required)
  const optional = members.filter((member) => !member.required)
  let growing = [...required, ...optional]
  for (const detail of DETAIL_LEVELS) {
    const stillGrowing: Member[] = []
    for (const member of growing) {
      const currentBytes = rendered.get(member)?.bytes ?? 0
      const larger = render(member, detail, bytesLeft + currentBytes)
      if (!larger) continue
      rendered.set(member, larger)
      bytesLeft -= larger.bytes - currentBytes
      stillGrowing.push(member)
    }
    growing = stillGrowing
  }
  return rendered
}

function assemble(members: readonly Member[], rendered: RenderedMembers): BudgetedSchema {
  const properties = Object.fromEntries(
    members.map((member) => [member.name, withOnlyValue(rendered.get(member)?.schema ?? {}, member)]),
  )
  const required = members.filter((member) => member.required).map((member) => member.name)
  return {
    schema: { type: 'object', properties, ...(required.length > 0 && { required }) },
    abridged: members.filter((member) => rendered.get(member)?.abridged).map((member) => member.name),
  }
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
    for (const [name, property] of Object.entries(flat.properties ?? {})) {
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
