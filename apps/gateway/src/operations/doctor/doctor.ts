import { messageOf, pace, shorten, type Tool } from '@toolprism/catalog'
import { Selection, splitNames } from '@toolprism/views'
import { z } from 'zod'
import { isOver } from '../../credentials/consent-needed.ts'
import { SHARED } from '../../credentials/vault.ts'
import type { Gateway } from '../../gateway.ts'
import { ruleWarnings } from '../../sources/changes/rule-checks.ts'
import type { Workspace } from '../../workspace.ts'
import { storedGrants } from '../connections.ts'
import { checkMasterKey, sourcesLockedOut } from '../master-key.ts'
import { listSources, type SourceSummary } from '../sources.ts'
import { selectFamilies } from '../tools.ts'
import { dismissedIds, idOf } from './dismissals.ts'
import { nearDuplicates, notFoundBySummary, weakDescriptions } from './findability.ts'
import { FINDING_KINDS, type Finding, type FindingKind } from './finding.ts'
import { firstPageOnly, searchesWithoutCall } from './use-findings.ts'

/** One search a tool is the slow part, and each is slower in a larger catalog, so that is sampled. */
const MAX_SEARCHED_IN_FULL = 5000
const SAMPLE = 1000

export const doctorQuery = z.strictObject({
  family: z.string().optional().describe('Only these families or groups (family/group), separated by commas'),
  kind: z
    .string()
    .transform(splitNames)
    .pipe(z.array(z.enum(FINDING_KINDS)))
    .optional()
    .describe('Only these kinds of finding, separated by commas'),
  show: z.enum(['open', 'dismissed', 'all']).default('open').describe('Which findings to return'),
  limit: z.coerce.number().int().min(1).default(20).describe('Maximum findings of each kind'),
})

export type ListedFinding = Finding & { id: string; dismissed: boolean }

export interface Diagnosis {
  findings: ListedFinding[]
  /** All that were found of each kind, also those past the limit. */
  counts: Record<FindingKind, number>
  tools: number
  /** How many of the tools were searched for by their summary. */
  searched: number
}

export async function diagnose(
  gateway: Gateway,
  { family, kind: kinds = [...FINDING_KINDS], show, limit }: z.infer<typeof doctorQuery>,
  signal?: AbortSignal,
): Promise<Diagnosis> {
  await gateway.catchUp()
  const { workspace, search, catalog } = gateway
  // A finding that was just mended must not be found again in an index that is catching up.
  await search.follow(catalog)
  const everything = Selection.of(catalog, [])
  const selection = selectFamilies(catalog, family)
  const only = family ? selection : undefined
  const sources = only && new Set(only.tools.map((tool) => tool.source))
  const sample = kinds.includes('not_found_by_summary') ? evenSample(selection.tools) : []
  const yieldNow = pace(signal)
  const checks: Record<FindingKind, () => Promise<Finding[]>> = {
    master_key: () => masterKeyFindings(workspace, sources),
    source: async () =>
      (await sourcesWithGrants(workspace))
        .filter(({ name }) => sources?.has(name) ?? true)
        .flatMap(sourceFindings),
    rule: async () =>
      (only ? [] : await ruleWarnings(workspace, catalog)).map(({ position, about, problem }) => ({
        kind: 'rule',
        subject: `Rule ${position}`,
        problem,
        about,
      })),
    first_page_only: () => firstPageOnly(workspace.store, only),
    search_without_call: () => searchesWithoutCall(workspace.store, { everything, only, search }, yieldNow),
    weak_description: () => weakDescriptions(selection, yieldNow),
    not_found_by_summary: () => notFoundBySummary(sample, everything, search, yieldNow),
    near_duplicate: () => nearDuplicates(selection, yieldNow),
  }

  const dismissed = await dismissedIds(workspace)
  const byKind = new Map<FindingKind, ListedFinding[]>()
  for (const kind of FINDING_KINDS) {
    const listed: ListedFinding[] = []
    for (const finding of kinds.includes(kind) ? await checks[kind]() : []) {
      const id = idOf(finding)
      if (show === 'all' || dismissed.has(id) === (show === 'dismissed'))
        listed.push({ id, ...finding, dismissed: dismissed.has(id) })
      await yieldNow()
    }
    byKind.set(kind, listed)
  }
  return {
    findings: [...byKind.values()].flatMap((findings) => findings.slice(0, limit)),
    counts: Object.fromEntries(
      [...byKind].map(([kind, { length }]) => [kind, length]),
    ) as Diagnosis['counts'],
    tools: selection.tools.length,
    searched: sample.length,
  }
}

function evenSample(tools: readonly Tool[]): readonly Tool[] {
  const step = tools.length <= MAX_SEARCHED_IN_FULL ? 1 : Math.ceil(tools.length / SAMPLE)
  return tools.filter((_, index) => index % step === 0)
}

async function masterKeyFindings(workspace: Workspace, only: Set<string> | undefined): Promise<Finding[]> {
  const sources = (await sourcesLockedOut(workspace)).filter((name) => only?.has(name) ?? true)
  const refusal = (await checkMasterKey(workspace).catch(messageOf)) || undefined
  if (sources.length === 0 && (only || !refusal)) return []
  const problem = `does not open the credentials of ${shorten(sources.join(', '), 300) || 'earlier revisions'}.`
  return [{ kind: 'master_key', subject: 'The master key', problem, sources, refusal }]
}

/** A source whose calls go with a grant that has ended counts as refused. */
async function sourcesWithGrants(workspace: Workspace): Promise<SourceSummary[]> {
  const grants = await storedGrants(workspace, { principalId: SHARED })
  const ended = grants.filter(({ grant }) => isOver(grant, workspace.clock.now()))
  return (await listSources(workspace)).map((source) =>
    ended.some(({ sourceId }) => sourceId === source.id)
      ? { ...source, state: 'refused', cause: "The gateway's grant has ended.", at: null }
      : source,
  )
}

function sourceFindings({ name, state, cause, at, problems }: SourceSummary): Finding[] {
  if ((state === 'has_tools' || state === 'has_content') && problems.length === 0) return []
  const problem = [
    `is in the state "${state.replaceAll('_', ' ')}"`,
    at && ` since ${at}`,
    cause ? `: ${cause}` : '.',
  ]
  return [{ kind: 'source', subject: name, problem: problem.filter(Boolean).join(''), state, problems }]
}
