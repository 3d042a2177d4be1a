/**
 * Schemas that every client and model API accepts: no `$ref`, `pattern` or `nullable`, no root
 * combinator, `items` on every array. They may allow more than the full schema, never less.
 */
import type { PortableSchema } from '../model/edition.ts'
import { type JsonObject, jsonBytes } from '../model/json.ts'
import { shorten } from '../model/prose.ts'
import { BOUNDS, type Schema } from '../model/schema.ts'
import { withPortableNames } from './portable-names.ts'
import { type SchemaSet, typeOfValue, typesOf } from './schema-set.ts'

export const LISTED_SCHEMA_BYTES = 5000

interface Detail {
  depth: number
  /** Characters of description on an argument, and on what is inside it. */
  prose: number
  innerProse: number
  choices: number
}

const LEANEST: Detail = { depth: 0, prose: 0, innerProse: 0, choices: 0 }
const FULLEST: Detail = { depth: 12, prose: 1000, innerProse: 400, choices: 1000 }
const STEPS: readonly Detail[] = [
  { depth: 0, prose: 0, innerProse: 0, choices: 12 },
  { depth: 0, prose: 70, innerProse: 0, choices: 12 },
  { depth: 1, prose: 70, innerProse: 0, choices: 25 },
  { depth: 1, prose: 160, innerProse: 0, choices: 50 },
  { depth: 2, prose: 160, innerProse: 0, choices: 50 },
  { depth: 4, prose: 300, innerProse: 80, choices: 100 },
  FULLEST,
]

export interface Member {
  name: string
  schema: Schema
  required: boolean
}

export interface Expansion<T> {
  schema: T
  /** The members that have more inside than is shown. */
  abridged: string[]
}

/** A last change to a member's schema, which counts towards the budget. */
type Finish = (schema: JsonObject) => JsonObject

interface Rendering {
  schema: JsonObject
  bytes: number
  abridged: boolean
}

/** The input schema of a tool's listing. */
export function listedSchema(members: readonly Member[], schemas: SchemaSet): PortableSchema {
  return portableObject(members, schemas, LISTED_SCHEMA_BYTES, withPortableNames).schema
}

/** Shares a byte budget among members: each gains detail in turn, required ones first. None is dropped. */
export function portableObject(
  members: readonly Member[],
  schemas: SchemaSet,
  budget: number,
  finish: Finish = (schema) => schema,
): Expansion<PortableSchema> {
  const required = members.filter((member) => member.required).map((member) => member.name)
  const assemble = (shown: Map<Member, Rendering>): Expansion<PortableSchema> => ({
    schema: {
      type: 'object',
      properties: Object.fromEntries(members.map((member) => [member.name, shown.get(member)?.schema ?? {}])),
      ...(required.length > 0 && { required }),
    },
    abridged: members.filter((member) => shown.get(member)?.abridged).map((member) => member.name),
  })
  const room = budget - jsonBytes(assemble(new Map()).schema) + members.length * '{}'.length

  const shown = new Map<Member, Rendering>()
  let left = room
  for (const member of members) {
    const full = render(member.schema, schemas, FULLEST, left, finish)
    if (!full) break
    shown.set(member, full)
    left -= full.bytes
  }
  if (shown.size === members.length) return assemble(shown)

  left = room
  for (const member of members) {
    const lean = render(member.schema, schemas, LEANEST, Infinity, finish)
    if (lean) shown.set(member, lean)
    left -= lean?.bytes ?? 0
  }
  let growing = members.toSorted((a, b) => Number(b.required) - Number(a.required))
  for (const detail of STEPS) {
    growing = growing.filter((member) => {
      const current = shown.get(member)?.bytes ?? 0
      const richer = render(member.schema, schemas, detail, left + current, finish)
      if (!richer) return false
      shown.set(member, richer)
      left -= richer.bytes - current
      return true
    })
  }
  return assemble(shown)
}

/** Undefined if it takes more than `limit` bytes; the work done is bounded by the limit too. */
function render(
  root: Schema,
  schemas: SchemaSet,
  detail: Detail,
  limit: number,
  finish: Finish,
): Rendering | undefined {
  const open = new Set<unknown>()
  let spent = 0
  let abridged = false

  const visit = (schema: Schema, depth: number, prose: number): JsonObject => {
    spent += 3
    if (spent > limit) return {}
    const flat = schemas.flatten(schema)
    const node = outline(flat, prose, detail.choices)
    spent += Object.keys(node).length * 12 + String(node.description ?? '').length
    if (flat.enum && !node.enum) abridged = true

    const inner = flat.properties ?? flat.anyOf ?? flat.items ?? flat.prefixItems ?? flat.additionalProperties
    const isPlainList = flat.items !== undefined && inner === flat.items && detail !== LEANEST
    if (inner && (open.has(inner) || open.size > 32 || (depth <= 0 && !isPlainList))) abridged = true
    else if (inner) {
      open.add(inner)
      Object.assign(node, contents(flat, depth))
      open.delete(inner)
    }
    if ([node.type].flat().includes('array')) node.items ??= {}
    return node
  }

  const contents = (flat: Schema, depth: number): JsonObject => {
    const node: JsonObject = {}
    const child = (schema: Schema, cost: number): JsonObject => visit(schema, depth - cost, detail.innerProse)
    if (flat.properties) {
      node.properties = Object.fromEntries(
        Object.entries(flat.properties).map(([name, property]) => [name, child(property, 1)]),
      )
      if (flat.required?.length) node.required = flat.required
    }
    if (flat.additionalProperties) node.additionalProperties = child(flat.additionalProperties, 1)
    if (flat.prefixItems) node.prefixItems = flat.prefixItems.map((item) => child(item, 1))
    if (flat.items) node.items = child(flat.items, 0)
    if (flat.anyOf) {
      const branches = flat.anyOf.map((branch) => child(branch, 0))
      if (flat.nullable) branches.push({ type: 'null' })
      const distinct = [...new Map(branches.map((branch) => [JSON.stringify(branch), branch])).values()]
      if (distinct.every((branch) => Object.keys(branch).length > 0)) node.anyOf = distinct
      if (node.anyOf && !flat.type) node.type = undefined
    }
    return node
  }

  const draft = visit(root, detail.depth, detail.prose)
  if (spent > limit) return undefined
  const schema = finish(draft)
  const bytes = jsonBytes(schema)
  return bytes > limit ? undefined : { schema, bytes, abridged }
}

/** What a schema says of the value itself, without what is inside it. */
function outline(flat: Schema, prose: number, choices: number): JsonObject {
  const node: JsonObject = {}
  const solid = typesOf(flat)
  const nullable = flat.nullable || flat.anyOf?.some((branch) => branch.nullable)
  const types = solid && [...new Set(nullable ? [...solid, 'null'] : solid)]
  if (types) node.type = types.length === 1 ? types[0] : types
  if (flat.format === 'binary') node.contentEncoding = 'base64'
  if (flat.enum && flat.enum.length <= choices) node.enum = nullable ? [...flat.enum, null] : flat.enum
  if (prose === 0) return node

  const hint = flat.format === 'binary' ? 'Base64 of the bytes.' : ''
  const description = [flat.description && shorten(flat.description, prose), hint].filter(Boolean).join(' ')
  if (description) node.description = description
  if (flat.format && flat.format !== 'binary') node.format = flat.format
  for (const bound of BOUNDS) if (flat[bound] !== undefined) node[bound] = flat[bound]
  const kind =
    Number.isInteger(flat.default) && solid?.includes('integer') ? 'integer' : typeOfValue(flat.default)
  if (flat.default !== undefined && solid?.includes(kind) && jsonBytes(flat.default) < 100) {
    node.default = flat.default
  }
  return node
}

/** The named things inside a schema, looking through arrays and into every branch of a union. */
export function membersOf(schema: Schema, schemas: SchemaSet): Member[] {
  const found = new Map<string, Schema[]>()
  const required = new Set<string>()
  const seen = new Set<Schema>()
  const collect = (part: Schema, certain: boolean): void => {
    const flat = schemas.flatten(part)
    if (seen.has(flat)) return
    seen.add(flat)
    for (const [name, property] of Object.entries(flat.properties ?? {})) {
      if (certain || !found.has(name)) found.set(name, [property])
      else if (!required.has(name)) found.get(name)?.push(property)
    }
    if (certain) for (const name of flat.required ?? []) required.add(name)
    if (flat.items) collect(flat.items, certain)
    if (!flat.properties && flat.additionalProperties) collect(flat.additionalProperties, certain)
    for (const branch of flat.anyOf ?? []) collect(branch, false)
  }
  collect(schema, true)
  return [...found].map(([name, options]) => ({
    name,
    schema: options.length > 1 ? { anyOf: options } : (options[0] ?? {}),
    required: required.has(name),
  }))
}
