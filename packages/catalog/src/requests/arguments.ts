/** Which arguments an operation has. Listing and calling both start here, so they cannot disagree. */

import { noBudget } from '../model/budget.ts'
import { digest } from '../model/json.ts'
import type { Body, HttpOperation, Operation, Parameter } from '../model/operation.ts'
import type { Schema } from '../model/schema.ts'
import { type Member, membersOf } from '../schemas/portable.ts'
import { PORTABLE_NAME } from '../schemas/portable-names.ts'
import { hasOnlyType, type SchemaSet } from '../schemas/schema-set.ts'
import { problemsOf } from './check-value.ts'

const COMPARISON_SUFFIXES: Record<string, string> = { '<': '_lt', '<=': '_lte', '>': '_gt', '>=': '_gte' }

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
  allowsUnlisted: boolean
}

export function signatureOf(operation: Operation, schemas: SchemaSet): Signature {
  const signature = signatureByKind(operation, schemas)
  const requiredFields = new Set(signature.fields?.required)
  const all = aliasUnportableArguments(signature.arguments).map((argument) => {
    // A field of an optional body is needed whenever that body is sent.
    const isNeeded = argument.target === 'field' ? requiredFields.has(argument.original) : argument.required
    const onlyValue = isNeeded ? onlyValueOf(argument, schemas) : undefined
    return onlyValue === undefined ? argument : { ...argument, required: false, onlyValue }
  })
  signature.arguments = all
  return signature
}

/** Undefined if the argument can have several values, or if its one choice breaks the rest of its schema. */
function onlyValueOf({ schema, target }: Argument, schemas: SchemaSet): unknown {
  const flat = schemas.flatten(schema)
  // Only in a body is `null` a second value.
  if (flat.enum?.length !== 1 || (flat.nullable && typeof target !== 'object')) return undefined
  const [value] = flat.enum
  return problemsOf(value, schema, schemas, '', noBudget()).length === 0 ? value : undefined
}

function signatureByKind(operation: Operation, schemas: SchemaSet): Signature {
  switch (operation.kind) {
    case 'http':
      return httpSignature(operation, schemas)
    case 'mcp':
      return mcpSignature(operation.schema, schemas)
  }
}

function mcpSignature(schema: Schema, schemas: SchemaSet): Signature {
  const fields = schemas.flatten(schema)
  return {
    arguments: fieldArguments(fields, true, schemas),
    fields,
    allowsUnlisted: fields.additionalProperties !== false,
  }
}

function httpSignature({ parameters, body }: HttpOperation, schemas: SchemaSet): Signature {
  const fromParameters = parameterArguments(parameters, { hasBodyArgument: false })
  if (!body) return { arguments: fromParameters, allowsUnlisted: false }

  const flat = schemas.flatten(body.schema)
  if (spreadsIntoArguments(flat, schemas)) {
    const fields = fieldArguments(flat, body.required, schemas)
    const taken = new Set([...parameters, ...fromParameters].map(({ name }) => name))
    if (!fields.some((field) => taken.has(field.name))) {
      return {
        arguments: [...fromParameters, ...fields],
        fields: flat,
        allowsUnlisted: Boolean(flat.additionalProperties),
      }
    }
  }
  const besideBody = parameterArguments(parameters, { hasBodyArgument: true })
  return { arguments: [...besideBody, wholeBody(body, flat)], allowsUnlisted: false }
}

/** A parameter whose name clashes with another argument's gets its location in front: `query_id`. */
function parameterArguments(
  parameters: Parameter[],
  { hasBodyArgument }: { hasBodyArgument: boolean },
): Argument[] {
  const counts = new Map<string, number>()
  for (const { name } of parameters) counts.set(name, (counts.get(name) ?? 0) + 1)
  return parameters.map((parameter) => {
    const clashes = (counts.get(parameter.name) ?? 0) > 1 || (hasBodyArgument && parameter.name === 'body')
    const name = clashes ? `${parameter.in}_${parameter.name}` : parameter.name
    return { name, original: name, schema: parameter.schema, required: parameter.required, target: parameter }
  })
}

/** Whether each property of a body becomes an argument. Not if a union adds other properties. */
function spreadsIntoArguments(flat: Schema, schemas: SchemaSet): boolean {
  const count = Object.keys(flat.properties ?? {}).length
  if (!hasOnlyType(flat, 'object')) return false
  if (count === 0) return flat.additionalProperties === false && !flat.anyOf
  return !flat.anyOf || membersOf(flat, schemas).length === count
}

function fieldArguments(flat: Schema, required: boolean, schemas: SchemaSet): Argument[] {
  const members = membersOf({ ...flat, items: undefined, additionalProperties: undefined }, schemas)
  // A name that is required but not described must still be possible to give.
  const described = new Set(members.map((member) => member.name))
  const undescribed = (flat.required ?? []).filter((name) => !described.has(name))
  return [...members, ...undescribed.map((name) => ({ name, schema: {}, required: true }))].map((member) => ({
    name: member.name,
    schema: member.required && !required ? neededWithBody(member.schema, schemas) : member.schema,
    original: member.name,
    required: required && member.required,
    target: 'field',
  }))
}

/** A schema cannot say this in a way that every client takes. */
function neededWithBody(schema: Schema, schemas: SchemaSet): Schema {
  const { description = '', enum: choices } = schemas.flatten(schema)
  if (choices?.length === 1) return schema
  return { allOf: [schema], description: `Required if any field of the body is given. ${description}`.trim() }
}

function wholeBody(body: Body, flat: Schema): Argument {
  const hasProperties = Object.keys(flat.properties ?? {}).length > 0
  const isUnconstrained =
    !hasProperties && !flat.additionalProperties && !flat.anyOf && !flat.required?.length
  const mayBeEmpty = flat.type?.join() === 'object' && isUnconstrained
  const description = flat.description ?? body.description
  const schema = description ? { allOf: [body.schema], description } : body.schema
  return { name: 'body', original: 'body', schema, required: body.required && !mayBeEmpty, target: 'body' }
}

function aliasUnportableArguments(all: Argument[]): Argument[] {
  const isPortable = (name: string): boolean => PORTABLE_NAME.test(name) && name !== '__proto__'
  const used = new Set(all.map((argument) => argument.name).filter(isPortable))
  if (used.size === all.length) return all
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
    while (used.has(name)) {
      count++
      name = `${base}_${count}`
    }
    counts.set(base, count)
    used.add(name)
    return { ...argument, name }
  })
}

function aliasOf(name: string): string {
  const alias = name
    .normalize('NFKD')
    .replace(/\p{M}/gu, '')
    .replace(/[<>]=?$/, (operator) => COMPARISON_SUFFIXES[operator] ?? operator)
    .split(/[^A-Za-z0-9.-]+/)
    .filter(Boolean)
    .join('_')
  return alias && alias.length <= 56 ? alias : `${alias.slice(0, 50) || 'arg'}_${digest(name, 5)}`
}
