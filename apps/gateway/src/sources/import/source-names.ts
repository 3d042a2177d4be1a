/** The names that sources get when the operator gives none. */

import { type Catalog, groupBy, identifier } from '@toolprism/catalog'
import { classifyStep } from '../../credentials/address-parts.ts'
import { locationText } from '../kinds/source-kinds.ts'
import { hasUniqueLocation, type ImportInput } from './inputs.ts'

const SAYS_NOTHING =
  /^((open_?api|swagger|api|spec|specification|schema|docs?|index|oas|tools|stdin|json|ya?ml|v?\d+)(_|$))*$/
/** The last step of a page that shows a document. */
const VIEWER_PAGE =
  /\/((swagger[\w-]*|redoc|scalar|rapidoc|ui|documentation|reference|api-reference)\/?|[^/]*\.html?)$/i
const MAX_FOLDERS_IN_NAME = 6

type Names = Map<ImportInput, string>

/** Reads a document. It gives undefined for a file that will not become a source, and so clashes with none. */
type TitleReader = (input: ImportInput) => Promise<string | undefined>

/** Names all inputs of one command. */
export async function defaultNames(
  inputs: readonly ImportInput[],
  catalog: Catalog,
  titleOf: TitleReader,
): Promise<Names> {
  const stems = await stemsOf(
    inputs.filter((input) => !input.name),
    titleOf,
  )
  const names = new Map(stems)
  addFoldersToClashes(names, stems)
  numberClashes(names)
  keepEarlierNames(names, stems, catalog)
  return names
}

/** From the file's name, else the document's title, else a folder. A document is read only if that is needed. */
async function stemsOf(inputs: ImportInput[], titleOf: TitleReader): Promise<Names> {
  const byFileName = groupBy(inputs, (input) => nameFromFile(input) ?? '')
  const stems: Names = new Map()
  for (const input of inputs) {
    const fromFile = nameFromFile(input)
    if (fromFile && byFileName.get(fromFile)?.length === 1) {
      stems.set(input, fromFile)
      continue
    }
    const title = await titleOf(input)
    if (title !== undefined) stems.set(input, fromFile || identifier(title) || nameFromFolder(input) || 'api')
  }
  return stems
}

/** Puts one folder after another in front of names that clash, as long as folders can tell them apart. */
function addFoldersToClashes(names: Names, stems: Names): void {
  const withFolders = (input: ImportInput, count: number): string => {
    const folders = stepsOf(input).slice(0, -1).slice(-count).map(identifier)
    return identifier([...folders, stems.get(input)].join('_').slice(-60))
  }
  const differByFolder = (group: ImportInput[]): boolean =>
    new Set(group.map((input) => withFolders(input, MAX_FOLDERS_IN_NAME))).size > 1
  for (let count = 1; count <= MAX_FOLDERS_IN_NAME; count++) {
    for (const input of clashes(names).filter(differByFolder).flat())
      names.set(input, withFolders(input, count))
  }
}

function numberClashes(names: Names): void {
  for (const [, ...later] of clashes(names)) {
    for (const [index, input] of later.entries()) names.set(input, `${names.get(input)}_${index + 2}`)
  }
}

/** A source that was named by a clash keeps its name when it is imported alone, and the other way round. */
function keepEarlierNames(names: Names, stems: Names, catalog: Catalog): void {
  const byAddress = groupBy(catalog.sources.values(), locationText)
  for (const [input, stem] of stems) {
    if (!hasUniqueLocation(input)) continue
    const earlier = (byAddress.get(locationText(input)) ?? []).map((source) => source.name)
    const hasStem = (name: string): boolean => `_${name}_`.includes(`_${stem}_`)
    const kept = earlier.find((name) => name === names.get(input)) ?? earlier.find(hasStem)
    if (kept) names.set(input, kept)
  }
}

/** The groups of inputs that have the same name. */
function clashes(names: Names): ImportInput[][] {
  const groups = groupBy(names.keys(), (input) => names.get(input) ?? '')
  return [...groups.values()].filter((group) => group.length > 1)
}

/** The folders and the base name. A URL's host counts as its first folder, and a token in it says nothing. */
function stepsOf(input: ImportInput): string[] {
  let path = hasUniqueLocation(input) ? locationText(input) : input.label
  if (input.location.type === 'url') {
    const address = path.replace(/^\w+:\/\/|[?#].*/g, '')
    const withoutToken = (whole: string, step: string, index: number): string =>
      classifyStep(address.slice(0, index + 1), step, 'document') === 'plain' ? whole : '/api'
    path = address.replace(/\/([^/]+)/g, withoutToken)
  }
  return path
    .replace(/\.(json|ya?ml)$/i, '')
    .split(/[/\\]/)
    .filter(Boolean)
}

/** Undefined where the file's name says nothing, such as `openapi.json`. */
function nameFromFile(input: ImportInput): string | undefined {
  const steps = stepsOf(input)
  const isBareHost = input.location.type === 'url' && steps.length === 1
  const isViewerPage = input.location.type === 'url' && VIEWER_PAGE.test(new URL(input.location.url).pathname)
  const name = isBareHost || isViewerPage ? '' : identifier(steps.at(-1) ?? '')
  return SAYS_NOTHING.test(name) ? undefined : name
}

function nameFromFolder(input: ImportInput): string | undefined {
  return stepsOf(input)
    .map(identifier)
    .findLast((step) => !SAYS_NOTHING.test(step))
}
