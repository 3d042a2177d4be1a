import { resolve } from 'node:path'
import { decodeText, ToolprismError, throwWithPrefix } from '@toolprism/catalog'
import { Option } from 'commander'
import { z } from 'zod'
import { readNamedFile } from '../../config/named-files.ts'
import { parseInput } from '../../config/parse-input.ts'
import type { Gateway } from '../../gateway.ts'
import { type AdvisedDiagnosis, withCommands } from '../../operations/doctor/command-advice.ts'
import { setDismissed } from '../../operations/doctor/dismissals.ts'
import { diagnose, doctorQuery } from '../../operations/doctor/doctor.ts'
import type { Finding, FindingKind } from '../../operations/doctor/finding.ts'
import { parseQueries, type Score, scoreQueries } from '../../operations/doctor/labelled-queries.ts'
import { act, type CliCommand, command, type Invocation } from '../command.ts'
import { count, printable } from '../output.ts'

const HEADINGS: Record<FindingKind, string> = {
  master_key: 'A missing or wrong master key',
  source: 'Sources that need attention',
  rule: 'Rules that refer to something that does not exist',
  first_page_only: 'Clients that read only the first page',
  search_without_call: 'Recent searches that led to no call',
  weak_description: 'Tools with weak descriptions',
  not_found_by_summary: 'Tools that a search for their own summary does not find',
  near_duplicate: 'Tools that are too similar for search to tell apart',
}

interface DoctorFlags {
  family?: string
  kind?: string
  show?: string
  dismiss?: string
  restore?: string
  limit: string
  queries?: string
  minMrr?: string
}

export function addDoctorCommand(program: CliCommand): void {
  const doctor = command(program, 'doctor', 'find problems that make tools hard to find or call', [
    'noLearning',
  ])
    .option('--family <names>', 'only findings about these families')
    .option('--kind <kinds>', 'only these kinds of finding, such as weak_description')
    .option('--show <which>', 'which findings to show: open, dismissed or all (default: open)')
    .addOption(new Option('--limit <number>', 'maximum findings of each kind').default('20', '20'))
    .option('--dismiss <id>', 'stop reporting the finding with this ID')
    .option('--restore <id>', 'report a dismissed finding again')
    .option(
      '--queries <file>',
      'measure search quality with a file of lines like {"query": "…", "relevant": ["tool"]}',
    )
    .option(
      '--min-mrr <number>',
      'with --queries, fail if the mean reciprocal rank (MRR@10) is below this number',
    )
    .explain(`The kinds of finding are ${Object.keys(HEADINGS).join(', ')}.`)

  act<DoctorFlags>(doctor, async (invocation) => {
    const { workspace, options, report } = invocation
    const { queries, minMrr, family, kind, show, dismiss, restore } = options
    const id = dismiss ?? restore
    if (id !== undefined) {
      if (dismiss && restore) throw new ToolprismError('invalid', 'Give --dismiss or --restore, not both.')
      const finding = await setDismissed(workspace, id, dismiss !== undefined)
      return report(finding, () => `${finding.dismissed ? 'Dismissed' : 'Restored'} ${id}.`)
    }
    if (minMrr !== undefined && !queries)
      throw new ToolprismError('invalid', '--min-mrr needs --queries FILE.')
    const limit = parseInput(z.coerce.number().int().min(1), options.limit, '--limit')
    const query = parseInput(doctorQuery, { family, kind, show, limit })
    await doctor.withGateway(workspace, async (gateway) => {
      if (queries) return score(invocation, gateway, queries)
      const diagnosis = withCommands(await diagnose(gateway, query))
      report(diagnosis, () => printable(diagnosisText(diagnosis)))
    })
  })
}

async function score(
  { options, report, host, output }: Invocation<DoctorFlags>,
  gateway: Gateway,
  file: string,
): Promise<void> {
  const minMrr = parseInput(z.coerce.number().min(0), options.minMrr ?? 0, '--min-mrr')
  const queries = await readNamedFile(resolve(host.cwd, file))
    .then((bytes) => parseQueries(decodeText(bytes), file))
    .catch((error) => throwWithPrefix(`${file}:`, error))
  const result = await scoreQueries(gateway, queries)
  for (const warning of result.warnings) output.note(`warning: ${warning}`)
  report(result, () => printable(scoreText(result, Number(options.limit))))
  if (result.mrr < minMrr)
    throw new ToolprismError('invalid', `MRR@10 is ${result.mrr.toFixed(3)}, below --min-mrr ${minMrr}.`)
}

function scoreText({ queries, mrr, hitAt1, hitAt5, misses }: Score, limit: number): string {
  const worst = misses.toSorted((a, b) => (b.rank ?? 99) - (a.rank ?? 99)).slice(0, limit)
  return [
    ...worst.map(
      ({ query, rank, first }) =>
        `${rank ? `rank ${rank}` : 'missed'}: "${query}" finds ${first ?? 'nothing'} first`,
    ),
    `MRR@10 ${mrr.toFixed(3)}, hit@1 ${hitAt1.toFixed(3)}, hit@5 ${hitAt5.toFixed(3)}, over ${queries} ${queries === 1 ? 'query' : 'queries'}`,
  ].join('\n')
}

function headline(finding: Finding): string {
  const { subject, problem } = finding
  if (finding.kind === 'search_without_call') return `"${subject}" ${problem}`
  // These states are good ones. What is wrong follows in the advice.
  if (finding.kind === 'source' && ['has_tools', 'has_content'].includes(finding.state))
    return `${subject} has ${count(finding.problems.length, 'problem')}.`
  return `${subject} ${problem}`
}

function diagnosisText({ findings, counts, tools, searched }: AdvisedDiagnosis): string {
  const sections = Object.entries(HEADINGS).flatMap(([kind, heading]) => {
    const shown = findings.filter((finding) => finding.kind === kind)
    const total = counts[kind as FindingKind]
    const lines = shown.map((finding) => `  ${headline(finding)} [${finding.id}]\n      ${finding.advice}`)
    const more = total > shown.length ? [`  … and ${total - shown.length} more (--limit, --family)`] : []
    return total > 0 ? [`${heading} (${total})`, ...lines, ...more].join('\n') : []
  })
  const sampled =
    searched > 0 && searched < tools
      ? ` The search check covered a sample of ${count(searched, 'tool')}. Use --family to check the others.`
      : ''
  const total = Object.values(counts).reduce((sum, found) => sum + found, 0)
  return [...sections, `${count(tools, 'tool')} checked: ${count(total, 'finding')}.${sampled}`].join('\n\n')
}
