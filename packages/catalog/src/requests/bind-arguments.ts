import { type Budget, noBudget } from '../model/budget.ts'
import { ToolprismError } from '../model/errors.ts'
import type { JsonObject } from '../model/json.ts'
import { didYouMean } from '../model/nearest.ts'
import type { Operation, Parameter } from '../model/operation.ts'
import { shorten } from '../model/prose.ts'
import type { ExpandedSchema } from '../schemas/expand.ts'
import { expandSchema } from '../schemas/expand.ts'
import { allowsNull, type SchemaSet, typesOf } from '../schemas/schema-set.ts'
import { type Argument, type Signature, signatureOf } from './arguments.ts'
import { problemsOf } from './check-value.ts'
import { decodeValue } from './decode-value.ts'

const MAX_PROBLEMS = 10

export interface BoundArguments {
  parameters: Map<Parameter, unknown>
  /** The HTTP body, or an MCP tool's arguments. Undefined when none is to be sent. */
  body: unknown
}

/** An operation, ready to take calls. */
export class Callable {
  readonly signature: Signature
  private readonly byName: Map<string, Argument>

  constructor(
    readonly operation: Operation,
    readonly schemas: SchemaSet,
  ) {
    this.signature = signatureOf(operation, schemas)
    const all = this.signature.arguments
    this.byName = new Map([
      ...all.map((argument): [string, Argument] => [argument.original, argument]),
      ...all.map((argument): [string, Argument] => [argument.name, argument]),
    ])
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
    for (const [argument, value] of values) {
      if (problems.length >= MAX_PROBLEMS) break
      problems.push(...problemsOf(value, argument.schema, this.schemas, argument.name, steps))
    }
    for (const argument of this.signature.arguments) {
      if (argument.required && !values.has(argument)) problems.push(this.missingMessage(argument))
    }

    const bound = this.assignToTargets(values, extras)
    if (problems.length === 0 && this.signature.fields && bound.body !== undefined) {
      problems.push(...problemsOf(bound.body, this.signature.fields, this.schemas, '', steps))
    }
    if (problems.length === 0) return bound
    const lines = problems.slice(0, MAX_PROBLEMS).map((problem) => `- ${shorten(problem, 1500)}`)
    throw new ToolprismError('invalid', `Nothing was sent. Correct the arguments:\n${lines.join('\n')}`)
  }

  private assignToTargets(values: Map<Argument, unknown>, extras: [string, unknown][]): BoundArguments {
    const bound: BoundArguments = { parameters: new Map(), body: undefined }
    const listed: [string, unknown][] = []
    for (const [argument, value] of values) {
      if (argument.target === 'field') listed.push([argument.original, value])
      else if (argument.target === 'body') bound.body = value
      else bound.parameters.set(argument.target, value)
    }
    const needsBody = this.operation.kind === 'mcp' || this.operation.body?.required
    const fields = [...listed, ...extras]
    if (fields.length > 0 || (needsBody && bound.body === undefined)) bound.body = Object.fromEntries(fields)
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
      if (argument && values.has(argument)) {
        problems.push(`${argument.name}: was also given as ${argument.original}. Give it once.`)
      } else if (argument) {
        const value = decodeValue(raw, argument.schema, this.schemas, steps)
        if (value !== undefined && (value !== null || this.sendsNull(argument))) values.set(argument, value)
      } else if (this.signature.allowsUnlisted) {
        extras.push([name, decodeValue(raw, extrasSchema, this.schemas, steps)])
      } else if (problems.length < MAX_PROBLEMS) {
        problems.push(this.unknownMessage(name, problems.length === 0))
      }
    }
    return { values, extras }
  }

  /** Models write `null` for what they do not want. It is a value only in a body that allows it. */
  private sendsNull(argument: Argument): boolean {
    if (typeof argument.target === 'object') return false
    if (argument.target === 'body' && !argument.required) return false
    const flat = this.schemas.flatten(argument.schema)
    return allowsNull(flat) || !typesOf(flat)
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
