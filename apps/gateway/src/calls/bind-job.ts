/** Checks a call's arguments, holds them against the rules, and builds what is sent, on the serving thread or in a worker. */

import type {
  Candidates,
  HttpRequest,
  Operation,
  Presets,
  RuleSet,
  ServerAddress,
  SourceSettings,
} from '@toolprism/catalog'
import {
  Budget,
  buildRequest,
  Callable,
  Conditions,
  formatSize,
  type JsonObject,
  SchemaSet,
  ToolprismError,
} from '@toolprism/catalog/values'
import type { Job } from '../workers/job.ts'

/** What a step of checking may leave in memory. */
const BYTES_PER_STEP = 64

/** Where an HTTP request goes, and how large it may grow. */
export interface HttpTarget {
  server: ServerAddress
  /** Only what a request is built with. The rest may be large or secret, and this is copied to a worker. */
  settings: Pick<SourceSettings, 'keepSlashes'>
  maxUrl: number
  maxRequest: number
}

/** The request to an HTTP API, or the arguments as an MCP server gets them. */
export type Bound<Arguments = unknown> = { request: HttpRequest } | { arguments: Arguments }

/** The rules that may decide a call. A worker gets their conditions as text. */
export interface CallRules<Form = Conditions> {
  conditions: Form
  candidates: Candidates
}

/** What is to be sent, and the rules that match it. */
export interface Binding<Arguments = unknown> {
  bound: Bound<Arguments>
  matching: RuleSet
}

/** As JSON text, which crosses between threads several times faster than many small objects do. */
interface BindInput {
  operation: Operation
  definitions: string
  presets: Presets
  given: string
  target: HttpTarget | undefined
  rules: CallRules<string>
}

/** A worker keeps those that it was last sent. */
let known: { text: string; conditions: Conditions } | undefined

export function bind(
  callable: Callable,
  given: JsonObject,
  target: HttpTarget | undefined,
  { conditions, candidates }: CallRules,
  budgets: { steps: Budget; fieldBytes: Budget },
): Binding {
  const { operation, schemas } = callable
  const bound = callable.bind(given, budgets.steps)
  const matching = conditions.matching(candidates, callable, bound, budgets.steps)
  if (operation.kind !== 'http' || !target) return { bound: { arguments: bound.body }, matching }
  const source = { server: target.server, settings: target.settings, schemas }
  const request = buildRequest(operation, bound, source, budgets.fieldBytes)
  if (headLength(request) <= target.maxUrl) return { bound: { request }, matching }
  throw tooLarge(`a URL and headers of more than ${formatSize(target.maxUrl)} (--max-url)`)
}

export const BIND_JOB: Job<BindInput, Binding<string>> = {
  name: 'bind',
  run({ operation, definitions, presets, given, target, rules }, memory) {
    const callable = new Callable(operation, new SchemaSet(JSON.parse(definitions)), presets)
    const maxFieldBytes = 2 * (target?.maxRequest ?? 0)
    if (known?.text !== rules.conditions)
      known = { text: rules.conditions, conditions: new Conditions(JSON.parse(rules.conditions)) }
    const callRules = { ...rules, conditions: known.conditions }
    const { bound, matching } = bind(callable, JSON.parse(given), target, callRules, {
      steps: new Budget(memory.left / BYTES_PER_STEP, memory.refusal),
      fieldBytes: new Budget(maxFieldBytes, () =>
        tooLarge(`fields of more than ${formatSize(maxFieldBytes)} (twice --max-request)`),
      ),
    })
    return {
      bound: 'request' in bound ? bound : { arguments: JSON.stringify(bound.arguments ?? {}) },
      matching,
    }
  },
}

export function headLength({ target, headers }: HttpRequest): number {
  return Object.values(headers).reduce((length, value) => length + value.length, target.length)
}

function tooLarge(what: string): ToolprismError {
  return new ToolprismError('too_large', `Nothing was sent. These arguments would make ${what}.`)
}
