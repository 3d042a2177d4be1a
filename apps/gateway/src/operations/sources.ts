/** The operations on sources that are in the catalog already. */

import type { EditionKind, Scheme, SourceLocation, SourceSettings } from '@toolprism/catalog'
import { countBySource, hasTools, offersAnything, type Source } from '@toolprism/catalog'
import type { SealedSecret, SourceState } from '@toolprism/catalog/store'
import { offersConsent } from '../credentials/consent-flow.ts'
import { maskedSettings } from '../credentials/masked-values.ts'
import { editCatalog } from '../edit-catalog.ts'
import { isPerCaller } from '../mcp-client/per-caller.ts'
import { isServer } from '../mcp-client/server-target.ts'
import { type ChangeReport, reportChange } from '../sources/changes/change-report.ts'
import { type ContentCounts, countContentOf } from '../sources/changes/content-counts.ts'
import type { Expectation } from '../sources/changes/expectation.ts'
import {
  adviceOn,
  needsCredential,
  problemsOf,
  type SourceProblem,
} from '../sources/changes/source-advice.ts'
import { expectSource } from '../sources/changes/source-expectation.ts'
import { canRefresh, originsOf, shownLocation } from '../sources/kinds/source-kinds.ts'
import { sourceNamed, type Workspace } from '../workspace.ts'

export interface SourceSummary {
  /** A later source of the same name has another. */
  id: string
  name: string
  title: string
  description: string
  kind: EditionKind
  tools: number
  content?: ContentCounts | undefined
  skipped: number
  /** Where it was imported from. */
  location: string
  locationType: SourceLocation['type']
  /** Whether a refresh can read it again. */
  refreshable: boolean
  /** Whether each caller has a process or a session of its own, by the setting or by `${caller}`. */
  isPerCaller: boolean
  /** Whether it may be one that is connected by consent in a browser. */
  offersConsent: boolean
  /** Where its calls go. */
  origins: string[]
  schemes: Record<string, Scheme>
  settings: Omit<SourceSettings, 'secretVariables'>
  state: SourceState
  cause: string
  /** When the state was last seen. */
  at: string | null
  advice: string[]
  /** The same without the commands. */
  problems: SourceProblem[]
}

export async function listSources({ reader, store }: Workspace): Promise<SourceSummary[]> {
  // A state is written after its revision, so the catalog that is read second has the tools that it speaks of.
  const [secrets, states] = [await store.secrets.find(), await store.sourceStates.all()]
  const catalog = await reader.latest()
  const counts = countBySource(catalog.tools)
  const contentCounts = await countContentOf(store, catalog, catalog.sources.keys())

  return [...catalog.sources.values()].map((source) => {
    const { name, edition, settings } = source
    const tools = counts.get(name) ?? 0
    const seen = states.get(name)
    const problems = problemsOf(source, secrets)

    return {
      id: source.id,
      name,
      title: edition.title,
      description: edition.description,
      kind: edition.kind,
      tools,
      content: contentCounts.get(name),
      skipped: edition.skipped.length,
      location: shownLocation(source),
      locationType: source.location.type,
      refreshable: canRefresh(source),
      isPerCaller: isPerCaller(source),
      offersConsent: offersConsent(source),
      origins: originsOf(source),
      schemes: edition.schemes,
      settings: { ...settings, ...maskedSettings(source) },
      state: stateOf(source, seen?.state, tools, secrets),
      cause: seen?.cause ?? '',
      at: seen ? new Date(seen.at).toISOString() : null,
      advice: problems.map((problem) => adviceOn(name, problem)),
      problems,
    }
  })
}

/** `lastRead` is how the last read of the source went, if one is recorded. */
function stateOf(
  source: Source,
  lastRead: SourceState | undefined,
  tools: number,
  secrets: SealedSecret[],
): SourceState {
  if (lastRead && lastRead !== 'has_tools') return lastRead
  if (!lastRead && isServer(source.location)) return 'not_asked'
  if (needsCredential(source, secrets)) return 'needs_credential'
  if (tools > 0) return 'has_tools'
  return !hasTools(source) && offersAnything(source) ? 'has_content' : 'has_none'
}

export async function removeSources(
  workspace: Workspace,
  names: readonly string[],
  expect?: Expectation,
): Promise<ChangeReport> {
  const editor = await editCatalog(workspace)
  for (const name of names) {
    expectSource(editor, name, expect)
    editor.removeSource(sourceNamed(editor.base, name).name)
  }
  const publication = await editor.publish(`remove ${names.join(', ')}`)
  return reportChange(workspace, editor.base, publication)
}
