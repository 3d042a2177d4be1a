import {
  type Catalog,
  didYouMean,
  getOwn,
  nameSchema,
  type SavedView,
  savedViewSchema,
  ToolprismError,
} from '@toolprism/catalog'
import { Selection, selectionFor, tokensOf } from '@toolprism/views'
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

function viewSummary(catalog: Catalog, name: string, view: SavedView): ViewSummary {
  const selection = selectionFor(catalog, { scope: {}, view: name })
  const unknown = Selection.of(catalog, []).unknownNames([...(view.families ?? []), ...(view.groups ?? [])])
  const pinnedOutside = (view.pinned ?? []).filter((tool) => !selection.tool(tool))
  const warnings = [
    ...unknown,
    ...pinnedOutside.map((tool) => `The pinned tool ${tool} is not in this view, so it is not listed.`),
  ]
  return {
    name,
    ...view,
    url: `/mcp/view/${name}`,
    tools: selection.tools.length,
    tokens: tokensOf(selection.bytes),
    warnings,
  }
}

export async function listViews({ reader }: Workspace): Promise<ViewSummary[]> {
  const catalog = await reader.latest()
  return Object.entries(catalog.manifest.views).map(([name, view]) => viewSummary(catalog, name, view))
}

/** Makes a view, or replaces the whole of it. */
export async function saveView(workspace: Workspace, name: string, input: unknown): Promise<ViewSummary> {
  parseInput(nameSchema, name, 'The name')
  const view = parseInput(savedViewSchema, input)
  const editor = await editCatalog(workspace)
  editor.edit(({ views }) => {
    views[name] = view
  })
  return viewSummary((await editor.publish(`save view ${name}`)).catalog, name, view)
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
