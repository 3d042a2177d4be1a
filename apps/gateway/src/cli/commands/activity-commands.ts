import { pipeline } from 'node:stream/promises'
import { shorten } from '@toolprism/catalog'
import { Option } from 'commander'
import { parseInput } from '../../config/parse-input.ts'
import {
  callExportQuery,
  changeExportQuery,
  exportCalls,
  exportChanges,
  LOG_FORMATS,
  type LogExport,
} from '../../operations/log-export.ts'
import {
  type CallEntry,
  callsQuery,
  eventsQuery,
  listCalls,
  listEvents,
  sumUsage,
  usageQuery,
} from '../../operations/usage.ts'
import { actOnStorage, type CliCommand, command } from '../command.ts'
import { shortTime } from '../output.ts'
import { addSourceLogCommand } from './source-log-command.ts'

type Flags = Partial<
  Record<
    | 'since'
    | 'key'
    | 'family'
    | 'tool'
    | 'by'
    | 'outcome'
    | 'method'
    | 'path'
    | 'contains'
    | 'limit'
    | 'format',
    string
  >
>

function limitOption({ shape }: typeof usageQuery | typeof callsQuery | typeof eventsQuery): Option {
  return new Option('--limit <number>', `maximum rows to show (default: ${shape.limit.parse(undefined)})`)
}

function withFilters(reading: CliCommand): CliCommand {
  return reading
    .option('--since <duration>', 'only entries from this recent period, such as 24h')
    .option('--key <name>', 'only calls by this key; use NAME#ID if several keys had the name')
    .option('--family <name>', 'only calls to this family')
    .option('--tool <name>', 'only calls to this tool')
}

export function addActivityCommands(program: CliCommand): void {
  const { output } = program
  const usage = command(program, 'usage', 'show call totals by key, family or tool').option(
    '--by <what>',
    'group by key, family or tool (default: key)',
  )
  actOnStorage<Flags>(
    withFilters(usage).addOption(limitOption(usageQuery)),
    async ({ storage, options: { since, key, family, tool, limit, by }, report }) => {
      const query = parseInput(usageQuery, { since, key, family, tool, limit, by })
      const sums = await sumUsage(storage, query)
      const rows = sums.map((sum) => [
        sum.name || '(none)',
        sum.calls,
        sum.successes,
        sum.failures,
        sum.averageMs,
        sum.bytes,
      ])
      report(sums, () =>
        output.table(
          [query.by.toUpperCase(), 'CALLS', 'SUCCESSES', 'FAILURES', 'MEAN MS', 'BYTES'],
          rows,
          'No calls.',
        ),
      )
    },
  )

  const log = program.command('log').description("show the call log, the change log or a source's log")
  const calls = command(log, 'calls', 'show the latest calls')
    .option(
      '--outcome <outcome>',
      'only this outcome, such as upstream_error; not_ok matches every outcome except ok',
    )
    .option('--method <method>', 'only this HTTP method')
    .option('--path <text>', 'only calls whose path contains this text')
    .option(
      '--contains <words>',
      'only calls with these words in the tool, path, key, reason, rule or another text field',
    )
    .addOption(formatOption())
  withFilters(calls).addOption(limitOption(callsQuery))
  actOnStorage<Flags>(calls, async ({ storage, options, report }) => {
    const { since, key, family, tool, outcome, method, path, contains, limit, format } = options
    const filters = { since, key, family, tool, outcome, method, path, contains }
    if (format)
      return writeExport(
        program,
        await exportCalls(storage, parseInput(callExportQuery, { ...filters, format })),
      )

    const entries = await listCalls(storage, parseInput(callsQuery, { ...filters, limit }))
    const rows = entries.map((c) => [
      shortTime(c.at),
      c.key,
      c.client,
      c.view,
      c.script ? `${c.tool} (script ${c.script})` : c.tool,
      c.method && `${c.method} ${shorten(c.path ?? '', 100)}`,
      `${c.outcome} ${c.status ?? ''}`,
      c.durationMs,
      c.bytes,
      notesOf(c),
    ])
    const headings = ['AT', 'KEY', 'CLIENT', 'VIEW', 'TOOL', 'REQUEST', 'OUTCOME', 'MS', 'BYTES', 'REASON']
    report(entries, () => output.table(headings, rows, 'No calls.'))
  })

  const changes = command(log, 'changes', 'show the latest changes to sources, keys and credentials')
    .option('--since <duration>', 'only entries from this recent period, such as 24h')
    .addOption(limitOption(eventsQuery))
    .addOption(formatOption())
  actOnStorage<Flags>(changes, async ({ storage, options: { since, limit, format }, report }) => {
    if (format)
      return writeExport(
        program,
        await exportChanges(storage, parseInput(changeExportQuery, { since, format })),
      )

    const events = await listEvents(storage, parseInput(eventsQuery, { since, limit }))
    const rows = events.map(({ at, actor, action, subject }) => [shortTime(at), actor, action, subject])
    report(events, () => output.table(['AT', 'BY', 'ACTION', 'SUBJECT'], rows, 'No changes.'))
  })

  addSourceLogCommand(log)
}

function notesOf({ rule, approver, reason }: CallEntry): string {
  const notes = [rule && `rule: ${rule}`, approver && `approver: ${approver}`, shorten(reason ?? '', 80)]
  return notes.filter(Boolean).join('; ')
}

function formatOption(): Option {
  return new Option('--format <format>', 'export all matching rows in this format')
    .choices(LOG_FORMATS)
    .conflicts(['json', 'limit'])
}

async function writeExport({ runtime }: CliCommand, { pieces }: LogExport): Promise<void> {
  await pipeline(pieces, runtime.stdout, { end: false }).catch((error) => {
    // The reader has had enough, as `head` has.
    if (error.code !== 'EPIPE') throw error
  })
}
