/** Finds what a call sends under the name that a rule gives: in the argument itself, and wherever else a server may look. */

import type { Budget } from '../model/budget.ts'
import { getOwn, isObject } from '../model/json.ts'
import { formatOf, sendsMembers } from '../requests/argument-format.ts'
import type { Argument } from '../requests/arguments.ts'
import type { BoundArguments, Callable } from '../requests/bind-arguments.ts'
import { bodyMembers } from '../requests/body-members.ts'
import { holdsBytes } from '../requests/encode-body.ts'
import {
  membersIn,
  queryNamesOfPathValues,
  type SentName,
  sentAsBody,
  sentAsCookies,
  sentAsParameter,
  stepsOf,
} from '../requests/smuggling.ts'
import { scalarText } from '../requests/styles.ts'
import { type Place, placesOf } from './argument-places.ts'
import { neighboursOf, type PathNeighbours, type Shift, shiftsBefore } from './path-values.ts'

const STYLE_SEPARATORS: Record<string, string> = { spaceDelimited: ' ', label: '.' }

export interface SentText {
  text: string
  /** What the parameter's style puts between the items of a list, if that is unusual. */
  separator?: string | undefined
}

export interface SentValues {
  texts: SentText[]
  shifts: Shift[]
}

/** One name of a rule, for one tool. */
export class NamedArgument {
  private readonly places: Place[]
  /** It is missing unless these have a value. A value in another place does not stand in for them. */
  private readonly needed: Place[]
  private readonly inPaths: PathNeighbours[]
  /** As `stepsOf` gives them: the rule's name, and then those under which the argument is sent. */
  private readonly names: string[][]
  private readonly declaredFields: ReadonlySet<string>
  /** The steps of each name that the tool declares, worked out when it is first sent. */
  private readonly declaredSteps = new Map<string, string[]>()
  private readonly isFile: boolean

  constructor(
    name: string,
    private readonly callable: Callable,
  ) {
    const { operation, schemas, all } = callable
    this.places = placesOf(callable, name)
    const whole = this.places.filter(({ fields }) => fields.length === 0)
    const main =
      whole.find(({ argument }) => argument.name === name) ?? whole.find(({ argument }) => argument.required)
    this.needed = main ? [main] : this.places
    this.inPaths = this.places.flatMap(
      ({ argument: { target } }) =>
        (operation.kind === 'http' && typeof target === 'object' && neighboursOf(target, operation)) || [],
    )
    const names = new Set([name, ...this.places.flatMap((place) => sentNamesOf(place, callable))])
    this.names = [...names].map(stepsOf)
    const fields = all.flatMap((argument) =>
      argument.target === 'body' ? bodyMembers(argument.schema, schemas) : argument,
    )
    this.declaredFields = new Set(
      fields.filter(({ target }) => target === 'field').map(({ original }) => original),
    )
    this.isFile = this.places.some(({ argument, fields }) => {
      const [first] = fields
      const member = first && bodyMembers(argument.schema, schemas).find((inner) => inner.name === first)
      return holdsBytes((member || argument).schema, schemas)
    })
  }

  /** Undefined if the argument is missing, or if it is in doubt what the server will take for it. */
  valuesIn(bound: BoundArguments, steps: Budget): SentValues | undefined {
    const sent: SentValues = { texts: [], shifts: [] }
    if (this.isFile) return undefined
    for (const place of this.places) {
      const { argument, fields } = place
      const value = boundValue(argument, bound)
      const [field] = fields
      const isLeftOut = value === undefined || (isObject(value) && field && !Object.hasOwn(value, field))
      if (isLeftOut && !this.needed.includes(place)) continue
      const separator = STYLE_SEPARATORS[formatOf(argument, this.callable).style ?? '']
      if (!addTexts(value, fields, separator, sent.texts, steps)) return undefined
    }
    if (sent.texts.length === 0) return undefined

    for (const neighbours of this.inPaths) {
      const shifts = shiftsBefore(neighbours, bound, steps)
      if (!shifts) return undefined
      sent.shifts.push(...shifts)
    }
    for (const other of this.namesSentIn(bound)) {
      // A declared argument with another name in the rule's terms, such as `path_id` beside `query_id`, is its own.
      for (const path of other.isDeclared ? this.names.slice(0, 1) : this.names)
        for (const value of this.valuesUnder(other, path, steps))
          if (!addTexts(value, [], undefined, sent.texts, steps)) return undefined
    }
    return sent
  }

  /** All but the parameters that are the argument itself. */
  private namesSentIn({ parameters, body }: BoundArguments): SentName[] {
    let names = body === undefined ? [] : sentAsBody(body, this.declaredFields, this.callable)
    for (const [parameter, value] of parameters) {
      if (this.places.some(({ argument, fields }) => argument.target === parameter && fields.length === 0))
        continue
      const isCookies = parameter.in === 'header' && parameter.name.toLowerCase() === 'cookie'
      names = names.concat(isCookies ? sentAsCookies(value) : sentAsParameter(parameter, value))
    }
    return names
  }

  /** What a server that is lenient with names finds at `path`. Servers read `owner[0]`, `Owner` and `owner.id` as `owner`. */
  private valuesUnder(
    { name, value, isDeclared }: SentName,
    path: readonly string[],
    steps: Budget,
  ): unknown[] {
    steps.spend(1 + name.length / 16)
    const own = this.declaredSteps.get(name) ?? stepsOf(name)
    if (isDeclared) this.declaredSteps.set(name, own)
    const whole = path.join('')
    let start = ''
    for (const [at, step] of own.entries()) {
      start += step
      if (!whole.startsWith(start)) return []
      if (start !== whole) continue
      if (at === own.length - 1) return [value]
      // `owner[ne]` may mean anything. A declared `owner.type` is an argument of its own.
      return isDeclared ? [] : [undefined]
    }
    if (!own.every((step, at) => step === path[at])) return []
    if (typeof value !== 'object') return isDeclared ? [] : [undefined]
    return membersIn(value).flatMap((member) => this.valuesUnder(member, path.slice(own.length), steps))
  }
}

function sentNamesOf({ argument, fields }: Place, callable: Callable): string[] {
  const { target, original } = argument
  if (fields.length > 0 && sendsMembers(argument, callable)) return [fields.join('.')]
  if (typeof target !== 'object') return [[original, ...fields].join('.')]
  return [[target.name, ...fields].join('.'), ...queryNamesOfPathValues(callable.operation, [target])]
}

function boundValue({ target, original }: Argument, { parameters, body }: BoundArguments): unknown {
  if (typeof target === 'object') return parameters.get(target)
  if (target === 'body') return body
  return isObject(body) ? getOwn(body, original) : undefined
}

/** False for what no pattern can be held against: nothing, `null`, an empty list or an object. */
function addTexts(
  value: unknown,
  fields: readonly string[],
  separator: string | undefined,
  texts: SentText[],
  steps: Budget,
): boolean {
  steps.spend(1)
  if (Array.isArray(value))
    return value.length > 0 && value.every((item) => addTexts(item, fields, separator, texts, steps))
  const [field] = fields
  if (field !== undefined)
    return isObject(value) && addTexts(getOwn(value, field), fields.slice(1), separator, texts, steps)
  if (value === undefined || typeof value === 'object') return false
  const text = scalarText(value)
  if (texts.at(-1)?.text !== text || separator) texts.push({ text, separator })
  return true
}
