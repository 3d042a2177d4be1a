/** The names that sources get when the operator gives none. */
import {
  type Catalog,
  type Draft,
  identifier,
  identityKey,
  type Source,
  type SourceLocation,
} from '@toolprism/catalog'
import { maskedLocation } from '../../credentials/address-secrets.ts'
import type { ImportInput } from './inputs.ts'

const SAYS_NOTHING =
  /^((open_?api|swagger|api|spec|specification|schema|docs?|index|oas|tools|stdin|json|ya?ml|v?\d+)(_|$))*$/

export function locationOf(location: SourceLocation): string {
  if (location.type === 'command') return [location.command, ...location.args].join(' ')
  return location.type === 'file' ? location.path : 'url' in location ? location.url : location.type
}

/** For output, since a URL may hold a token. */
export function shownLocation(source: Source): string {
  return maskedLocation(source) ?? locationOf(source.location)
}

/** The folders and the base name. A URL's host counts as its first folder. */
function stepsOf({ location, label }: ImportInput): string[] {
  const path =
    location.type === 'url'
      ? location.url.replace(/^\w+:\/\/|[?#].*/g, '')
      : location.type === 'file'
        ? location.path
        : label
  return path
    .replace(/\.(json|ya?ml)$/i, '')
    .split(/[/\\]/)
    .filter(Boolean)
}

/** Undefined where the file's name says nothing, such as `openapi.json`. */
function nameFromFile(input: ImportInput): string | undefined {
  const steps = stepsOf(input)
  const name = input.location.type === 'url' && steps.length === 1 ? '' : identifier(steps.at(-1) ?? '')
  return SAYS_NOTHING.test(name) ? undefined : name
}

/**
 * Names all inputs of one command. `titleOf` reads a document, so it is asked only where a name depends on
 * it; it gives undefined for a file that will not become a source, and so clashes with none.
 */
export async function defaultNames(
  inputs: readonly ImportInput[],
  catalog: Catalog,
  titleOf: (input: ImportInput) => Promise<string | undefined>,
): Promise<Map<ImportInput, string>> {
  const unnamed = inputs.filter((input) => !input.name)
  const sharing = groupBy(unnamed, (input) => nameFromFile(input) ?? '')
  const stems = new Map<ImportInput, string>()
  for (const input of unnamed) {
    const fromFile = nameFromFile(input)
    const title = fromFile && sharing.get(fromFile)?.length === 1 ? '' : await titleOf(input)
    const fromFolder = stepsOf(input)
      .map(identifier)
      .findLast((step) => !SAYS_NOTHING.test(step))
    if (title !== undefined) stems.set(input, fromFile ?? (identifier(title) || fromFolder || 'api'))
  }

  const names = new Map(stems)
  const withFolders = (input: ImportInput, count: number): string => {
    const folders = stepsOf(input).slice(0, -1).slice(-count).map(identifier)
    return identifier([...folders, stems.get(input)].join('_').slice(-60))
  }
  const clashing = (): ImportInput[][] =>
    [...groupBy([...names.keys()], (input) => names.get(input) ?? '').values()].filter(
      (group) => group.length > 1,
    )
  for (let count = 1; count <= 6; count++) {
    const apart = clashing().filter((group) => new Set(group.map((input) => withFolders(input, 6))).size > 1)
    for (const input of apart.flat()) names.set(input, withFolders(input, count))
  }
  for (const group of clashing()) {
    for (const [index, input] of group.entries())
      if (index > 0) names.set(input, `${names.get(input)}_${index + 1}`)
  }

  // A source that was named by a clash keeps its name when it is imported alone, and the other way round.
  const existing = groupBy([...catalog.sources.values()], (source) => locationOf(source.location))
  for (const [input, stem] of stems) {
    const isLocated = input.location.type === 'file' || input.location.type === 'url'
    const same = isLocated
      ? (existing.get(locationOf(input.location)) ?? []).map((source) => source.name)
      : []
    const kept =
      same.find((name) => name === names.get(input)) ?? same.find((name) => `_${name}_`.includes(`_${stem}_`))
    if (kept) names.set(input, kept)
  }
  return names
}

function groupBy<T>(items: readonly T[], keyOf: (item: T) => string): Map<string, T[]> {
  const groups = new Map<string, T[]>()
  for (const item of items) {
    const key = keyOf(item)
    if (!groups.get(key)?.push(item)) groups.set(key, [item])
  }
  return groups
}

/** Two of three signs make it the same API: the same place, the same title, and mostly the same operations. */
export function isSameApi(existing: Source, location: SourceLocation, draft: Draft): boolean {
  const { tools, title } = existing.edition
  const before = new Set(tools.flatMap((tool) => [identityKey(tool), tool.original]))
  const shared = draft.tools.filter(
    (tool) => before.has(identityKey(tool)) || (tool.original && before.has(tool.original)),
  )
  const signs = [
    locationOf(existing.location) === locationOf(location),
    title === draft.title,
    shared.length * 2 >= Math.min(tools.length, draft.tools.length),
  ]
  return signs.filter(Boolean).length >= 2
}
