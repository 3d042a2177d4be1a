/** Gives the stored revisions today's marks, families and listings, in such a way that nobody gains a tool. */
import { Catalog, type Edition, type Manifest, type SourceRecord, upgradeEdition } from '@toolprism/catalog'
import type { Workspace } from '../../workspace.ts'
import { excludeMovedTools, keepSourceFilter, keepViewIncludes, type ToolPair } from './upgrade-patterns.ts'

interface UpgradedEdition {
  id: string
  before: Edition
  after: Edition
}

/** `revisions` are the newest first. */
export async function upgradeCatalog(workspace: Workspace, revisions: number[]): Promise<boolean> {
  const { store } = workspace
  const editions = new Map<string, UpgradedEdition>()
  for (const revision of revisions) {
    await store.revisions.rewrite(revision, async (manifest) => {
      const { catalog, pairs } = await upgradeSources(workspace, manifest, editions)
      for (const view of Object.values(manifest.views)) {
        keepViewIncludes(view, pairs, catalog.families)
        excludeMovedTools(view, pairs, catalog.families)
      }
      // Before the revision is written: after that, nothing tells which family a tool was in.
      for (const key of revision === revisions[0] ? await store.keys.all() : [])
        if (excludeMovedTools(key.scope, pairs, catalog.families)) await store.keys.setGrants(key)
      return manifest
    })
  }
  return true
}

/** Changes the sources of `manifest` in place. Returns the catalog that they now give, and each of its tools as it was. */
async function upgradeSources(
  workspace: Workspace,
  manifest: Manifest,
  editions: Map<string, UpgradedEdition>,
): Promise<{ catalog: Catalog; pairs: ToolPair[] }> {
  const used = new Map<string, UpgradedEdition>()
  for (const [name, record] of Object.entries(manifest.sources)) {
    const edition = editions.get(record.edition) ?? (await upgradeOne(workspace, name, record))
    editions.set(record.edition, edition)
    used.set(edition.id, edition)
    record.edition = edition.id
    keepSourceFilter(record.settings, paired(edition.before.tools, edition.after.tools))
  }
  const { reader } = workspace
  const sources = await reader.sourcesOf(manifest, new Map([...used].map(([id, { after }]) => [id, after])))
  // A tool that an override switches off may be switched on again.
  const catalog = new Catalog(0, { ...manifest, tools: {} }, sources, reader)
  const before = [...used.values()].flatMap((edition) => edition.before.tools)
  return { catalog, pairs: paired(before, catalog.tools) }
}

async function upgradeOne(
  { store }: Workspace,
  name: string,
  record: SourceRecord,
): Promise<UpgradedEdition> {
  const id = await upgradeEdition(store, { name, edition: record.edition, location: record.location })
  const [before, after] = await store.editions.read([record.edition, id])
  if (!before || !after) throw new Error(`The store gave nothing for the edition ${id}`)
  return { id, before, after }
}

function paired(earlier: Catalog['tools'], tools: Catalog['tools']): ToolPair[] {
  const byName = new Map(earlier.map((tool) => [tool.name, tool]))
  return tools.map((after) => ({ before: byName.get(after.name) ?? after, after }))
}
