/**
 * Checks the fixed arguments of a change. A problem with a new value is an error. One that comes from a changed document
 * is a warning, so that it stops no refresh and no start.
 */

import type { Tool } from '../model/edition.ts'
import { type FieldProblem, hasCode, ToolprismError } from '../model/errors.ts'
import { getOwn } from '../model/json.ts'
import type { FixedArguments } from '../model/manifest-schemas.ts'
import { didYouMean } from '../model/nearest.ts'
import { shorten } from '../model/prose.ts'
import { type Argument, signatureOf } from '../requests/arguments.ts'
import type { Callable } from '../requests/bind-arguments.ts'
import { bodyMembers } from '../requests/body-members.ts'
import { buildRequest } from '../requests/build-request.ts'
import { type FixedValue, isNameOf } from '../requests/presets.ts'
import type { Catalog } from './catalog.ts'

/** Nothing is sent to it. */
const TRIAL_SERVER = new URL('https://trial.invalid')

/** The fixed arguments of a source or of a tool. */
interface Entry {
  section: 'sources' | 'tools'
  name: string
  source: string
  fixed: FixedArguments
  /** Those that were not there before, or had another value. */
  newNames: string[]
  tools: readonly Tool[]
}

export interface SourceWarning {
  source: string
  text: string
}

/** The error's fields have paths as in a catalog file: `sources.billing.arguments.tenant`. */
export async function checkFixedArguments(before: Catalog, after: Catalog): Promise<SourceWarning[]> {
  const fields: FieldProblem[] = []
  const warnings: SourceWarning[] = []
  for (const entry of changedEntries(before, after)) {
    const { section, source, newNames } = entry
    for (const [name, problem] of await problemsOfEntry(entry, after)) {
      if (newNames.includes(name)) fields.push({ path: [section, entry.name, 'arguments', name], problem })
      else warnings.push({ source, text: `The fixed argument ${name} ${problem}` })
    }
  }
  if (fields.length === 0) return warnings
  const lines = fields.map(({ path, problem }) => `${path.at(-1)} ${problem}`)
  throw new ToolprismError('invalid', [...lines, 'Nothing was changed.'].join('\n'), { fields })
}

/** Without tools there is nothing to check against, as for a server that has not answered yet. */
function changedEntries(before: Catalog, after: Catalog): Entry[] {
  const entries: Entry[] = []
  const overridden = new Map(Object.entries(after.manifest.tools).filter(([, tool]) => tool.arguments))
  for (const { name: source, settings, edition, editionId } of after.sources.values()) {
    const old = before.sources.get(source)
    const add = (entry: Omit<Entry, 'source' | 'newNames'>, oldValues: FixedArguments | undefined): void => {
      const names = Object.keys(entry.fixed)
      const newNames = names.filter((name) => entry.fixed[name] !== getOwn(oldValues, name))
      const isChanged = newNames.length > 0 || (names.length > 0 && old?.editionId !== editionId)
      if (isChanged && entry.tools.length > 0) entries.push({ ...entry, source, newNames })
    }
    const fixed = settings.arguments ?? {}
    add({ section: 'sources', name: source, fixed, tools: edition.tools }, old?.settings.arguments)
    for (const tool of overridden.size > 0 ? edition.tools : []) {
      const own = overridden.get(tool.name)?.arguments
      const oldValues = own && getOwn(before.manifest.tools, tool.name)?.arguments
      if (own) add({ section: 'tools', name: tool.name, fixed: own, tools: [tool] }, oldValues)
    }
  }
  return entries
}

/** By the argument's name. A value need not fit a tool that its source leaves out, or that has a value of its own. */
async function problemsOfEntry(entry: Entry, catalog: Catalog): Promise<Map<string, string>> {
  const problems = new Map<string, string>()
  const unknown = new Set(Object.keys(entry.fixed))
  const known = new Set<string>()
  for await (const [tool, callable] of catalog.callables(entry.tools)) {
    for (const argument of fixableArguments(callable)) {
      known.add(argument.name)
      for (const name of unknown) if (isNameOf(name, argument)) unknown.delete(name)
    }
    if (entry.section === 'sources' && !catalog.tool(tool.name)) continue
    const { keepSlashes } = catalog.sourceOf(tool).settings
    for (const { among, name, problem } of triedValues(callable, keepSlashes)) {
      if (problem && among === entry.fixed && !problems.has(name))
        problems.set(name, `has a value that does not fit ${tool.name}. ${problem}`)
    }
  }
  const owner = entry.section === 'sources' ? `any tool of ${entry.name}` : entry.name
  const choices = known.size > 0 ? ` There are: ${shorten([...known].join(', '), 300)}.` : ''
  for (const name of unknown)
    problems.set(name, `is not an argument of ${owner}.${didYouMean(name, known) || choices}`)
  return problems
}

function fixableArguments({ operation, schemas }: Callable): Argument[] {
  return signatureOf(operation, schemas).arguments.flatMap((argument) =>
    argument.target === 'body' ? [argument, ...bodyMembers(argument.schema, schemas)] : [argument],
  )
}

/** A value that fits its schema may still be one that no path, header or file can hold. */
function triedValues(
  { operation, schemas, preset }: Callable,
  keepSlashes: boolean | undefined,
): FixedValue[] {
  const tried = [...preset.fixed].map(([{ target, original }, fixed]): FixedValue => {
    if (fixed.problem || operation.kind !== 'http') return fixed
    const parameters = new Map(typeof target === 'object' ? [[target, fixed.value]] : [])
    const body =
      target === 'field' ? { [original]: fixed.value } : target === 'body' ? fixed.value : undefined
    try {
      buildRequest(
        operation,
        { parameters, body, fixed: [] },
        { server: TRIAL_SERVER, settings: { keepSlashes }, schemas },
      )
      return fixed
    } catch (error) {
      if (!hasCode(error, 'invalid')) throw error
      return { ...fixed, problem: error.message.replace('Nothing was sent. ', '') }
    }
  })
  return [...tried, ...preset.inBody.values()]
}
