/** Gives the stored revisions today's marks and listings, and keeps their patterns from matching more than they did. */
import {
  identityKey,
  matchesPattern,
  matchesTool,
  type Scope,
  type SourceRecord,
  type Tool,
  upgradeEdition,
} from '@toolprism/catalog'
import type { Workspace } from '../../workspace.ts'

/** What a pattern was matched against in format 1. */
const FORMAT_1_LABELS = {
  view: (tool: Tool): string[] => [tool.name],
  source: (tool: Tool): string[] => [
    tool.name,
    tool.original,
    identityKey(tool),
    `${tool.family}/${tool.group}`,
  ],
}

export async function upgradeCatalog({ store }: Workspace, revisions: number[]): Promise<boolean> {
  const upgraded = new Map<string, { id: string; tools: Tool[] }>()
  const upgradeOnce = async (name: string, record: SourceRecord): Promise<{ id: string; tools: Tool[] }> => {
    const known = upgraded.get(record.edition)
    if (known) return known
    const id = await upgradeEdition(store, { name, edition: record.edition, location: record.location })
    const [edition] = await store.editions.read([id])
    const result = { id, tools: edition?.tools ?? [] }
    upgraded.set(record.edition, result)
    return result
  }

  for (const revision of revisions) {
    await store.revisions.rewrite(revision, async (manifest) => {
      const toolsOfSources: Tool[][] = []
      for (const [name, record] of Object.entries(manifest.sources)) {
        const { id, tools } = await upgradeOnce(name, record)
        record.edition = id
        narrowIncludes(record.settings, tools, FORMAT_1_LABELS.source)
        toolsOfSources.push(tools)
      }
      for (const view of Object.values(manifest.views))
        narrowIncludes(view, toolsOfSources.flat(), FORMAT_1_LABELS.view)
      return manifest
    })
  }
  return true
}

/** A pattern that would now match more tools is replaced by patterns for only those that it did. */
function narrowIncludes(
  scope: Pick<Scope, 'include'>,
  tools: Tool[],
  labelsOf: (tool: Tool) => string[],
): void {
  if (!scope.include) return
  scope.include = scope.include.flatMap((pattern) => {
    if (/^(name|id):/.test(pattern)) return pattern
    const matchedBefore = (tool: Tool): boolean =>
      labelsOf(tool).some((label) => matchesPattern(pattern, label))
    if (!tools.some((tool) => matchesTool(pattern, tool) && !matchedBefore(tool))) return pattern
    const byOtherLabels = tools.filter((tool) => matchedBefore(tool) && !matchesPattern(pattern, tool.name))
    return [pattern, ...byOtherLabels.map(({ name }) => name)].map((narrowed) => `name:${narrowed}`)
  })
}
