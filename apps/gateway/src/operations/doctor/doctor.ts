import { messageOf, pace, shorten, type Tool } from '@toolprism/catalog'
import type { Store } from '@toolprism/catalog/store'
import { Selection } from '@toolprism/views'
import { MASTER_KEY_ADVICE } from '../../credentials/master-key.ts'
import type { Gateway } from '../../gateway.ts'
import type { Workspace } from '../../workspace.ts'
import { checkMasterKey, sourcesLockedOut } from '../master-key.ts'
import { listSources, type SourceSummary } from '../sources.ts'
import { selectFamilies } from '../tools.ts'
import {
  type Finding,
  type FindingKind,
  nearDuplicates,
  notFoundBySummary,
  weakDescriptions,
} from './findability.ts'

/** One search a tool is the slow part, and each is slower in a larger catalog, so that is sampled. */
const MAX_SEARCHED_IN_FULL = 5000
const SAMPLE = 1000
const RECENT_SEARCHES = 5000

export interface Diagnosis {
  findings: Finding[]
  /** All that were found of each kind, also those past the limit. */
  counts: Record<FindingKind, number>
  tools: number
  /** How many of the tools were searched for by their summary. */
  searched: number
}

export interface DoctorOptions {
  family?: string | undefined
  /** The most findings of each kind. */
  limit: number
}

export async function diagnose(
  gateway: Gateway,
  { family, limit }: DoctorOptions,
  signal?: AbortSignal,
): Promise<Diagnosis> {
  await gateway.catchUp()
  const { workspace, search, catalog } = gateway
  const everything = Selection.of(catalog, [])
  const selection = selectFamilies(catalog, family)
  const sample = evenSample(selection.tools)
  const yieldNow = pace(signal)
  const byKind: Record<FindingKind, Finding[]> = {
    master_key: await masterKeyFindings(workspace),
    source: (await listSources(workspace)).flatMap(sourceFindings),
    first_page_only: await firstPageOnly(workspace.store),
    search_without_call: await searchesWithoutCall(workspace.store),
    weak_description: await weakDescriptions(selection, yieldNow),
    not_found_by_summary: await notFoundBySummary(sample, everything, search, yieldNow),
    near_duplicate: await nearDuplicates(selection, yieldNow),
  }
  const counts = Object.entries(byKind).map(([kind, findings]) => [kind, findings.length])
  return {
    findings: Object.values(byKind).flatMap((findings) => findings.slice(0, limit)),
    counts: Object.fromEntries(counts),
    tools: selection.tools.length,
    searched: sample.length,
  }
}

function evenSample(tools: readonly Tool[]): readonly Tool[] {
  const step = tools.length <= MAX_SEARCHED_IN_FULL ? 1 : Math.ceil(tools.length / SAMPLE)
  return tools.filter((_, index) => index % step === 0)
}

async function masterKeyFindings(workspace: Workspace): Promise<Finding[]> {
  const sources = shorten((await sourcesLockedOut(workspace)).join(', '), 300)
  const refusal = await checkMasterKey(workspace).catch(messageOf)
  if (!sources && !refusal) return []
  const problem = `does not open the credentials of ${sources || 'earlier revisions'}.`
  return [{ kind: 'master_key', subject: 'The master key', problem, advice: refusal || MASTER_KEY_ADVICE }]
}

const STATE_ADVICE: Record<SourceSummary['state'], (name: string) => string> = {
  has_tools: () => '',
  has_none: (name) => `Check its include and exclude settings, or remove it: toolprism remove ${name}`,
  needs_credential: (name) => `toolprism secret set ${name}`,
  refused: (name) => `Replace its credential: toolprism secret set ${name}`,
  unreachable: (name) => `Check its address or command, then: toolprism refresh ${name}`,
  not_understood: (name) => `Check that its address is right, then: toolprism refresh ${name}`,
  not_asked: (name) => `toolprism refresh ${name}`,
}

function sourceFindings({ name, state, cause, at, advice }: SourceSummary): Finding[] {
  if (state === 'has_tools' && advice.length === 0) return []
  const problem = [
    `is in the state "${state.replaceAll('_', ' ')}"`,
    at && ` since ${at}`,
    cause ? `: ${cause}` : '.',
  ]
  return [
    {
      kind: 'source',
      subject: name,
      problem: problem.filter(Boolean).join(''),
      advice: advice.map((text) => `It ${text}`).join(' ') || STATE_ADVICE[state](name),
    },
  ]
}

async function firstPageOnly({ activity }: Store): Promise<Finding[]> {
  const stuck = (await activity.pageReads()).filter((reads) => reads.firstPages > 0 && reads.laterPages === 0)
  return stuck.map(({ client, key, view, firstPages }) => ({
    kind: 'first_page_only',
    subject: client,
    problem: `took the first page of ${view} ${firstPages === 1 ? 'once' : `${firstPages} times`} with the key ${key}, and never the next, so it misses tools.`,
    advice:
      'Point it at /mcp/agent or at one family, or give it a profile with maxPages: 1 (--client-profiles).',
  }))
}

async function searchesWithoutCall({ learning }: Store): Promise<Finding[]> {
  const byWords = new Map<string, { times: number; top: string | undefined }>()
  for (const { words, results } of await learning.openSearches(0, RECENT_SEARCHES)) {
    const known = byWords.get(words) ?? { times: 0, top: results[0] }
    byWords.set(words, { ...known, times: known.times + 1 })
  }
  return [...byWords]
    .sort(([, a], [, b]) => b.times - a.times)
    .map(([words, { times, top }]) => ({
      kind: 'search_without_call',
      subject: shorten(words, 200),
      problem: `was searched for ${times === 1 ? 'once' : `${times} times`}, found ${top ? `${top} first` : 'nothing'}, and led to no successful call.`,
      advice:
        'If a tool does this, give it these words with "toolprism tool set TOOL --keywords". If none does, import an API that has one.',
    }))
}
