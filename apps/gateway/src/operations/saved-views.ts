import {
  type Catalog,
  didYouMean,
  getOwn,
  type JsonObject,
  nameSchema,
  type SavedView,
  savedViewSchema,
  ToolprismError,
  withChanges,
  withoutEmptyLists,
} from '@toolprism/catalog'
import { inspectView, tokensOf } from '@toolprism/views'
import { parseInput } from '../config/parse-input.ts'
import { editCatalog, type Workspace } from '../workspace.ts'

export interface ViewSummary extends SavedView {
  name: string
  url: string
  tools: number
  /** What listing all of its tools would cost. */
  tokens: number
  warnings: string[]
}

async function viewSummary(catalog: Catalog, name: string, view: SavedView): Promise<ViewSummary> {
  const { selection, warnings } = await inspectView(catalog, view)
  return {
    name,
    ...view,
    url: `/mcp/view/${name}`,
    tools: selection.size,
    tokens: tokensOf(selection.bytes),
    warnings,
  }
}

export async function listViews({ reader }: Workspace): Promise<ViewSummary[]> {
  const catalog = await reader.latest()
  const summaries: ViewSummary[] = []
  for (const [name, view] of Object.entries(catalog.manifest.views))
    summaries.push(await viewSummary(catalog, name, view))
  return summaries
}

/** Makes a view, or replaces the whole of it. */
export function replaceView(workspace: Workspace, name: string, view: unknown): Promise<ViewSummary> {
  return saveView(workspace, name, () => view)
}

/** Makes a view, or changes only the fields that are given. `null` removes one. */
export function updateView(workspace: Workspace, name: string, changes: JsonObject): Promise<ViewSummary> {
  return saveView(workspace, name, (before) => withChanges(withoutEmptyLists(before), changes))
}

async function saveView(
  workspace: Workspace,
  name: string,
  change: (before: SavedView) => unknown,
): Promise<ViewSummary> {
  parseInput(nameSchema, name, 'The name')
  const editor = await editCatalog(workspace)
  editor.edit(({ views }) => {
    views[name] = parseInput(savedViewSchema, change(getOwn(views, name) ?? {}))
  })
  const { catalog } = await editor.publish(`save view ${name}`)
  return viewSummary(catalog, name, catalog.manifest.views[name] ?? {})
}

export async function removeView(workspace: Workspace, name: string): Promise<{ removed: string }> {
  const editor = await editCatalog(workspace)
  const { views } = editor.base.manifest
  if (!getOwn(views, name)) {
    throw new ToolprismError(
      'not_found',
      `There is no saved view "${name}".${didYouMean(name, Object.keys(views))}`,
    )
  }
  editor.edit((manifest) => {
    delete manifest.views[name]
  })
  await editor.publish(`remove view ${name}`)
  return { removed: name }
}
