/** A preset argument is one whose value the gateway sends itself. It is not listed, and no caller can change it. */

import { noBudget } from '../model/budget.ts'
import { hasCode } from '../model/errors.ts'
import type { FixedArguments } from '../model/manifest-schemas.ts'
import { type Parameter, parameterKey } from '../model/operation.ts'
import type { Schema } from '../model/schema.ts'
import type { SchemaSet } from '../schemas/schema-set.ts'
import type { Argument } from './arguments.ts'
import { bodyMembers, withoutMembers } from './body-members.ts'
import { problemsOf } from './check-value.ts'
import { decodeValue } from './decode-value.ts'

/** An alias keeps about this much of a long name. */
const ALIASED_LENGTH = 40
const ANY_BUT_TEXT: Schema = { type: ['number', 'boolean', 'object', 'array'] }

/** Plain data, so that a worker can be given it. */
export interface Presets {
  /** What the owner has fixed. Where two have a value for one argument, the first wins. */
  fixed: FixedArguments[]
  /** The `parameterKey` of each value that a credential or a source's header supplies. */
  supplied: string[]
}

export const NO_PRESETS: Presets = { fixed: [], supplied: [] }

export interface FixedValue {
  /** Its entry in `Presets.fixed`, and its name there. */
  among: FixedArguments
  name: string
  value: unknown
  /** Why the value does not fit the argument. */
  problem: string | undefined
}

/** The arguments of one tool, by who gives their values. */
export interface PresetArguments {
  /** Those that are left to the caller. */
  open: Argument[]
  fixed: Map<Argument, FixedValue>
  fixedParameters: Parameter[]
  /** The fixed properties of the argument `body`, by name. */
  inBody: Map<string, FixedValue>
  supplied: Set<Argument>
}

export function applyPresets(all: Argument[], presets: Presets, schemas: SchemaSet): PresetArguments {
  const preset: PresetArguments = {
    open: [],
    fixed: new Map(),
    fixedParameters: [],
    inBody: new Map(),
    supplied: new Set(),
  }
  for (const argument of all) {
    const { target, schema } = argument
    const parameter = typeof target === 'object' ? target : undefined
    const fixed = fixedValueOf(argument, presets, schemas)
    if (fixed) {
      preset.fixed.set(argument, fixed)
      if (parameter) preset.fixedParameters.push(parameter)
    } else if (parameter && presets.supplied.includes(parameterKey(parameter.in, parameter.name))) {
      preset.supplied.add(argument)
    } else if (target === 'body' && presets.fixed.length > 0) {
      preset.inBody = fixedMembersOf(schema, presets, schemas)
      const names = [...preset.inBody.keys()]
      preset.open.push(
        names.length > 0 ? { ...argument, schema: withoutMembers(schema, names, schemas) } : argument,
      )
    } else {
      preset.open.push(argument)
    }
  }
  return preset
}

/** As it is listed, as it was before it got an alias, and as it is sent. */
export function namesOf({ name, original, target }: Argument): string[] {
  return [name, original, typeof target === 'object' ? target.name : original]
}

/** Whether the owner means this argument by the name. Servers read `X_Tenant` as the header `x-tenant`. */
export function isNameOf(name: string, argument: Argument): boolean {
  const { target } = argument
  const isHeader = typeof target === 'object' && target.in === 'header'
  return namesOf(argument).includes(name) || (isHeader && asHeader(name) === asHeader(target.name))
}

export function asHeader(name: string): string {
  return name.toLowerCase().replaceAll('_', '-')
}

function fixedValueOf(argument: Argument, { fixed }: Presets, schemas: SchemaSet): FixedValue | undefined {
  for (const among of fixed) {
    // `query_id` is more exact than `id`.
    const name = Object.hasOwn(among, argument.name)
      ? argument.name
      : Object.keys(among).find((candidate) => isNameOf(candidate, argument))
    if (name !== undefined) return { among, name, ...convert(among[name] ?? '', argument, schemas) }
  }
  return undefined
}

function fixedMembersOf(body: Schema, presets: Presets, schemas: SchemaSet): Map<string, FixedValue> {
  const members = new Map<string, FixedValue>()
  for (const member of bodyMembers(body, schemas)) {
    const fixed = fixedValueOf(member, presets, schemas)
    if (fixed) members.set(member.name, fixed)
  }
  return members
}

/** The text stays text if that fits. Otherwise it is read as JSON, so `5` also fits "`auto` or a number". YAML's `True` counts too. */
function convert(
  text: string,
  { name, schema }: Argument,
  schemas: SchemaSet,
): Pick<FixedValue, 'value' | 'problem'> {
  const decode = (given: unknown, as: Schema): unknown => decodeValue(given, as, schemas, noBudget())
  const problemOf = (value: unknown): string | undefined =>
    problemsOf(value, schema, schemas, name, noBudget())[0]
  try {
    const value = decode(text, schema)
    const problem = problemOf(value)
    if (!problem) return { value, problem }
    const json = /^(true|false)$/i.test(text) ? text.toLowerCase() : text
    const parsed = decode(decode(json, ANY_BUT_TEXT), schema)
    return problemOf(parsed) ? { value, problem } : { value: parsed, problem: undefined }
  } catch (error) {
    if (hasCode(error, 'invalid')) return { value: text, problem: `${name}: is nested too deep.` }
    throw error
  }
}

const traces = new WeakMap<Presets, RegExp>()

/**
 * False only if a listing has no preset argument. It looks in the names of its properties for a word that every
 * spelling of a name has, which is many times faster than reading the operation.
 */
export function mayHavePresets(listing: string, presets: Presets): boolean {
  let trace = traces.get(presets)
  if (!trace) {
    const fixed = presets.fixed.flatMap(Object.keys)
    const supplied = presets.supplied.map((key) => key.replace(/^\w+ /, ''))
    const words = [...fixed, ...supplied].map(longestWord)
    // A listing may leave out the properties of `body`.
    if (fixed.length > 0) words.push('"body')
    trace = new RegExp(`(?:${words.join('|')})[\\w.-]{0,64}":\\{`, 'i')
    traces.set(presets, trace)
  }
  return trace.test(listing)
}

function longestWord(name: string): string {
  const words = name.slice(0, ALIASED_LENGTH).match(/[a-z\d]+/gi) ?? []
  return words.sort((a, b) => b.length - a.length)[0] ?? ''
}
