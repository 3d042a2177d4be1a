/** The operations on sources that are in the catalog already. */

import type { EditionKind, Scheme, SourceSettings } from '@toolprism/catalog'
import type { SourceState } from '@toolprism/catalog/store'
import { maskedSettings } from '../credentials/address-secrets.ts'
import { isServer } from '../mcp-client/server-target.ts'
import { type ChangeReport, reportChange } from '../sources/changes/change-report.ts'
import { adviceFor, needsCredential } from '../sources/changes/source-advice.ts'
import { shownLocation } from '../sources/import/source-names.ts'
import { isRemote } from '../sources/refresh.ts'
import { sourceNamed } from '../sources/source-named.ts'
import { editCatalog, type Workspace } from '../workspace.ts'
import { originsOf } from './secrets.ts'

export interface SourceSummary {
  name: string
  title: string
  description: string
  kind: EditionKind
  tools: number
  skipped: number
  /** Where it was imported from. */
  location: string
  /** Whether a refresh can read it again. */
  refreshable: boolean
  /** Where its calls go. */
  origins: string[]
  schemes: Record<string, Scheme>
  settings: SourceSettings
  state: SourceState
  cause: string
  /** When the state was last seen. */
  at: string | null
  advice: string[]
}

export async function listSources({ reader, store }: Workspace): Promise<SourceSummary[]> {
  // A state is written after its revision, so the catalog that is read second has the tools that it speaks of.
  const [secrets, states] = [await store.secrets.find(), await store.sourceStates.all()]
  const catalog = await reader.latest()
  const counts = new Map<string, number>()
  for (const { source } of catalog.tools) counts.set(source, (counts.get(source) ?? 0) + 1)

  return [...catalog.sources.values()].map((source) => {
    const { name, edition, location, settings } = source
    const tools = counts.get(name) ?? 0
    const seen = states.get(name)
    const settled = needsCredential(source, secrets)
      ? 'needs_credential'
      : tools > 0
        ? 'has_tools'
        : 'has_none'
    return {
      name,
      title: edition.title,
      description: edition.description,
      kind: edition.kind,
      tools,
      skipped: edition.skipped.length,
      location: shownLocation(source),
      refreshable: isRemote(location),
      origins: originsOf(source),
      schemes: edition.schemes,
      settings: { ...settings, ...maskedSettings(source) },
      state:
        seen && seen.state !== 'has_tools' ? seen.state : !seen && isServer(location) ? 'not_asked' : settled,
      cause: seen?.cause ?? '',
      at: seen ? new Date(seen.at).toISOString() : null,
      advice: adviceFor(source, secrets),
    }
  })
}

/** Credentials go with their source, so that a later source of the same name does not inherit them. */
export async function forgetSources({ store }: Workspace, names: readonly string[]): Promise<void> {
  for (const source of names) {
    await store.secrets.remove({ source })
    await store.sourceStates.forget(source)
  }
}

export async function removeSources(workspace: Workspace, names: readonly string[]): Promise<ChangeReport> {
  const editor = await editCatalog(workspace)
  for (const name of names) editor.removeSource(sourceNamed(editor.base, name).name)
  const publication = await editor.publish(`remove ${names.join(', ')}`)
  await forgetSources(workspace, names)
  return reportChange(workspace, editor.base, publication)
}
