/** What the catalog's owner sets on tools and families. It is kept by name, so it outlasts any import. */
import {
  type Catalog,
  didYouMean,
  type FamilyOverride,
  type FixedArguments,
  familyOverrideSchema,
  getOwn,
  type ToolOverride,
  ToolprismError,
  toolOverrideSchema,
  withChanges,
  withoutUndefined,
} from '@toolprism/catalog'
import { Selection } from '@toolprism/views'
import { z } from 'zod'
import { parseInput } from '../config/parse-input.ts'
import { editCatalog } from '../edit-catalog.ts'
import { type Expectation, requireAsExpected } from '../sources/changes/expectation.ts'
import { refuseSecretArguments } from '../sources/changes/tool-arguments.ts'
import type { Workspace } from '../workspace.ts'

export const argumentChangesSchema = z
  .record(z.string(), z.string().nullable())
  .nullish()
  .describe('Fixed arguments to set, as text. Others stay unchanged, and null removes one or all')
export type ArgumentChanges = z.infer<typeof argumentChangesSchema>

/** Null if none is left. */
function mergeArguments(before: FixedArguments | undefined, changes: ArgumentChanges): object | null {
  const merged = changes === null ? {} : withChanges(before ?? {}, changes ?? {})
  return Object.keys(merged).length > 0 ? merged : null
}

/** Merges the fields that are given. An empty one is removed, and so is an entry that has none left. */
function merge<T extends object>(
  entries: Record<string, T>,
  name: string,
  changes: object,
  parse: (value: unknown) => T,
): void {
  const merged = Object.entries({ ...getOwn(entries, name), ...withoutUndefined(changes) })
  const kept = merged.filter(([, value]) => (Array.isArray(value) ? value.length > 0 : Boolean(value)))
  if (kept.length > 0) entries[name] = parse(Object.fromEntries(kept))
  else delete entries[name]
}

function requireTool({ sources, manifest }: Catalog, name: string): void {
  const names = [...sources.values()].flatMap(({ edition }) => edition.tools.map((tool) => tool.name))
  if (names.includes(name) || getOwn(manifest.tools, name)) return
  throw new ToolprismError('not_found', `There is no tool "${name}".${didYouMean(name, names)}`)
}

export async function overrideTool(
  workspace: Workspace,
  name: string,
  changes: Omit<ToolOverride, 'mark' | 'arguments'> & {
    mark?: string | undefined
    arguments?: ArgumentChanges
  },
  expect?: Expectation,
): Promise<ToolOverride> {
  const editor = await editCatalog(workspace)
  requireTool(editor.base, name)
  refuseSecretArguments(name, changes.arguments ?? {})
  editor.edit(({ tools }) => {
    requireAsExpected('tool', name, getOwn(tools, name) ?? {}, expect)
    const fixed = mergeArguments(getOwn(tools, name)?.arguments, changes.arguments)
    merge(tools, name, { ...changes, arguments: fixed }, (value) => parseInput(toolOverrideSchema, value))
  })
  return getOwn((await editor.publish(`set tool ${name}`)).catalog.manifest.tools, name) ?? {}
}

export async function overrideFamily(
  workspace: Workspace,
  name: string,
  changes: FamilyOverride,
): Promise<FamilyOverride> {
  const editor = await editCatalog(workspace)
  if (!getOwn(editor.base.manifest.families, name))
    Selection.of(editor.base, []).requireNames([name.replace('/', ' ')])
  editor.edit(({ families }) =>
    merge(families, name, changes, (value) => parseInput(familyOverrideSchema, value)),
  )
  return getOwn((await editor.publish(`set family ${name}`)).catalog.manifest.families, name) ?? {}
}
