/** Which tools have the arguments that rules name. Operations are not in memory, so what was read is kept with the edition. */

import PQueue from 'p-queue'
import type { Edition, Tool } from '../model/edition.ts'
import { groupBy } from '../model/json.ts'
import { pace } from '../model/pace.ts'
import { runInTurns, type Steps } from '../model/steps.ts'
import {
  ARGUMENT_INDEX,
  ARGUMENT_INDEX_VERSION,
  type ArgumentIndex,
  ArgumentIndexWriter,
  decodeArgumentIndex,
  toolsWithArgument,
} from '../requests/argument-index.ts'
import type { Catalog } from '../revisions/catalog.ts'
import type { Source } from '../revisions/source.ts'
import { hasArgument } from './argument-places.ts'

/** For one argument's name and one edition: the names of tools. A tool that is in neither set lacks the argument. */
interface ToolsWithArgument {
  sure: Set<string>
  /** Their operations have yet to be read. */
  possible: Set<string>
}

interface KnownArguments {
  byName: Map<string, ToolsWithArgument>
  /** One caller reads at a time. After a start many come at once, and the later ones find their tools read. */
  reading: PQueue
}

const byEdition = new WeakMap<Edition, KnownArguments>()

/** Undefined until `readArguments` has looked. */
export function knownArgument(catalog: Catalog, tool: Tool, name: string): boolean | undefined {
  if (tool.path?.includes(`{${name}}`)) return true
  const tools = byEdition.get(catalog.sourceOf(tool).edition)?.byName.get(name)
  if (tools?.sure.has(tool.name)) return true
  return !tools || tools.possible.has(tool.name) ? undefined : false
}

export async function readArguments(
  catalog: Catalog,
  tools: readonly Tool[],
  namesFor: (tool: Tool) => string[],
): Promise<void> {
  const yieldNow = pace()
  for (const ofSource of groupBy(tools, ({ source }) => source).values()) {
    const [first] = ofSource
    if (!first) continue
    const source = catalog.sourceOf(first)
    const { byName, reading } = knownOf(source.edition)
    await reading.add(async () => {
      const names = await runInTurns(namesForAny(ofSource, namesFor))
      const newNames = names.filter((name) => !byName.has(name))
      if (newNames.length > 0) {
        const index = await argumentIndexOf(catalog, source)
        await runInTurns(lookUp(newNames, index, source.edition, byName))
      }
      if (names.every((name) => byName.get(name)?.possible.size === 0)) return
      const unread = await runInTurns(findUnread(catalog, ofSource, namesFor))
      for await (const [tool, callable] of catalog.callables(unread)) {
        for (const name of namesFor(tool)) {
          if (hasArgument(callable, name)) byName.get(name)?.sure.add(tool.name)
          byName.get(name)?.possible.delete(tool.name)
        }
      }
    })
    await yieldNow()
  }
}

/** The import has stored it. If it is missing, of another version or damaged, it is built again. */
async function argumentIndexOf(catalog: Catalog, { editionId, edition }: Source): Promise<ArgumentIndex> {
  const address = { edition: editionId, name: ARGUMENT_INDEX }
  const [stored] = (await catalog.segments?.read([address], ARGUMENT_INDEX_VERSION)) ?? []
  const index = stored && decodeArgumentIndex(stored)
  if (index) return index

  const writer = new ArgumentIndexWriter()
  for await (const [, callable] of catalog.callables(edition.tools)) writer.add(callable)
  // No request waits for this. If it fails, the index is built again when it is next needed.
  catalog.segments?.put(address, ARGUMENT_INDEX_VERSION, writer.finish()).catch(() => {})
  return writer.index
}

function* namesForAny(tools: Tool[], namesFor: (tool: Tool) => string[]): Steps<string[]> {
  const names = new Set<string>()
  for (const tool of tools) {
    for (const name of namesFor(tool)) names.add(name)
    yield
  }
  return [...names]
}

function* lookUp(
  names: string[],
  index: ArgumentIndex,
  edition: Edition,
  byName: KnownArguments['byName'],
): Steps {
  const namesAt = (positions: number[]): Set<string> =>
    new Set(positions.map((at) => edition.tools[at]?.name ?? ''))
  for (const name of names) {
    const { sure, possible } = toolsWithArgument(index, name)
    byName.set(name, { sure: namesAt(sure), possible: namesAt(possible) })
    yield
  }
}

function* findUnread(catalog: Catalog, tools: Tool[], namesFor: (tool: Tool) => string[]): Steps<Tool[]> {
  const unread: Tool[] = []
  for (const tool of tools) {
    if (namesFor(tool).some((name) => knownArgument(catalog, tool, name) === undefined)) unread.push(tool)
    yield
  }
  return unread
}

function knownOf(edition: Edition): KnownArguments {
  const known = byEdition.get(edition) ?? { byName: new Map(), reading: new PQueue({ concurrency: 1 }) }
  byEdition.set(edition, known)
  return known
}
