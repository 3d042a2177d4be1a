/** Which arguments an operation has. Listing and calling both start here, so they cannot disagree. */

import { digest } from '../model/json.ts'
import type { Body, HttpOperation, Operation, Parameter } from '../model/operation.ts'
import type { Schema } from '../model/schema.ts'
import { type Member, membersOf } from '../schemas/portable.ts'
import { PORTABLE_NAME } from '../schemas/portable-names.ts'
import { type SchemaSet, typesOf } from '../schemas/schema-set.ts'

export interface Argument extends Member {
  /** The name before it was made portable. It is accepted too. */
  original: string
  /** Where the value goes: a parameter, the body's property `original`, or the whole body. */
  target: Parameter | 'field' | 'body'
}

export interface Signature {
  arguments: Argument[]
  /** The object whose properties are the `field` arguments. */
  fields?: Schema
  /** Whether an argument that is not listed becomes a field. */
  open: boolean
}

export function signatureOf(operation: Operation, schemas: SchemaSet): Signature {
  const signature =
    operation.kind === 'http' ? httpSignature(operation, schemas) : mcpSignature(operation.schema, schemas)
  return { ...signature, arguments: withPortableNames(signature.arguments) }
}

function mcpSignature(schema: Schema, schemas: SchemaSet): Signature {
  const fields = schemas.flatten(schema)
  return {
    arguments: fieldArguments(fields, true, schemas),
    fields,
    open: fields.additionalProperties !== false,
  }
}

function httpSignature({ parameters, body }: HttpOperation, schemas: SchemaSet): Signature {
  const flat = body && schemas.flatten(body.schema)
  const fields =
    body && flat && spreads(flat, schemas) ? fieldArguments(flat, body.required, schemas) : undefined
  const counts = new Map<string, number>()
  for (const { name } of parameters) counts.set(name, (counts.get(name) ?? 0) + 1)
  const argumentsFor = (hasBody: boolean): Argument[] =>
    parameters.map((parameter) => {
      const clashes = (counts.get(parameter.name) ?? 0) > 1 || (hasBody && parameter.name === 'body')
      const name = clashes ? `${parameter.in}_${parameter.name}` : parameter.name
      return {
        name,
        original: name,
        schema: parameter.schema,
        required: parameter.required,
        target: parameter,
      }
    })

  const plain = argumentsFor(false)
  if (!body || !flat) return { arguments: plain, open: false }
  const taken = new Set([...counts.keys(), ...plain.map((argument) => argument.name)])
  if (fields?.every((field) => !taken.has(field.name))) {
    return { arguments: [...plain, ...fields], fields: flat, open: Boolean(flat.additionalProperties) }
  }
  return { arguments: [...argumentsFor(true), wholeBody(body, flat)], open: false }
}

/** An object with named properties spreads, unless a union adds others to them. */
function spreads(flat: Schema, schemas: SchemaSet): boolean {
  const count = Object.keys(flat.properties ?? {}).length
  if (typesOf(flat)?.join() !== 'object') return false
  if (count === 0) return flat.additionalProperties === false && !flat.anyOf
  return !flat.anyOf || membersOf(flat, schemas).length === count
}

function fieldArguments(flat: Schema, required: boolean, schemas: SchemaSet): Argument[] {
  const members = membersOf({ ...flat, items: undefined, additionalProperties: undefined }, schemas)
  // A name that is required but not described must still be possible to give.
  const described = new Set(members.map((member) => member.name))
  const bare = (flat.required ?? []).filter((name) => !described.has(name))
  return [...members, ...bare.map((name) => ({ name, schema: {}, required: true }))].map((member) => ({
    ...member,
    original: member.name,
    required: required && member.required,
    target: 'field',
  }))
}

function wholeBody(body: Body, flat: Schema): Argument {
  const saysNothing = !flat.additionalProperties && !flat.anyOf && !flat.required?.length
  const mayBeEmpty =
    saysNothing && flat.type?.join() === 'object' && !Object.keys(flat.properties ?? {}).length
  const description = flat.description ?? body.description
  const schema = description ? { allOf: [body.schema], description } : body.schema
  return { name: 'body', original: 'body', schema, required: body.required && !mayBeEmpty, target: 'body' }
}

function withPortableNames(all: Argument[]): Argument[] {
  const isPortable = (name: string): boolean => PORTABLE_NAME.test(name) && name !== '__proto__'
  const used = new Set(all.map((argument) => argument.name).filter(isPortable))
  const claimed = new Set<string>()
  const counts = new Map<string, number>()
  return all.map((argument) => {
    if (isPortable(argument.name) && !claimed.has(argument.name)) {
      claimed.add(argument.name)
      return argument
    }
    const base = aliasOf(argument.name)
    let name = base
    let count = counts.get(base) ?? 1
    while (used.has(name)) name = `${base}_${++count}`
    counts.set(base, count)
    used.add(name)
    return { ...argument, name }
  })
}

function aliasOf(name: string): string {
  const alias = name
    .normalize('NFKD')
    .replace(/\p{M}/gu, '')
    .replace(/([<>])(=?)$/, (_, sign, equal) => `_${sign === '<' ? 'lt' : 'gt'}${equal ? 'e' : ''}`)
    .split(/[^A-Za-z0-9.-]+/)
    .filter(Boolean)
    .join('_')
  return alias && alias.length <= 56 ? alias : `${alias.slice(0, 50) || 'arg'}_${digest(name, 5)}`
}
