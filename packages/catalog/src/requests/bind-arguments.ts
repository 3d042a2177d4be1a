import { type Budget, noBudget } from '../model/budget.ts'
import type { PortableSchema } from '../model/edition.ts'
import { ToolprismError } from '../model/errors.ts'
import { type JsonObject, mapValues } from '../model/json.ts'
import { didYouMean } from '../model/nearest.ts'
import type { Operation, Parameter } from '../model/operation.ts'
import { shorten } from '../model/prose.ts'
import type { ExpandedSchema } from '../schemas/expand.ts'
import { expandSchema } from '../schemas/expand.ts'
import { schemaLister } from '../schemas/portable.ts'
import { allowsNull, type SchemaSet, typesOf } from '../schemas/schema-set.ts'
import { type Argument, type Signature, signatureOf } from './arguments.ts'
import { withFixedMembers } from './body-members.ts'
import { problemsOf } from './check-value.ts'
import { decodeValue } from './decode-value.ts'
import { applyPresets, NO_PRESETS, type PresetArguments, type Presets } from './presets.ts'
import { smugglingProblems } from './smuggling.ts'

const MAX_PROBLEMS = 10

export interface BoundArguments {
  parameters: Map<Parameter, unknown>
  /** The HTTP body, or an MCP tool's arguments. Undefined when none is to be sent. */
  body: unknown
  /** The parameters whose values the owner has fixed. */
  fixed: readonly Parameter[]
}

/** An operation, ready to take calls. */
export class Callable {
  /** With only the arguments that a caller may give. */
  readonly signature: Signature
  readonly preset: PresetArguments
  /** With the preset arguments too. */
  readonly all: readonly Argument[]
  private readonly byName: Map<string, Argument>
  private variants: WeakMap<Presets, Callable> | undefined

  constructor(
    readonly operation: Operation,
    readonly schemas: SchemaSet,
    readonly presets: Presets = NO_PRESETS,
  ) {
    const signature = signatureOf(operation, schemas)
    const all = signature.arguments
    this.all = all
    this.preset = applyPresets(all, presets, schemas)
    this.signature = { ...signature, arguments: this.preset.open }
    this.byName = new Map([
      ...all.map((argument): [string, Argument] => [argument.original, argument]),
      ...all.map((argument): [string, Argument] => [argument.name, argument]),
    ])
  }

  withPresets(presets: Presets): Callable {
    this.variants ??= new WeakMap()
    const variant = this.variants.get(presets) ?? new Callable(this.operation, this.schemas, presets)
    this.variants.set(presets, variant)
    return variant
  }

  /** The schema that an import has listed, without the preset arguments. */
  withoutPresets(listed: PortableSchema): PortableSchema {
    const { open, inBody } = this.preset
    if (inBody.size > 0) return schemaLister(this.schemas)(open)
    const byName = Object.fromEntries(open.map((argument) => [argument.name, argument]))
    const required = listed.required?.filter((name) => Object.hasOwn(byName, name)) ?? []
    const properties = mapValues(byName, (_, name) => listed.properties[name] ?? {})
    return { type: 'object', properties, ...(required.length > 0 && { required }) }
  }

  /** The input schema within a byte budget, or the part of it at a path such as `items.price`. */
  expandSchema(path: string, budget: number): ExpandedSchema {
    return expandSchema(this.signature.arguments, this.schemas, path, budget)
  }

  /**
   * Assigns each argument to its parameter or to the body, or throws with everything that is wrong with them.
   * A step of the budget is about the work of checking one value against one schema.
   */
  bind(given: JsonObject, steps: Budget = noBudget()): BoundArguments {
    const problems: string[] = []
    const { values, extras } = this.decodeArguments(given, problems, steps)
    if (this.presets.fixed.length + this.presets.supplied.length > 0) {
      problems.push(...smugglingProblems(values, extras, this, steps))
      this.addFixedValues(values, steps)
    }
    this.addOnlyValues(values, extras.length > 0)
    for (const [argument, value] of values) {
      if (problems.length >= MAX_PROBLEMS) break
      problems.push(...this.problemsOfArgument(argument, value, steps))
    }
    for (const argument of this.all) {
      const isMissing = argument.required && !values.has(argument) && !this.preset.supplied.has(argument)
      if (isMissing) problems.push(this.missingMessage(argument))
    }

    const bound = this.assignToTargets(values, extras)
    if (problems.length === 0 && this.signature.fields && bound.body !== undefined) {
      problems.push(...problemsOf(bound.body, this.signature.fields, this.schemas, '', steps, this.takesNull))
    }
    if (problems.length === 0) return bound
    const lines = problems.slice(0, MAX_PROBLEMS).map((problem) => `- ${shorten(problem, 1500)}`)
    throw new ToolprismError('invalid', `Nothing was sent. Correct the arguments:\n${lines.join('\n')}`)
  }

  private addFixedValues(values: Map<Argument, unknown>, steps: Budget): void {
    const { fixed, inBody } = this.preset
    for (const { name, problem } of [...fixed.values(), ...inBody.values()]) {
      if (!problem) continue
      const advice =
        'The operator can correct it with --argument, in "toolprism configure" or "toolprism tool set".'
      throw new ToolprismError(
        'unavailable',
        `Nothing was sent: the value that is fixed for ${name} does not fit this tool. ${advice}`,
      )
    }
    for (const [argument, { value }] of fixed) values.set(argument, value)
    const body = inBody.size > 0 ? this.all.find(({ target }) => target === 'body') : undefined
    const whole = body && withFixedMembers(values.get(body), body.schema, this, steps)
    if (body && whole !== undefined) values.set(body, whole)
  }

  /** An optional body is not sent only to carry such a value. */
  private addOnlyValues(values: Map<Argument, unknown>, hasExtras: boolean): void {
    for (const argument of this.all) {
      if (argument.onlyValue === undefined || values.has(argument) || this.preset.supplied.has(argument))
        continue
      const isSent =
        argument.target !== 'field' ||
        this.needsBody ||
        hasExtras ||
        [...values.keys()].some(({ target }) => target === 'field')
      if (isSent) values.set(argument, argument.onlyValue)
    }
  }

  private get needsBody(): boolean {
    return this.operation.kind === 'mcp' || this.operation.body?.required === true
  }

  private assignToTargets(values: Map<Argument, unknown>, extras: [string, unknown][]): BoundArguments {
    const bound: BoundArguments = {
      parameters: new Map(),
      body: undefined,
      fixed: this.preset.fixedParameters,
    }
    const listed: [string, unknown][] = []
    for (const [argument, value] of values) {
      if (argument.target === 'field') listed.push([argument.original, value])
      else if (argument.target === 'body') bound.body = value
      else bound.parameters.set(argument.target, value)
    }
    const fields = [...listed, ...extras]
    if (fields.length > 0 || (this.needsBody && bound.body === undefined))
      bound.body = Object.fromEntries(fields)
    return bound
  }

  /** `extras` are the arguments that the signature allows but does not list. */
  private decodeArguments(
    given: JsonObject,
    problems: string[],
    steps: Budget,
  ): { values: Map<Argument, unknown>; extras: [string, unknown][] } {
    const values = new Map<Argument, unknown>()
    const extras: [string, unknown][] = []
    const extrasSchema = this.signature.fields?.additionalProperties || {}
    for (const [name, raw] of Object.entries(given)) {
      const argument = this.byName.get(name)
      // The gateway's own value takes its place.
      if (argument && this.preset.supplied.has(argument)) continue
      if (argument && this.preset.fixed.has(argument)) {
        problems.push(`${name}: is fixed by the operator. Leave it out.`)
      } else if (argument && values.has(argument)) {
        problems.push(`${argument.name}: was also given as ${argument.original}. Give it once.`)
      } else if (argument) {
        const value = decodeValue(raw, argument.schema, this.schemas, steps)
        if (value !== undefined && (value !== null || this.keepsNull(argument))) values.set(argument, value)
      } else if (this.signature.allowsUnlisted) {
        extras.push([name, decodeValue(raw, extrasSchema, this.schemas, steps)])
      } else if (problems.length < MAX_PROBLEMS) {
        problems.push(this.unknownMessage(name, problems.length === 0))
      }
    }
    return { values, extras }
  }

  /**
   * Models write `null` for a parameter that they do not want. In an HTTP body it often means "clear this", so there it
   * is sent or refused, and never dropped.
   */
  private keepsNull(argument: Argument): boolean {
    if (typeof argument.target === 'object') return false
    if (argument.target === 'body') return argument.required && this.allowsNull(argument)
    return this.operation.kind === 'http' || this.allowsNull(argument)
  }

  private allowsNull({ schema }: Argument): boolean {
    const flat = this.schemas.flatten(schema)
    return allowsNull(flat) || !typesOf(flat)
  }

  private get takesNull(): boolean {
    return this.operation.kind === 'http' && this.operation.body?.takesNull === true
  }

  private problemsOfArgument(argument: Argument, value: unknown, steps: Budget): string[] {
    const { name, schema, target, required } = argument
    if (value === null && target === 'field') {
      if (this.takesNull) return []
      if (!this.allowsNull(argument))
        return [`${name}: may not be null.${required ? '' : ' To send no value, leave it out.'}`]
    }
    return problemsOf(value, schema, this.schemas, name, steps, this.takesNull && typeof target !== 'object')
  }

  private missingMessage(argument: Argument): string {
    const types = typesOf(this.schemas.flatten(argument.schema))
    return `${argument.name}: is required${types ? ` (${types.join(' or ')})` : ''}.`
  }

  private unknownMessage(name: string, listsAllowed: boolean): string {
    const names = this.signature.arguments.map((argument) => argument.name)
    const allowed = names.length > 0 ? ` Allowed: ${names.join(', ')}.` : ' This tool takes none.'
    return `${shorten(name, 80)}: is not an argument.${didYouMean(name, names)}${listsAllowed ? allowed : ''}`
  }
}
