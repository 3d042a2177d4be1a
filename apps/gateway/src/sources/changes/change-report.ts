import { isDeepStrictEqual } from 'node:util'
import {
  type Catalog,
  getOwn,
  type Manifest,
  type Publication,
  type Skipped,
  type ToolChange,
} from '@toolprism/catalog'
import type { Workspace } from '../../workspace.ts'
import { adviceFor } from './source-advice.ts'

export interface InputProblem {
  input: string
  reason: string
}

export interface SourceReport {
  name: string
  status: 'added' | 'updated' | 'unchanged' | 'removed'
  tools: number
  added: number
  changed: number
  removed: number
  skipped: Skipped[]
  warnings: string[]
  /** What the operator must still do before its tools work. */
  advice: string[]
}

/** What a change to the catalog did, or would do. */
export interface ChangeReport {
  revision: number
  published: boolean
  added: number
  changed: number
  removed: number
  skipped: number
  sources: SourceReport[]
  changes: ToolChange[]
  /** Saved views and overrides, named as in a catalog file: `views.support`. */
  entries: { name: string; change: ToolChange['change'] }[]
  failures: InputProblem[]
  /** What was passed over, such as the files of a scanned folder that are no API documents. */
  ignored: InputProblem[]
}

function changedEntries(before: Manifest, after: Manifest): ChangeReport['entries'] {
  return (['views', 'tools', 'families'] as const).flatMap((section) =>
    Object.keys({ ...before[section], ...after[section] }).flatMap((key) => {
      const [old, now] = [before, after].map((manifest) => getOwn<object>(manifest[section], key))
      const change = !old ? 'added' : !now ? 'removed' : 'changed'
      return isDeepStrictEqual(old, now) ? [] : [{ name: `${section}.${key}`, change }]
    }),
  )
}

/** Reports on the named sources, and on any other that the change touched. */
export async function reportChange(
  { store }: Pick<Workspace, 'store'>,
  before: Catalog,
  { catalog, published, tools: changes }: Publication,
  named: readonly string[] = [],
): Promise<ChangeReport> {
  const secrets = await store.secrets.find()
  const counts = new Map<string, number>()
  const count = (key: string): unknown => counts.set(key, (counts.get(key) ?? 0) + 1)
  for (const { source } of catalog.tools) count(source)
  for (const { source, change } of changes) count(`${source} ${change}`)

  const statusOf = (name: string): SourceReport['status'] => {
    const [old, now] = [before, catalog].map(({ manifest }) => getOwn(manifest.sources, name))
    return !old ? 'added' : !now ? 'removed' : isDeepStrictEqual(old, now) ? 'unchanged' : 'updated'
  }
  const touched = [...before.sources.keys(), ...catalog.sources.keys()].filter(
    (name) => statusOf(name) !== 'unchanged',
  )
  const sources = [...new Set([...named, ...touched])].map((name): SourceReport => {
    const source = catalog.sources.get(name)
    const of = (change: ToolChange['change']): number => counts.get(`${name} ${change}`) ?? 0
    return {
      name,
      status: statusOf(name),
      tools: counts.get(name) ?? 0,
      added: of('added'),
      changed: of('changed'),
      removed: of('removed'),
      skipped: source?.edition.skipped ?? [],
      warnings: source?.edition.warnings ?? [],
      advice: source ? adviceFor(source, secrets) : [],
    }
  })
  const total = (change: ToolChange['change']): number =>
    changes.filter((tool) => tool.change === change).length
  return {
    revision: published ? catalog.revision : before.revision,
    published,
    added: total('added'),
    changed: total('changed'),
    removed: total('removed'),
    skipped: sources.reduce((sum, source) => sum + source.skipped.length, 0),
    sources,
    changes,
    entries: changedEntries(before.manifest, catalog.manifest),
    failures: [],
    ignored: [],
  }
}
