import type { Tool } from '../model/edition.ts'
import { digest, getOwn } from '../model/json.ts'
import type { Manifest } from '../model/manifest.ts'
import type { SourceSettings } from '../model/manifest-schemas.ts'
import { parameterKey } from '../model/operation.ts'
import type { Presets } from '../requests/presets.ts'

/** By source, the `parameterKey` of each value that credentials supply. */
export type SuppliedParameters = ReadonlyMap<string, readonly string[]>

/** The presets of a revision's tools, for callers with the same credentials. */
export class CatalogPresets {
  /** The same for equal credentials, and empty without any. */
  readonly id: string
  /** For each source that has presets, a text that changes with their names, and not with their values. */
  readonly keys = new Map<string, string>()
  private readonly bySource = new Map<string, Presets>()
  private readonly byTool = new Map<string, Presets>()

  constructor(
    sources: ReadonlyMap<string, { settings: SourceSettings }>,
    private readonly overrides: Manifest['tools'],
    byCredentials: SuppliedParameters = new Map(),
  ) {
    this.id = byCredentials.size > 0 ? digest(JSON.stringify([...byCredentials]), 24) : ''
    for (const [name, { settings }] of sources) {
      const headers = Object.keys(settings.headers ?? {}).map((header) => parameterKey('header', header))
      const supplied = [...new Set([...headers, ...(byCredentials.get(name) ?? [])])].sort()
      const fixedNames = Object.keys(settings.arguments ?? {}).sort()
      if (fixedNames.length + supplied.length === 0) continue
      this.bySource.set(name, { fixed: settings.arguments ? [settings.arguments] : [], supplied })
      this.keys.set(name, JSON.stringify([fixedNames, supplied]))
    }
  }

  /** Undefined for a tool that has none. */
  of({ name, source }: Pick<Tool, 'name' | 'source'>): Presets | undefined {
    const ofSource = this.bySource.get(source)
    const own = getOwn(this.overrides, name)?.arguments
    if (!own) return ofSource
    const { fixed = [], supplied = [] } = ofSource ?? {}
    const presets = this.byTool.get(name) ?? { fixed: [own, ...fixed], supplied }
    this.byTool.set(name, presets)
    return presets
  }
}
