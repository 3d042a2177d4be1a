import {
  type Catalog,
  didYouMean,
  digest,
  getOwn,
  type JsonObject,
  type SavedView,
  savedViewSchema,
  ToolprismError,
  viewNameSchema,
  withChanges,
  withoutEmptyLists,
} from '@toolprism/catalog'
import { inspectView, tokensOf } from '@toolprism/views'
import { z } from 'zod'
import { parseInput } from '../config/parse-input.ts'
import { editCatalog } from '../edit-catalog.ts'
import { type Expectation, requireAsExpected } from '../sources/changes/expectation.ts'
import type { Workspace } from '../workspace.ts'

export interface ViewSummary extends SavedView {
  name: string
  /** Differs whenever any of its fields does. */
  version: string
  url: string
  tools: number
  /** What listing all of its tools would cost. */
  tokens: number
  warnings: string[]
}

function versionOf(view: SavedView): string {
  return digest(JSON.stringify(view, Object.keys(view).sort()), 12)
}

function requireViewAsExpected(name: string, view: SavedView | undefined, expect: Expectation): void {
  requireAsExpected('view', name, view && { ...view, version: versionOf(view) }, expect)
}

async function viewSummary(catalog: Catalog, name: string, view: SavedView): Promise<ViewSummary> {
  const { selection, warnings } = await inspectView(catalog, view)
  return {
    name,
    ...view,
    version: versionOf(view),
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
export function replaceView(
  workspace: Workspace,
  name: string,
  view: unknown,
  expect?: Expectation,
): Promise<ViewSummary> {
  return saveView(workspace, name, expect, () => view)
}

/** Makes a view, or changes only the fields that are given. `null` removes one. */
export function updateView(
  workspace: Workspace,
  name: string,
  changes: JsonObject,
  expect?: Expectation,
): Promise<ViewSummary> {
  return saveView(workspace, name, expect, (before) => withChanges(withoutEmptyLists(before), changes))
}

async function saveView(
  workspace: Workspace,
  name: string,
  expect: Expectation,
  change: (before: SavedView) => unknown,
): Promise<ViewSummary> {
  parseInput(z.object({ name: viewNameSchema }), { name })
  const editor = await editCatalog(workspace)
  editor.edit(({ views }) => {
    requireViewAsExpected(name, getOwn(views, name), expect)
    views[name] = parseInput(savedViewSchema, change(getOwn(views, name) ?? {}))
  })
  const { catalog } = await editor.publish(`save view ${name}`)
  return viewSummary(catalog, name, catalog.manifest.views[name] ?? {})
}

export async function removeView(
  workspace: Workspace,
  name: string,
  expect?: Expectation,
): Promise<{ removed: string }> {
  const editor = await editCatalog(workspace)
  const { views } = editor.base.manifest
  requireViewAsExpected(name, getOwn(views, name), expect)
  if (!getOwn(views, name)) {
    throw new ToolprismError(
      'not_found',
      `There is no saved view "${name}".${didYouMean(name, Object.keys(views))}`,
    )
  }
  editor.edit((manifest) => {
    requireViewAsExpected(name, getOwn(manifest.views, name), expect)
    delete manifest.views[name]
  })
  await editor.publish(`remove view ${name}`)
  return { removed: name }
}
